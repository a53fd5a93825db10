"""The tree of one table in the clear: what every joint protocol has to reproduce."""

from dataclasses import replace

import numpy as np

from cctree.criterion import (
    PURE,
    Thresholds,
    entropy_allowance,
    judge,
    scaled_entropies,
    score_bits,
)
from cctree.schema import Schema
from cctree.tree.counting import RowCounter, Rows, Tally
from cctree.tree.growth import Level, Progress, grow
from cctree.tree.tree import Tree
from protocols.arrays import Bools, Integers


class CentralDecider:
    def __init__(self, thresholds: Thresholds, counter: RowCounter) -> None:
        self._thresholds = thresholds
        self._tally = Tally(counter)
        self.sizes_by_level: list[Integers] = []

    def are_small(self, level: Level) -> Bools:
        self.sizes_by_level.append(self._tally.sizes(level))
        return self.sizes_by_level[-1] < self._thresholds.min_size

    def choose(self, level: Level) -> Integers:
        sizes = self._tally.sizes(level)
        entropies = scaled_entropies(sizes, self._tally.histograms(level), level.lengths)
        ranks = judge(sizes, entropies, entropy_allowance(level.schema, self._thresholds.purity))
        return np.where(ranks == PURE, PURE, level.candidates[np.arange(len(level)), ranks.clip(0)])


def central_tree(
    schema: Schema,
    thresholds: Thresholds,
    rows: Integers | RowCounter,
    progress: Progress | None = None,
) -> Tree:
    """Grow the tree of `rows`: codes as attributes by rows, or anything that counts them."""
    counter = Rows(schema, rows) if isinstance(rows, np.ndarray) else rows
    score_bits(schema, len(counter))
    decider = CentralDecider(thresholds, counter)
    tree = grow(schema, thresholds, decider, progress)
    return replace(tree, sizes=np.concatenate(decider.sizes_by_level).astype(np.int64))
