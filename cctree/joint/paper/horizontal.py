"""Algorithms 1-4: Alice and Bob hold different rows.

Learns: every joint proportion at every node that is not small. They are exact fractions, so their
        denominators give the node's size away, and with it the partner's counts.
Costs:  a comparison for each node, and a WAP for each value in each node that is not small.
"""

from dataclasses import replace

import numpy as np

from cctree.criterion import PURE, earliest_best
from cctree.joint.paper.entropy import TIE, entropies
from cctree.joint.plan import Plan
from cctree.schema import Schema
from cctree.tree.counting import RowCounter, Tally
from cctree.tree.growth import Level, Progress, grow
from cctree.tree.tree import Tree
from protocols.arrays import Bools, Floats, Integers
from protocols.backends.interface import BOB, Ratios

_CELLS_AT_ONCE = 1 << 18  # agreed: bounds memory and the size of a message


def attribute_entropies(
    ratios: Ratios, schema: Schema, counts: Integers, sizes: Integers
) -> Floats:
    """Algorithm 1, Att.Entropy, for every node and attribute."""
    return entropies(schema, ratios.weighted_averages(counts, sizes).astype(float))


def node_purity(attribute_entropies: Floats) -> Floats:
    """Algorithm 2, Node.purity. The factor 1/k applies once, as in Equation 2."""
    return attribute_entropies.mean(axis=1)


def enough_elements(ratios: Ratios, me: int, sizes: Integers, mu: int) -> Bools:
    """Algorithm 3, Num.elements: Na + Nb >= mu, as SNC(Na, mu - Nb).

    Bob compares even when he has mu rows of his own, or skipping would tell Alice so.
    """
    return ratios.at_least(np.clip(mu - sizes if me == BOB else sizes, 0, mu), mu)


class HorizontalDecider:
    """Algorithm 4, CCTree.Horizontal. Size comes first, as an empty node has no proportions."""

    def __init__(self, ratios: Ratios, plan: Plan, me: int, counter: RowCounter) -> None:
        self._ratios, self._me = ratios, me
        self._thresholds = plan.method.thresholds
        self._tally = Tally(counter)
        self.own_sizes: list[Integers] = []

    def are_small(self, level: Level) -> Bools:
        sizes = self._tally.sizes(level).astype(np.int64)
        self.own_sizes.append(sizes)
        return ~enough_elements(self._ratios, self._me, sizes, self._thresholds.min_size)

    def choose(self, level: Level) -> Integers:
        sizes, histograms = self._tally.sizes(level), self._tally.histograms(level)
        found = np.concatenate(
            [
                attribute_entropies(self._ratios, level.schema, counts, sizes[nodes])
                for nodes, counts in level.batches(histograms, _CELLS_AT_ONCE)
            ]
        )
        pure = node_purity(found) <= self._thresholds.purity + TIE
        return np.where(pure, PURE, earliest_best(found, TIE))


def grow_horizontal(
    ratios: Ratios, plan: Plan, me: int, counter: RowCounter, progress: Progress | None = None
) -> Tree:
    """The tree, with sizes if the plan reveals them."""
    decider = HorizontalDecider(ratios, plan, me, counter)
    tree = grow(plan.schema, plan.method.thresholds, decider, progress)
    if not plan.method.reveal_sizes:
        return tree
    # A weighted average over 1 is a sum.
    sums = ratios.weighted_averages(
        np.concatenate(decider.own_sizes)[None], np.array([int(me == BOB)])
    )
    return replace(tree, sizes=sums[0].astype(np.int64))
