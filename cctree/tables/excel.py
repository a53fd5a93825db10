"""Excel workbooks. Calamine reads the values, and the few facts that it drops come from the XML."""

import re
from collections.abc import Iterator
from functools import cache
from io import BytesIO
from itertools import islice, product
from pathlib import Path
from string import ascii_uppercase
from typing import Any
from xml.etree.ElementTree import ParseError, fromstring, iterparse
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from cctree.spelling import listed, shown
from cctree.tables.cells import cell_text
from cctree.tables.layout import TOP_ROWS, find_header
from cctree.tables.source import Request, Source
from protocols.errors import InputError

SUFFIXES = (".xlsx", ".xlsm")  # local

Grid = list[list[Any]]


def open_workbook(path: Path, title: str | None, request: Request) -> Source:
    """The sheet with this title, or else the only visible one that holds a table."""
    origin = f"{path}#{title}" if title else str(path)
    try:
        with ZipFile(path) as archive, CalamineWorkbook.from_path(path) as book:
            sheet = _choose_sheet(path, book, title)
            grid: Grid = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            hidden, unsaved = _read_markup(archive, sheet.name, grid)
    except (BadZipFile, CalamineError, ParseError, LookupError):
        raise InputError(
            f"{path} is damaged, locked by a password, too large, or not an Excel workbook. "
            "Save it again as .xlsx or CSV."
        ) from None
    top = list(islice(_filled(grid, 0), TOP_ROWS))
    index, header, notes = find_header(origin, ([*map(cell_text, grid[r])] for r in top), request)
    start = top[index]
    for (first, left), (last, right) in sheet.merged_cell_ranges:
        for row in grid[first : last + 1] if first > start and left < len(header) else ():
            row[left : right + 1] = [grid[first][left]] * len(row[left : right + 1])
    rows = list(_filled(grid, start + 1))
    if count := len(hidden.intersection(rows)):
        notes += (f"{origin}: hidden or filtered rows were read too ({count:,} of {len(rows):,}).",)

    def column(position: int) -> list[Any]:
        cells = [grid[row][position] for row in rows]
        place = f"{origin}, cell {next(islice(_columns(), position, None))}"
        if formulas := [row for row in unsaved.get(position, ()) if row >= start]:
            raise InputError(
                f"{place}{formulas[0] + 1}: this formula has no saved result. "
                "Open the workbook in a spreadsheet program, recalculate, and save it."
            )
        if CellError in (kinds := list(map(type, cells))):
            at = kinds.index(CellError)
            raise InputError(
                f"{place}{rows[at] + 1} holds the error "
                f"{cells[at].value}. Correct or clear it. Or leave its column out with `ignore`."
            )
        return cells

    return Source(origin, header, lambda at: [(len(rows), map(column, at))], notes=notes)


def _choose_sheet(path: Path, book: CalamineWorkbook, title: str | None) -> Any:
    if title and title not in book.sheet_names:
        titles = listed(book.sheet_names)
        raise InputError(f"{path} has no sheet {shown(title)}. Choose from: {titles}.")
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


def _read_markup(archive: ZipFile, title: str, grid: Grid) -> tuple[set[int], dict[int, list[int]]]:
    """The hidden rows, and each column's rows of unsaved formulas. Pads a 7 shown as 007."""
    book = fromstring(archive.read("xl/workbook.xml"))
    entry = {entry.get("name"): entry for entry in book.iterfind(".//{*}sheet")}[title]
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    link = [value for key, value in entry.items() if key.endswith("}id")].pop()
    target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
    xml = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    digits, hidden, unsaved = _padded_styles(archive), set[int](), dict[int, list[int]]()
    if not digits and not re.search(rb"hidden=.[1t]|[<:]f[ >/]", xml):  # spares parsing it again
        return hidden, unsaved
    # A program that cannot calculate may save 0, and ask Excel to calculate on opening.
    no_results = ("", "0") if book.find("{*}calcPr[@fullCalcOnLoad]") is not None else ("",)
    row, space = -1, book.tag.removesuffix("workbook")
    for _, cells in iterparse(BytesIO(xml)):
        if cells.tag != f"{space}row":
            continue
        row, column = int(cells.get("r", row + 2)) - 1, -1
        if cells.get("hidden") in ("1", "true"):
            hidden.add(row)
        for cell in cells:
            column = _columns().get(cell.get("r", "").rstrip("0123456789"), column + 1)
            result = cell.findtext(f"{space}v", "")
            is_formula = cell.find(f"{space}f") is not None
            if is_formula and result in no_results and cell.get("t") != "str":
                unsaved.setdefault(column, []).append(row)
            elif cell.get("s") in digits and result.isdecimal() and cell.get("t", "n") == "n":
                grid[row][column] = result.zfill(digits[cell.attrib["s"]])
        cells.clear()
    return hidden, unsaved


def _padded_styles(archive: ZipFile) -> dict[str, int]:
    """The cell styles with a format such as 000, and their numbers of digits."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = fromstring(archive.read("xl/styles.xml"))
    codes = {f.get("numFmtId"): f.attrib["formatCode"] for f in styles.iterfind("*/{*}numFmt")}
    formats = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/*"))
    return {str(n): len(code) for n, code in enumerate(formats) if re.fullmatch("00+", code)}


def _filled(grid: Grid, start: int) -> Iterator[int]:
    return (r for r in range(start, len(grid)) if any(str(cell).strip() for cell in grid[r]))


@cache
def _columns() -> dict[str, int]:
    """The positions of columns A to ZZZ."""
    names = ("".join(name) for n in (1, 2, 3) for name in product(ascii_uppercase, repeat=n))
    return {name: position for position, name in enumerate(names)}
