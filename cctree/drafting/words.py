"""Noticing where horizontal parties may have two words for one category.

No program can know that M means male. But if the parties do not share a column's values, the tree
would tell their tables apart and not their people, so the user must hear of it.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from cctree.bins import quantities
from cctree.drafting.draft import Draft, DraftColumn, grouped
from cctree.schema import DATES, MAX_ATTRIBUTES, RARE_ROWS, Attribute, Schema
from cctree.spelling import is_missing, listed, name_key, shown

_IN_DETAIL, _TABLES_SHOWN, _VALUES_SHOWN = 8, 3, 3


def differing_words(drafts: Sequence[Draft], schema: Schema) -> Iterator[str]:
    """A note for each column whose values, dates or missing cells differ between the drafts."""
    drafts = [d for d in drafts if d.rows or any(column.reviewed for column in d.columns)]
    if len(drafts) < 2:
        return
    origins = [draft.origin for draft in drafts]
    if len(set(origins)) < len(origins):
        origins = [f"table {number + 1}" for number in range(len(drafts))]
    attributes = {name_key(attribute.name): attribute for attribute in schema}
    findings: list[tuple[float, str, str]] = []
    for group in grouped(drafts):
        if attribute := attributes.get(name_key(group[0].name)):
            columns = dict(zip(origins, group, strict=True))
            yield from _dates_in_bins(attribute, columns)
            findings += _unshared(attribute, columns)
    findings.sort(key=lambda finding: -finding[0])
    yield from (note for _, _, note in findings[:_IN_DETAIL])
    if names := [name for _, name, _ in findings[_IN_DETAIL:]]:
        yield f"Nor do the tables share all values of {listed(names, MAX_ATTRIBUTES)}."
    if findings:
        yield (
            "If two words mean the same, say so in the column's entry in the schema, as in "
            '"same": {"F": ["female"], "": ["NA"]}. `cctree schema` drafts one to edit.'
        )


def _dates_in_bins(attribute: Attribute, columns: dict[str, DraftColumn]) -> Iterator[str]:
    if attribute.written in DATES:
        ways = {
            c.given.written if c.reviewed and c.given else c.tally.best_way(DATES): origin
            for origin, c in columns.items()
        }
        if len(known := [f"{way} in {ways[way]}" for way in DATES if way in ways]) > 1:
            yield (
                f"Column {shown(attribute.name)} has dates spelt differently, like "
                f"{' and '.join(known)}. The schema reads days and months like {attribute.written}."
            )


def _unshared(
    attribute: Attribute, columns: dict[str, DraftColumn]
) -> Iterator[tuple[float, str, str]]:
    """How suspect the column is, its name and the note; unless the parties share its values."""
    held = {origin: _vocabulary(attribute, column) for origin, column in columns.items()}
    shared = set.intersection(*map(set, held.values()))
    own = {
        o: values for o, rows in held.items() if (values := [v for v in rows if v not in shared])
    }
    # A rare value that only one side has, with no counterpart, is what chance gives.
    common = any(held[origin][v] >= RARE_ROWS for origin, values in own.items() for v in values)
    if not common and len({tuple(values) for values in own.values()}) < 2:
        return
    unshared = {value for values in own.values() for value in values}
    if sum(map(is_missing, unshared)) > 1:
        suspicion, fault = 1.0, "missing cells marked differently"
    elif _dates_differ(unshared):
        suspicion, fault = 1.0, "dates spelt differently"
    else:
        suspicion = len(unshared) / (len(unshared) + len(shared)) * min(len(own), 2) / 2
        fault = "values that the tables do not share"
    sides = [f"{listed(values, _VALUES_SHOWN)} in {origin}" for origin, values in own.items()]
    note = f"Column {shown(attribute.name)} has {fault}: {'; '.join(sides[:_TABLES_SHOWN])}."
    yield suspicion, attribute.name, note


def _vocabulary(attribute: Attribute, column: DraftColumn) -> dict[str, int]:
    """Rows by the schema's value, commonest first. What a draft lists is taken to be common."""
    values = [v for v in attribute.values[len(attribute.intervals) :] if v != attribute.other]
    meanings = {attribute.key(word): value for word, value in attribute.same}
    meanings |= {attribute.key(value): value for value in values}
    listed_rows = dict.fromkeys(column.values, RARE_ROWS) if column.reviewed else None
    rows: Counter[str] = Counter()
    for key, count in attribute.pooled(listed_rows or column.tally.categories(attribute)).items():
        if key in meanings:
            rows[meanings[key]] += count
    return dict(sorted(rows.items(), key=lambda item: (-item[1], item[0])))


def _dates_differ(values: set[str]) -> bool:
    texts = pa.array(values, pa.string())
    read = np.any([~np.isnan(quantities(texts, written)) for written in DATES], axis=0)
    return len({re.sub(r"\w+", "", date) for date in texts.filter(read).to_pylist()}) > 1
