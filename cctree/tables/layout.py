"""Where the table lies in a sheet or text file that a person laid out."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from cctree.spelling import listed, shown
from cctree.tables.source import Request
from cctree.tables.table import Column, Table
from protocols.errors import InputError

Row = list[str]

TOP_ROWS = 20  # those among which the header is looked for


def find_header(
    origin: str, top: list[Row], request: Request, guessed_separator: str = ""
) -> tuple[int, tuple[str, ...]]:
    """The header's index among the top rows, none of them blank, and any note.

    It is the row that names most of a schema's attributes, or else the first that is no title.
    """
    if not top:
        raise InputError(f"{origin} is empty. It needs at least a header row that names columns.")
    if any(known := list(map(request.names_in, top))):
        return known.index(max(known)), ()
    index = next((index for index, row in enumerate(top) if not _is_title(row, top[-1])), 0)
    if not index or 2 * sum(len(row) > 1 for row in top[index:]) <= len(top[index:]):
        return 0, ()
    header, title = top[index], shown(" ".join(top[0]).strip())
    below = (pair for row in top[index + 1 :] for pair in zip(header, row, strict=False))
    if len(top[0]) == 1 and guessed_separator and any(a == b != "" for a, b in below):
        raise InputError(
            f"{origin}: {title} may name the only column, or be a title above columns that "
            f"{guessed_separator!r} separates. For several columns, give `separator` that "
            "character. For one, give `separator` any character that the file lacks."
        )
    return index, (f"{origin}: {title} is taken as a title, above {listed(header)}.",)


def doubts(table: Table) -> Iterator[str]:
    """Notes on rows that may be no records. No look can prove it, so they are all kept."""
    pairs = list(zip(table.names, table.columns, strict=True))
    if len(pairs) > 1 and all(pc.index(c.texts, name).as_py() >= 0 for name, c in pairs):
        yield (
            f"{table.origin}: every column's name is also one of its values. If the header is "
            "missing, or repeated further down, keep exactly one, at the top."
        )
    repeating = [column for column in table.columns if 5 * len(column.texts) < len(table)]
    for end, row in (("first", 0), ("last", -1)):
        if len(repeating) > 1 and all(_stands_alone(column, row) for column in repeating):
            yield (
                f"{table.origin}: the {end} row shares no category with any other. It counts as a "
                "record; check that it is one, and not a header, units, totals or a note."
            )


def _is_title(row: Row, data_row: Row) -> bool:
    if row[0].startswith("#") and len(row) != len(data_row):
        return True
    is_row_names_and_one_column = len(row) == 2 and not row[0].strip()
    return sum(1 for cell in row if cell.strip()) == 1 and not is_row_names_and_one_column


def _stands_alone(column: Column, row: int) -> bool:
    return not column.text(row) or np.count_nonzero(column.indices == column.indices[row]) == 1
