"""Where the table lies in a sheet or text file that a person laid out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cctree.spelling import is_number, shown
from cctree.tables.source import Batch, Request
from cctree.tables.table import Column, Table
from protocols.errors import InputError

Row = Sequence[str]

TOP_ROWS = 100  # in which the header is looked for
_TITLE_ROWS = 20
_CELLS_AT_ONCE = 1 << 18


def filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def find_header(origin: str, top: Sequence[Row], request: Request) -> int:
    """The header's index among the top rows, none of them blank. Titles and notes come before."""
    if not top:
        raise InputError(f"{origin} is empty. It needs at least a header row that names columns.")
    if request.schema is not None:
        known = [request.names_in(row) for row in top[:_TITLE_ROWS]]
        if max(known):
            return known.index(max(known))
    for index, row in enumerate(top[:_TITLE_ROWS]):
        if not _is_note(row, top[-1]):
            if index and _looks_like_data(row, top[index + 1 :]):
                raise InputError(
                    f"{origin}: the first row, {shown(' '.join(top[0]).strip())}, is a title with "
                    "no header below it, or a header that names too few columns. Start the "
                    "table with one row that names every column."
                )
            return index
    return 0


def batches_of(rows: Iterable[Row], width: int, positions: list[int]) -> Iterator[Batch]:
    rows = iter(rows)
    while batch := list(islice(rows, 1 + _CELLS_AT_ONCE // width)):
        yield len(batch), [pa.array([row[p] for row in batch], pa.string()) for p in positions]


def refuse_stray_rows(table: Table) -> None:
    """Without a schema, nothing else would tell these rows from records."""
    if not len(table) or not table.columns:
        return
    numbered = table.names == tuple(map(str, range(len(table.names))))
    if len(table.names) > 1 and not numbered and all(map(_recurs, table.names, table.columns)):
        raise InputError(
            f"{table.origin}: every column's name is also one of its values, so the header is "
            "missing or is repeated further down. Keep exactly one header row, at the top."
        )
    if len(table) > 2 and len(table.columns) > 1 and _starts_with_units(table.columns):
        raise InputError(
            f"{table.origin}, {table.place(0)} has text only above numbers, so it looks like a "
            "row of units. Delete it."
        )
    if _starts_with_names(table):
        raise InputError(
            f"{table.origin}, {table.place(0)} shares no value with any other row, so it looks "
            "like a header under a title, or a rule under the header. Delete the extra line."
        )
    first = table.columns[0] if table.ids is None else Column(table.ids, np.arange(len(table)))
    last = first.text(-1)
    is_total = re.fullmatch(r"(grand )?totals?:?", last, re.IGNORECASE)
    if is_total and _occurs_once(first, -1):
        raise InputError(
            f"{table.origin}: the last row, {shown(last)}, looks like a row of totals. Delete it."
        )
    if len(table) >= _TITLE_ROWS and _ends_with_note(table, first):
        raise InputError(
            f"{table.origin}, {table.place(len(table) - 1)} is empty but for one cell, so it looks "
            "like a note below the table. Delete it, or give a schema."
        )


def _starts_with_names(table: Table) -> bool:
    repeating = [column for column in table.columns if 5 * len(column.texts) <= len(table)]
    return len(repeating) > 1 and all(_occurs_once(column, 0) for column in table.columns)


def _ends_with_note(table: Table, first: Column) -> bool:
    others = [column for column in table.columns if column is not first]
    if len(others) < 2 or any(column.text(-1) for column in others) or not _occurs_once(first, -1):
        return False
    return " " in first.text(-1) or all(_occurs_once(column, -1) for column in others)


def _occurs_once(column: Column, row: int) -> bool:
    return int(np.count_nonzero(column.indices == column.indices[row])) == 1


def _is_note(row: Row, data_row: Row) -> bool:
    if row[0].startswith("#") and len(row) != len(data_row):
        return True
    is_row_names_and_one_column = len(row) == 2 and not row[0].strip()
    return filled(row) == 1 and not is_row_names_and_one_column


def _looks_like_data(row: Row, below: Sequence[Row]) -> bool:
    pairs = (pair for other in below for pair in zip(row, other, strict=False))
    return not below or any(cell == under and cell.strip() for cell, under in pairs)


def _starts_with_units(columns: Sequence[Column]) -> bool:
    labelled = [column for column in columns if column.text(0)]
    return bool(labelled) and all(
        not is_number(column.text(0))
        and all(map(is_number, column.texts.take(column.indices[1:TOP_ROWS]).to_pylist()))
        and _occurs_once(column, 0)
        for column in labelled
    )


def _recurs(name: str, column: Column) -> bool:
    """Forms export a tick box as its own name or nothing, which does not count."""
    if pc.index(column.texts, name).as_py() < 0:
        return False
    return not set(column.texts.take(np.flatnonzero(column.counts())).to_pylist()) <= {name, ""}
