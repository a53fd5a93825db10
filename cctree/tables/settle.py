"""Settling drafts into one schema."""

import shlex
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from cctree.schema import KEEP, MAX_VALUES, MERGE, Attribute, Schema
from cctree.spelling import likeness, listed, name_key, shown
from cctree.tables.draft import Draft, DraftColumn, matched, pooled
from cctree.tables.kinds import IDENTIFIER, MEASUREMENT, suspected_kind
from protocols.errors import InputError

_NAMED_AT_ONCE = 12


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
    groups = _side_by_side(drafts) if vertical else matched(drafts)
    if not groups:
        raise InputError(f"No column of {drafts[0].origin} is left to cluster on. Ignore fewer.")
    columns, suspects = [], {}
    for group in groups:
        key = name_key(group[0].name)
        choice = MERGE if key in merged else KEEP if key in kept else _recorded_choice(group)
        column = replace(pooled(group), spellings=choice)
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


def _side_by_side(drafts: Sequence[Draft]) -> list[list[DraftColumn]]:
    columns: dict[str, DraftColumn] = {}
    for draft in drafts:
        for column in draft.columns:
            columns.pop(name_key(column.name), None)
            columns[name_key(column.name)] = column
    return [[column] for column in columns.values()]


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
