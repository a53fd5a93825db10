"""DataFrames and arrays give the categories of the CSV file that they stand for."""

import io
from datetime import datetime, time
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cctree.schema import Schema
from cctree.tables import draft_schema, encode, read_table, settle_schema
from cctree.tables.cells import cell_text
from protocols.errors import InputError
from tests.tables.test_files import cells

COLUMNS = {
    "text": (["a ", None, "NA"], None, ["a", "", "NA"]),
    "objects": (["a", np.nan, pd.NA], object, ["a", "", ""]),
    "mixed": ([1, True, "x", 2.0, None], object, ["1", "True", "x", "2", ""]),
    "ints made floats": ([1, None, 12_345_678_901], float, ["1", "", "12345678901"]),
    "nullable ints": ([1, None], "Int64", ["1", ""]),
    "huge ints": ([2**70, 1], object, [str(2**70), "1"]),
    "narrow floats": ([0.1, -0.0], "float32", ["0.1", "0"]),
    "half floats": ([0.5, 1], "float16", ["0.5", "1"]),
    "booleans": ([True, False], bool, ["True", "False"]),
    "booleans with gaps": ([True, None], object, ["True", ""]),
    "categorical": (["b", None], pd.CategoricalDtype(["z", "b"]), ["b", ""]),
    "mixed categorical": (["b", 1], "category", ["b", "1"]),
    "empty categorical": ([None], "category", [""]),
    "intervals": (pd.cut([1, 7], [0, 5, 9]), None, ["(0, 5]", "(5, 9]"]),
    "dates": (["2024-05-03", None], "datetime64[ns]", ["2024-05-03", ""]),
    "periods": (["2024-05"], "period[M]", ["2024-05"]),
    "decimals": ([Decimal("1.50")], object, ["1.50"]),
    "bytes": ([b"a"], object, ["a"]),
    "nothing": ([None, None], object, ["", ""]),
    "sparse": ([0, 1], "Sparse[int]", ["0", "1"]),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_cells_become_text(kind):
    values, dtype, expected = COLUMNS[kind]
    table = read_table(pd.DataFrame({"a": pd.Series(values, dtype=dtype)}))
    assert cells(table) == {"a": expected}
    assert settle_schema([draft_schema(table)])[0].values == tuple(sorted(set(expected)))


def test_a_frame_fits_the_schema_of_the_file_that_pandas_read():
    frame = pd.read_csv(io.StringIO("a,b,c\n1.0,TRUE,007\n2.50,FALSE,\n"))
    schema = Schema.of({"a": ["1.0", "2.50"], "b": ["FALSE", "TRUE"], "c": ["", "007"]})
    assert encode(read_table(frame), schema).tolist() == [[0, 1], [1, 0], [1, 0]]


def test_a_number_never_picks_between_two_spellings():
    with pytest.raises(InputError, match="'7' is not in the schema"):
        encode(read_table(pd.DataFrame({"a": [7]})), Schema.of({"a": ["07", "007"]}))


def test_arrays_and_numbered_columns():
    array = np.array([[1, 2, 3], [4, 5, 6]])
    for source in (array, array.tolist(), array.astype(str), pd.DataFrame(array)):
        assert cells(read_table(source, ignore=[1])) == {"0": ["1", "4"], "2": ["3", "6"]}
    assert cells(read_table([["a", np.nan]])) == {"0": ["a"], "1": [""]}


def test_an_array_takes_the_schemas_names_in_order():
    schema = Schema.of({"b": ["x"], "a": ["y"]})
    assert cells(read_table([["x", "y"]], schema=schema)) == {"b": ["x"], "a": ["y"]}
    with pytest.raises(InputError, match="3 columns must be the schema's 2"):
        read_table([["x", "y", "z"]], schema=schema)


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch])
def test_every_librarys_columns_match_by_name(library):
    schema = Schema.of({"a": ["n", "y", ""], "b": ["n", "y"], "c": ["1", ""]})
    frame = library({"c": [None, 1], "b": ["n", "y"], "a": ["y", None]})
    assert encode(read_table(frame, schema=schema), schema).tolist() == [[1, 2], [0, 1], [1, 0]]


@pytest.mark.parametrize("dtype", [object, "category"])
def test_a_number_among_text_matches_the_schemas_spelling(dtype):
    frame = pd.DataFrame({"a": pd.Series([1.0, "x"], dtype=dtype)})
    assert encode(read_table(frame), Schema.of({"a": ["x", "1.0"]})).tolist() == [[1, 0]]


def test_an_ordered_categorical_keeps_its_order():
    ages = read_table(pd.DataFrame({"a": pd.cut([70, np.nan, 3], [0, 5, 10, 100])}))
    assert ages.columns[0].order == ("(0, 5]", "(5, 10]", "(10, 100]")
    visits = pd.Categorical([1, "2+", None], [1, "2+"], ordered=True)
    assert read_table(pd.DataFrame({"a": visits})).columns[0].order == ("1", "2+")
    sizes = pl.DataFrame({"a": pl.Series(["l", None], dtype=pl.Enum(["s", "l"]))})
    assert read_table(sizes).columns[0].order == ("s", "l")
    assert not read_table(pd.DataFrame({"a": pd.Categorical(["l", "s"])})).columns[0].order


@given(st.lists(st.floats() | st.integers(-(10**10), 10**10).map(float), min_size=1))
def test_a_float_has_one_spelling(numbers):
    assert cells(read_table(pd.DataFrame({"a": numbers}))) == {"a": list(map(cell_text, numbers))}


@given(st.lists(st.datetimes() | st.dates().map(lambda day: datetime.combine(day, time()))))
def test_a_time_has_one_spelling(times):
    table = read_table(pa.table({"a": pa.array(times, pa.timestamp("us"))}))
    assert cells(table) == {"a": list(map(cell_text, times))}


@given(st.integers(1, 4), st.data())
def test_short_codes_read_like_any_text(length, data):
    codes = st.text("ab\0", min_size=length, max_size=length)
    texts = data.draw(st.lists(codes | st.sampled_from(["", "é", "abc"]), min_size=2))
    assert cells(read_table(pa.table({"a": texts}).slice(1))) == {"a": texts[1:]}


def test_ids_may_be_the_index():
    frame = pd.DataFrame({"a": ["x", "y"]}, index=pd.Index([7, 8], name="ID"))
    table = read_table(frame, id_column="id")
    assert (table.names, table.ids.to_pylist()) == (("a",), ["7", "8"])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (np.arange(3), "2-D array"),
        ([["a"], ["a", "b"]], "equal length"),
        (None, "NoneType"),
        (pl.Series(["a"]), "Series"),
        (pl.LazyFrame({"a": ["x"]}), "LazyFrame"),
        (pd.DataFrame(), "no columns"),
        (pd.DataFrame({"a": [["x"], ["y"]]}), "column 'a' holds cells that are neither"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "'a' is repeated"),
    ],
)
def test_what_is_no_table(source, message):
    with pytest.raises(InputError, match=message):
        read_table(source)
