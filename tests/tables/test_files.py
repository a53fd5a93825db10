"""Files as people save them give the clean file's table, or a message that names the cause."""

import csv
import datetime
import gzip
import io
import os
import unicodedata

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cctree.schema import Schema
from cctree.tables import check_ids, delimited, encode, read_table
from protocols.errors import InputError

HEADER = ["town", "smoker", "code"]
ROWS = [["Bath, East", "NA", "007"], ["Liège", "None", "?"], ["New York", "", "007"]]
EXPECTED = dict(zip(HEADER, map(list, zip(*ROWS, strict=True)), strict=True))
SCHEMA = Schema.of({name: sorted(set(cells)) for name, cells in EXPECTED.items()})


def cells(table):
    return {
        name: [column.text(row) for row in range(len(table))]
        for name, column in zip(table.names, table.columns, strict=True)
    }


def as_csv(rows=(HEADER, *ROWS), **options):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **options}).writerows(rows)
    return text.getvalue()


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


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


SAME_TABLE = {
    "clean": as_csv(),
    "semicolons": as_csv(delimiter=";"),
    "tabs": as_csv(delimiter="\t"),
    "bars": as_csv(delimiter="|"),
    "bom": "\ufeff" + as_csv(quoting=csv.QUOTE_ALL),
    "crlf": as_csv(lineterminator="\r\n"),
    "cr": as_csv(lineterminator="\r"),
    "no last line end": as_csv().rstrip(),
    "padded cells": as_csv([[f" {cell} " for cell in row] for row in (HEADER, *ROWS)]),
    "padded quotes": as_csv(quoting=csv.QUOTE_ALL).replace('","', '" , "'),
    "no-break spaces": as_csv().replace(" ", "\xa0"),
    "split accents": unicodedata.normalize("NFD", as_csv()),
    "empty rows": "\n" + as_csv([HEADER, [], ROWS[0], ["  "], [""] * 3, *ROWS[1:], [""] * 5]),
    "empty columns": as_csv([["", *row, "", ""] for row in (HEADER, *ROWS)]),
    "row names": as_csv([["", *HEADER], *([n, *row] for n, row in enumerate(ROWS))]),
    "title": "Visits in May\n\n" + as_csv(),
    "padded title": "Visits in May,,\r\n,,\r\n" + as_csv(),
    "comments": "# Exported on May 3, 2024\n# Ward 2\n" + as_csv(),
    "separator line": "sep=;\n" + as_csv(delimiter=";"),
}


@pytest.mark.parametrize("schema", [None, SCHEMA])
@pytest.mark.parametrize("variant", SAME_TABLE)
def test_ways_of_saving_give_the_same_table(saved, variant, schema):
    assert cells(read_table(saved(SAME_TABLE[variant]), schema=schema)) == EXPECTED


FAULTS = {
    "short row": (as_csv() + "Bath,no\n", "line 5: expected 3 cells in this row, but found 2"),
    "long row": (as_csv() + "Bath, West,no,1\n", "line 5: expected 3 .* found 4"),
    "open quote": ('a,b\nx,"y\nx,z\nx,z\n', "line 2: a quote is opened"),
    "two stray quotes": ('a,b\nx,"big\nx,z\nx,"big\n', "line 2: a quote is opened"),
    "late open quote": ("a,b\n" + "x,y\n" * 200 + 'x,"y\nx,z\n', "line 202: a quote"),
    "windows-1252": (as_csv().encode("cp1252"), "line 3: .* UTF-8"),
    "late windows-1252": (b"a,b\n" + b"x,y\n" * 200 + b"x,\xe8\n", "line 202: .* UTF-8"),
    "late ragged windows-1252": (b"a,b\n" + b"x,y\n" * 200 + b"\xe8\n", "line 202: .* UTF-8"),
    "utf-16": (as_csv().encode("utf-16"), "UTF-8"),
    "utf-16 unmarked": ("a,b\nx,y\n".encode("utf-16-le"), "UTF-8"),
    "empty": ("", "is empty"),
    "blank": (" \n,,\n", "is empty"),
    "repeated name": ("a,b,A\nx,y,z\n", "name 'a' is repeated"),
    "unnamed column": ("a,,c\nx,y,z\n", "column 2 has values but no name"),
    "group names": ("Who,,What\n" + as_csv(), "group names above the header"),
    "short header": ("a,,\nx,y,z\nx,w,v\n", "header that names too few columns"),
    "no header": ("x,y\nw,v\nx,y\n", "header is missing"),
    "header twice": (as_csv() + as_csv(), "repeated further down"),
    "totals": (as_csv() + "Total,,14\n", "row of totals"),
    "units": ("a,b\n,kg\nx,1\ny,2\n", r"row 1 \(line 2\).*row of units"),
    "endless line": ("a" * delimited.MAX_LINE, "line 1 is longer"),
    "too wide": (as_csv([range(2_100)]), "2,100 columns"),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named(saved, fault):
    content, message = FAULTS[fault]
    with pytest.raises(InputError, match=message):
        read_table(saved(content))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("t.csv.gz", "gzip"),
        ("t.parquet", "not a Parquet file"),
        ("t.xlsx", "not an Excel workbook"),
        ("t.xls", "Save it as CSV"),
        ("t.data", "give a schema"),
    ],
)
def test_content_that_does_not_fit_the_suffix(saved, name, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(as_csv(), name))


def test_what_is_not_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, message in [("absent.csv", "No such file"), ("pipe", "is a pipe")]:
        with pytest.raises(InputError, match=message):
            read_table(tmp_path / name)


