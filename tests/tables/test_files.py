"""Files as people save them give the clean file's table, or a message that names the cause."""

import csv
import gzip
import io
import os
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cctree.schema import Schema
from cctree.tables import delimited, encode, read_table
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
    "stray quote in the header": ('a,"b\nx,z\nx,"big\nx,z\n', "the header: a quote is opened"),
    "late open quote": ("a,b\n" + "x,y\n" * 200 + 'x,"y\nx,z\n', "line 202: a quote"),
    "windows-1252": (as_csv().encode("cp1252"), "UTF-8"),
    "late windows-1252": (b"a,b\n" + b"x,y\n" * 200 + b"x,\xe8\n", "UTF-8"),
    "late ragged windows-1252": (b"a,b\n" + b"x,y\n" * 200 + b"\xe8\n", "UTF-8"),
    "utf-16": (as_csv().encode("utf-16"), "UTF-8"),
    "utf-16 unmarked": ("a,b\nx,y\n".encode("utf-16-le"), "UTF-8"),
    "empty": ("", "is empty"),
    "blank": (" \n,,\n", "is empty"),
    "repeated name": ("a,b,A\nx,y,z\n", "name 'a' is repeated"),
    "unnamed column": ("a,,c\nx,y,z\n", "column 2 has values but no name"),
    "group names": ("Who,,What\n" + as_csv(), "group names above the header"),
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
    monkeypatch.setattr(delimited, "BLOCK", 256)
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
    with pytest.raises(InputError, match=r"4 columns must be the schema's 3.*the first is 1"):
        read_table(labelled, schema=SCHEMA)
    with pytest.raises(InputError, match=r"must end in \.data"):
        encode(read_table(saved(as_csv(ROWS)), schema=SCHEMA), SCHEMA)


def test_ids_are_text_and_rows_know_their_lines(saved):
    table = read_table(saved('ID,a\n007,x\n 7 ,"x\n"\n,\n\n7.0,y\nNA,y\n'), id_column="id")
    assert table.ids.to_pylist() == ["007", "7", "7.0", "NA"]
    assert table.place(2) == "row 3 (line 7)"
    with pytest.raises(InputError, match="no ID column 'id'; its header is 'key', 'a'"):
        read_table(saved("key,a\n1,x\n"), id_column="id")


def test_only_some_columns(saved):
    assert read_table(saved(as_csv()), columns=["CODE", "absent"]).names == ("code",)
    table = read_table(saved(as_csv(ROWS), "t.data"), schema=SCHEMA, columns=["smoker"])
    assert cells(table) == {"smoker": EXPECTED["smoker"]}


def test_a_separator_inside_the_header_and_cells(saved):
    table = read_table(saved("ref|alt,sex,site\nA|G,F,north\nC|T,M,south\nA|G,M,north\n"))
    assert table.names == ("ref|alt", "sex", "site")


def test_one_column_whose_cells_all_hold_a_separator(saved):
    genotypes = {"genotype": ["0|1", "1|1", "0|0", "0|1"]}
    path = saved("genotype\n0|1\n1|1\n0|0\n0|1\n")
    with pytest.raises(InputError, match=r"'genotype' may name the only column.*`separator`"):
        read_table(path)
    assert cells(read_table(path, separator=",")) == genotypes
    assert cells(read_table(path, schema=Schema.of({"genotype": ["0|1"]}))) == genotypes
    assert read_table(path, separator="|").names == ("0", "1")
    assert len(read_table(saved("tags\na\na;b\nb\nc\n"))) == 4


@pytest.mark.parametrize(("given", "used"), [("tab", "\t"), ("\\t", "\t"), ("^", "^"), (" ", " ")])
def test_a_given_separator(saved, given, used):
    assert cells(read_table(saved(as_csv(delimiter=used)), separator=given)) == EXPECTED


@pytest.mark.parametrize("separator", ["", ";;", '"', "\n", "é"])
def test_what_cannot_separate(saved, separator):
    with pytest.raises(InputError, match="one ASCII character"):
        read_table(saved(as_csv()), separator=separator)


@pytest.mark.parametrize("above", [0, 150, 3_000])
def test_a_quote_after_a_space_is_read_alike_on_every_line(saved, monkeypatch, above):
    monkeypatch.setattr(delimited, "BLOCK", 1_000)
    table = read_table(saved("a,b\n" + "x,u\n" * above + 'x, "u"\nx, "u, ""v"""\n'))
    assert cells(table)["b"] == ["u"] * (above + 1) + ['u, "v"']


def test_a_cell_of_several_lines_may_cross_blocks(saved, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK", 32)
    rows = [[f'{n}" pipe', "one\ntwo,\nthree"] for n in range(40)]
    text = "a,b\n" + "".join(f'{size},"{lines}"\n' for size, lines in rows)
    table = read_table(saved(text))
    assert list(map(list, zip(*cells(table).values(), strict=True))) == rows
    assert table.place(39) == "row 40 (line 119)"
