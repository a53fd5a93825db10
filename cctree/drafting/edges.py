"""Round edges that cut amounts or dates into bins of about equal size.

An edge is the roundest number in a window that spans many rows, so it is nobody's own value: it
tells roughly where a quantile lies, and nothing of the lowest or the highest record.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Self

import numpy as np

from cctree.schema import EPOCH, RARE_ROWS
from protocols.arrays import Floats, Integers

BINS = 5
MOST_MERGED_EDGES = 11
_WINDOW = 0.35  # of a bin, on either side of an edge's ideal place
_MOST_POINTS, _MOST_DIGITS = 10_000, 6
_LARGEST = 15  # as a power of ten, and likewise the smallest; within it, rounding is exact
_POWERS = np.array([float(f"1e{exponent}") for exponent in range(-_LARGEST, _LARGEST + 1)])
_MONTH_STEPS = (1200, 600, 120, 60, 12, 6, 3, 1)


@dataclass(frozen=True, eq=False)
class Spread:
    """How many rows lie at each number, rounded down to as many digits as leave few points.

    The sum of the spreads of a table's parts is exactly the spread of the whole table.
    """

    points: Floats  # rising
    rows: Integers
    digits: int

    @classmethod
    def of(cls, numbers: Floats, rows: Integers, digits: int = _MOST_DIGITS) -> Self:
        """The spread of these numbers, each held by so many rows."""
        if (rows == 1).all():  # sorting alone is several times as fast as keeping track
            points = np.sort(numbers)
        else:
            order = np.argsort(numbers)
            points, rows = numbers[order], rows[order]
        while True:
            points = _rounded_down(points, digits)
            starts = np.flatnonzero(np.diff(points, prepend=-np.inf))
            points, rows = points[starts], np.add.reduceat(rows, starts)
            if len(points) <= _MOST_POINTS:
                return cls(points, rows, digits)
            digits -= 1

    def __add__(self, other: Self) -> Self:
        points, rows = np.r_[self.points, other.points], np.r_[self.rows, other.rows]
        return self.of(points, rows, min(self.digits, other.digits))

    def __len__(self) -> int:
        return len(self.points)

    @property
    def total(self) -> int:
        """How many rows it has."""
        return int(self.rows.sum())


def round_edges(spread: Spread, dated: bool) -> list[float]:
    """Edges near evenly spaced quantiles, for a spread of at least two points."""
    total, points = spread.total, spread.points
    bins = min(max(total // (2 * RARE_ROWS), 2), BINS)
    below = np.cumsum(spread.rows)[:-1]  # the rows below each gap between two points
    smaller_side = np.minimum(below, total - below)
    gaps = np.flatnonzero(smaller_side >= min(RARE_ROWS, total // 4, int(smaller_side.max())))
    edges: list[float] = []
    taken = 0
    for quantile in range(1, bins):
        gap = gaps[np.abs(below[gaps] - total * quantile / bins).argmin()]
        room = max(_WINDOW * min(total / bins, int(smaller_side[gap])), RARE_ROWS / 3)
        window = gaps[np.abs(below[gaps] - below[gap]) <= room]
        choices = (_round_days if dated else _round_numbers)(*points[[window[0], window[-1] + 1]])
        edge = min(choices, key=lambda choice: abs(choice - points[gap + 1]))
        rows = int(spread.rows[points < edge].sum())
        if not edges or min(rows - taken, total - rows) >= total / bins / 4:
            edges.append(edge)
            taken = rows
    return edges


def merged_edges(drafted: Sequence[Sequence[float]]) -> list[float]:
    """All the drafts' edges; if that makes too many, an even choice of them."""
    every = sorted(edge for edges in drafted for edge in edges)
    most = max(MOST_MERGED_EDGES, *map(len, drafted))
    if len(set(every)) > most:
        every = [every[len(every) * n // (most + 1)] for n in range(1, most + 1)]
    return sorted(set(every))


def _rounded_down(numbers: Floats, digits: int) -> Floats:
    """Powers of ten are multiplied or divided by, never inverted, so that 0.3 stays 0.3."""
    numbers = np.where(np.abs(numbers) < _POWERS[0], 0, numbers.clip(-_POWERS[-1], _POWERS[-1]))
    exponents = np.searchsorted(_POWERS, np.abs(numbers), side="right") - _LARGEST - digits
    exact = np.array([float(10**exponent) for exponent in range(_LARGEST + digits + 1)])
    up, down = exact[exponents.clip(0)], exact[(-exponents).clip(0)]
    steps = np.rint(numbers * down / up)
    return (steps - (steps * up / down > numbers)) * up / down


def _round_numbers(low: float, high: float) -> list[float]:
    """The roundest numbers above `low`, up to and including `high`."""
    above, most = Decimal(str(low)), Decimal(str(high))
    top = max(abs(above), abs(most)).adjusted() + 1
    steps = (Decimal(m).scaleb(e) for e in range(top, top - _MOST_DIGITS - 2, -1) for m in (5, 1))
    return [float(number) + 0.0 for number in _first_multiples(above, most, steps)]


def _round_days(low: float, high: float) -> list[float]:
    """Likewise for dates: the starts of decades, years, quarters or months; else any day."""
    above, most = (Decimal(12 * day.year + day.month - 1) for day in map(_date, (low, high)))
    months = (divmod(int(month), 12) for month in _first_multiples(above, most, _MONTH_STEPS))
    starts = [(date(year, month + 1, 1) - EPOCH).days for year, month in months]
    return list(map(float, starts or range(int(low) + 1, int(high) + 1)))


def _date(day: float) -> date:
    """Rounding down may have passed the first day of the calendar."""
    return date.fromordinal(max(EPOCH.toordinal() + int(day), 1))


def _first_multiples(
    above: Decimal, most: Decimal, steps: Iterable[Decimal | int]
) -> Iterator[Decimal | int]:
    """The multiples in the range, of the first step that has any there."""
    for step in steps:
        if multiples := range(math.floor(above / step) + 1, math.floor(most / step) + 1):
            yield from (multiple * step for multiple in multiples)
            return
