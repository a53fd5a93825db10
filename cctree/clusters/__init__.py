"""A tree of K clusters: the k-means objective, reached by rules that people can read.

The method is written once, against `Circuits`. One table runs it in the clear, and parties run it
on shares of their joint counts. docs/clusters.md describes it.

    features   the tests that a rule can make, which are also the coordinates of a row
    counting   pair counts and histograms of one party's rows
    fit        how well one centre stands for some rows, in integers
    splitting  a binary tree, a level at a time
    grouping   from its leaves to K clusters
    privacy    with `epsilon`: the depth, and the noise of each choice
    method     all of it, from counts to a `Tree`
"""
