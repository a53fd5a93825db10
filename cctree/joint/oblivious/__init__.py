"""The default protocol, which reveals only the tree.

Holds:  each party, its own rows (horizontal) or columns (vertical).
Learns: all, each node's verdict: whether it is a leaf and why, or else how it splits.
Costs:  about 20 rounds a level of the papers' tree; bytes as `estimate` counts them.
From:   docs/security.md has the argument.

    protocol  what it takes and discloses, and one party's part
    parts     which of the circuits below a plan calls for
    estimate  their cost, by running them on a `Circuits` that only counts
    budget    stopping before a level that would send too much

    decider   the papers' tree, over any source of shared counts
    circuit   from shared counts to its verdicts, with `xlogx` as a part
    vertical  its shared counts of vertical data
    shuffled  the same at linear cost, when sizes may be known
    clusters  a tree of K clusters, with `pairs` for vertical data
    labels    each vertical row's cluster, for the parties that may know it
"""
