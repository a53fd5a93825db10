"""Tables larger than memory, counted by Dask."""

import numpy as np
import pandas as pd
import pytest

from cctree import fit_jointly
from cctree.central import central_tree
from cctree.criterion import Thresholds
from cctree.samples import sample_path
from cctree.schema import Attribute, Schema
from cctree.tables import (
    counting,
    draft_schema,
    encode,
    id_keys,
    open_counter,
    partitioned,
    read_table,
    settle_schema,
)
from protocols.errors import InputError
from tests.support import sample

dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")

THRESHOLDS = Thresholds(20, 0.3)


@pytest.fixture
def votes():
    return pd.read_csv(sample_path("votes"))


def assert_counts_votes(table):
    schema, codes = sample("votes")
    assert (table.in_memory, len(table), table.ignored) == (False, 435, ("class",))
    assert settle_schema([draft_schema(table)]) == schema
    counter = open_counter(table, schema)
    assert len(counter) == 435
    assert central_tree(schema, THRESHOLDS, counter) == central_tree(schema, THRESHOLDS, codes)
    return counter


def test_a_dask_frame_on_a_local_cluster(votes):
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.Client(host="127.0.0.1", **options) as client:
        frame = dd.from_pandas(votes, npartitions=4)
        counter = assert_counts_votes(read_table(frame, ignore=["class"]))
        assert len(client.who_has()) >= 4  # the workers hold the codes while the counter lives
        del counter


def test_two_parties_count_their_folders_on_the_configured_cluster(votes, tmp_path, monkeypatch):
    folders = [tmp_path / "north", tmp_path / "south"]
    for folder, rows in zip(folders, (votes[:100], votes[100:]), strict=True):
        folder.mkdir()
        rows.to_parquet(folder / "rows.parquet")
    options = {"n_workers": 1, "processes": False, "protocol": "tcp://", "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:
        monkeypatch.setenv("DASK_SCHEDULER_ADDRESS", cluster.scheduler_address)
        tree = fit_jointly(folders, ignore=["class"]).tree
        assert cluster.scheduler.n_tasks > 2 * len(tree.levels)
    schema, codes = sample("votes")
    assert tree == central_tree(schema, Thresholds(), codes)


@pytest.mark.parametrize("cached_cells", [0, 10**6])
def test_a_folder_of_parquet_files(votes, tmp_path, monkeypatch, cached_cells):
    monkeypatch.setattr(partitioned, "PARTITION_ROWS", 50)
    monkeypatch.setattr(counting, "CACHED_CELLS", cached_cells)
    votes[:400].to_parquet(tmp_path / "a.parquet", row_group_size=25)
    votes[:0].to_parquet(tmp_path / "b.parquet")
    votes[400:].iloc[:, ::-1].astype("category").to_parquet(tmp_path / "c.parquet")
    (tmp_path / "_SUCCESS").touch()
    table = read_table(tmp_path, ignore=["class"])
    assert len(table.partitions) == 10
    assert_counts_votes(table)
    schema, codes = sample("votes")
    assert np.array_equal(encode(table, schema), codes)


def test_columns_in_folder_names_and_a_second_tree(votes, tmp_path):
    votes.to_parquet(tmp_path, partition_cols=["crime"])
    schema, codes = sample("votes")
    counter = open_counter(read_table(tmp_path, schema=schema), schema)
    for thresholds in (THRESHOLDS, Thresholds(100, 0.3)):
        assert central_tree(schema, thresholds, counter) == central_tree(schema, thresholds, codes)


def test_a_value_outside_the_schema_is_found_before_counting(votes, tmp_path):
    votes.to_parquet(tmp_path / "a.parquet")
    votes.assign(crime="maybe").to_parquet(tmp_path / "b.parquet")
    with pytest.raises(InputError, match=r"b\.parquet, row 1, column 'crime': 'maybe'"):
        open_counter(read_table(tmp_path), sample("votes")[0])


def test_values_folded_in_each_table_are_counted_when_pooled_but_not_as_a_partys_own(tmp_path):
    for name in "ab":
        pd.DataFrame({"x": ["usual"] * 200 + ["rare"] * 7}).to_parquet(tmp_path / f"{name}.parquet")
    schema = Schema((Attribute("x", ("usual", "(other)"), other="(other)"),))
    tree = central_tree(schema, Thresholds(1, 0), open_counter(read_table(tmp_path), schema))
    assert list(tree.cluster_sizes) == [400, 14]
    with pytest.raises(InputError, match="'rare' is not in the schema"):
        fit_jointly([tmp_path], schema=schema)


def test_folders_that_cannot_be_used(votes, tmp_path):
    with pytest.raises(InputError, match="no Parquet files"):
        read_table(tmp_path)
    votes.to_parquet(tmp_path / "a.parquet")
    with pytest.raises(InputError, match="vertical run needs one file"):
        id_keys(read_table(tmp_path, id_column="class"), exact=True)
    votes.to_csv(tmp_path / "b.csv")
    with pytest.raises(InputError, match=r"b\.csv is damaged or is not a Parquet file"):
        read_table(tmp_path)
