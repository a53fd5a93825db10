"""Drafting a schema from tables, and settling several drafts into one schema."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

import numpy as np

from cctree.schema import KEEP, MAX_VALUES, MERGE, Attribute, Schema
from cctree.spelling import likeness, listed, name_key, shown
from cctree.tables.cells import in_bins
from cctree.tables.kinds import IDENTIFIER, MEASUREMENT, suspected_kind
from cctree.tables.partitioned import over_partitions
from cctree.tables.table import Column, Table
from protocols.errors import InputError

_NAMED_AT_ONCE = 12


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


def settle_schema(
    drafts: Sequence[Draft],
    *,
    vertical: bool = False,
    merge: Iterable[str] = (),
    keep: Iterable[str] = (),
) -> Schema:
    """One schema for all drafts: columns in the first one's order, values sorted.

    Vertical drafts follow each other, and a column that both hold goes to the later one.
    In the columns named by `merge`, values that look alike become one. In those named by `keep`,
    each value stays a category, even if the column looks like an identifier or a measurement.
    """
    merged, kept = set(map(name_key, merge)), set(map(name_key, keep))
    groups = _side_by_side(drafts) if vertical else _matched(drafts)
    if not groups:
        raise InputError(f"No column of {drafts[0].origin} is left to cluster on. Ignore fewer.")
    columns, suspects = [], {}
    for group in groups:
        key = name_key(group[0].name)
        choice = MERGE if key in merged else KEEP if key in kept else _recorded_choice(group)
        column = replace(_pooled(group), spellings=choice)
        if not column.counts:
            origins = " or ".join(draft.origin for draft in drafts)
            raise InputError(f"There are no rows to draft a schema from in {origins}. Give one.")
        vouched = column.binning or key in kept or choice == KEEP
        if len(column.counts) > MAX_VALUES or not vouched:
            suspects[column.name] = suspected_kind(column.name, column.counts)
        columns.append(column)
    if kinds := {name: kind for name, kind in suspects.items() if kind}:
        raise _not_categories(kinds)
    return Schema(tuple(map(_attribute, columns, groups)))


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
    return Draft(drafts[0].origin, rows, tuple(map(_pooled, _matched(drafts))))


def _matched(drafts: Sequence[Draft]) -> list[list[DraftColumn]]:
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


def _side_by_side(drafts: Sequence[Draft]) -> list[list[DraftColumn]]:
    columns: dict[str, DraftColumn] = {}
    for draft in drafts:
        for column in draft.columns:
            columns.pop(name_key(column.name), None)
            columns[name_key(column.name)] = column
    return [[column] for column in columns.values()]


def _pooled(group: Sequence[DraftColumn]) -> DraftColumn:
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


def _recorded_choice(group: Sequence[DraftColumn]) -> str | None:
    choices = {column.spellings for column in group if column.spellings}
    if len(choices) > 1:
        name = group[0].name
        raise InputError(
            f"One draft merges the spellings in {shown(name)} and another keeps them. "
            f"Settle it with {_flag('merge', name)} or {_flag('keep', name)}."
        )
    return next(iter(choices), None)


def _attribute(column: DraftColumn, group: Sequence[DraftColumn]) -> Attribute:
    alike: dict[Hashable, list[str]] = defaultdict(list)
    for value in column.counts:
        alike[likeness(value)].append(value)
    values = list(column.counts)
    if column.spellings == MERGE:
        # A spelling that a schema already lists comes first, and then the commonest.
        reviewed = {value for c in group for value, rows in c.counts.items() if not rows}
        rank = {value: (value in reviewed, rows) for value, rows in column.counts.items()}
        chosen = {max(same, key=rank.__getitem__) for same in alike.values()}
        values = [value for value in values if value in chosen]
    elif column.spellings is None:
        doubts = [same for same in alike.values() if len(same) > 1 and not _padded(same, group)]
        if doubts:
            raise _ambiguous(column.name, doubts)
    bins = column.binning.bins if column.binning else ()
    return Attribute(column.name, tuple(values), bins, column.spellings)


def _padded(spellings: list[str], group: Sequence[DraftColumn]) -> bool:
    """In one table, 007 and 7 are two codes. Between tables, a spreadsheet may have cut zeros."""
    return all(map(str.isdecimal, spellings)) and any(
        all(spelling in column.counts for spelling in spellings) for column in group
    )


def _ambiguous(name: str, doubts: list[list[str]]) -> InputError:
    examples = "; ".join(listed(spellings) for spellings in doubts[:4])
    more = f"; and {len(doubts) - 4:,} more" if len(doubts) > 4 else ""
    return InputError(
        f"Column {shown(name)} has spellings that look alike: {examples}{more}. Draft a schema "
        f"with `cctree schema`, adding {_flag('merge', name)} if they mean the same or "
        f"{_flag('keep', name)} if they differ, and use that schema."
    )


def _not_categories(kinds: dict[str, str]) -> InputError:
    """All at once, so that one more run is enough."""
    names = list(kinds)[:_NAMED_AT_ONCE]
    findings = "; ".join(f"column {shown(name)} looks like {kinds[name]}" for name in names)
    if len(kinds) > len(names):
        findings += f"; and so do {len(kinds) - len(names):,} more"
    remedies = [f"Leave out with {' '.join(_flag('ignore', name) for name in names)}"]
    if identifier := next((name for name in names if IDENTIFIER in kinds[name]), None):
        remedies.append(f"or name the row ID with {_flag('id', identifier)}")
    if measurement := next((name for name in names if MEASUREMENT in kinds[name]), None):
        bins = _flag("bins", f"{measurement}=10,20,30")
        remedies.append(f"or cut numbers into bins with `cctree schema {bins}`")
    return InputError(
        f"A tree needs categories, but {findings}. {', '.join(remedies)}. If these are "
        f"categories (at most {MAX_VALUES:,}), draft a schema with "
        f"`cctree schema {_flag('keep', names[0])}`."
    )


def _flag(flag: str, argument: str) -> str:
    """An option that is safe to paste into a shell."""
    quoted = shlex.quote(argument) if argument.isprintable() else "COLUMN"
    return f"--{flag}={quoted}" if argument.startswith("-") else f"--{flag} {quoted}"
