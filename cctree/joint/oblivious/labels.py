"""The cluster of each vertical row, for the parties that the plan names.

Holds:  each party, its columns; both, the tree.
Learns: a receiver, each row's values along its path, which its cluster implies. The other, nothing.
Costs:  two rounds a level; two transfers for each row and each of the partner's attributes there.
From:   the receiver walks its rows down the tree. On every level it reads, for every row, one of
        the partner's values or none, and oblivious transfer hides which.
"""

import numpy as np

from cctree.joint.plan import Plan
from cctree.tree.tree import Tree
from protocols.arrays import Array, Integers, slices
from protocols.backends.interface import Circuits
from protocols.network.mesh import Network

_CELLS_AT_ONCE = 1 << 18  # agreed


def reveal_labels(
    network: Network, circuits: Circuits, plan: Plan, tree: Tree, codes: Integers
) -> Integers | None:
    """None for a party that is not a receiver."""
    receiver, me = plan.method.label_receivers[0], network.me
    rows = np.arange(codes.shape[1])
    nodes = np.zeros_like(rows)  # only the receiver's rows move
    for level in tree.levels[:-1]:
        attributes = tree.verdicts[nodes] if me == receiver else np.full_like(rows, -1)
        values = codes[attributes, rows].astype(np.int64)
        foreign = np.intersect1d(tree.verdicts[level], plan.attributes_of(1 - receiver))
        if len(foreign) and len(rows):
            values += _read(circuits, plan, foreign[:, None] == attributes, codes[foreign], foreign)
        if ((values >= plan.schema.widths[attributes]) & (attributes >= 0)).any():
            raise network.malformed(1 - receiver)
        nodes = np.where(attributes < 0, nodes, tree.first_child[nodes] + values)
    if len(plan.method.label_receivers) == 2 and len(rows):
        clusters = circuits.total(tree.clusters[nodes] * (me == receiver))
        told = circuits.reveal(clusters, tree.cluster_count.bit_length(), to=1 - receiver)
        if me == 1 - receiver:
            return told
    if me not in plan.method.label_receivers:
        return None
    return tree.clusters[nodes]


def _read(
    circuits: Circuits, plan: Plan, choices: Array, columns: Integers, attributes: Integers
) -> Integers:
    """The receiver has the choices, and the partner the columns. Everything else is 0."""
    width = int(plan.schema.widths[attributes].max() - 1).bit_length()
    step, read = max(1, _CELLS_AT_ONCE // len(columns)), []
    for rows in slices(columns.shape[1], step):
        bits, values = (circuits.total(x[:, rows]) for x in (choices, columns))
        chosen = circuits.select(bits.reshape(-1), values.reshape(1, -1), width)
        read.append(chosen.reshape(values.shape).sum(axis=0))
    return circuits.reveal(np.concatenate(read), width, to=plan.method.label_receivers[0])
