"""Keeping rare values, which can point to one person, out of a draft that will be shared."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from cctree.drafting.draft import Draft, DraftColumn, grouped, pooled
from cctree.schema import RARE_ROWS, Attribute, Schema
from cctree.spelling import name_key, setting, shown

CATCH_ALL = "(other)"
_SHOWN = 8

Rare = dict[str, dict[str, int]]  # by attribute, the rows of each rare value


def fold_rare(
    drafts: Sequence[Draft], schema: Schema, *, vertical: bool = False, keep: Iterable[str] = ()
) -> tuple[Schema, tuple[str, ...]]:
    """The schema with a catch-all in place of rare values, and what their owner should be told.

    They stay in the columns named by `keep`, and wherever a reviewed draft lists them.
    """
    groups = {name_key(group[0].name): group for group in grouped(drafts, vertical)}
    rare = {a.name: found for a in schema if (found := _rare(a, groups[name_key(a.name)]))}
    keys = set(map(name_key, keep))
    kept = {name: values for name, values in rare.items() if name_key(name) in keys}
    folded = {name: values for name, values in rare.items() if name not in kept}
    notes = []
    if folded:
        notes += [
            f"Values of fewer than {RARE_ROWS} rows can point to a single person, so these are "
            f"not listed, and count as {CATCH_ALL!r}:",
            *_lines(folded),
            f"To list a column's rare values, use {setting('keep', [next(iter(folded))])}, or add "
            "them to the draft. To list all, use `keep_rare`.",
        ]
    if kept:
        notes += ["These rare values are listed, and can point to a single person:", *_lines(kept)]
    attributes = (_folded(a, folded[a.name]) if a.name in folded else a for a in schema)
    return Schema(tuple(attributes)), tuple(notes)


def _rare(attribute: Attribute, group: Sequence[DraftColumn]) -> dict[str, int]:
    """The values that are listed only because of a few rows; rarest first."""
    rows = attribute.pooled(pooled(group).categories(attribute))
    public = {*attribute.intervals, attribute.other}
    public.update(value for column in group if column.reviewed for value in column.values)
    found = (
        (rows[attribute.key(value)], value) for value in attribute.values if value not in public
    )
    return {value: count for count, value in sorted(found) if 0 < count < RARE_ROWS}


def _folded(attribute: Attribute, rare: dict[str, int]) -> Attribute:
    other = CATCH_ALL if attribute.other is None else attribute.other
    values = [value for value in attribute.values if value not in rare and value != other]
    return replace(attribute, values=(*values, other), other=other)


def _lines(rare: Rare) -> list[str]:
    lines = []
    for name, values in rare.items():
        parts = [f"{shown(value)} in {n} row{'s' * (n > 1)}" for value, n in values.items()]
        more = f" and {len(parts) - _SHOWN:,} more" if len(parts) > _SHOWN else ""
        lines.append(f"  {shown(name)}: {', '.join(parts[:_SHOWN])}{more}")
    return lines
