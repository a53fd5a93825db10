"""Drafts: what a table holds, column by column."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

import numpy as np

from cctree.schema import MAX_VALUES, Attribute, Schema
from cctree.spelling import listed, name_key, shown
from cctree.tables.cells import in_bins
from cctree.tables.partitioned import over_partitions
from cctree.tables.table import Column, Table
from protocols.errors import InputError


@dataclass(frozen=True)
class DraftColumn:
    """Counting stops one value past the limit, which is enough to refuse the column."""

    name: str
    counts: Mapping[str, int]  # rows by value; 0 for a value that a schema lists
    binning: Attribute | None = None
    spellings: str | None = None


@dataclass(frozen=True)
class Draft:
    """What one table holds. The counts are private: only a settled schema is fit to be shared."""

    origin: str
    rows: int
    columns: tuple[DraftColumn, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @classmethod
    def of_schema(cls, schema: Schema, origin: str, ignore: Iterable[str] = ()) -> Self:
        """A schema that someone has reviewed, to be settled with other drafts."""
        ignored = set(map(name_key, ignore))
        columns = (
            DraftColumn(a.name, dict.fromkeys(a.values, 0), a if a.bins else None, a.spellings)
            for a in schema
            if name_key(a.name) not in ignored
        )
        return cls(origin, 0, tuple(columns))


def draft_schema(
    table: Table, bins: Mapping[str, Iterable[float] | Attribute] | None = None
) -> Draft:
    """Count each column's values. `bins` gives a numeric column edges, or an attribute's."""
    binnings = {
        name_key(name): edges if isinstance(edges, Attribute) else Attribute.binned(name, edges)
        for name, edges in (bins or {}).items()
    }

    def draft(piece: Table) -> Draft:
        columns = (
            _count(piece.origin, name, column, binnings.get(name_key(name)))
            for name, column in zip(piece.names, piece.columns, strict=True)
        )
        return Draft(piece.origin, len(piece), tuple(columns))

    if table.in_memory:
        return draft(table)
    return replace(over_partitions(table.partitions, draft, _stack), origin=table.origin)


def _count(origin: str, name: str, column: Column, binning: Attribute | None) -> DraftColumn:
    counts = column.counts()
    texts = column.texts
    if binning:
        encoded = in_bins(texts, binning).dictionary_encode()
        texts = encoded.dictionary
        counts = np.bincount(encoded.indices.to_numpy(), counts, len(texts)).astype(np.int64)
    present = np.flatnonzero(counts)
    values = texts.take(present[: MAX_VALUES + 1]).to_pylist()
    tally = dict(sorted(zip(values, counts[present].tolist(), strict=False)))
    if binning:
        tally = dict.fromkeys(binning.intervals, 0) | tally
        for value in list(tally)[len(binning.intervals) :]:
            if any(map(str.isdigit, value)):
                raise InputError(
                    f"{origin}, column {shown(name)}: {shown(value)} cannot be put in a bin. "
                    "Write plain numbers such as 1234.5, without units or thousands separators. "
                    "In place of a date, write its year or month."
                )
    return DraftColumn(name, tally, binning)


def _stack(drafts: Sequence[Draft]) -> Draft:
    rows = sum(draft.rows for draft in drafts)
    return Draft(drafts[0].origin, rows, tuple(map(pooled, matched(drafts))))


def matched(drafts: Sequence[Draft]) -> list[list[DraftColumn]]:
    """Each column, as every draft has it."""
    by_key = [{name_key(column.name): column for column in draft.columns} for draft in drafts]
    for draft, columns in zip(drafts, by_key, strict=True):
        if columns.keys() != by_key[0].keys():
            sides = ((drafts[0], columns), (draft, by_key[0]))
            differences = [
                f"only {one.origin} has {listed(names)}"
                for one, other in sides
                if (names := [name for name in one.names if name_key(name) not in other])
            ]
            raise InputError(
                f"The tables need the same columns, but {' and '.join(differences)}. Rename "
                "them or leave them out with --ignore. For different columns about the same "
                "rows, use --partition vertical."
            )
    return [[columns[key] for columns in by_key] for key in by_key[0]]


def pooled(group: Sequence[DraftColumn]) -> DraftColumn:
    first = group[0]
    if len({c.binning and (c.binning.bins, c.binning.intervals) for c in group}) > 1:
        raise InputError(
            f"The drafts give {shown(first.name)} different bins. Agree on the edges and their "
            "names, and draft again."
        )
    counts: Counter[str] = Counter()
    for column in group:
        counts.update(column.counts)
    if len(counts) > MAX_VALUES:
        return replace(first, counts=dict(islice(counts.items(), MAX_VALUES + 1)))
    if any(list(column.counts) != list(counts) for column in group):  # else keep a chosen order
        order = (*(first.binning.intervals if first.binning else ()), *sorted(counts))
        return replace(first, counts={value: counts[value] for value in order})
    return replace(first, counts=dict(counts))
