"""A summary of a column that stays small, and adds up: the parts' tallies give the whole's.

That is why a drafted schema does not depend on who holds which rows, nor on Dask's partitions.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cctree.bins import marks, quantities
from cctree.drafting.edges import Spread
from cctree.schema import AMOUNTS, DATES, MAX_VALUES, PLAIN, YEAR_FIRST, Attribute
from protocols.arrays import Floats, Integers

MOST_WORDS = 100  # in a column of amounts or dates, the distinct cells that are neither
_SAMPLE = 1_000
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # Knuth's multiplier for hashing


@dataclass(frozen=True, eq=False)
class Reading:
    """A column taken as amounts or dates that are written in one way."""

    spread: Spread
    words: Counter[str]  # the cells that are not written so

    @property
    def rows(self) -> int:
        """How many rows the column has."""
        return self.spread.total + self.words.total()


@dataclass(frozen=True, eq=False)
class Tally:
    """Rows by value. Of a column with too many values: its readings, and some of its numbers."""

    counts: Mapping[str, int]
    summary: Mapping[str, Reading] | None = None

    @classmethod
    def of(cls, texts: pa.StringArray, rows: Integers) -> Self:
        """The tally of distinct texts, each held by so many rows."""
        if not rows.all():
            texts, rows = texts.filter(pa.array(rows > 0)), rows[rows > 0]
        if len(texts) <= MAX_VALUES:
            return cls(_counter(texts, rows))
        readings, numbers = _read(texts, rows)
        return cls(_sample(texts, rows, numbers), readings)

    def __add__(self, other: Self) -> Self:
        counts = Counter(self.counts) + Counter(other.counts)
        if self.complete and other.complete:
            return self.of(*_arrays(counts))
        readings = {
            written: Reading(one.spread + two.spread, words)
            for written, one in self.readings.items()
            if (two := other.readings.get(written))
            and len(words := one.words + two.words) <= MOST_WORDS
        }
        texts, rows = _arrays(counts)
        numbers = quantities(texts, PLAIN) if PLAIN in readings else None
        return type(self)(_sample(texts, rows, numbers), readings)

    @property
    def complete(self) -> bool:
        """Whether `counts` has every value."""
        return self.summary is None

    @cached_property
    def readings(self) -> Mapping[str, Reading]:
        """For each way of writing amounts or dates that leaves few words unread."""
        return _read(*_arrays(self.counts))[0] if self.summary is None else self.summary

    def categories(self, attribute: Attribute) -> Mapping[str, int]:
        """Rows by value, but for those that go into the attribute's bins."""
        return self.readings[attribute.written].words if attribute.bins else self.counts

    def best_way(self, ways: Iterable[str] = AMOUNTS + DATES) -> str | None:
        """The way of writing that reads the most rows.

        If day and month could be swapped, the data are taken to be monthly, or else day first.
        """

        def merit(written: str) -> tuple[int, bool]:
            spread = self.readings[written].spread
            days = spread.points.astype("M8[D]") if written in DATES else np.zeros(0, "M8[D]")
            return spread.total, bool(len(days) and (days == days.astype("M8[M]")).all())

        return max((way for way in ways if way in self.readings), key=merit, default=None)


def scrambled(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """A quick hash, one to one, that keeps no secret."""
    products = (words ^ (words >> np.uint64(32))) * _GOLDEN_RATIO
    return products ^ (products >> np.uint64(32))


def _read(texts: pa.StringArray, rows: Integers) -> tuple[dict[str, Reading], Floats | None]:
    """The readings, and the plain numbers if those are one of them."""
    readings: dict[str, Reading] = {}
    plain = None
    for written in AMOUNTS + DATES:
        if np.isnan(quantities(texts[: 2 * MOST_WORDS], written)).sum() > MOST_WORDS:
            continue
        simpler = readings.get(YEAR_FIRST if written in DATES else PLAIN)
        if simpler and _reads_alike(texts, written, simpler):
            readings[written] = simpler
            continue
        numbers = quantities(texts, written)
        if len(unread := np.flatnonzero(np.isnan(numbers))) <= MOST_WORDS:
            spread = Spread.of(np.delete(numbers, unread), np.delete(rows, unread))
            readings[written] = Reading(spread, _counter(texts.take(unread), rows[unread]))
            plain = numbers if written == PLAIN else plain
    return readings, plain


def _reads_alike(texts: pa.StringArray, written: str, simpler: Reading) -> bool:
    """Whether reading millions of cells again, in a way that allows more, would add nothing."""
    if written in DATES:
        return bool(np.isnan(quantities(_arrays(simpler.words)[0], written)).all())
    return not pc.match_substring_regex(texts, marks(written)).true_count


def _sample(texts: pa.StringArray, rows: Integers, numbers: Floats | None) -> Counter[str]:
    """The numbers of lowest hash. Every part that holds one keeps it, so its count is exact."""
    if numbers is None:
        return Counter()
    hashes = scrambled(numbers.view(np.uint64))
    hashes[np.isnan(numbers)] = np.iinfo(np.uint64).max
    table = pa.table({"hash": hashes, "text": texts})
    lowest = pc.select_k_unstable(table, _SAMPLE, [("hash", "ascending"), ("text", "ascending")])
    chosen = [index for index in lowest.to_pylist() if not np.isnan(numbers[index])]
    return _counter(texts.take(pa.array(chosen, pa.int64())), rows[chosen])


def _counter(texts: pa.StringArray, rows: Integers) -> Counter[str]:
    return Counter(dict(zip(texts.to_pylist(), rows.tolist(), strict=True)))


def _arrays(counts: Mapping[str, int]) -> tuple[pa.StringArray, Integers]:
    return pa.array(list(counts), pa.string()), np.array(list(counts.values()), np.int64)
