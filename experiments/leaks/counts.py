"""Horizontal data: rebuilding the partner's histogram at each node that is not small.

Arrays here are those nodes, in the tree's order, by the schema's columns.
"""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from cctree.criterion import SMALL
from cctree.joint.plan import Plan
from cctree.tree.counting import Rows
from cctree.tree.growth import Level, replay
from cctree.tree.tree import Tree
from experiments.leaks import Recovery
from protocols.arrays import Array, Bools, Integers


def histograms(tree: Tree, codes: Integers) -> Integers:
    """Of these rows, at each node that is not small."""
    counter = Rows(tree.schema, codes)
    batches = (level.batches(counter.histograms(level), 1 << 20) for level in _levels(tree))
    return np.concatenate([dense for level in batches for _, dense in level])


def targets(tree: Tree) -> Bools:
    """The attributes on a node's path are left out, as the tree itself gives their values."""
    unused = np.concatenate([level.unused for level in _levels(tree)])
    return unused[:, tree.schema.column_attributes]


def from_tree(plan: Plan, tree: Tree, own: Integers) -> Recovery:
    """Guess that the partner's counts are one's own, as far as the leaves' marks allow."""
    least, most = _bounds(plan, tree, own)
    return Recovery(np.clip(own, least, most), least == most)


def from_averages(plan: Plan, tree: Tree, own: Integers, averages: list[Array]) -> Recovery:
    """Along a path, the proportions multiply to each count's share of all rows. So the number of
    rows is a common multiple of those shares' denominators: the least that fits the tree is taken.
    """
    unread, levels = np.concatenate(averages), []
    shares = np.array([[Fraction(1)]])
    for level in _levels(tree):
        proportions, unread = np.split(unread, [len(level)])
        shares = shares[level.parents, level.columns][:, None] * proportions
        levels.append(shares)
    shares = np.concatenate(levels)
    unit = (shares * math.lcm(*(share.denominator for share in shares.flat))).astype(np.int64)
    least, most = _bounds(plan, tree, own)
    seen, rows = unit > 0, int(unit[0].sum() // np.count_nonzero(tree.schema.widths > 1))
    first = int((-(-(own + least)[seen] // unit[seen])).max())
    last = min(int(((own + most)[seen] // unit[seen]).min()), plan.max_rows // rows)
    return Recovery(first * unit - own, ~seen | (first == last))


def _bounds(plan: Plan, tree: Tree, own: Integers) -> tuple[Integers, Integers]:
    """On the partner's counts. A child's size is a count of its parent's, and its mark is known."""
    least, most = np.zeros_like(own), np.full_like(own, plan.max_rows)
    min_size = tree.thresholds.min_size
    for row, node in enumerate(np.flatnonzero(tree.verdicts != SMALL).tolist()):
        for value, child in enumerate(tree.children(node)):
            at = row, tree.schema.offsets[tree.verdicts[node]] + value
            if tree.verdicts[child] == SMALL:
                most[at] = min_size - 1 - own[at]
            else:
                least[at] = max(min_size - own[at], 0)
    return least, most


def _levels(tree: Tree) -> Iterator[Level]:
    return (large for _, large, _ in replay(tree) if large.unused.any())
