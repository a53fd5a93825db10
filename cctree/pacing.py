"""Hiding how many rows a horizontal party holds from a partner with a stopwatch."""

import math
import time

from cctree.counting import Counter
from cctree.growth import Level
from protocols.arrays import Integers

# Local, in seconds: somewhat more than counting takes on a current core.
_A_ROW, _A_CELL, _AN_ATTRIBUTE, _A_COUNT = 12e-9, 2e-9, 50e-6, 20e-9
_LONGEST_SLOT = 0.2  # so that a generous max_rows does not slow a small run without end


class Paced:
    """A `Counter` that fills a slot of time for each level, however few its rows are.

    A slot is what `max_rows` rows would take. Counting that overruns it ends after 2, 4, 8 or more
    slots, and so shows only its order of magnitude.
    """

    def __init__(self, counter: Counter, max_rows: int) -> None:
        self._counter, self._max_rows = counter, max_rows

    def __len__(self) -> int:
        return len(self._counter)

    def histograms(self, level: Level) -> Integers:
        started, slot = time.perf_counter(), self._slot(level)
        histograms = self._counter.histograms(level)
        taken = time.perf_counter() - started
        time.sleep(max(0.0, slot * 2 ** math.ceil(math.log2(max(taken / slot, 1))) - taken))
        return histograms

    def _slot(self, level: Level) -> float:
        attributes = len(level.schema)
        for_rows = min(self._max_rows * (_A_ROW + attributes * _A_CELL), _LONGEST_SLOT)
        return for_rows + attributes * _AN_ATTRIBUTE + int(level.lengths.sum()) * _A_COUNT
