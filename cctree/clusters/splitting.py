"""A binary tree, a level at a time. Each node takes the test that improves the fit most.

A test always separates its own attribute, even one that is pure noise. So what it gains there
counts a quarter, and what it tells about the other attributes counts in full.

Opens: for each node, its test, or that it stays a leaf.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from cctree.clusters.features import Features, Path
from cctree.clusters.fit import QUARTERS, Fits
from cctree.clusters.privacy import Noise
from cctree.criterion import Thresholds, exact_depth
from protocols.arrays import Array, Integers, slices
from protocols.backends.interface import Circuits
from protocols.highest import first_highest
from protocols.shared import Numbers, concatenate

NO_TEST = -1
OWN_QUARTERS = 1  # the weight of a test's own attribute, where the others have QUARTERS
PAIRS_AT_ONCE = 1 << 21  # agreed: bounds memory, at the price of rounds on very wide tables


class JointCounts(Protocol):
    """Shared counts of the joint rows, right modulo twice a power of two above their number."""

    rows: Numbers  # one number

    def pair_counts(self, paths: Sequence[Path]) -> Numbers:
        """As `counting.pair_counts`."""

    def histograms(self, paths: Sequence[Path]) -> Numbers:
        """As `counting.histograms`."""


@dataclass(frozen=True)
class Level:
    """The nodes of one depth that may still be split: the root, or pairs of siblings."""

    paths: list[Path]
    parent_pairs: Numbers | None = None
    sizes: Numbers | None = None

    def __len__(self) -> int:
        return len(self.paths)


class Splitter:
    """Decides levels for `growth.grow_levels`."""

    def __init__(
        self, fits: Fits, thresholds: Thresholds, counts: JointCounts, noise: Noise | None
    ) -> None:
        self._circuits: Circuits = fits.circuits
        self._features: Features = fits.features
        self._fits, self._counts, self._noise = fits, counts, noise
        self._wanted = thresholds.n_clusters or 0
        self._min_size = min(thresholds.min_size, fits.rows + 1)
        # Added to a score, this outweighs all else in it.
        self._veto = 2 * fits.highest + (noise.most_on_a_split if noise else 0) + 1
        self._width = (4 * self._veto).bit_length() + 1
        self._leaves = 1

    def decide(self, level: Level) -> tuple[Integers, Level]:
        """Each node's test, or NO_TEST; and the level below."""
        if self._is_last(len(level.paths[0])):
            return np.full(len(level), NO_TEST), Level([])
        pairs, sizes = self._count(level)
        step = max(1, PAIRS_AT_ONCE // len(self._features) ** 2)
        parts = slices(len(level), step)
        choices = np.concatenate([self._choose(level.paths[p], pairs[p], sizes[p]) for p in parts])
        split = np.flatnonzero(choices != NO_TEST)
        self._leaves += len(split)
        if not len(split):
            return choices, Level([])
        passing = pairs[split, self._features.pairs.diagonal()[choices[split]]].reshape(-1, 1)
        children = concatenate((passing, sizes[split].reshape(-1, 1) - passing), axis=1)
        paths = [
            (*level.paths[node], (self._features.tests[choices[node]], answer))
            for node in split
            for answer in (True, False)
        ]
        return choices, Level(paths, pairs[split], children.reshape(-1))

    def _is_last(self, depth: int) -> bool:
        if not len(self._features) or self._wanted == 1:
            return True
        if self._noise:
            return depth == self._noise.depth
        return depth >= exact_depth(self._wanted) and self._leaves >= self._wanted

    def _count(self, level: Level) -> tuple[Numbers, Numbers]:
        """The nodes' pair counts and sizes. A second child has what the first leaves over."""
        first = self._counts.pair_counts(level.paths[::2])
        if level.parent_pairs is None or level.sizes is None:
            return first, self._counts.rows
        both = concatenate((first, level.parent_pairs - first), axis=1)
        return both.reshape(len(level), -1), level.sizes

    def _choose(self, paths: list[Path], pairs: Numbers, sizes: Numbers) -> Integers:
        """Staying a leaf is the first option, and so wins a tie."""
        circuits, noise, depth = self._circuits, self._noise, len(paths[0])
        decided = ~np.array([self._features.undecided(path) for path in paths])
        # Without noise, a node stays a leaf only if every test leaves a side too small.
        stay = noise.least_gain if noise else 2 * self._veto - self._fits.highest - 1
        if noise and 1 << depth < self._wanted:
            stay = -self._veto
        staying = circuits.constant(np.full((len(paths), 1), stay))
        handicaps = decided * 2 * self._veto + (noise.handicaps if noise else 0)
        scores = self._gains(pairs, sizes) - circuits.constant(handicaps)
        options = concatenate((staying, scores), axis=1)
        if noise:
            options += circuits.total(noise.on_splits(options.shape))
        return first_highest(circuits, options.T, self._width) - 1

    def _gains(self, pairs: Numbers, sizes: Numbers) -> Numbers:
        """By node and test: the two sides' fits less the node's.

        Without noise, each side of `min_size` rows adds the veto.
        """
        circuits, features, fits = self._circuits, self._features, self._fits
        nodes, tests = len(sizes), len(features)
        passing = pairs[:, features.pairs.diagonal()]
        first, second = np.triu_indices(tests)
        either = passing[:, first] + passing[:, second] - pairs
        squares = fits.squares(concatenate((pairs, either)))

        own = features.attributes[:, None] == features.attributes
        weights = (np.where(own, OWN_QUARTERS, QUARTERS) * features.weights).astype(np.uint64)
        # The node's own fit is the same for all tests of one attribute.
        _, firsts, attributes = np.unique(features.attributes, True, True)
        sums = [
            (squares[:nodes, features.pairs] * weights).sum(axis=2),
            self._failing_squares(either, squares[nodes:], weights),
            (squares[:nodes, features.pairs.diagonal()[None]] * weights[firsts]).sum(axis=2),
        ]
        whole = sizes.reshape(nodes, 1)[:, np.zeros(len(firsts), int)]
        rows = concatenate((passing, sizes.reshape(nodes, 1) - passing, whole), axis=1)
        found = fits.of(concatenate(sums, axis=1), rows, self._width)

        least, bonus = (1, 0) if self._noise else (self._min_size, self._veto)
        shortfall = (rows - circuits.constant(np.full(rows.shape, least))).reshape(-1)
        enough = circuits.complement(circuits.is_negative(shortfall, fits.count_bits + 1))
        found += circuits.constant(
            np.tile((np.arange(rows.shape[1]) < 2 * tests) * bonus, (nodes, 1))
        )
        found = circuits.select(enough, found.reshape(1, -1), self._width).reshape(rows.shape)
        return found[:, :tests] + found[:, tests : 2 * tests] - found[:, 2 * tests + attributes]

    def _failing_squares(self, either: Numbers, squares: Numbers, weights: Array) -> Numbers:
        """By node and test i: the weighted sum over j of the squared count that fails i, passes j.

        That count is e_ij - e_ii, if e_ij rows pass either test. As e is symmetric, multiplying the
        square out halves the squares that it takes.
        """
        circuits, pairs, width = self._circuits, self._features.pairs, self._fits.square_bits + 1
        wide = circuits.widen(either.reshape(-1), self._fits.count_bits, width)
        wide = wide.reshape(either.shape)
        sums = (wide[:, pairs] * weights).sum(axis=2)
        cross = circuits.multiply(wide[:, pairs.diagonal()].reshape(-1), sums.reshape(-1), width)
        terms = squares[:, pairs] + squares[:, pairs.diagonal()[:, None]]
        return (terms * weights).sum(axis=2) - cross.reshape(sums.shape) * 2
