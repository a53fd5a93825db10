"""Exports whose extra lines or commas could pass for data."""

import pytest

from cctree.tables import draft_schema, encode, read_table, settle_schema

HEADER, ROWS = "sex,ward,smoker\n", "F,N,no\nM,S,yes\nF,S,no\n" * 10


@pytest.fixture
def read(tmp_path):
    def read_text(text):
        (tmp_path / "table.csv").write_text(text)
        return read_table(tmp_path / "table.csv")

    return read_text


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("procedure,sex\n" + "partial,F\npartial,M\n" * 2 + "total,F\n", 5),
        ("colour,size\ngreen,huge\n" + "red,small\nblue,small\nred,large\nblue,large\n" * 4, 17),
        ("yes,no\nyes,no\nno,yes\nyes,yes\nno,no\n", 4),
        (HEADER + ROWS + "F,,\n", 31),
    ],
    ids=["last row total", "rare first row", "values like names", "last row with gaps"],
)
def test_no_record_is_refused_for_its_look(read, text, rows):
    assert len(read(text)) == rows


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Report\n" + HEADER + ROWS, "'Report' is taken as a title"),
        ("Report,North,2024\n\n" + HEADER + ROWS, "first row shares no category"),
        (HEADER + "---,----,------\n" + ROWS, "first row shares no category"),
        (HEADER + ROWS + ",,\nExported on Monday,,\n", "last row shares no category"),
        (HEADER + ROWS + HEADER + ROWS, "repeated further down"),
        (ROWS, "header is missing"),
    ],
    ids=["title", "wide title", "rule", "footer", "two headers", "no header"],
)
def test_doubtful_rows_are_mentioned(read, text, note):
    (only,) = read(text).notes
    assert note in only


def test_a_plain_table_has_no_notes(read):
    assert not read(HEADER + ROWS + "F,,\n").notes


def test_one_column_keeps_its_quoted_empty_cells(read):
    (column,) = read('sex\nF\n""\n\nM\n""\n').columns
    assert [column.text(row) for row in range(len(column.indices))] == ["F", "", "M", ""]


def test_decimal_commas_between_semicolons(read):
    table = read("dose, mg;group\n" + "0,5;A\n12,25;B\n" * 3)
    schema = settle_schema([draft_schema(table, bins={"dose, mg": [1]})])
    assert schema.names == ("dose, mg", "group")
    assert encode(table, schema)[0].tolist() == [0, 1] * 3
