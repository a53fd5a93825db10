"""What sets a cluster apart: the conditions that its rows meet far more often than all rows do."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cctree.clusters.privacy import count_deviation
from cctree.joint.outcome import Outcome
from cctree.schema import Schema
from cctree.tree.rules import Rule
from cctree.tree.tree import Tree
from cctree.views.conditions import Phrase, phrase
from cctree.views.sizes import Sizes
from cctree.views.withholding import FEWEST_PARTS, share_ranges
from cctree.views.wording import percent
from protocols.arrays import Bools, Floats, Integers

_TRAITS = 4  # local: for each cluster
_NOTABLE = 0.05  # local: a smaller difference in share sets nothing apart
_FEW = 10  # local: fewer rows say little about a cluster, and too much about themselves


class Share(NamedTuple):
    """Known to lie between two ends, which are equal unless it was made coarse."""

    low: float
    high: float

    @property
    def middle(self) -> float:
        """Where a chart puts it."""
        return (self.low + self.high) / 2

    @property
    def opposite(self) -> Share:
        """That of the other rows."""
        return Share(1 - self.high, 1 - self.low)

    def __str__(self) -> str:
        if self.high - self.low < 0.0075:
            return percent(round(self.middle, 6))
        low, high = math.floor(round(100 * self.low, 6)), math.ceil(round(100 * self.high, 6))
        return (
            f"≤{high}%" if low == 0 else f"≥{low}%" if high == 100 else f"{low}\N{EN DASH}{high}%"
        )


class Trait(NamedTuple):
    """How many rows meet a condition, in one cluster and overall."""

    condition: Phrase
    share: Share
    overall: Share


@dataclass(frozen=True)
class Profiles:
    """Each cluster's share of each value, and what stands out among those."""

    schema: Schema
    shares: Floats  # clusters by the schema's columns; all 0 for an attribute that is not known
    sizes: Integers | None  # if they are not known, "overall" is the average cluster
    known: Bools  # by cluster: whether its shares say anything
    source: str = ""  # such as "your own rows", unless they describe the whole table
    min_size: int | None = None  # if given, no count under it can be worked out from the traits
    noise: Floats | None = None  # by cluster: how far noise may well have moved a share

    def traits(self, cluster: int, rules: Sequence[Rule]) -> list[Trait]:
        """The most telling first, one an attribute. What its rules say anyway counts little."""
        attributes = self._tests[:, 0]
        difference = self._middles[cluster] - self._overall.mean(axis=0)
        described = np.array([attribute.described for attribute in self.schema])
        weights = np.where(self._settled_by(rules), 0.1, 1) * ~described[attributes]
        # What a cluster has is easier to picture than what it lacks.
        scores = np.maximum(difference, -0.6 * difference) * weights
        notable = _NOTABLE if self.noise is None else max(_NOTABLE, self.noise[cluster])
        scores = (scores * (abs(difference) >= notable)).round(3)
        best: dict[int, int] = {}
        for test in np.argsort(-scores, kind="stable"):
            if len(best) == _TRAITS or not scores[test]:
                break
            best.setdefault(attributes[test], test)
        return [self.trait(cluster, test, opposite=difference[test] < 0) for test in best.values()]

    @cached_property
    def described(self) -> list[int]:
        """For each described attribute, the test on which the clusters differ most."""
        overall = self._overall.mean(axis=0)
        spread = (self._weights * self.known) @ (self._middles - overall) ** 2
        # Of two opposites, such as churn being yes or no, people ask about the rarer.
        scores = spread * np.where(overall <= 0.5, 1, 0.01)
        tests = (np.flatnonzero(self._tests[:, 0] == j) for j in range(len(self.schema)))
        pairs = zip(self.schema, tests, strict=True)
        return [own[scores[own].argmax()] for a, own in pairs if a.described and len(own)]

    def trait(self, cluster: int, test: int, opposite: bool = False) -> Trait:
        """How many rows pass the test, or with `opposite`, fail it."""
        index, low, high = self._tests[test]
        values = [v for v in range(self.schema.widths[index]) if (low <= v < high) != opposite]
        shares = Share(*self._ranges[:, cluster, test]), Share(*self._overall[:, test])
        said = phrase(self.schema[index], values)
        return Trait(said, *(share.opposite if opposite else share for share in shares))

    def reach(self, cluster: int, rule: Rule) -> float:
        """The share of the cluster that would meet a rule, if attributes were unrelated."""
        attributes, lows, highs = self._tests.T
        chance = 1.0
        for attribute, values in rule:
            if (single := (attributes == attribute) & (highs == lows + 1)).any():
                chance *= self._middles[cluster, single][list(values)].sum()
        return chance

    def extremes(self, test: int) -> tuple[int, int]:
        """The clusters with the highest and the lowest share."""
        shares = np.where(self.known, self._middles[:, test], np.nan)
        return int(np.nanargmax(shares)), int(np.nanargmin(shares))

    def within_noise(self, test: int, clusters: tuple[int, int]) -> bool:
        """Whether noise alone may well have set these two clusters' shares so far apart."""
        first, second = self._middles[clusters, test]
        return self.noise is not None and abs(first - second) < math.hypot(*self.noise[[*clusters]])

    def _settled_by(self, rules: Sequence[Rule]) -> Bools:
        """By test: whether it comes out the same for every row that meets one of the rules."""
        attributes, lows, highs = self._tests.T
        settled = np.zeros(len(attributes), bool)
        for attribute in set.intersection(*(set(dict(rule)) for rule in rules)):
            allowed = sorted({value for rule in rules for value in dict(rule)[attribute]})
            passing = np.searchsorted(allowed, highs) - np.searchsorted(allowed, lows)
            settled |= (attributes == attribute) & np.isin(passing, (0, len(allowed)))
        return settled

    @cached_property
    def _tests(self) -> Integers:
        """Rows of an attribute, a first value and the one after the last."""
        held = np.add.reduceat(self.shares.sum(axis=0), self.schema.offsets) > 0
        return np.array([test for j in np.flatnonzero(held).tolist() for test in self._tests_of(j)])

    def _tests_of(self, index: int) -> Iterator[tuple[int, int, int]]:
        ranked, width = self.schema[index].ranked, self.schema.widths[index]
        yield from ((index, value, value + 1) for value in range(width))
        yield from ((index, 0, cut) for cut in range(2, ranked))
        yield from ((index, cut, ranked) for cut in range(1, ranked - 1))

    @cached_property
    def _ranges(self) -> Floats:
        """By low or high end, cluster and test. All else follows from these, and not the shares."""
        before = np.cumsum(np.pad(self.shares, ((0, 0), (1, 0))), axis=1)
        lows, highs = self.schema.offsets[self._tests[:, 0]] + self._tests[:, 1:].T
        shares = (before[:, highs] - before[:, lows]).round(9).clip(0, 1)
        if self.min_size is None or self.sizes is None:
            return np.broadcast_to(shares, (2, *shares.shape))
        return np.array(share_ranges(shares, self.sizes, self.min_size))

    @cached_property
    def _middles(self) -> Floats:
        return self._ranges.mean(axis=0)

    @cached_property
    def _weights(self) -> Floats:
        weights = np.ones(len(self.shares)) if self.sizes is None else self.sizes
        return weights / max(weights.sum(), 1)

    @cached_property
    def _overall(self) -> Floats:
        return self._weights @ self._ranges


