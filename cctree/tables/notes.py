"""Telling the user what drafting did with each column, and how to change it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from cctree.schema import DATES, DAY_FIRST, KEEP, MAX_ATTRIBUTES, PLAIN, Attribute, Schema
from cctree.spelling import listed, name_key, setting, shown
from cctree.tables.draft import Draft, DraftColumn, grouped, pooled
from cctree.tables.kinds import kind_of
from cctree.tables.words import differing_words

_IN_DETAIL = 20  # columns of one kind; any others are only named
_MANY_VALUES = 100


def drafting_notes(
    drafts: Sequence[Draft], schema: Schema, *, vertical: bool = False
) -> tuple[str, ...]:
    """For whoever holds these drafts. Nothing, if every column was plain categories."""
    groups = {name_key(group[0].name): group for group in grouped(drafts, vertical)}
    columns = [(a, groups.pop(name_key(a.name))) for a in schema if name_key(a.name) in groups]
    cut = [(a, group) for a, group in columns if a.bins and not _as_given(a, group)]
    ordered = [a for a, group in columns if a.ordered and not _as_given(a, group)]
    notes = [*_left_out(list(groups.values())), *_cut(cut), *_ordered(ordered)]
    plain = [a for a, group in columns if not a.ranked and not any(c.reviewed for c in group)]
    if notes and plain:
        notes.append(f"Took as categories: {listed([a.name for a in plain], _IN_DETAIL)}.")
    notes += _too_fine(plain)
    notes += _lost_order(columns)
    headers = [draft.names for draft in drafts]
    notes += shared_names(headers) if vertical else differing_words(drafts, schema)
    return tuple(notes)


def _as_given(attribute: Attribute, group: Sequence[DraftColumn]) -> bool:
    """Whether its edges or its order are just what the user or every draft asked for."""
    givens = [column.given for column in group if column.given]
    asked = (attribute.bins, attribute.written, attribute.ordered)
    if attribute.ordered:
        return any(given.ordered for given in givens)
    return bool(givens) and all((g.bins, g.written, g.ordered) == asked for g in givens)


def _left_out(groups: list[list[DraftColumn]]) -> Iterator[str]:
    names = [group[0].name for group in groups]
    for name, group in zip(names[:_IN_DETAIL], groups, strict=False):
        yield f"Left out {shown(name)}, which {kind_of(name, pooled(group)).value}."
    if names[_IN_DETAIL:]:
        yield f"Left out likewise: {listed(names[_IN_DETAIL:], MAX_ATTRIBUTES)}."
    if keepable := [group[0].name for group in groups if pooled(group).complete]:
        yield f"To take such a column as categories, give {setting('keep', keepable[:1])}."
    if names:
        yield "To name the rows by an identifier, give `id_column`."


def _cut(columns: list[tuple[Attribute, list[DraftColumn]]]) -> Iterator[str]:
    for attribute, group in columns[:_IN_DETAIL]:
        way = attribute.written
        notes = [f"reading its cells like {way}"] if way not in (PLAIN, DATES[0]) else []
        if way == DAY_FIRST and pooled(group).best_way(DATES[::-1]) == DATES[-1]:
            notes.append('though the month could come first; a schema\'s "written" can say so')
        if len({column.given.bins for column in group if column.given}) > 1:
            notes.append("since the drafts had different edges")
        yield (
            ", ".join([f"Cut {shown(attribute.name)} at {', '.join(attribute.edges)}", *notes])
            + "."
        )
    if names := [attribute.name for attribute, _ in columns[_IN_DETAIL:]]:
        yield f"Cut likewise: {listed(names, MAX_ATTRIBUTES)}."
    if own := next((a for a, group in columns if not any(c.reviewed for c in group)), None):
        edges = [e if own.written in DATES else _number(e) for e in own.edges]
        yield (
            f"To choose a column's edges, give for example {setting('bins', {own.name: edges})}. "
            "If its numbers are codes, name it in `keep`. To leave it out, name it in `ignore`."
        )


def _number(text: str) -> float:
    return int(text) if text.lstrip("-").isdecimal() else float(text)


def _ordered(attributes: list[Attribute]) -> Iterator[str]:
    if attributes:
        spans = [
            f"{shown(a.name)} from {shown(a.values[0])} to {shown(a.values[a.ranked - 1])}"
            for a in attributes[:_IN_DETAIL]
        ]
        if names := [attribute.name for attribute in attributes[_IN_DETAIL:]]:
            spans.append(listed(names, MAX_ATTRIBUTES))
        yield (
            f"Took as ordered: {'; '.join(spans)}. If a column's values have no order, name it "
            "in `keep`."
        )


def _too_fine(attributes: list[Attribute]) -> Iterator[str]:
    for attribute in attributes:
        if len(attribute.values) > _MANY_VALUES and attribute.spellings != KEEP:
            yield (
                f"Column {shown(attribute.name)} has {len(attribute.values):,} categories, which "
                "slows a run and makes long rules. To leave it out, give "
                f"{setting('ignore', [attribute.name])}."
            )


def _lost_order(columns: list[tuple[Attribute, list[DraftColumn]]]) -> Iterator[str]:
    for attribute, group in columns:
        if not attribute.ranked and any(c.given and c.given.ordered for c in group):
            yield (
                f"Column {shown(attribute.name)} is no longer ordered, since no draft places all "
                'of its values. In the schema, put them in order and add "ordered": true.'
            )


def shared_names(headers: Sequence[Sequence[str]]) -> Iterator[str]:
    """For vertical tables, where two columns may share a name and nothing else."""
    names = {name_key(name): name for header in headers for name in header}
    holders = Counter(name_key(name) for header in headers for name in header)
    if shared := [name for key, name in names.items() if holders[key] > 1]:
        who, last = ("Both", "second") if len(headers) == 2 else ("Several", "last one")
        yield (
            f"{who} tables have {listed(shared)}, so only the {last}'s is used. "
            "If they mean different things, rename one."
        )
