"""Excel workbooks. Calamine reads the values, and the few facts that it drops come from the XML."""

import re
from dataclasses import replace
from io import BytesIO
from itertools import product
from pathlib import Path
from string import ascii_uppercase
from typing import Any
from xml.etree.ElementTree import ParseError, fromstring, iterparse
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from cctree.spelling import listed, shown
from cctree.tables.cells import cell_text
from cctree.tables.layout import TOP_ROWS, find_header
from cctree.tables.source import Request, collect
from cctree.tables.table import Table
from protocols.errors import InputError

Grid = list[list[Any]]
Faults = dict[tuple[int, int], str]  # by row and column

_LETTERS = ["".join(name) for n in (1, 2, 3) for name in product(ascii_uppercase, repeat=n)]
_POSITIONS = {letters: position for position, letters in enumerate(_LETTERS)}
_STYLES = "xl/styles.xml"


def read_workbook(path: Path, title: str | None, request: Request) -> Table:
    """The sheet with this title, or else the only visible one that holds a table."""
    origin = f"{path}#{title}" if title else str(path)
    try:
        with ZipFile(path) as archive, CalamineWorkbook.from_path(path) as book:
            sheet = _choose_sheet(path, book, title)
            grid: Grid = sheet.to_python(skip_empty_area=False)
            hidden, faults = _read_markup(archive, sheet.name, grid)
    except BadZipFile, CalamineError, ParseError, LookupError:
        raise InputError(f"{path} is damaged, locked, or not an Excel workbook.") from None
    rows = _filled(grid, 0)
    top = [list(map(cell_text, grid[row])) for row in rows[:TOP_ROWS]]
    index, notes = find_header(origin, top, request)
    start = rows[index]
    for (first, left), (last, right) in sheet.merged_cell_ranges:
        for row in grid[first : last + 1] if first > start and left < len(top[0]) else ():
            row[left : right + 1] = [grid[first][left]] * len(row[left : right + 1])
    rows = _filled(grid, start + 1)
    if count := len(hidden.intersection(rows)):
        notes += (f"{origin}: hidden or filtered rows were read too ({count:,} of {len(rows):,}).",)

    def column(position: int) -> list[Any]:
        for (row, at), fault in faults.items():
            if at == position and row >= start:
                raise InputError(f"{origin}, cell {_LETTERS[at]}{row + 1}{fault}")
        return [grid[row][position] for row in rows]

    table = collect(origin, top[index], lambda at: [(len(rows), map(column, at))], request)
    return replace(table, notes=notes)


def _filled(grid: Grid, start: int) -> list[int]:
    return [r for r in range(start, len(grid)) if any(str(cell).strip() for cell in grid[r])]


def _choose_sheet(path: Path, book: CalamineWorkbook, title: str | None) -> Any:
    if title and title not in book.sheet_names:
        raise InputError(f"{path} has no sheet {shown(title)}, only {listed(book.sheet_names)}.")
    visible = (s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible)
    wanted = [title] if title else visible
    sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in wanted]
    # One column that is shorter than another sheet's table is a note, such as a cover page.
    tallest = max((sheet.height for sheet in sheets if sheet.width > 1), default=1)
    if len(tables := [sheet for sheet in sheets if sheet.width > 1 or sheet.height > tallest]) > 1:
        raise InputError(
            f"{path} has tables on several sheets: {listed(sheet.name for sheet in tables)}. "
            f"Name one after a #, as in {f'{path}#{tables[0].name}'!r}."
        )
    return (tables or sheets)[0]


def _read_markup(archive: ZipFile, title: str, grid: Grid) -> tuple[set[int], Faults]:
    """The hidden rows, and the cells without a value. Pads a 7 that is shown as 007."""
    book = fromstring(archive.read("xl/workbook.xml"))
    entry = {entry.get("name"): entry for entry in book.iterfind(".//{*}sheet")}[title]
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    link = [value for key, value in entry.items() if key.endswith("}id")].pop()
    target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
    xml = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    digits, hidden, faults = _padded_styles(archive), set[int](), Faults()
    if not digits and not re.search(rb"hidden=.[1t]|[<:]f[ >/]|t=.e[\"']", xml):  # spares parsing
        return hidden, faults
    # A program that cannot calculate may save 0, and ask Excel to calculate on opening.
    no_results = ("", "0") if book.find("{*}calcPr[@fullCalcOnLoad]") is not None else ("",)
    row, space = -1, book.tag.removesuffix("workbook")
    for cells in (each for _, each in iterparse(BytesIO(xml)) if each.tag == f"{space}row"):
        row, column = int(cells.get("r", row + 2)) - 1, -1
        if cells.get("hidden") in ("1", "true"):
            hidden.add(row)
        for cell in cells:
            column = _POSITIONS.get(cell.get("r", "").rstrip("0123456789"), column + 1)
            kind, result = cell.get("t", "n"), cell.findtext(f"{space}v", "")
            if kind == "e":
                faults[row, column] = f" holds the error {result}. Correct or clear it."
            elif kind != "str" and result in no_results and cell.find(f"{space}f") is not None:
                faults[row, column] = ": this formula has no saved result. Recalculate and save."
            elif kind == "n" and cell.get("s") in digits and result.isdecimal():
                grid[row][column] = result.zfill(digits[cell.attrib["s"]])
        cells.clear()
    return hidden, faults


def _padded_styles(archive: ZipFile) -> dict[str, int]:
    """The cell styles with a format such as 000, and their numbers of digits."""
    styles = fromstring(archive.read(_STYLES) if _STYLES in archive.namelist() else "<none/>")
    codes = {f.get("numFmtId"): f.attrib["formatCode"] for f in styles.iterfind("*/{*}numFmt")}
    formats = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/*"))
    return {str(n): len(code) for n, code in enumerate(formats) if re.fullmatch("00+", code)}