def known_profiles(outcome: Outcome, known: Sequence[Sizes]) -> Profiles | None:
    """Those that the run revealed, or else those of this user's labelled rows."""
    tree = outcome.tree
    if tree.profiles is not None:
        joint = known[0].clusters.rows if known and not known[0].own else None
        return _revealed(tree, joint, bool(outcome.plan and outcome.plan.method.vertical))
    counts = [labels.counts for labels in outcome.labels.values() if labels.counts is not None]
    if not counts or len(counts) < len(outcome.labels) or not (labelled := known[-1]).total:
        return None
    sizes = labelled.clusters.rows
    shares = np.sum(counts, axis=0) / np.maximum(sizes, 1)[:, None]
    if labelled.own:
        return Profiles(tree.schema, shares, sizes, sizes >= _FEW, "your own rows")
    all_held = np.add.reduceat(shares.sum(axis=0), tree.schema.offsets).all()
    return Profiles(tree.schema, shares, sizes, sizes > 0, "" if all_held else "your own columns")


def public_profiles(tree: Tree, public: Sizes | None) -> Profiles | None:
    """Those that the tree carries, made fit to pass on beside these sizes."""
    if public is None:  # a share of an unknown size is no count
        return _revealed(tree, None)
    least, sizes = max(tree.thresholds.min_size, _FEW), public.clusters.rows
    profiles, known = _revealed(tree, sizes), sizes >= FEWEST_PARTS * least
    return replace(profiles, known=known, min_size=least) if profiles and known.any() else None


def _revealed(tree: Tree, sizes: Integers | None, vertical: bool = False) -> Profiles | None:
    if tree.profiles is None or not tree.profiles.any():
        return None
    known, noise = np.ones(tree.cluster_count, bool), None
    if (epsilon := tree.thresholds.epsilon) and sizes is not None:
        leaves = np.bincount(tree.clusters[tree.leaves])
        deviations = count_deviation(tree.schema, epsilon, vertical) * np.sqrt(leaves)
        noise = 2 * deviations / np.maximum(sizes, 1)
    return Profiles(tree.schema, tree.profiles, sizes, known, noise=noise)
