"""The results folder. tests/study/test_saving.py has the same faults in real runs."""

import csv
import json
import re
import resource
import shutil
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from cctree.central import central_tree
from cctree.criterion import Thresholds
from cctree.joint.outcome import Labels, Outcome
from cctree.schema import Schema
from cctree.tree.tree import Tree
from cctree.views.results import ResultsFolder, label_files
from protocols.errors import Error, InputError
from protocols.network.cost import Cost
from tests.support import sample

SCHEMA, CODES = sample("votes")
TREE = central_tree(SCHEMA, Thresholds(200), CODES)


def outcome_of(*parties):
    labels = {party: Labels(np.array([1, 0])) for party in parties}
    return Outcome(TREE, Cost(1.5, 2_340_000, 77), labels)


@contextmanager
def files_of_at_most(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_results_replace_an_earlier_runs_files_and_no_others(tmp_path):
    ResultsFolder(tmp_path).save(outcome_of("north", "south"))
    assert {file.name for file in tmp_path.glob("labels*")} == {
        "labels-north.csv",
        "labels-south.csv",
    }
    cost = json.loads((tmp_path / "cost.json").read_text())
    assert cost == {"seconds": 1.5, "bytes": 2_340_000, "rounds": 77}
    (tmp_path / "labels-mine.csv").touch()
    ResultsFolder(tmp_path, overwrite=True).save(outcome_of("north"))
    assert {file.name for file in tmp_path.glob("labels*")} == {"labels.csv", "labels-mine.csv"}


@pytest.mark.parametrize("spoil", [Path.touch, lambda out: out.symlink_to("nowhere")])
def test_results_go_beside_a_folder_that_was_spoilt_during_the_run(tmp_path, spoil):
    folder = ResultsFolder(tmp_path / "out")
    folder.check_room()
    spoil(folder.path)
    with pytest.raises(Error, match="The run finished") as caught:
        folder.save(outcome_of("north"))
    (place,) = tmp_path.glob("cctree-results-*")
    assert f"Saved in {place}: tree.json, labels.csv" in str(caught.value)
    assert Tree.load(place) == TREE


def test_a_tree_that_no_disk_takes_is_shown(tmp_path):
    ResultsFolder(tmp_path).save(outcome_of("north"))
    earlier = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with files_of_at_most(0), pytest.raises(Error) as caught:
        ResultsFolder(tmp_path, overwrite=True).save(outcome_of("north"))
    assert Tree.parse(str(caught.value).partition("\n")[2]) == TREE
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == earlier


def test_too_little_room_is_found_before_the_run(tmp_path):
    folder = ResultsFolder(tmp_path / "new" / "out")
    with pytest.raises(InputError, match="free, and the results may take"):
        folder.check_room(label_bytes=shutil.disk_usage(tmp_path).total)
    with files_of_at_most(1000), pytest.raises(InputError, match="Cannot write"):
        folder.check_room()
    assert not list(tmp_path.iterdir())


def test_label_files_are_safe_and_distinct():
    assert label_files(["north"]) == {"north": "labels.csv"}
    parties = ["../a", "..\\a", "A", "a", "a-2", "", "\n", "é", "e\u0301", "東" * 300, "東" * 301]
    names = label_files(parties).values()
    assert len({name.casefold() for name in names}) == len(parties)
    assert all(re.fullmatch(r"labels-[\w.-]*\.csv", name) for name in names)
    assert max(len(name.encode()) for name in names) < 255


def test_profiles_are_safe_in_a_spreadsheet(tmp_path):
    schema = Schema.of({"=cmd": ["@x", 'a,"b"']})
    tree = central_tree(schema, Thresholds(1, n_clusters=2), np.array([[0, 1, 1]], np.uint16))
    ResultsFolder(tmp_path).save(Outcome(tree, Cost(0), {}))
    header, *rows = csv.reader((tmp_path / "profiles.csv").read_text().splitlines())
    assert header == ["cluster", "attribute", "value", "share"]
    assert {(name, value) for _, name, value, _ in rows} == {("'=cmd", "'@x"), ("'=cmd", 'a,"b"')}
    assert [float(share) for *_, share in rows] == tree.profiles.ravel().tolist()
