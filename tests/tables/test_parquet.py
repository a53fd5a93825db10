"""Parquet files and folders read as the DataFrame that was saved."""

import os
import uuid

import pandas as pd
import pytest

from cctree.tables import read_table
from protocols.errors import InputError
from tests.tables.test_files import EXPECTED, HEADER, cells

dd = pytest.importorskip("dask.dataframe")


def column(table, name):
    return [cell for piece in table.pieces() for cell in cells(piece)[name]]


def part(folder, *values):
    folder.mkdir(parents=True, exist_ok=True)
    pd.DataFrame({"a": values}).to_parquet(folder / "part.parquet")


def test_parquet(tmp_path):
    frame = pd.DataFrame(EXPECTED, index=[9, 4, 6]).replace("", None).astype({"code": "category"})
    frame.to_parquet(tmp_path / "t.parquet", row_group_size=2)
    assert cells(read_table(tmp_path / "t.parquet")) == EXPECTED
    assert len(read_table(tmp_path / "t.parquet", ignore=HEADER)) == 3
    frame[:0].to_parquet(tmp_path / "none.parquet")
    assert cells(read_table(tmp_path / "none.parquet")) == {name: [] for name in HEADER}


@pytest.mark.parametrize("index", [pd.RangeIndex(1, 4), pd.Index([9, 4, 6])])
def test_the_types_and_index_of_pandas(tmp_path, index):
    frame = pd.DataFrame(
        {
            "month": pd.array(["2024-01", None, "2024-03"], "period[M]"),
            "key": [uuid.UUID(int=n) for n in range(3)],
            "band": pd.interval_range(0, 3),
            "size": pd.Categorical(["s", "l", "s"], ["s", "m", "l"], ordered=True),
        },
        index.rename("id"),
    )
    frame.to_parquet(tmp_path / "t.parquet", row_group_size=2)
    table = read_table(tmp_path / "t.parquet", id_column="id")
    assert cells(table) == cells(read_table(frame)) == cells(read_table(tmp_path / "t.parquet"))
    assert (cells(table)["month"], cells(table)["band"][0]) == (
        ["2024-01", "", "2024-03"],
        "(0, 1]",
    )
    assert table.ids.to_pylist() == list(map(str, index))
    assert table.columns[3].order == ("s", "m", "l")


def test_twelve_parts_keep_their_order(tmp_path):
    dd.from_pandas(pd.DataFrame({"a": range(24)}), npartitions=12).to_parquet(tmp_path)
    assert column(read_table(tmp_path), "a") == list(map(str, range(24)))


@pytest.mark.parametrize(
    "save",
    [
        lambda frame, to, by: frame.to_parquet(to, partition_cols=by),
        lambda frame, to, by: dd.from_pandas(frame, 1).to_parquet(to, partition_on=by),
    ],
)
def test_a_folders_name_is_spelt_like_a_cell(tmp_path, save):
    seen = pd.to_datetime(["2024-05-03 00:00", "2024-05-03 10:30"])
    by = {"seen": seen, "code": ["007", "a b"], "paid": [True, False], "dose": [1.0, 2.5]}
    frame = pd.DataFrame({**by, "a": ["x", "y"]})
    save(frame, tmp_path, list(by))
    table = read_table(tmp_path)
    assert {name: column(table, name) for name in table.names} == cells(read_table(frame))


@pytest.mark.parametrize("given", ["", "site=north"])
def test_a_delta_lake_table_is_refused_by_name(tmp_path, given):
    part(tmp_path / "site=north", "deleted")
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(InputError, match="Delta Lake"):
        read_table(tmp_path / given)


def test_no_linked_rows_vanish_or_count_twice(tmp_path):
    folder = tmp_path / "table"
    part(folder, "x")
    part(tmp_path / "elsewhere", "y")
    (folder / "linked").symlink_to(tmp_path / "elsewhere")
    assert column(read_table(folder), "a") == ["y", "x"]
    (folder / "again").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="one file twice"):
        read_table(folder)
    (tmp_path / "elsewhere").rename(tmp_path / "moved")
    with pytest.raises(InputError, match="No such file"):
        read_table(folder)


@pytest.mark.skipif(os.geteuid() == 0, reason="root reads everything")
def test_an_unreadable_subfolder_is_an_error(tmp_path):
    part(tmp_path, "x")
    (tmp_path / "locked").mkdir(mode=0)
    with pytest.raises(InputError, match="Permission denied"):
        read_table(tmp_path)
    (tmp_path / "locked").rmdir()
