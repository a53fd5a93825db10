"""Each cell as the position of its value in the schema."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cctree.schema import KEEP, MERGE, Attribute, Schema
from cctree.spelling import likeness, listed, name_key, shown, tidy
from cctree.tables.cells import in_bins
from cctree.tables.table import Column, Table
from protocols.arrays import Integers
from protocols.errors import InputError


def held_attributes(names: Iterable[str], schema: Schema) -> list[int]:
    """The schema's attributes that are among these column names."""
    keys = set(map(name_key, names))
    return [index for index, name in enumerate(schema.names) if name_key(name) in keys]


def encode(
    table: Table,
    schema: Schema,
    attributes: Iterable[int] | None = None,
    *,
    unseen: Literal["refuse", "mark"] = "refuse",
) -> Integers:
    """Codes as attributes by rows; 0 for the attributes that were not asked for.

    "mark" gives a value outside the schema the code after its attribute's last.
    """
    if unseen not in ("refuse", "mark"):
        raise InputError(f'unseen must be "refuse" or "mark", not {unseen!r}.')
    attributes = list(range(len(schema)) if attributes is None else attributes)
    require_columns(table, [schema[index].name for index in attributes])
    if not table.in_memory:
        return np.hstack([encode(p, schema, attributes, unseen=unseen) for p in table.pieces()])
    columns = dict(zip(map(name_key, table.names), table.columns, strict=True))
    codes = np.zeros((len(schema), len(table)), np.min_scalar_type(schema.widths.max()))
    for index in attributes:
        attribute = schema[index]
        column = columns[name_key(attribute.name)]
        column.spread(_text_codes(column, attribute).astype(codes.dtype), codes[index])
        if unseen == "refuse" and codes[index].max(initial=0) == len(attribute.values):
            raise _outside(table, column, attribute, codes[index])
    return codes


def require_columns(table: Table, names: list[str]) -> None:
    held = set(map(name_key, table.names))
    if not (missing := [name for name in names if name_key(name) not in held]):
        return
    if ignored := [name for name in table.ignored if name_key(name) in map(name_key, missing)]:
        raise InputError(
            f"The schema lists {listed(ignored)}, which --ignore leaves out of {table.origin}. "
            "Remove it from one of the two."
        )
    remedy = "Correct the header, or the schema."
    if not held:
        remedy += " A file without a header must end in .data."
    raise InputError(f"{table.origin} lacks the schema's column {listed(missing)}. {remedy}")


def _text_codes(column: Column, attribute: Attribute) -> Integers:
    texts = in_bins(column.texts, attribute) if attribute.bins else column.texts
    width = len(attribute.values)
    values = pa.array([tidy(value) for value in attribute.values], pa.string())
    codes = pc.index_in(texts, values).fill_null(width).to_numpy().copy()
    # A stored number has no spelling of its own, so 1 may stand for the schema's 1.0.
    if attribute.spellings == MERGE or (column.typed and attribute.spellings != KEEP):
        unlisted = np.flatnonzero(codes == width)
        if len(unlisted):
            alike: dict[str | Decimal, int] = {}
            for code, key in enumerate(map(likeness, attribute.values)):
                alike[key] = width if key in alike else code
            spellings = texts.take(unlisted).to_pylist()
            codes[unlisted] = [alike.get(likeness(text), width) for text in spellings]
    return codes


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
        remedy = "Write a plain number such as 1234.5, or add the value to the schema."
    else:
        remedy = f"Correct the cell, or add the value to those listed: {listed(attribute.values)}."
    others = f" This column has {len(rows):,} cells outside the schema." if len(rows) > 1 else ""
    return InputError(
        f"{table.origin}, {table.place(int(rows[0]))}, column {shown(attribute.name)}: "
        f"{shown(value) if value else 'an empty cell'} is not in the schema. {remedy}{others}"
    )
