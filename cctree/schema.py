"""The public schema: attributes in order, each with its values in order."""

import math
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import msgspec
import numpy as np

from cctree.records import parse
from cctree.spelling import is_missing, is_number, likeness, listed, name_key, shown, tidy
from protocols.arrays import Integers
from protocols.errors import InputError

MAX_ATTRIBUTES = 2_000
MAX_VALUES = 10_000
MERGE, KEEP = "merge", "keep"
RARE_ROWS = 10  # a value that fewer rows hold is rare

# How the cells of a binned attribute are written, each way named by an example.
PLAIN, POINT, COMMA = "1234.5", "1,234.5", "1.234,5"
YEAR_FIRST, DAY_FIRST, MONTH_FIRST = "2024-12-31", "31/12/2024", "12/31/2024"
AMOUNTS, DATES = (PLAIN, POINT, COMMA), (YEAR_FIRST, DAY_FIRST, MONTH_FIRST)
EPOCH = date(1970, 1, 1)  # a date's number is its days since then

Edge = float | str | date


@dataclass(frozen=True)
class Attribute:
    """With n `bins` edges, the first n + 1 values name the intervals, each closed on the left."""

    name: str
    values: tuple[str, ...]
    bins: tuple[float, ...] = ()
    spellings: str | None = None  # MERGE: a cell counts as the value it looks like. KEEP: never.
    ordered: bool = False  # the values rise, but for missing cells and the catch-all at the end
    described: bool = False  # it is profiled, but takes no part in the clustering
    written: str = PLAIN
    same: tuple[tuple[str, str], ...] = ()  # further words, each with the value that it means
    other: str | None = None  # the catch-all: it takes unlisted values that are rare in a table

    def __post_init__(self) -> None:
        if not 1 <= len(self.values) <= MAX_VALUES:
            raise InputError(
                f"Attribute {self.name!r} lists {len(self.values):,} values; "
                f"give it between 1 and {MAX_VALUES:,}."
            )
        if self.spellings not in (None, MERGE, KEEP):
            raise InputError(f'Set "spellings" of {self.name!r} to "{MERGE}" or "{KEEP}".')
        if self.written not in ((*AMOUNTS, *DATES) if self.bins else (PLAIN,)):
            raise InputError(
                f'"written" of {self.name!r} needs "bins", and is one of {listed(AMOUNTS + DATES)}.'
            )
        if self.bins:
            self._check_bins()
        subject = f"Attribute {self.name!r} lists the value"
        _refuse_repeats(self.values, self.key, subject)
        if self.same or self.other is not None:
            _refuse_repeats([*self.values, *(word for word, _ in self.same)], tidy, subject)
            meant = {value for _, value in self.same} | {self.other}
            if unlisted := sorted(v for v in meant - set(self.values) if v is not None):
                raise InputError(
                    f'"same" or "other" of {self.name!r} names {listed(unlisted)}, which is not '
                    'among its "values". Add it there.'
                )

    def _check_bins(self) -> None:
        edges = (-math.inf, *self.bins, math.inf)
        if not all(low < high for low, high in pairwise(edges)):
            raise InputError(
                f"The bins of {self.name!r} must be a list of numbers, or dates, in rising order."
            )
        named = self.values if self.written == PLAIN else self.intervals
        if len(self.values) <= len(self.bins) or any(map(is_number, named)):
            raise InputError(
                f"The values of {self.name!r} must start with a name for each of its "
                f"{len(self.bins) + 1} intervals, and none may be a bare number."
            )

    @classmethod
    def binned(cls, name: str, edges: Iterable[Edge], written: str | None = None) -> Self:
        """An attribute with the usual names for its intervals. A date is as in 2024-12-31."""
        points = [_number_or_date(name, edge) for edge in edges]
        if not points:
            raise InputError(f"The bins of {name!r} need at least one edge.")
        written = written or (YEAR_FIRST if isinstance(points[0], date) else PLAIN)
        dated = written in DATES
        if written in AMOUNTS + DATES and any(isinstance(p, date) != dated for p in points):
            kind = f"dates such as {YEAR_FIRST}" if dated else "numbers"
            raise InputError(f"The bins of {name!r} must all be {kind}, like its cells.")
        bins = tuple(float((p - EPOCH).days) if isinstance(p, date) else p for p in points)
        texts = [edge_text(edge, written) for edge in bins]
        between = [f"{low} to <{high}" for low, high in pairwise(texts)]
        return cls(name, (f"<{texts[0]}", *between, f">={texts[-1]}"), bins, written=written)

    @property
    def intervals(self) -> tuple[str, ...]:
        """The values that name the bins."""
        return self.values[: len(self.bins) + 1] if self.bins else ()

    @property
    def edges(self) -> tuple[str, ...]:
        """The bins as people read them. Interval i lies below edge i."""
        return tuple(edge_text(edge, self.written) for edge in self.bins)

    @cached_property
    def ranked(self) -> int:
        """How many leading values are in order, so that a rule may test a range of them."""
        if self.bins or not self.ordered:
            return len(self.intervals)
        places = enumerate(self.values, 1)
        return max((n for n, v in places if v != self.other and not is_missing(v)), default=0)

    def key(self, text: str) -> Hashable:
        """Equal for two spellings of one value."""
        return likeness(text) if self.spellings == MERGE else tidy(text)

    def pooled(self, rows: Mapping[str, int]) -> Counter[Hashable]:
        """Rows by `key`, given the rows by spelling."""
        totals: Counter[Hashable] = Counter()
        for text, count in rows.items():
            totals[self.key(text)] += count
        return totals

    def to_json(self) -> dict[str, Any]:
        """Its entry in a file, without the keys that are not set."""
        same: dict[str, list[str]] = {}
        for word, value in self.same:
            same.setdefault(value, []).append(word)
        entry = {
            "values": list(self.values),
            "bins": list(self.edges if self.written in DATES else map(float, self.bins)),
            "written": self.written != PLAIN and self.written,
            "spellings": self.spellings,
            "same": same,
            "ordered": self.ordered,
            "described": self.described,
        }
        catch_all = {} if self.other is None else {"other": self.other}
        return {"name": self.name} | {key: v for key, v in entry.items() if v} | catch_all


