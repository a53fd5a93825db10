"""What different thresholds would make of one table.

Where a node splits does not depend on the thresholds, only whether it does. So one tree, grown at
the lowest of them, holds all the others, and each is cut from it without another look at the rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cctree.central import central_tree
from cctree.criterion import PURE, SMALL, Thresholds, entropy_allowance, scaled_entropies, xlogx
from cctree.joint.method import Method
from cctree.joint.oblivious.estimate import estimate_cost
from cctree.joint.plan import Plan, default_max_rows
from cctree.schema import Schema
from cctree.tree.counting import Rows
from cctree.tree.growth import Level
from cctree.tree.tree import Tree
from protocols.arrays import Bools, Integers
from protocols.errors import InputError
from protocols.network.cost import Cost

PURITIES = (0.1, 0.3, 0.5, 0.8)
MAX_POINTS = 1_000


@dataclass(frozen=True)
class Point:
    """The papers' tree at one pair of thresholds."""

    thresholds: Thresholds
    clusters: int  # those that hold rows
    in_pure: float  # the share of the rows that are in pure clusters
    homogeneity: float  # 1 - entropy within the clusters / entropy of the whole table
    estimate: Cost  # of a default horizontal run whose joint table is like this one


def sweep(
    schema: Schema,
    codes: Integers,
    min_sizes: Sequence[int] | None = None,
    purities: Sequence[float] | None = None,
    max_rows: int | None = None,
) -> list[Point]:
    """A point for each pair of thresholds, by rising purity and then rising min_size."""
    rows = codes.shape[1]
    min_sizes = sorted(set(min_sizes or usual_min_sizes(rows)))
    purities = sorted(set(purities or PURITIES))
    if len(min_sizes) * len(purities) > MAX_POINTS:
        raise InputError(f"A sweep takes at most {MAX_POINTS:,} pairs of thresholds; list fewer.")
    grid = [Thresholds(min_size, purity) for purity in purities for min_size in min_sizes]
    plans = two_party_plans(schema, grid, rows, max_rows)
    finest = Finest.grow(schema, grid[0], codes)
    return [_point(finest, plan) for plan in plans]


def two_party_plans(
    schema: Schema, grid: Sequence[Thresholds], rows: int, max_rows: int | None
) -> list[Plan]:
    """The default horizontal runs whose cost a sweep estimates."""
    if not rows:
        raise InputError("The table has no rows. Sweep one that resembles the joint data.")
    if max_rows is None:
        max_rows = default_max_rows(rows)
    if max_rows < rows:
        raise InputError(f"The table has {rows:,} rows, so `max_rows` cannot be {max_rows:,}.")
    return [Plan(schema, Method(thresholds), max_rows, ("Alice", "Bob")) for thresholds in grid]


def usual_min_sizes(rows: int) -> list[int]:
    """Round numbers from a thousandth of the rows to a fifth."""
    round_numbers = (digit * 10**power for power in range(10) for digit in (1, 2, 5))
    return [n for n in round_numbers if max(rows // 1000, 5) <= n <= max(rows // 5, 20)]


@dataclass(frozen=True)
class Finest:
    """The tree at the lowest thresholds, with what it takes to judge each node again."""

    tree: Tree
    sizes: Integers
    entropies: Integers  # by node: its size times its summed entropies, in `xlogx` units

    @classmethod
    def grow(cls, schema: Schema, thresholds: Thresholds, codes: Integers) -> Finest:
        counter = _RecordingRows(schema, codes)
        tree = central_tree(schema, thresholds, counter)
        assert tree.sizes is not None
        # Growth counts no small node, nor one that has used every attribute and so has no entropy.
        small, leaves = tree.verdicts == SMALL, tree.leaves[tree.assign(codes)]
        entropies = len(schema) * xlogx(tree.sizes) - _sparse_sums(schema, codes, leaves, small)
        entropies[~small] = 0
        entropies[np.flatnonzero(~small)[: len(counter.entropies)]] = counter.entropies
        return cls(tree, tree.sizes, entropies)

    def cut(self, thresholds: Thresholds) -> tuple[Tree, Bools]:
        """The tree at these higher thresholds, and which of the nodes it keeps."""
        tree = self.tree
        pure = self.entropies <= self.sizes * entropy_allowance(tree.schema, thresholds.purity)
        verdicts = np.select([self.sizes < thresholds.min_size, pure], [SMALL, PURE], tree.verdicts)
        kept = np.ones(len(tree), bool)
        for level in tree.levels[1:]:
            parents = tree.parents[level]
            kept[level] = kept[parents] & (verdicts[parents] >= 0)
        return Tree(tree.schema, thresholds, verdicts[kept], self.sizes[kept]), kept


class _RecordingRows(Rows):
    """Notes the summed entropies of each node that is counted, in order."""

    def __init__(self, schema: Schema, codes: Integers) -> None:
        super().__init__(schema, codes)
        self.entropies: list[int] = []

    def histograms(self, level: Level) -> Integers:
        histograms = super().histograms(level)
        sizes = np.bincount(self.nodes)
        self.entropies += scaled_entropies(sizes, histograms, level.lengths).sum(axis=1).tolist()
        return histograms


def _sparse_sums(schema: Schema, codes: Integers, leaves: Integers, wanted: Bools) -> Integers:
    """The sum of `xlogx` over each wanted leaf's histograms, given each row's leaf."""
    sums = np.zeros(len(wanted), np.int64)
    rows = np.flatnonzero(wanted[leaves])
    leaves = leaves[rows]
    for values, width in zip(codes, schema.widths, strict=True):
        cells, counts = np.unique(leaves * width + values[rows], return_counts=True)
        np.add.at(sums, cells // width, xlogx(counts))
    return sums


def _point(finest: Finest, plan: Plan) -> Point:
    tree, kept = finest.cut(plan.method.thresholds)
    sizes, entropies, is_leaf = finest.sizes[kept], finest.entropies[kept], tree.verdicts < 0
    return Point(
        tree.thresholds,
        clusters=int(np.count_nonzero(sizes[is_leaf])),
        in_pure=float(sizes[tree.verdicts == PURE].sum() / sizes[0]),
        homogeneity=float(1 - entropies[is_leaf].sum() / entropies[0]) if entropies[0] else 1.0,
        estimate=estimate_cost(plan, tree, int(sizes[0])),
    )
