"""The tree of one table in the clear: what every joint protocol has to reproduce."""

from dataclasses import replace
from typing import cast

import numpy as np

from cctree.clusters.features import Features
from cctree.clusters.method import OwnCounts, Release, grow_clusters
from cctree.clusters.privacy import Noise, Sources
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
from protocols.backends.interface import Circuits
from protocols.backends.plain import ClearCircuits

PROFILE_STEPS = 10_000


class CentralDecider:
    """The papers' criterion on counts in the clear."""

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
    max_rows: int | None = None,
) -> Tree:
    """Grow the tree of `rows`: codes as attributes by rows, or anything that counts them.

    Under `epsilon`, give a public bound as `max_rows`, or the depth follows from the true count.
    """
    counter = Rows(schema, rows) if isinstance(rows, np.ndarray) else rows
    if thresholds.n_clusters:
        bound = max(max_rows or 1, len(counter))
        return _central_clusters(schema, thresholds, counter, bound, progress)
    score_bits(schema, len(counter))
    decider = CentralDecider(thresholds, counter)
    tree = grow(schema, thresholds, decider, progress)
    return replace(tree, sizes=np.concatenate(decider.sizes_by_level).astype(np.int64))


def _central_clusters(
    schema: Schema,
    thresholds: Thresholds,
    counter: RowCounter,
    rows: int,
    progress: Progress | None,
) -> Tree:
    circuits, features = cast(Circuits, ClearCircuits()), Features(schema)
    noise = Noise(features, thresholds, rows, Sources(), True) if thresholds.epsilon else None
    counts, release = OwnCounts(circuits, features, counter, rows), Release(True, PROFILE_STEPS)
    return grow_clusters(circuits, features, thresholds, counts, rows, release, noise, progress)
