"""Exports whose extra lines or commas could pass for data."""

import pytest

from cctree.tables import draft_schema, encode, read_table, settle_schema
from protocols.errors import InputError

HEADER, ROWS = "sex,ward,smoker\n", "F,N,no\nM,S,yes\nF,S,no\n" * 10


@pytest.fixture
def read(tmp_path):
    def read_text(text):
        (tmp_path / "table.csv").write_text(text)
        return read_table(tmp_path / "table.csv")

    return read_text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Report,North,2024\n\n" + HEADER + ROWS, "header under a title"),
        (HEADER + "---,----,------\n" + ROWS, "rule under the header"),
        (HEADER + ROWS + ",,\nExported on Monday,,\n", "note below the table"),
    ],
    ids=["title", "rule", "footer"],
)
def test_extra_lines_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_last_record_with_gaps_is_a_record(read):
    assert len(read(HEADER + ROWS + "F,,\n")) == 31


def test_one_column_keeps_its_quoted_empty_cells(read):
    (column,) = read('sex\nF\n""\n\nM\n""\n').columns
    assert [column.text(row) for row in range(len(column.indices))] == ["F", "", "M", ""]


def test_decimal_commas_between_semicolons(read):
    table = read("dose, mg;group\n" + "0,5;A\n12,25;B\n" * 3)
    schema = settle_schema([draft_schema(table, bins={"dose, mg": [1]})])
    assert schema.names == ("dose, mg", "group")
    assert encode(table, schema)[0].tolist() == [0, 1] * 3
