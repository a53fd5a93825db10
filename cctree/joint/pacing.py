"""Hiding how many rows a horizontal party holds from a partner with a stopwatch.

Counting gets a slot of time for each level: what `max_rows` rows would take. If it overruns, it
ends after 2, 4, 8 or more slots, and so shows its length only to within a factor of two.
"""

import math
import time
from collections.abc import Callable

from cctree.central import central_tree
from cctree.joint.problem import Problem
from cctree.tree.counting import RowCounter
from cctree.tree.growth import Level, Progress
from cctree.tree.tree import Tree
from protocols.arrays import Integers

# So that a generous max_rows does not slow a small run without end, a slot is cut off at this long,
# or at what this many rows take if that is longer.
_SECONDS, _ROWS = 0.2, 1 << 20  # local
# In seconds, somewhat more than counting takes on a current core.
_A_ROW, _A_CELL, _AN_ATTRIBUTE, _A_COUNT = 20e-9, 3e-9, 50e-6, 20e-9  # local
_A_TEST, _A_PAIR, _A_TEST_IN_A_NODE = 0.5e-9, 0.02e-9, 12e-6  # local


class FixedTimeCounter:
    """A `RowCounter` that fills its slot, however few its rows are."""

    def __init__(self, counter: RowCounter, problem: Problem) -> None:
        self._counter, self._problem = counter, problem

    def __len__(self) -> int:
        return len(self._counter)

    def histograms(self, level: Level) -> Integers:
        """As `RowCounter.histograms`."""
        started = time.perf_counter()
        histograms = self._counter.histograms(level)
        _wait_out(started, _slot(self._problem) + histograms.size * _A_COUNT)
        return histograms

    def sum_over(self, count: Callable[[Integers], Integers]) -> Integers:
        """As `RowCounter.sum_over`, where `count` gives each node's pair counts, or less."""
        started = time.perf_counter()
        counts = self._counter.sum_over(count)
        (nodes, pairs), tests = counts.shape, self._problem.schema.columns
        a_row = (tests + nodes) * _A_TEST + pairs * _A_PAIR
        # Histograms, which have one count for each test, take a step for each attribute.
        steps = len(self._problem.schema) if pairs == tests else tests
        a_node = steps * _A_TEST_IN_A_NODE + pairs * _A_COUNT
        _wait_out(started, _slot(self._problem, a_row) + nodes * a_node)
        return counts


def paced_own_tree(problem: Problem, counter: RowCounter, progress: Progress | None) -> Tree:
    """In a time that follows from its splits, and so does not show which leaves are small."""
    started = time.perf_counter()
    tree = central_tree(problem.schema, problem.thresholds, counter, progress)
    counts = len(tree) * problem.schema.columns
    _wait_out(started, len(tree.levels) * _slot(problem) + counts * _A_COUNT)
    return tree


def _slot(problem: Problem, more_a_row: float = 0.0) -> float:
    attributes = len(problem.schema)
    a_row = _A_ROW + attributes * _A_CELL + more_a_row
    return min(problem.max_rows * a_row, max(_SECONDS, _ROWS * a_row)) + attributes * _AN_ATTRIBUTE


def _wait_out(started: float, slot: float) -> None:
    taken = time.perf_counter() - started
    time.sleep(max(0.0, slot * 2 ** math.ceil(math.log2(max(taken / slot, 1))) - taken))
