"""Each cell as the position of its value in the schema."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cctree.bins import in_bins, misread
from cctree.drafting.kinds import mostly_different
from cctree.schema import DATES, KEEP, MAX_VALUES, MERGE, RARE_ROWS, Attribute, Schema
from cctree.spelling import likeness, listed, name_key, shown, tidy
from cctree.tables.table import Column, Table, look_up
from protocols.arrays import Integers
from protocols.errors import InputError

Unseen = Literal["refuse", "mark"]


class UnlistedValueError(InputError):
    """A cell holds a value that the schema does not list."""


def held_attributes(names: Iterable[str], schema: Schema) -> list[int]:
    """The schema's attributes that are among these column names."""
    keys = set(map(name_key, names))
    return [index for index, name in enumerate(schema.names) if name_key(name) in keys]


def encode(
    table: Table,
    schema: Schema,
    attributes: Iterable[int] | None = None,
    *,
    unseen: Unseen = "refuse",
    lenient: bool = False,
) -> Integers:
    """Codes as attributes by rows; 0 for the attributes that were not asked for.

    "mark" gives a value outside the schema the code after its attribute's last. If `lenient`, as
    for a finished tree's schema, the catch-all also takes any value of under a twentieth.
    """
    encode_piece = encoder(table, schema, attributes, unseen=unseen, lenient=lenient)
    pieces = list(map(encode_piece, table.pieces()))
    return pieces[0] if len(pieces) == 1 else np.hstack(pieces)


def encoder(
    table: Table,
    schema: Schema,
    attributes: Iterable[int] | None = None,
    *,
    unseen: Unseen = "refuse",
    lenient: bool = False,
) -> Callable[[Table], Integers]:
    """`encode` for each piece of this table. What is rare is judged by the whole table."""
    if unseen not in ("refuse", "mark"):
        raise InputError(f'unseen must be "refuse" or "mark", not {unseen!r}.')
    wanted = {i: schema[i] for i in (range(len(schema)) if attributes is None else attributes)}
    require_columns(table, [attribute.name for attribute in wanted.values()])
    unlisted = {i: Counter[str]() for i, attribute in wanted.items() if attribute.other is not None}
    for piece in table.pieces() if unlisted else ():
        columns = _columns(piece)
        for index, counts in unlisted.items():
            if len(counts) <= MAX_VALUES:
                counts.update(_unlisted(columns[name_key(wanted[index].name)], wanted[index]))
    common = max(RARE_ROWS, len(table) // 20 * lenient)
    for index, counts in unlisted.items():
        wanted[index] = _catching(wanted[index], counts, len(table), common)
    return partial(_encode, schema=schema, attributes=wanted, unseen=unseen)


def require_columns(table: Table, names: list[str]) -> None:
    """Refuse a table that lacks one of these columns of the schema."""
    held = set(map(name_key, table.names))
    if not (missing := [name for name in names if name_key(name) not in held]):
        return
    if ignored := [name for name in table.ignored if name_key(name) in map(name_key, missing)]:
        raise InputError(
            f"The schema lists {listed(ignored)}, which `ignore` leaves out of {table.origin}. "
            "Remove it from one of the two."
        )
    remedy = "Correct the header, or the schema."
    if not held:
        remedy += " A file without a header must end in .data."
    raise InputError(f"{table.origin} lacks the schema's column {listed(missing)}. {remedy}")


def _encode(
    table: Table, schema: Schema, attributes: dict[int, Attribute], unseen: Unseen
) -> Integers:
    columns = _columns(table)
    codes = np.zeros((len(schema), len(table)), np.min_scalar_type(schema.widths.max()))
    for index, attribute in attributes.items():
        column = columns[name_key(attribute.name)]
        codes[index] = look_up(_text_codes(column, attribute).astype(codes.dtype), column.indices)
        if unseen == "refuse" and codes[index].max(initial=0) == len(attribute.values):
            raise _outside(table, column, attribute, codes[index])
    return codes


def _columns(table: Table) -> dict[str, Column]:
    return dict(zip(map(name_key, table.names), table.columns, strict=True))


def _text_codes(column: Column, attribute: Attribute) -> Integers:
    texts = in_bins(column.texts, attribute) if attribute.bins else column.texts
    width = len(attribute.values)
    meanings = {value: code for code, value in enumerate(attribute.values)}
    meanings |= {word: meanings[value] for word, value in attribute.same}
    places = pc.index_in(texts, pa.array(map(tidy, meanings), pa.string())).fill_null(len(meanings))
    codes = np.array([*meanings.values(), width]).take(places.to_numpy())
    if attribute.spellings == MERGE or (column.typed and attribute.spellings != KEEP):
        unlisted = np.flatnonzero(codes == width)
        if len(unlisted):
            alike: dict[Hashable, int] = {}
            for word, code in meanings.items():
                # A stored number or truth value has no spelling of its own: 1 may stand for 1.0.
                key = likeness(word)
                if attribute.spellings or key in ("true", "false") or not isinstance(key, str):
                    alike[key] = code if alike.get(key, code) == code else width
            spellings = texts.take(unlisted).to_pylist()
            codes[unlisted] = [alike.get(likeness(text), width) for text in spellings]
    return codes


def _unlisted(column: Column, attribute: Attribute) -> dict[str, int]:
    """Rows by value outside the schema. Counting stops past the most values that a draft has."""
    if not (outside := _text_codes(column, attribute) == len(attribute.values)).any():
        return {}
    rows = column.counts()
    places = np.flatnonzero(outside & (rows > 0))[: MAX_VALUES + 1]
    return dict(zip(column.texts.take(places).to_pylist(), rows[places].tolist(), strict=True))


def _catching(attribute: Attribute, unlisted: Counter[str], rows: int, common: int) -> Attribute:
    """With the table's rare values as words for the catch-all, unless it is the wrong column."""
    wrong = len(unlisted) > MAX_VALUES or mostly_different(len(unlisted), rows)
    if wrong or (attribute.bins and misread(unlisted, rows)) or attribute.other is None:
        return attribute
    totals = attribute.pooled(unlisted)
    rare = ((v, attribute.other) for v in unlisted if totals[attribute.key(v)] < common)
    return replace(attribute, same=(*attribute.same, *rare))


def _outside(table: Table, column: Column, attribute: Attribute, codes: Integers) -> InputError:
    rows = np.flatnonzero(codes == len(attribute.values))
    value = column.text(int(rows[0]))
    alike = [known for known in attribute.values if likeness(known) == likeness(value)]
    if alike and attribute.spellings != KEEP:
        remedy = (
            f"It looks like {listed(alike)}. If they are one category, correct the cell or add "
            f'"spellings": "{MERGE}" to the attribute; if not, add the value to the schema.'
        )
    elif attribute.bins:
        kind = "date" if attribute.written in DATES else "number"
        remedy = f"Write a {kind} such as {attribute.written}, or add the value to the schema."
    else:
        remedy = (
            f"Correct the cell, or add the value to those listed: {listed(attribute.values)}. If "
            'it is another word for one of them, say so under "same" in the schema.'
        )
    if attribute.other is not None:
        remedy += (
            f" The catch-all {shown(attribute.other)} takes only rare values, such as those of "
            f"fewer than {RARE_ROWS} rows, and only in a column that otherwise fits."
        )
    others = f" This column has {len(rows):,} cells outside the schema." if len(rows) > 1 else ""
    return UnlistedValueError(
        f"{table.origin}, {table.place(int(rows[0]))}, column {shown(attribute.name)}: "
        f"{shown(value) if value else 'an empty cell'} is not in the schema. {remedy}{others}"
    )
