"""The default protocol, which reveals only the tree.

Holds:  each party, its own rows (horizontal) or columns (vertical).
Learns: all, for each node: small or not; if not, pure or not; if not, the split attribute.
Costs:  about 70 rounds a level; bytes as `estimate` works them out.
From:   docs/security.md has the argument.

    circuit   from shared counts to decisions, with `xlogx` and `highest` as its parts
    decider   the protocol, over any source of shared counts
    vertical  shared counts of vertical data
    shuffled  the same at linear cost, when sizes may be known
    labels    each row's cluster, for the parties that may know it
"""
