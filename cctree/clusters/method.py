"""From shared counts to a tree of K clusters, and to what else the parties agreed to open."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from cctree.clusters import counting
from cctree.clusters.features import Features, Path, Test
from cctree.clusters.fit import Fits
from cctree.clusters.grouping import Grouper, sum_by
from cctree.clusters.privacy import Noise
from cctree.clusters.splitting import NO_TEST, JointCounts, Level, Splitter
from cctree.criterion import GROUPED, Thresholds
from cctree.tree.counting import RowCounter
from cctree.tree.growth import Progress, grow_levels
from cctree.tree.nodes import Grouping
from cctree.tree.tree import Tree
from protocols.arrays import Floats, Integers
from protocols.backends.interface import Circuits
from protocols.division import quotients
from protocols.shared import Numbers, concatenate, cumsum

NOISY_BITS = 52  # holds any sum of counts and noise, with its sign


@dataclass(frozen=True)
class Release:
    """What is opened beside the tree."""

    sizes: bool = False
    profile_steps: int = 0  # each share is rounded to one part in so many; 0 for no profiles


class OwnCounts:
    """`JointCounts` where each party holds whole rows: their own counts add up."""

    def __init__(
        self, circuits: Circuits, features: Features, counter: RowCounter, rows: int
    ) -> None:
        self._circuits, self._features, self._counter = circuits, features, counter
        self._width = rows.bit_length() + 1
        self.rows = circuits.total(np.array([len(counter)]), self._width)

    def pair_counts(self, paths: Sequence[Path]) -> Numbers:
        """As `counting.pair_counts`."""
        count = partial(counting.pair_counts, self._features.tests, paths)
        return self._circuits.total(self._counter.sum_over(count), self._width)

    def histograms(self, paths: Sequence[Path]) -> Numbers:
        """As `counting.histograms`."""
        count = partial(counting.histograms, self._features.schema, paths)
        return self._circuits.total(self._counter.sum_over(count), self._width)


def grow_clusters(
    circuits: Circuits,
    features: Features,
    thresholds: Thresholds,
    counts: JointCounts,
    rows: int,
    release: Release,
    noise: Noise | None = None,
    progress: Progress | None = None,
) -> Tree:
    """`rows` is a public bound on the joint rows. Only noise makes the result depend on it."""
    wanted, schema = thresholds.n_clusters or 0, features.schema
    fits = Fits(circuits, features, rows, features.longest)
    noisy_fits = fits
    if noise and noise.uses_histograms:  # made now, so that what cannot be counted is refused now
        noisy_fits = Fits(
            circuits, features, rows + noise.most_on_the_sizes, int(features.weights.sum())
        )
    choices = grow_levels(Level([()]), Splitter(fits, thresholds, counts, noise).decide, progress)
    tests = np.array([*features.tests, (GROUPED, 0, 0)])[np.where(choices == NO_TEST, -1, choices)]
    tree = Tree(schema, thresholds, tests[:, 0], ranges=tests[:, 1:])
    grouping = Grouping(tuple(range(len(tree.leaves))))
    if len(tree.leaves) <= wanted and release == Release():
        return replace(tree, grouping=grouping)

    # By leaf: how many rows have each of the schema's columns, and then how many there are.
    leaves = counts.histograms([_path_to(tree, leaf) for leaf in tree.leaves])
    leaves = concatenate((leaves, leaves[:, : schema.widths[0]].sum(axis=1).reshape(-1, 1)), axis=1)
    passing = _passing(features, leaves)
    if noise:
        leaves = circuits.widen(leaves.reshape(-1), fits.count_bits, NOISY_BITS).reshape(
            leaves.shape
        )
        leaves += circuits.total(noise.on_histograms(len(leaves)))
        passing, fits = _possible(circuits, _passing(features, leaves)), noisy_fits
    if len(leaves) > wanted:
        grouping = Grouper(fits, passing).group(_first_groups(tree, wanted), wanted)

    clusters = sum_by(leaves, np.array(grouping.clusters))
    if noise and release != Release():
        clusters = _possible(circuits, clusters)
    if release.sizes:
        grouping = replace(grouping, sizes=circuits.reveal(clusters[:, -1], fits.count_bits))
    if release.profile_steps:
        grouping = replace(grouping, profiles=_open_shares(fits, clusters, release.profile_steps))
    return replace(tree, grouping=grouping)


def _path_to(tree: Tree, node: int) -> Path:
    assert tree.ranges is not None
    if not node:
        return ()
    parent, (attribute, child) = tree.parents[node], tree.branch(node)
    return (*_path_to(tree, parent), (Test(attribute, *tree.ranges[parent].tolist()), not child))


def _passing(features: Features, leaves: Numbers) -> Numbers:
    """From counts of values to counts of the rows that pass each test. The sizes stay last."""
    lows, highs = features.columns
    before = cumsum(leaves.T) - leaves.T
    return concatenate(((before[highs] - before[lows]).T, leaves[:, -1:]), axis=1)


def _first_groups(tree: Tree, wanted: int) -> Integers:
    """Siblings of the last level start together, if that leaves twice as many groups as wanted."""
    alone, last = np.arange(len(tree.leaves)), tree.levels[-1].start
    paired = alone - (tree.leaves >= last) * ((tree.leaves - last) % 2)
    return paired if len(np.unique(paired)) >= 2 * wanted else alone


def _possible(circuits: Circuits, noisy: Numbers) -> Numbers:
    """The nearest sizes of at least 1, and the nearest counts from 0 to their size."""

    def positive(numbers: Numbers) -> Numbers:
        flat = numbers.reshape(-1)
        kept = circuits.complement(circuits.is_negative(flat, NOISY_BITS))
        return circuits.select(kept, flat.reshape(1, -1), NOISY_BITS).reshape(numbers.shape)

    ones = circuits.constant(np.ones((len(noisy), 1), int))
    sizes, counts = positive(noisy[:, -1:] - ones) + ones, noisy[:, :-1]
    parts = positive(concatenate((counts, counts - sizes)))
    return concatenate((parts[: len(noisy)] - parts[len(noisy) :], sizes), axis=1)


def _open_shares(fits: Fits, clusters: Numbers, steps: int) -> Floats:
    """Each count over its cluster's size, to the nearest step. Only that is opened."""
    circuits, bits, share_bits = fits.circuits, fits.count_bits, steps.bit_length()
    width = bits + share_bits + 2
    clusters = circuits.widen(clusters.reshape(-1), bits, width).reshape(clusters.shape)
    counts = clusters[:, :-1]
    sizes = clusters[:, np.full(counts.shape[1], -1)]
    dividends, lengths = (counts * (2 * steps) + sizes).reshape(-1), (width - 1, bits, share_bits)
    shares = quotients(circuits, dividends, sizes.reshape(-1), lengths, share_bits + 1, shift=1)
    opened = circuits.reveal(shares, share_bits).reshape(counts.shape)
    return np.where(opened > steps, 0, opened) / steps  # a table of no rows has no shares