def edge_text(edge: float, written: str) -> str:
    """An edge as a number without a needless point, or as a date."""
    if written in DATES:
        return str(EPOCH + timedelta(edge))
    return repr(float(edge)).removesuffix(".0")


def _number_or_date(name: str, edge: Edge) -> float | date:
    try:
        if isinstance(edge, date) or (isinstance(edge, str) and not is_number(edge.strip())):
            return date.fromisoformat(str(edge).strip().removesuffix(" 00:00:00"))
        return float(edge)
    except TypeError, ValueError, OverflowError:
        raise InputError(
            f"The bins of {name!r} must be a list of numbers, or of dates such as {YEAR_FIRST}; "
            f"{shown(str(edge))} is neither."
        ) from None


@dataclass(frozen=True)
class Schema:
    """A histogram has one *column* for every value of every attribute, in schema order."""

    attributes: tuple[Attribute, ...]

    def __post_init__(self) -> None:
        if not 1 <= len(self) <= MAX_ATTRIBUTES:
            raise InputError(
                f"The schema has {len(self):,} attributes; keep between 1 and {MAX_ATTRIBUTES:,}."
            )
        _refuse_repeats(self.names, name_key, "The schema lists the attribute")
        if all(attribute.described for attribute in self):
            raise InputError("Every column is only described. Leave at least one to cluster on.")

    @classmethod
    def of(cls, values: dict[str, Iterable[str]]) -> Self:
        """A schema of plain categories, from each attribute's values."""
        return cls(tuple(Attribute(name, tuple(texts)) for name, texts in values.items()))

    def describing(self, names: Iterable[str]) -> Self:
        """This schema with these attributes, too, profiled but left out of the clustering."""
        keys = self._keys(names)
        marked = (replace(a, described=True) if name_key(a.name) in keys else a for a in self)
        return type(self)(tuple(marked))

    def only(self, names: Iterable[str]) -> Self:
        """This schema without the attributes that are not named."""
        keys = self._keys(names)
        return type(self)(tuple(a for a in self if name_key(a.name) in keys))

    def _keys(self, names: Iterable[str]) -> set[str]:
        keys, known = {name_key(name): name for name in names}, set(map(name_key, self.names))
        if unknown := [name for key, name in keys.items() if key not in known]:
            raise InputError(
                f"The schema has no column {listed(unknown)}. Choose from {listed(self.names, 20)}."
            )
        return set(keys)

    def __len__(self) -> int:
        return len(self.attributes)

    def __iter__(self) -> Iterator[Attribute]:
        return iter(self.attributes)

    def __getitem__(self, index: int) -> Attribute:
        return self.attributes[index]

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The attributes' names."""
        return tuple(attribute.name for attribute in self)

    @cached_property
    def widths(self) -> Integers:
        """How many values each attribute has."""
        return np.array([len(attribute.values) for attribute in self])

    @cached_property
    def offsets(self) -> Integers:
        """Each attribute's first column."""
        return np.cumsum(self.widths) - self.widths

    @cached_property
    def column_attributes(self) -> Integers:
        """Each column's attribute."""
        return np.repeat(np.arange(len(self)), self.widths)

    @property
    def columns(self) -> int:
        """How many columns a histogram has."""
        return len(self.column_attributes)

    def fanout(self, verdicts: Integers) -> Integers:
        """How many children nodes have that split on these attributes; 0 for a leaf's mark."""
        return np.where(verdicts < 0, 0, self.widths[np.maximum(verdicts, 0)])

    def to_json(self) -> list[dict[str, Any]]:
        """One entry for each attribute, as files hold them."""
        return [attribute.to_json() for attribute in self]

    @classmethod
    def from_json(cls, entries: Any) -> Self:
        """The schema that `to_json` gave, or that someone wrote by hand."""
        if not isinstance(entries, list):
            raise InputError('A schema is a list of {"name": ..., "values": [...]} entries.')
        parsed = (parse(entry, _Entry, f"attribute {n}") for n, entry in enumerate(entries, 1))
        return cls(tuple(entry.attribute() for entry in parsed))


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    """An attribute as a file holds it."""

    name: str
    values: tuple[str, ...] | None = None
    bins: tuple[float | str, ...] = ()
    written: str | None = None
    spellings: Any = None
    same: dict[str, tuple[str, ...]] = {}
    other: str | None = None
    ordered: bool = False
    described: bool = False

    def attribute(self) -> Attribute:
        """Whoever adds a word to `same` need not also delete it from `values`."""
        same = tuple((w, value) for value, words in self.same.items() for w in words if w != value)
        words = {word for word, _ in same}
        if re.search("[\ud800-\udfff]", "".join([self.name, *(self.values or ()), *words])):
            raise InputError(f"{self.name!r} holds half a character in quotes; retype it.")
        binned = Attribute.binned(self.name, self.bins, self.written) if self.bins else None
        values = binned.values if binned and self.values is None else self.values or ()
        return Attribute(
            self.name,
            tuple(value for value in values if value not in words),
            binned.bins if binned else (),
            self.spellings,
            self.ordered,
            self.described,
            binned.written if binned else self.written or PLAIN,
            same,
            self.other,
        )


def _refuse_repeats(items: Iterable[str], key: Callable[[str], Hashable], subject: str) -> None:
    seen: dict[Hashable, str] = {}
    for item in items:
        if (identity := key(item)) in seen:
            again = "twice" if seen[identity] == item else f"and also {seen[identity]!r}"
            raise InputError(f"{subject} {item!r} {again}; list it once.")
        seen[identity] = item