def test_gzip(saved):
    assert cells(read_table(saved(gzip.compress(as_csv().encode()), "T.CSV.GZ"))) == EXPECTED
    long = gzip.compress(as_csv([HEADER, *([n, n, n] for n in range(20_000))]).encode())
    with pytest.raises(InputError, match="not a complete gzip"):
        read_table(saved(long[:-100], "cut.csv.gz"))


@given(
    rows=st.lists(st.lists(st.text('ab ,;"\n\té', max_size=4), min_size=3, max_size=3)),
    separator=st.sampled_from(",;\t"),
    line_end=st.sampled_from(["\n", "\r\n"]),
)
def test_any_cells_survive_saving(tmp_path_factory, rows, separator, line_end):
    header = ["first\nname", "q", "r"]
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(as_csv([header, *rows], delimiter=separator, lineterminator=line_end).encode())
    kept = [[cell.strip() for cell in row] for row in rows if "".join(row).strip()]
    expected = {name: [row[index] for row in kept] for index, name in enumerate(header)}
    assert cells(read_table(path)) == expected


@pytest.mark.parametrize("gap", [[], [[]], [["", ""]], [["  "]]])
def test_many_batches_share_one_dictionary(saved, monkeypatch, gap):
    monkeypatch.setattr(delimited, "MAX_LINE", 256)
    rows = [[f"v{n * n % 701}", " x" if n % 2 else "x"] for n in range(2_000)]
    table = read_table(saved(as_csv([["a", "b"], [""] * 2, *rows[:900], *gap, *rows[900:]])))
    assert cells(table) == {"a": [row[0] for row in rows], "b": ["x"] * 2_000}
    assert table.columns[1].counts().max() == 2_000


def test_one_column(saved):
    assert cells(read_table(saved("colour\nred\n\ndark blue\n"))) == {
        "colour": ["red", "dark blue"]
    }


def test_tick_boxes_are_not_a_missing_header(saved):
    assert len(read_table(saved("cough,fever\ncough,fever\n,fever\ncough,\n"))) == 3


@pytest.mark.parametrize("content", ["town,smoker,code", "town;smoker;code\n\n"])
def test_a_header_alone_is_a_table_without_rows(saved, content):
    table = read_table(saved(content), id_column="code")
    assert (len(table), table.names, len(table.ids)) == (0, ("town", "smoker"), 0)
    assert encode(table, SCHEMA, [0, 1]).shape == (3, 0)


def test_a_schema_picks_columns_by_name(saved):
    path = saved("note,CODE ,Smoker,note,Town\nonly a note,,,,\nx,?,NA,y,Liège\n")
    table = read_table(path, schema=SCHEMA)
    assert cells(table) == {"code": ["", "?"], "smoker": ["", "NA"], "town": ["", "Liège"]}


def test_ignored_names(saved):
    table = read_table(saved(as_csv()), ignore=["TOWN", "absent"])
    assert (table.names, table.ignored) == (("smoker", "code"), ("TOWN",))


def test_headerless_data_takes_the_schemas_names(saved):
    assert cells(read_table(saved(as_csv(ROWS), "t.data"), schema=SCHEMA)) == EXPECTED
    assert cells(read_table(saved(as_csv(), "headed.data"), schema=SCHEMA)) == EXPECTED
    labelled = saved(as_csv([["town", *row] for row in ROWS]), "labelled.data")
    assert cells(read_table(labelled, schema=SCHEMA, ignore=["1"])) == EXPECTED
    with pytest.raises(InputError, match=r"4 columns must be the schema's 3.*--ignore 1"):
        read_table(labelled, schema=SCHEMA)
    with pytest.raises(InputError, match=r"must end in \.data"):
        encode(read_table(saved(as_csv(ROWS)), schema=SCHEMA), SCHEMA)


def test_ids_are_text(saved):
    table = read_table(saved("ID,a\n007,x\n 7 ,x\n7.0,y\nNA,y\n"), id_column="id")
    check_ids(table)
    assert table.ids.to_pylist() == ["007", "7", "7.0", "NA"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "id,a\n1,x\n2,x\n\n3,x\n2 ,y\n",
            r"duplicate ID '2' in row 2 \(line 3\) and row 4 \(line 6",
        ),
        ("id,a\n1,x\n ,y\n", r"row 2 \(line 3\): the ID is empty"),
        ("key,a\n1,x\n", "no ID column 'id'; its header is 'key', 'a'"),
    ],
)
def test_unusable_ids(saved, content, message):
    with pytest.raises(InputError, match=message):
        check_ids(read_table(saved(content), id_column="id"))


def test_parquet(tmp_path):
    frame = pd.DataFrame(EXPECTED, index=[9, 4, 6]).replace("", None).astype({"code": "category"})
    frame.to_parquet(tmp_path / "t.parquet", row_group_size=2)
    assert cells(read_table(tmp_path / "t.parquet")) == EXPECTED
    assert len(read_table(tmp_path / "t.parquet", ignore=HEADER)) == 3
    frame[:0].to_parquet(tmp_path / "none.parquet")
    assert cells(read_table(tmp_path / "none.parquet")) == {name: [] for name in HEADER}


def test_excel_table_among_titles_margins_and_notes(workbook):
    rows = [[], [None, "Visits"], *([None, *row] for row in (HEADER, *ROWS))]
    assert cells(read_table(workbook(Notes=[["Read me"]], Data=rows))) == EXPECTED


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
