"""Hiding how many rows a horizontal party holds from a partner with a stopwatch.

Counting gets a slot of time for each level: what `max_rows` rows would take. If it overruns, it
ends after 2, 4, 8 or more slots, and so shows its length only to within a factor of two.
"""

import math
import time
from collections.abc import Callable

from cctree.central import central_tree
from cctree.joint.plan import Plan
from cctree.tree.counting import RowCounter
from cctree.tree.growth import Level, Progress
from cctree.tree.tree import Tree
from protocols.arrays import Integers

# Local, in seconds: somewhat more than counting takes on a current core.
_A_ROW, _A_CELL, _AN_ATTRIBUTE, _A_COUNT = 12e-9, 2e-9, 50e-6, 20e-9
_LONGEST_SLOT = 0.2  # so that a generous max_rows does not slow a small run without end


class FixedTimeCounter:
    """A `RowCounter` that fills its slot, however few its rows are."""

    def __init__(self, counter: RowCounter, plan: Plan) -> None:
        self._counter, self._plan = counter, plan

    def __len__(self) -> int:
        return len(self._counter)

    def histograms(self, level: Level) -> Integers:
        started = time.perf_counter()
        histograms = self._counter.histograms(level)
        _wait_out(started, _slot(self._plan) + int(level.lengths.sum()) * _A_COUNT)
        return histograms

    def sum_over(self, count: Callable[[Integers], Integers]) -> Integers:
        started = time.perf_counter()
        counts = self._counter.sum_over(count)
        _wait_out(started, _slot(self._plan) + counts.size * _A_COUNT)
        return counts


def paced_own_tree(plan: Plan, counter: RowCounter, progress: Progress | None) -> Tree:
    """In a time that follows from its splits, and so does not show which leaves are small."""
    started = time.perf_counter()
    tree = central_tree(plan.schema, plan.method.thresholds, counter, progress)
    _wait_out(started, len(tree.levels) * _slot(plan) + len(tree) * plan.schema.columns * _A_COUNT)
    return tree


def _slot(plan: Plan) -> float:
    attributes = len(plan.schema)
    for_rows = min(plan.max_rows * (_A_ROW + attributes * _A_CELL), _LONGEST_SLOT)
    return for_rows + attributes * _AN_ATTRIBUTE


def _wait_out(started: float, slot: float) -> None:
    taken = time.perf_counter() - started
    time.sleep(max(0.0, slot * 2 ** math.ceil(math.log2(max(taken / slot, 1))) - taken))
