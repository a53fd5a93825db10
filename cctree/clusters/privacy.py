"""Differential privacy: how deep the tree goes, and the noise that each choice gets.

Everything here follows from public values. docs/security.md has the argument. In short:

- A level's nodes hold different rows. Each reports its highest score after one-sided geometric
  noise (Ding et al., "The permute-and-flip mechanism is identical to report-noisy-max with
  exponential noise", 2021).
- The leaves' histograms get discrete Laplace noise (Ghosh, Roughgarden and Sundararajan, STOC
  2009). Groups, sizes and profiles are worked out from those alone.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from cctree.clusters.features import Features
from cctree.clusters.fit import QUARTERS
from cctree.criterion import Thresholds, exact_depth
from cctree.schema import Schema
from protocols.arrays import Integers
from protocols.noise import discrete_laplace, geometric, geometric_bound

HISTOGRAM_SHARE = Fraction(3, 10)  # of epsilon, if anything needs the histograms
ROWS_A_LEAF = 20  # times attributes over epsilon: the fewest that make a level worth its noise
NOISE_SCALES = 6  # what a split must gain, in scales of its noise, once there are K leaves
WEAK_EPSILON = 5  # from here on, one person can make a result 150 times as likely


@dataclass(frozen=True)
class Sources:
    """Who adds noise. Each adds a full draw, since it knows its own."""

    count: int = 1
    ours: bool = True  # whether this party is one of them
    replacing: bool = False  # a person's values may change, where otherwise a person may be absent


@dataclass(frozen=True)
class Noise:
    """One party's noise for one run. `released` says whether sizes or profiles will be opened."""

    features: Features
    thresholds: Thresholds
    max_rows: int
    sources: Sources
    released: bool

    @cached_property
    def epsilon(self) -> Fraction:
        """For adding or removing a row. Replacing one is both."""
        return Fraction(self.thresholds.epsilon or 0) / (1 + self.sources.replacing)

    @cached_property
    def depth(self) -> int:
        """The levels of splits: those that K leaves need, and more if the rows can bear them."""
        leaves = self.max_rows * self.epsilon / (ROWS_A_LEAF * len(self.features.schema))
        borne = min(int(leaves).bit_length() - 1, exact_depth(self._wanted))
        return max(borne, (self._wanted - 1).bit_length())

    @property
    def uses_histograms(self) -> bool:
        """If not, the splits get all of epsilon."""
        return self.released or 1 << self.depth > self._wanted

    @property
    def split_sensitivity(self) -> int:
        """The most by which a row can move two options' scores against each other.

        A row adds between 0 and the features' squared diameter to the squared error of any set of
        rows. In each score, two fits change that are rounded down.
        """
        return -(-QUARTERS * self.features.diameter // self.features.unit) + 4

    @property
    def split_scale(self) -> Fraction:
        """The levels share evenly what the histograms leave."""
        return self.split_sensitivity * self.depth / (self.epsilon * (1 - self._histogram_share))

    @property
    def histogram_scale(self) -> Fraction:
        """A row is in one leaf, and adds 1 to one count of each attribute."""
        return len(self.features.schema) / (self.epsilon * self._histogram_share)

    @property
    def most_on_a_split(self) -> int:
        """No score gets more noise from all sources together, nor has to gain more."""
        return (self.sources.count + 1) * geometric_bound(self.split_scale)

    @property
    def most_on_the_sizes(self) -> int:
        """The same for the sum of the leaves' sizes, each raised to at least 1."""
        widths = self.features.schema.widths
        counts = math.ceil(np.average(widths, weights=_trust(widths)))
        return (self.sources.count * counts * geometric_bound(self.histogram_scale)) << self.depth

    @property
    def least_gain(self) -> int:
        """What staying a leaf scores: about what noise alone lifts the best test to."""
        return math.ceil(self.split_scale * NOISE_SCALES)

    @cached_property
    def handicaps(self) -> Integers:
        """What each test loses, so that noise alone favours no attribute for having many tests.

        Twice as many tests lift the highest draw by ln 2 scales, or about two thirds.
        """
        attributes = self.features.attributes
        tests = np.bincount(attributes)[attributes].tolist()
        doublings = np.array([(count - 1).bit_length() for count in tests])
        return (doublings - doublings.min()) * (self.split_scale * 2 // 3)

    def on_splits(self, shape: tuple[int, ...]) -> Integers:
        """This party's noise for the options of a level."""
        return geometric(self.split_scale, shape) * self.sources.ours

    def on_histograms(self, leaves: int) -> Integers:
        """This party's noise for the leaves' histograms, with each leaf's size as a last column."""
        schema = self.features.schema
        drawn = discrete_laplace(self.histogram_scale, (leaves, schema.columns))
        return made_consistent(schema, drawn * self.sources.ours)

    @property
    def _wanted(self) -> int:
        return self.thresholds.n_clusters or 0

    @property
    def _histogram_share(self) -> Fraction:
        return HISTOGRAM_SHARE * self.uses_histograms


def too_few_rows(schema: Schema, thresholds: Thresholds, rows: int, vertical: bool) -> str | None:
    """A warning if noise would drown this many rows. It is for their owner, and is never sent."""
    if not thresholds.epsilon or not thresholds.n_clusters:
        return None
    needed = ROWS_A_LEAF * len(schema) * thresholds.n_clusters * (1 + vertical) / thresholds.epsilon
    if rows >= needed:
        return None
    return (
        f"At epsilon {thresholds.epsilon:g}, {thresholds.n_clusters} clusters over {len(schema):,} "
        f"columns need about {int(float(f'{needed:.2g}')):,} rows in all, and this table has "
        f"{rows:,}. With fewer, noise decides much of the result. Fewer columns or clusters help, "
        "and so does a higher epsilon."
    )


def count_deviation(schema: Schema, epsilon: float, vertical: bool) -> float:
    """The standard deviation of a leaf's count of a value, if two parties add noise."""
    return 2 * len(schema) * (1 + vertical) / (epsilon * HISTOGRAM_SHARE)


def made_consistent(schema: Schema, histograms: Integers) -> Integers:
    """Every attribute's counts add up to the size, so their sums estimate it and correct them.

    Adding true histograms before this or after it gives the same, to the last unit. So a party may
    apply it to its noise alone, and the result is still a function of the noisy counts.
    """
    sums = np.add.reduceat(histograms, schema.offsets, axis=1)
    trust = _trust(schema.widths)
    sizes = (sums @ trust + trust.sum() // 2) // trust.sum()
    excess = (sums - sizes[:, None] + schema.widths // 2) // schema.widths
    return np.column_stack((histograms - np.repeat(excess, schema.widths, axis=1), sizes))


def _trust(widths: Integers) -> Integers:
    """Whole weights for the attributes' sums: one of fewer counts has less noise."""
    return -(-1024 // widths)
