"""The public schema: attributes in order, each with its values in order."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from protocols.arrays import Integers
from protocols.errors import InputError

MAX_ATTRIBUTES = 2_000
MAX_VALUES = 10_000


@dataclass(frozen=True)
class Attribute:
    name: str
    values: tuple[str, ...]

    def __post_init__(self) -> None:
        if not 1 <= len(self.values) <= MAX_VALUES:
            raise InputError(
                f"Attribute {self.name!r} lists {len(self.values):,} values; "
                f"give it between 1 and {MAX_VALUES:,}."
            )
        _refuse_repeats(self.values, f"Attribute {self.name!r} lists the value")


@dataclass(frozen=True)
class Schema:
    """A histogram has one *column* for every value of every attribute, in schema order."""

    attributes: tuple[Attribute, ...]

    def __post_init__(self) -> None:
        if not 1 <= len(self) <= MAX_ATTRIBUTES:
            raise InputError(
                f"The schema has {len(self):,} attributes; keep between 1 and {MAX_ATTRIBUTES:,}."
            )
        _refuse_repeats(self.names, "The schema lists the attribute")

    @classmethod
    def of(cls, values: dict[str, Iterable[str]]) -> Self:
        return cls(tuple(Attribute(name, tuple(listed)) for name, listed in values.items()))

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

    def to_json(self) -> list[dict[str, Any]]:
        return [{"name": attribute.name, "values": list(attribute.values)} for attribute in self]

    @classmethod
    def from_json(cls, entries: Any) -> Self:
        if not isinstance(entries, list):
            raise InputError('A schema is a list of {"name": ..., "values": [...]} entries.')
        return cls(tuple(_attribute_from_json(entry) for entry in entries))


def _attribute_from_json(entry: Any) -> Attribute:
    match entry:
        case {"name": str(name), "values": list(values)} if all(type(v) is str for v in values):
            return Attribute(name, tuple(values))
    raise InputError('Each schema entry needs a "name" and a list of "values", all in quotes.')


def _refuse_repeats(items: Iterable[str], subject: str) -> None:
    for item, times in Counter(items).items():
        if times > 1:
            raise InputError(f"{subject} {item!r} {times} times; list it once.")
