"""A tree of K clusters between parties: `cctree.clusters` on shares of their joint counts.

Holds:  each party, its own rows (horizontal) or columns (vertical).
Learns: all, each node's test and how the leaves were grouped; sizes and profiles if agreed.
Costs:  for each node that may be split, two squares for each pair of tests and two divisions
        for each test. Only vertical counting grows with the rows.
From:   docs/security.md has the argument.
"""

from collections.abc import Sequence

import numpy as np

from cctree.clusters.features import Features, Path
from cctree.clusters.method import OwnCounts, Release, grow_clusters
from cctree.clusters.privacy import Noise, Sources
from cctree.clusters.splitting import JointCounts
from cctree.joint.oblivious.pairs import VerticalPairs
from cctree.joint.problem import Problem
from cctree.tree.counting import RowCounter
from cctree.tree.growth import Progress
from cctree.tree.tree import Tree
from protocols.backends.interface import Circuits
from protocols.columns import Columns
from protocols.shared import Numbers

PROFILE_STEPS = 100  # agreed: shares are opened as whole percentages


class JointClusters:
    """One party's side. Under `epsilon`, the parties in `noisy` add noise; one must be honest."""

    def __init__(
        self, problem: Problem, me: int, noisy: Sequence[int], *, sizes: bool, profiles: bool
    ) -> None:
        self._problem, self._features = problem, Features(problem.schema)
        self._release = Release(sizes, PROFILE_STEPS * profiles)
        self._sources, self._adds_noise = len(noisy), me in noisy

    def horizontal(
        self, circuits: Circuits, counter: RowCounter, holders: int, progress: Progress | None
    ) -> Tree:
        """Without `epsilon`, the caller has checked that the rows do not exceed `max_rows`.

        With it, that check would show too much. There is room for `max_rows` at each holder.
        """
        rows = self._problem.max_rows * (holders if self._problem.thresholds.epsilon else 1)
        counts = OwnCounts(circuits, self._features, counter, rows)
        return self._grow(circuits, counts, rows, progress, replacing=False)

    def vertical(self, circuits: Circuits, columns: Columns, progress: Progress | None) -> Tree:
        """All know the number of rows, so it is their values that noise has to hide."""
        counts = _VerticalCounts(circuits, self._features, columns)
        return self._grow(circuits, counts, max(columns.items, 1), progress, replacing=True)

    def _grow(
        self,
        circuits: Circuits,
        counts: JointCounts,
        rows: int,
        progress: Progress | None,
        replacing: bool,
    ) -> Tree:
        features, thresholds, release = self._features, self._problem.thresholds, self._release
        noise = None
        if thresholds.epsilon:
            sources = Sources(self._sources, self._adds_noise, replacing)
            expected = min(rows, self._problem.max_rows)
            noise = Noise(features, thresholds, expected, sources, release != Release())
        return grow_clusters(circuits, features, thresholds, counts, rows, release, noise, progress)


class _VerticalCounts:
    def __init__(self, circuits: Circuits, features: Features, columns: Columns) -> None:
        self._tests, self._pairs = (
            features.tests,
            VerticalPairs(circuits, columns, max(columns.items, 1)),
        )
        self.rows = circuits.constant(np.array([columns.items]))

    def pair_counts(self, paths: Sequence[Path]) -> Numbers:
        first, second = np.triu_indices(len(self._tests))
        return self._pairs.pair_counts(paths, self._tests)[:, first, second]

    def histograms(self, paths: Sequence[Path]) -> Numbers:
        return self._pairs.histograms(paths)
