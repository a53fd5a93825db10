"""Drafts: what a table holds, or what a schema lists, column by column."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Self

from cctree.drafting.tally import Tally
from cctree.schema import Attribute, Schema
from cctree.spelling import listed, name_key, setting
from protocols.errors import InputError


@dataclass(frozen=True)
class DraftColumn:
    """One column of one table or schema."""

    name: str
    tally: Tally  # empty for a schema's column
    given: Attribute | None = None  # what a schema, chosen bins or an ordered categorical lists
    reviewed: bool = False  # it comes from a schema

    @property
    def values(self) -> list[str]:
        """Those that are listed, without the intervals, and then those that occur."""
        given = self.given.values[len(self.given.intervals) :] if self.given else ()
        return list(dict.fromkeys([*given, *sorted(self.tally.counts)]))


@dataclass(frozen=True)
class Draft:
    """What one table holds. The counts are private: only a settled schema is fit to be shared."""

    origin: str
    rows: int
    columns: tuple[DraftColumn, ...]

    @property
    def names(self) -> tuple[str, ...]:
        """The columns' names."""
        return tuple(column.name for column in self.columns)

    @classmethod
    def of_schema(cls, schema: Schema, origin: str, ignore: Iterable[str] = ()) -> Self:
        """A schema that someone has reviewed, to be settled with other drafts."""
        ignored = set(map(name_key, ignore))
        wanted = (attribute for attribute in schema if name_key(attribute.name) not in ignored)
        return cls(origin, 0, tuple(DraftColumn(a.name, Tally({}), a, True) for a in wanted))


def grouped(drafts: Sequence[Draft], vertical: bool = False) -> list[list[DraftColumn]]:
    """Each column, as every draft has it. Vertically, as the last draft that holds it has it."""
    if not vertical:
        return _matched(drafts)
    columns: dict[str, DraftColumn] = {}
    for column in (column for draft in drafts for column in draft.columns):
        columns.pop(name_key(column.name), None)
        columns[name_key(column.name)] = column
    return [[column] for column in columns.values()]


def pooled(group: Sequence[DraftColumn]) -> Tally:
    """The tally of all these columns' rows."""
    return reduce(add, (column.tally for column in group))


def givens(group: Sequence[DraftColumn]) -> list[Attribute]:
    """What schemas, chosen bins or ordered categoricals say about these columns."""
    return [column.given for column in group if column.given]


def check_named(names: Iterable[str], held: Iterable[str]) -> None:
    """Refuse a mistyped name among the columns that the user chose something for."""
    known = {name_key(name): name for name in held}
    if unknown := [name for name in names if name_key(name) not in known]:
        raise InputError(
            f"No table has a column {listed(unknown)}. Choose from {listed(known.values(), 20)}."
        )


def stacked(drafts: Sequence[Draft]) -> Draft:
    """The draft of a table, from those of its partitions."""
    columns = (replace(group[0], tally=pooled(group)) for group in _matched(drafts))
    return Draft(drafts[0].origin, sum(draft.rows for draft in drafts), tuple(columns))


def _matched(drafts: Sequence[Draft]) -> list[list[DraftColumn]]:
    by_key = [{name_key(column.name): column for column in draft.columns} for draft in drafts]
    for draft, columns in zip(drafts, by_key, strict=True):
        if columns.keys() != by_key[0].keys():
            sides = ((drafts[0], columns), (draft, by_key[0]))
            own = [[n for n in one.names if name_key(n) not in other] for one, other in sides]
            differences = " and ".join(
                f"only {one.origin} has {listed(names)}"
                for (one, _), names in zip(sides, own, strict=True)
                if names
            )
            raise InputError(
                f"The tables need the same columns, but {differences}. Rename them, or leave them "
                f"out with {setting('ignore', [*own[0], *own[1]][:12])}. For different columns "
                "about the same rows, use `partition='vertical'`."
            )
    return [[columns[key] for columns in by_key] for key in by_key[0]]
