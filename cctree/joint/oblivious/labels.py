"""The cluster of each vertical row, for the parties that may know it.

Holds:  each party, its columns; all, the tree.
Learns: a receiver, each row's cluster. The others, nothing.
Costs:  in the papers' tree, two rounds a level, and two transfers for each row and each of the
        others' attributes there. In a tree of K clusters, a round a level, and two transfers for
        each row and split.
From:   a public tree is a circuit of multiplexers (`_evaluate`). Where the result implies the path,
        it is enough to follow that path by oblivious transfer (`_walk`).
"""

from collections.abc import Sequence

import numpy as np

from cctree.tree.tree import Tree
from protocols import gates
from protocols.arrays import Integers, slices
from protocols.backends.interface import Circuits
from protocols.columns import Columns
from protocols.errors import PeerError
from protocols.shared import Numbers, concatenate

_CELLS_AT_ONCE = 1 << 21  # agreed: bounds memory and the size of a message


def reveal_labels(
    circuits: Circuits, tree: Tree, columns: Columns, me: int, receivers: Sequence[int]
) -> Integers | None:
    """None for a party that is not a receiver. Only the columns that the tree uses are read."""
    clusters: Integers = np.zeros(columns.items, np.int64)
    width = (tree.cluster_count - 1).bit_length()
    if width and columns.items:
        if tree.ranges is None:
            walker, *told = receivers
            clusters = _walk(circuits, tree, columns, me, walker)
            shared = circuits.total(clusters, width)
        else:
            step = max(1, _CELLS_AT_ONCE // max(level.stop - level.start for level in tree.levels))
            parts = slices(columns.items, step)
            shared = concatenate([_evaluate(circuits, tree, columns, me, rows) for rows in parts])
            told = list(receivers)
        for party in told:
            clusters += circuits.reveal(shared, width, to=party)
    return clusters if me in receivers else None


def _evaluate(circuits: Circuits, tree: Tree, columns: Columns, me: int, rows: slice) -> Numbers:
    """Shares of the rows' clusters in a binary tree. Nobody learns a row's leaf or path.

    From the leaves up, every split selects one of its children's clusters for every row, by the
    answer to its test, which the owner of the attribute puts in.
    """
    assert tree.ranges is not None
    count, width = rows.stop - rows.start, (tree.cluster_count - 1).bit_length()
    below = circuits.constant(np.zeros((0, count), int))
    for level in reversed(tree.levels):
        clusters = circuits.constant(np.repeat(tree.clusters[level, None].clip(0), count, axis=1))
        if len(splits := np.flatnonzero(tree.verdicts[level] >= 0)):
            attributes, ranges = tree.verdicts[level][splits], tree.ranges[level][splits]
            values, ours = columns.codes[attributes, rows], columns.owners[attributes, None] == me
            passing = ours & (ranges[:, :1] <= values) & (values < ranges[:, 1:])
            answers = circuits.as_bits(circuits.total(passing.ravel(), 1))
            first, second = below[::2], below[1::2]
            change = circuits.select(answers, (first - second).reshape(1, -1), width)
            clusters = gates.replace(clusters, splits, second + change.reshape(second.shape))
        below = clusters
    return below[0]


def _walk(circuits: Circuits, tree: Tree, columns: Columns, me: int, receiver: int) -> Integers:
    """The receiver walks its rows down a tree in which a cluster implies the whole path.

    On every level it reads, for every row, one of the others' values or none, and nobody else
    learns which. The others get zeros.
    """
    rows = np.arange(columns.items)
    nodes = np.zeros_like(rows)  # only the receiver's rows move
    for level in tree.levels[:-1]:
        attributes = tree.verdicts[nodes] if me == receiver else np.full_like(rows, -1)
        values = columns.codes[attributes, rows].astype(np.int64)
        foreign = np.intersect1d(tree.verdicts[level], np.flatnonzero(columns.owners != receiver))
        if len(foreign):
            values += _read(circuits, columns, foreign, attributes, receiver)
        if ((values >= columns.widths[attributes]) & (attributes >= 0)).any():
            raise PeerError("A partner sent a malformed share. Check that all run the same cctree.")
        nodes = np.where(attributes < 0, nodes, tree.first_child[nodes] + values)
    return tree.clusters[nodes] * (me == receiver)


def _read(
    circuits: Circuits, columns: Columns, offered: Integers, wanted: Integers, receiver: int
) -> Integers:
    """Each row's value of the attribute that the receiver wants, if that is offered; else 0."""
    width, read = int(columns.widths[offered].max() - 1).bit_length(), []
    for rows in slices(columns.items, max(1, _CELLS_AT_ONCE // len(offered))):
        asked = (offered[:, None] == wanted[rows]).astype(np.uint8)
        choices = circuits.as_bits(circuits.total(asked.ravel(), 1))
        values = circuits.total(columns.codes[offered, rows].ravel(), width)
        chosen = circuits.select(choices, values[None], width)
        read.append(chosen.reshape(len(offered), -1).sum(axis=0))
    return circuits.reveal(concatenate(read), width, to=receiver)
