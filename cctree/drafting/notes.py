"""Telling the user which of drafting's guesses change the result, and how to overrule them."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

from cctree.drafting.draft import Draft, DraftColumn, givens, grouped, pooled
from cctree.drafting.kinds import FEW_VALUES, Kind, kind_of
from cctree.drafting.words import differing_words
from cctree.schema import DATES, DAY_FIRST, KEEP, MAX_ATTRIBUTES, PLAIN, Attribute, Schema
from cctree.spelling import is_missing, is_number, listed, name_key, setting, shown

_IN_DETAIL = 10  # columns of one kind; any others are only named
_MANY_VALUES = 100

_Columns = list[tuple[Attribute, list[DraftColumn]]]


class Routine(str):
    """A note on a choice that is usually right, and so deserves no warning."""


def drafting_notes(
    drafts: Sequence[Draft], schema: Schema, *, vertical: bool = False, ranges: bool = True
) -> tuple[str, ...]:
    """For whoever holds these drafts. An order matters only to a tree whose rules test `ranges`."""
    groups = {name_key(group[0].name): group for group in grouped(drafts, vertical)}
    columns = [(a, groups.pop(name_key(a.name))) for a in schema if name_key(a.name) in groups]
    notes = [*_left_out(list(groups.values())), *_cut(columns), *_unread(columns)]
    notes += _many_values(columns)
    notes += _ordered(columns) if ranges else ()
    headers = [draft.names for draft in drafts]
    notes += shared_names(headers) if vertical else differing_words(drafts, schema)
    return tuple(notes)


def _left_out(groups: list[list[DraftColumn]]) -> Iterator[str]:
    tallies = {group[0].name: pooled(group) for group in groups}
    kinds = {name: kind_of(name, tally) for name, tally in tallies.items()}
    for kind in dict.fromkeys(kinds.values()):
        names = [name for name in kinds if kinds[name] == kind]
        which = "which" if len(names) == 1 else "each of which"
        note = f"Left out {listed(names, MAX_ATTRIBUTES)}, {which} {kind.value}."
        if keepable := [name for name in names if tallies[name].complete]:
            note += f" To take its values as categories, give {setting('keep', keepable[:1])}."
        yield note + " To name the rows by it, give `id_column`." * (kind == Kind.IDENTIFIER)


def _cut(columns: _Columns) -> Iterator[str]:
    """Edges and ways of writing that are not just what the user or every draft asked for."""
    cut = [
        (a, group)
        for a, group in columns
        if a.bins and {(g.bins, g.written) for g in givens(group)} != {(a.bins, a.written)}
    ]
    for place, (attribute, group) in enumerate(cut):
        way = attribute.written
        note = f"Cut {shown(attribute.name)} at {', '.join(attribute.edges)}"
        note += f", reading its cells like {way}" * (way not in (PLAIN, DATES[0]))
        if len({given.bins for given in givens(group)}) > 1:
            note += ", since the drafts had different edges"
        if way == DAY_FIRST and pooled(group).best_way(DATES[::-1]) == DATES[-1]:
            yield f'{note}, though the month could come first; a schema\'s "written" can say so.'
        elif place < _IN_DETAIL:
            yield Routine(f"{note}.")
    if names := [attribute.name for attribute, _ in cut[_IN_DETAIL:]]:
        yield Routine(f"Cut likewise: {listed(names, MAX_ATTRIBUTES)}.")
    if own := next((a for a, group in cut if not any(c.reviewed for c in group)), None):
        edges = [json.loads(edge) if is_number(edge) else edge for edge in own.edges]
        yield Routine(
            f"To choose a column's edges, give for example {setting('bins', {own.name: edges})}. "
            "If its numbers are codes, name it in `keep`."
        )


def _unread(columns: _Columns) -> Iterator[str]:
    for attribute, group in (column for column in columns if column[0].bins):
        known = {word for given in givens(group) for word in (*given.values, *dict(given.same))}
        cells = pooled(group).categories(attribute)
        if words := sorted(word for word in cells if word not in known and not is_missing(word)):
            yield (
                f"In {shown(attribute.name)}, no bin takes {listed(words)}. Correct such a cell, "
                "or it stays a category of its own."
            )


def _many_values(columns: _Columns) -> Iterator[str]:
    for attribute, group in columns:
        name, count = shown(attribute.name), len(attribute.values)
        if attribute.ranked or attribute.spellings == KEEP or any(c.reviewed for c in group):
            continue
        if count > _MANY_VALUES:
            yield (
                f"Column {name} has {count:,} categories, which slows a run and makes long rules. "
                f"To leave it out, give {setting('ignore', [attribute.name])}."
            )
        elif sum(map(is_number, attribute.values)) > FEW_VALUES:
            yield Routine(f"Took the numbers in {name} as codes. If they are amounts, give `bins`.")


def _ordered(columns: _Columns) -> Iterator[str]:
    asked = {a.name for a, group in columns if any(given.ordered for given in givens(group))}
    if names := [a.name for a, _ in columns if a.ordered and a.name not in asked]:
        yield Routine(
            f"Took as ordered: {listed(names, _IN_DETAIL)}. If a column's values have no order, "
            "name it in `keep`."
        )
    for name in (a.name for a, _ in columns if a.name in asked and not a.ranked):
        yield (
            f"Column {shown(name)} is no longer ordered, since no draft places all of its "
            'values. In the schema, put them in order and add "ordered": true.'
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
