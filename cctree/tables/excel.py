"""Excel workbooks, read by openpyxl."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from cctree.spelling import listed, shown
from cctree.tables.cells import cell_text
from cctree.tables.layout import TOP_ROWS, Row, batches_of, filled, find_header, is_blank
from cctree.tables.source import Request, Source
from protocols.errors import InputError

SUFFIXES = (".xlsx", ".xlsm")


def open_workbook(path: Path, sheet: str | None, request: Request) -> Source:
    sheets = _read_sheets(path, sheet)
    tables = [name for name, rows in sheets.items() if any(filled(r) > 1 for r in rows[:TOP_ROWS])]
    if len(tables) > 1:
        raise InputError(
            f"{path} has tables on several sheets: {listed(tables)}. "
            f"Name one after a #, as in {f'{path}#{tables[0]}'!r}."
        )
    rows = sheets[tables[0]] if tables else max(sheets.values(), key=len, default=[])
    width = max(map(len, rows), default=0)
    rows = [[*row, *[""] * (width - len(row))] for row in rows]
    origin = f"{path}#{sheet}" if sheet else str(path)
    index = find_header(origin, rows[:TOP_ROWS], request)
    return Source(origin, rows[index], partial(batches_of, rows[index + 1 :], width))


def _read_sheets(path: Path, wanted: str | None) -> dict[str, list[Row]]:
    """The wanted sheet, or else all visible ones."""
    import openpyxl

    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # all about styles
        try:
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
                titles = book.sheetnames
                sheets = {
                    sheet.title: list(_rows(sheet))
                    for sheet in book.worksheets
                    if (sheet.title == wanted if wanted else sheet.sheet_state == "visible")
                }
        except Exception:  # openpyxl passes on whatever its zip and XML parsers raise
            raise InputError(
                f"{path} is damaged, locked by a password, or not an Excel workbook. "
                "Save it again as .xlsx or CSV."
            ) from None
    if wanted and not sheets:
        raise InputError(f"{path} has no sheet {shown(wanted)}. Choose from: {listed(titles)}.")
    return sheets


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs declare a wrong size, which would cut off rows
    for cells in sheet.iter_rows():
        row = [_text(cell) for cell in cells]
        if not is_blank(row):
            while not row[-1]:
                row.pop()
            yield row


def _text(cell: Any) -> str:
    """A code that Excel stores as 7 and shows as 007 is 007."""
    text = cell_text(cell.value)
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
        return text.zfill(len(cell.number_format))
    return text
