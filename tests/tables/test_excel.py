"""A sheet reads as it is shown, or gives a message that names the cell."""

import datetime
import zipfile

import openpyxl
import pytest

from cctree.schema import Schema
from cctree.tables import encode, read_table
from protocols.errors import InputError
from tests.tables.test_files import EXPECTED, HEADER, ROWS, cells


@pytest.fixture
def workbook(tmp_path):
    def save(edit=lambda book: None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        edit(book)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def rewritten(path, old, new):
    """openpyxl saves no formula's result, so put one in as another program would."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in part for part in parts.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part.replace(old, new))
    return path


def test_excel_table_among_titles_margins_and_notes(workbook):
    rows = [[], [None, "Visits"], *([None, *row] for row in (HEADER, *ROWS))]
    assert cells(read_table(workbook(Notes=[["Read me"], ["By Finance"]], Data=rows))) == EXPECTED


def test_excel_cells_read_as_they_are_shown(workbook):
    def pad(book):
        book.active["D2"].number_format = "000"

    rows = [list("abcd"), [2.0, True, datetime.date(2024, 5, 3), 7]]
    assert cells(read_table(workbook(pad, Data=rows))) == {
        "a": ["2"],
        "b": ["True"],
        "c": ["2024-05-03"],
        "d": ["007"],
    }


def test_excel_with_several_tables_needs_a_sheet(workbook):
    path = workbook(Codes=[["code", "meaning"]], Data=[HEADER, *ROWS])
    with pytest.raises(InputError, match="several sheets: 'Codes', 'Data'"):
        read_table(path)
    with pytest.raises(InputError, match="no sheet 'May'"):
        read_table(f"{path}#May")
    assert cells(read_table(f"{path}#Data")) == EXPECTED


def test_a_sheet_of_one_column_may_be_the_one_meant(workbook):
    with pytest.raises(InputError, match="several sheets"):
        read_table(workbook(About=[["by", "Finance"]], Data=[["colour"], ["red"], ["blue"]]))


def test_merged_cells_fill_their_range(workbook):
    def merge(book):
        for area in ("A1:B1", "A3:A5", "A6:A7"):
            book.active.merge_cells(area)

    rows = [["Beds"], ["ward", "sex"], *zip("AAABB", "FMFMF", strict=True)]
    table = read_table(workbook(merge, Data=rows))
    assert cells(table) == {"ward": list("AAABB"), "sex": list("FMFMF")}


@pytest.mark.parametrize(
    ("cell", "message"),
    [("=A3", "cell B3: this formula has no saved result"), ("#DIV/0!", "cell B3 .* #DIV/0!")],
)
def test_a_cell_without_a_value_is_named_unless_ignored(workbook, cell, message):
    path = workbook(Data=[["a", "copy"], ["x", "x"], ["y", cell]])
    with pytest.raises(InputError, match=message):
        read_table(path)
    assert cells(read_table(path, ignore=["copy"])) == {"a": ["x", "y"]}


def test_a_formula_gives_its_saved_result_but_no_placeholder(workbook):
    path = rewritten(workbook(Data=[["a", "copy"], [0, "=A2"]]), b"<v />", b"<v>0</v>")
    with pytest.raises(InputError, match="no saved result"):
        read_table(path)
    calculated = rewritten(path, b'fullCalcOnLoad="1"', b"")
    assert cells(read_table(calculated)) == {"a": ["0"], "copy": ["0"]}


def test_hidden_rows_are_read_and_mentioned(workbook):
    def hide(book):
        book.active.row_dimensions[3].hidden = True

    assert not read_table(workbook(Data=[HEADER, *ROWS])).notes
    table = read_table(workbook(hide, Data=[HEADER, *ROWS]))
    assert cells(table) == EXPECTED
    assert "hidden or filtered rows were read too (1 of 3)" in table.notes[0]


def test_stored_values_match_the_schemas_spelling(workbook):
    schema = Schema.of({"a": ["FALSE", "TRUE"], "b": ["x", "1.0"]})
    table = read_table(workbook(Data=[["a", "b"], [True, "x"], [False, 1]]))
    assert encode(table, schema).tolist() == [[1, 0], [0, 1]]
