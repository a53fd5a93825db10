"""The public schema: attributes in order, each with its values in order."""

import math
import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import msgspec
import numpy as np

from cctree.records import parse
from cctree.spelling import is_missing, is_number, likeness, listed, name_key, tidy
from protocols.arrays import Integers
from protocols.errors import InputError

MAX_ATTRIBUTES = 2_000
MAX_VALUES = 10_000
MERGE, KEEP = "merge", "keep"
_FLAGS = ("ordered", "described")


@dataclass(frozen=True)
class Attribute:
    """With n `bins` edges, the first n + 1 values name the intervals, each closed on the left."""

    name: str
    values: tuple[str, ...]
    bins: tuple[float, ...] = ()
    spellings: str | None = None  # MERGE: a cell counts as the value it looks like. KEEP: never.
    ordered: bool = False  # the values rise, but for any at the end that mark a missing cell
    described: bool = False  # it is profiled, but takes no part in the clustering

    def __post_init__(self) -> None:
        if not 1 <= len(self.values) <= MAX_VALUES:
            raise InputError(
                f"Attribute {self.name!r} lists {len(self.values):,} values; "
                f"give it between 1 and {MAX_VALUES:,}."
            )
        if self.spellings not in (None, MERGE, KEEP):
            raise InputError(f'Set "spellings" of {self.name!r} to "{MERGE}" or "{KEEP}".')
        if self.bins:
            self._check_bins()
        same = likeness if self.spellings == MERGE else tidy
        _refuse_repeats(self.values, same, f"Attribute {self.name!r} lists the value")

    def _check_bins(self) -> None:
        edges = (-math.inf, *self.bins, math.inf)
        if not all(low < high for low, high in pairwise(edges)):
            raise InputError(
                f"The bins of {self.name!r} must be a list of numbers in rising order."
            )
        if len(self.values) <= len(self.bins) or any(map(is_number, self.values)):
            raise InputError(
                f"The values of {self.name!r} must start with a name for each of its "
                f"{len(self.bins) + 1} intervals, and none may be a bare number."
            )

    @classmethod
    def binned(cls, name: str, edges: Iterable[float]) -> Self:
        """An attribute with the usual names for its intervals."""
        bins = tuple(map(float, edges))
        if not bins:
            raise InputError(f"The bins of {name!r} need at least one edge.")
        texts = [repr(edge).removesuffix(".0") for edge in bins]
        between = [f"{low} to <{high}" for low, high in pairwise(texts)]
        return cls(name, (f"<{texts[0]}", *between, f">={texts[-1]}"), bins)

    @property
    def intervals(self) -> tuple[str, ...]:
        return self.values[: len(self.bins) + 1] if self.bins else ()

    @property
    def edges(self) -> tuple[str, ...]:
        """The bins as people read them. Interval i lies below edge i."""
        return tuple(repr(float(edge)).removesuffix(".0") for edge in self.bins)

    @cached_property
    def ranked(self) -> int:
        """How many leading values are in order, so that a rule may test a range of them."""
        if self.bins or not self.ordered:
            return len(self.intervals)
        return max((n for n, v in enumerate(self.values, 1) if not is_missing(v)), default=0)

    def to_json(self) -> dict[str, Any]:
        entry: dict[str, Any] = {"name": self.name, "values": list(self.values)}
        if self.bins:
            entry["bins"] = list(map(float, self.bins))
        if self.spellings:
            entry["spellings"] = self.spellings
        return entry | {flag: True for flag in _FLAGS if getattr(self, flag)}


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
        return len(self.column_attributes)

    def fanout(self, verdicts: Integers) -> Integers:
        """How many children nodes have that split on these attributes; 0 for a leaf's mark."""
        return np.where(verdicts < 0, 0, self.widths[np.maximum(verdicts, 0)])

    def to_json(self) -> list[dict[str, Any]]:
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
    bins: tuple[float, ...] = ()
    spellings: Any = None
    ordered: bool = False
    described: bool = False

    def attribute(self) -> Attribute:
        if re.search("[\ud800-\udfff]", "".join([self.name, *(self.values or ())])):
            raise InputError(f"{self.name!r} holds half a character in quotes; retype it.")
        values = Attribute.binned(self.name, self.bins).values if self.bins else ()
        return Attribute(**msgspec.structs.asdict(self) | {"values": self.values or values})


def _refuse_repeats(items: Iterable[str], key: Callable[[str], Hashable], subject: str) -> None:
    seen: dict[Hashable, str] = {}
    for item in items:
        if (identity := key(item)) in seen:
            again = "twice" if seen[identity] == item else f"and also {seen[identity]!r}"
            raise InputError(f"{subject} {item!r} {again}; list it once.")
        seen[identity] = item
