"""The keys by which IDs match."""

import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cctree.tables import id_keys, read_table
from protocols.errors import InputError


def table(*ids):
    return read_table(pd.DataFrame({"id": ids, "a": "x"}), id_column="id")


def test_ids_match_whatever_a_spreadsheet_did_to_their_spelling():
    left = table("0007", "0042", "1001", "1002", "A.Lee@example.org", "ΟΔΟΣ")
    right = table("7", "42", "1001.0", "1002", "a.lee@example.org", "οδος")
    assert id_keys(left) == id_keys(right)
    assert id_keys(left, exact=True) == left.ids
    assert left.ids[0].as_py() == "0007"


@given(st.text("01.aAé", min_size=1))
def test_a_key_drops_only_spelling(text):
    expected = re.sub(r"\.0+$", "", text.lower().lstrip("0")) or "0"
    assert id_keys(table(text)).to_pylist() == [expected]


@pytest.mark.parametrize("twin", ["007", "7.0"])
def test_own_ids_that_would_become_one_are_offered_exact_matching(twin):
    both = table("7", "8", twin)
    with pytest.raises(InputError, match=f"'7' and '{twin}', in row 1 and row 3.*`exact_ids"):
        id_keys(both)
    assert id_keys(both, exact=True).to_pylist() == ["7", "8", twin]


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(
    ("ids", "message"),
    [
        (("1001", "1.23457E+11"), r"row 2: the ID '1.23457E\+11' has been rounded.*spreadsheet"),
        (("1,2E+11", "1,2E+11"), "rounded"),
        ((1.0, 12345678901234567890.0), "rounded"),
        (("1", "2", "1"), "duplicate ID '1' in row 1 and row 3"),
        (("1", " "), "row 2: the ID is empty"),
    ],
)
def test_unusable_ids(ids, message, exact):
    with pytest.raises(InputError, match=message):
        id_keys(table(*ids), exact)


def test_long_numbers_that_all_lost_their_last_digits_are_refused():
    zeroed = [f"40001234567890{n}0" for n in range(9)]
    with pytest.raises(InputError, match="has been rounded"):
        id_keys(table("12", *zeroed))
    assert len(id_keys(table(*zeroed), exact=True)) == 9
    assert len(id_keys(table(*zeroed, "4000123456789001", "12E45", "+4412345"))) == 12


def test_a_table_without_rows_has_no_keys():
    assert len(id_keys(table())) == 0


@pytest.mark.parametrize("prefix", ["", "é" * 9, "x" * 200])
def test_one_repeat_among_many_ids_is_found(prefix):
    ids = [f"{prefix}{n}" for n in range(70_000)]
    assert len(id_keys(table(*ids))) == 70_000
    with pytest.raises(InputError, match="in row 8 and row 70001"):
        id_keys(table(*ids, ids[7]))
