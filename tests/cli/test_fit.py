"""`cctree fit` as a user runs it: files in, results out, a process for each party."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import cctree
from cctree.central import central_tree
from cctree.cli import in_flags, main
from cctree.criterion import Thresholds
from cctree.tree.tree import Tree
from tests.support import sample, tables_of

SCHEMA, CODES = sample("votes")
CENTRAL = central_tree(SCHEMA, Thresholds(), CODES)
VERTICAL = ("--partition", "vertical", "--id", "id")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(*frames):
    names = [f"{name}.csv" for name in ("north", "south", "east")[: len(frames)]]
    for name, frame in zip(names, frames, strict=True):
        frame.to_csv(name, index=False)
    return names


def fit(files, *flags):
    return main(["fit", *files, "--out", "out", *flags])


def labels(name):
    return pd.read_csv(f"out/labels{name}.csv")


def test_one_file_is_clustered_directly(tmp_path, capsys):
    assert fit(save(pd.concat(tables_of(SCHEMA, CODES, "horizontal")))) == 0
    assert "give --clusters K" in capsys.readouterr().out
    tree = Tree.load(tmp_path / "out/tree.json")
    assert tree == CENTRAL
    assert (tree.sizes == CENTRAL.sizes).all()
    assert (labels("").cluster == CENTRAL.assign(CODES)).all()


@pytest.mark.parametrize("cuts", [[100], [0], [100, 300]], ids=["two", "one empty", "three"])
def test_horizontal_files(tmp_path, capsys, cuts):
    first, *others = tables_of(SCHEMA, CODES, "horizontal", cuts)
    assert fit(save(first, *(frame.iloc[:, ::-1] for frame in others))) == 0
    tree = Tree.load(tmp_path / "out/tree.json")
    assert tree == CENTRAL
    assert tree.sizes is None
    assert (labels("-north").cluster == CENTRAL.assign(CODES)[: cuts[0]]).all()
    cost = json.loads((tmp_path / "out/cost.json").read_text())
    assert cost.keys() == {"seconds", "bytes", "rounds"}
    assert min(cost.values()) > 0
    assert not capsys.readouterr().err


def test_vertical_files_get_no_labels_unless_asked(tmp_path):
    assert fit(save(*tables_of(SCHEMA, CODES, "vertical")), *VERTICAL) == 0
    assert Tree.load(tmp_path / "out/tree.json") == CENTRAL
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "tree.json",
        "cost.json",
        "report.html",
    }


def test_three_vertical_files_get_the_segments_and_labels_of_the_whole_table():
    first, second = tables_of(SCHEMA, CODES, "vertical")
    files = save(first, second.iloc[:, 4:], second.drop(columns=second.columns[4:-1]))
    flags = "--clusters", "2", "--match", "intersection", "--reveal", "labels"
    assert fit(files, *VERTICAL, *flags) == 0
    tree = Tree.load("out")
    codes = CODES[[SCHEMA.names.index(name) for name in tree.schema.names]]
    assert tree == central_tree(tree.schema, Thresholds(n_clusters=2), codes)
    assert (labels("-east").cluster == tree.assign(codes)[::-1]).all()


def test_a_column_that_both_hold_goes_to_the_second(tmp_path, capsys):
    first, second = tables_of(SCHEMA, CODES, "vertical")
    first = first.assign(**{second.columns[0]: "y"})
    assert fit(save(first, second), *VERTICAL, "--protocol", "paper") == 0
    assert Tree.load(tmp_path / "out/tree.json") == CENTRAL
    summary = capsys.readouterr().out
    assert "which rows are in it" in summary
    assert "only the second's is used" in summary


def test_intersection_labels_only_the_common_rows(tmp_path):
    first, second = tables_of(SCHEMA, CODES, "vertical")
    files = save(first[:400], second[:-30])
    assert fit(files, *VERTICAL, "--match", "intersection", "--reveal", "labels") == 0
    central = central_tree(SCHEMA, Thresholds(), CODES[:, 30:400])
    assert Tree.load(tmp_path / "out/tree.json") == central
    north, south = (labels(name).set_index("id").cluster for name in ("-north", "-south"))
    assert north[:30].isna().all()
    assert (north[30:] == central.assign(CODES[:, 30:400])).all()
    assert south.dropna().sort_index().equals(north.dropna())


@pytest.mark.parametrize(
    ("partition", "change", "flags", "message"),
    [
        ("horizontal", None, ["--max-rows", "400"], "435 rows, more than max_rows = 400"),
        ("horizontal", None, ["--ignore", "nothing"], "No table has a column 'nothing'"),
        ("horizontal", None, ["--backend", "paillier"], "Choose from: ot, mpyc, plain"),
        ("horizontal", None, ["--min-size", "0"], "min_size must be"),
        ("horizontal", None, ["--purity", "nan"], "purity must be"),
        ("horizontal", None, ["--budget", "2"], "over its budget"),
        ("horizontal", None, ["--partition", "vertical"], "Name it with --id"),
        ("horizontal", lambda frame: frame.iloc[:, 1:], [], SCHEMA.names[0]),
        ("vertical", lambda frame: frame[1:], VERTICAL, "do not hold the same IDs"),
        ("vertical", lambda frame: frame.assign(id="7"), VERTICAL, "duplicate ID"),
    ],
)
def test_a_failure_is_one_line_and_leaves_nothing(
    tmp_path, capfd, partition, change, flags, message
):
    first, second = tables_of(SCHEMA, CODES, partition)
    files = save(first, change(second) if change else second)
    assert fit(files, *flags) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert message in line
    assert sorted(path.name for path in tmp_path.iterdir()) == files


@pytest.mark.parametrize(
    ("files", "flags", "message"),
    [
        (101, [], "takes 2 to 100 parties with data, not 101"),
        (65, ["--protocol", "compose"], "takes 2 to 64 parties with data, not 65"),
        (17, ["--backend", "mpyc"], "cannot run protocol oblivious with 17 parties"),
        (2, ["--helpers", "15"], "No private backend serves 17 parties"),
        (3, ["--helpers", "3"], "a helper must be one of the two parties that compute"),
        (2, ["--protocol", "compose", "--reveal", "sizes"], "compose does not take --reveal"),
        (2, ["--protocol", "paper", "--clusters", "3"], "paper does not take --clusters"),
        (2, ["--protocol", "compose", "--clusters", "3"], "compose does not take --clusters"),
        (2, ["--epsilon", "1"], "Give --clusters too"),
        (2, ["--reveal", "profiles"], "Give --clusters too"),
        (2, ["--describe", "a"], "Give --clusters too"),
        (9, VERTICAL, "takes 2 to 8 parties with data, not 9"),
        (2, [*VERTICAL, "--clusters=2", "--epsilon=1", "--reveal=labels"], "--reveal labels or"),
        (3, ["--id", "a", "--id", "b"], "one --id for all tables, or one for each"),
    ],
)
def test_what_cannot_run_is_refused_before_any_process_starts(
    files, flags, message, capsys, monkeypatch
):
    monkeypatch.delattr("cctree.joint.fitting.started")
    assert fit(["unread.csv"] * files, *flags) == 1
    assert message in capsys.readouterr().err


def test_segments_of_a_real_table_with_noise_and_profiles(capsys):
    frames = [
        frame.assign(age=frame.index % 70 + 18.5, note=[f"text no. {n}" for n in frame.index])
        for frame in tables_of(SCHEMA, CODES, "horizontal", [100, 300])
    ]
    wanted = ",".join([*SCHEMA.names[1:4], "age"])
    flags = "--columns", wanted, "--bins", "age=40,60", "--describe", SCHEMA.names[0]
    noise = "--clusters", "3", "--epsilon", "0.2", "--reveal", "profiles"
    assert fit(save(*frames), *flags, *noise) == 0
    tree, said = Tree.load("out"), capsys.readouterr().out
    assert tree.schema.names == (*SCHEMA.names[:4], "age")
    assert (tree.schema[0].described, tree.schema[4].edges) == (True, ("40", "60"))
    assert (tree.thresholds.epsilon, 0 in tree.used) == (0.2, False)
    assert set(pd.read_csv("out/profiles.csv").attribute) == set(tree.schema.names)
    before, _, after = said.partition("Forecast for 435 rows")
    assert "noise decides much" in before
    assert "Epsilon does not cover" in before
    assert "differentially private at epsilon 0.2" in after
    assert "north and south, who compute" in after


def test_fewer_clusters_than_asked_for_are_remarked_on(capsys):
    files = save(*tables_of(SCHEMA, CODES, "horizontal"))
    for chosen in (files, files[:1]):
        assert fit(chosen, "--clusters", "4", "--columns", SCHEMA.names[3], "--overwrite") == 0
        assert "only 2 of the 4 clusters" in capsys.readouterr().out


def test_two_words_for_one_category_are_noticed_before_the_run(capsys):
    first, second = tables_of(SCHEMA, CODES, "horizontal")
    name = SCHEMA.names[0]
    second = second.assign(**{name: second[name].astype(str).replace({"y": "yes", "n": "no"})})
    assert fit(save(first, second), "--backend", "plain") == 0
    said = capsys.readouterr().out
    assert said.count("'yes'") == said.partition("Forecast")[0].count("'yes'") > 0


def test_each_file_names_and_spells_its_ids_in_its_own_way(capsys):
    first, second = tables_of(SCHEMA, CODES, "vertical")
    second = second.assign(id=second.id.str.zfill(5)).rename(columns={"id": "member"})
    flags = *VERTICAL, "--id", "member", "--match", "intersection", "--reveal", "labels"
    assert fit(save(first, second[:-5]), *flags) == 0
    assert "430 of the 435 rows of north matched" in capsys.readouterr().out
    assert Path("out/labels-south.csv").read_text().startswith("member,cluster\n00434,")
    assert fit(save(first[:9], second[-9:]), *flags, "--exact-ids", "--overwrite") == 1
    assert "no ID in common" in capsys.readouterr().err


@pytest.mark.parametrize(("flags", "status"), [([], 0), (["--min-size", "0"], 1)])
def test_a_closed_pipe_changes_neither_the_results_nor_the_status(flags, status):
    files = save(*tables_of(SCHEMA, CODES, "horizontal"))
    reader, writer = os.pipe()
    os.close(reader)
    script = f"import cctree.cli as c; exit(c.main({['fit', *files, '--out', 'out', *flags]}))"
    environment = os.environ | {"PYTHONPATH": str(Path(cctree.__file__).parents[1])}
    done = subprocess.run(
        [sys.executable, "-uc", script], stdout=writer, stderr=writer, env=environment
    )
    os.close(writer)
    assert (done.returncode, Path("out/tree.json").exists()) == (status, not status)


@pytest.mark.parametrize("command", ["fit a.csv --out out", "sweep a.csv", "study", "demo"])
def test_one_cluster_is_refused(capsys, command):
    with pytest.raises(SystemExit, match="2"):
        main([*command.split(), "--clusters", "1"])
    assert "from 2 to 128, not '1'" in capsys.readouterr().err


def test_a_holder_of_some_columns_is_told_to_assign_jointly(capsys):
    files = save(*tables_of(SCHEMA, CODES, "vertical"))
    CENTRAL.save("tree.json")
    assert main(["assign", "tree.json", files[0]]) == 1
    assert "cctree party --assign" in capsys.readouterr().err


def test_a_setting_is_shown_as_its_flag_and_only_if_there_is_one():
    message = "No `id_column`. Use `match='same'` or `overwrite=True`. Raise `min_size`."
    assert in_flags(message) == "No --id. Use --match same or --overwrite. Raise --min-size."
    assert in_flags(message, {"min_size"}) == "No --id. Raise --min-size."
    assert (
        in_flags("`keep=['a b', '-c']` `bins={'d': [1, 2]}`")
        == "--keep 'a b' --keep=-c --bins d=1,2"
    )
    assert in_flags("'`a`' is in `cctree show`.") == "'`a`' is in `cctree show`."


def test_earlier_results_are_kept_unless_asked(tmp_path, capsys):
    files = save(tables_of(SCHEMA, CODES, "horizontal")[0])
    assert fit(files) == 0
    before = (tmp_path / "out/tree.json").read_text()
    assert fit(files, "--min-size", "99") == 1
    assert "--overwrite" in capsys.readouterr().err
    assert (tmp_path / "out/tree.json").read_text() == before
    assert fit(files, "--min-size", "99", "--overwrite") == 0
    assert (tmp_path / "out/tree.json").read_text() != before


def test_overwriting_spares_inputs_and_other_peoples_files(tmp_path, capsys):
    files = save(*tables_of(SCHEMA, CODES, "horizontal"))
    assert fit(files, "--backend", "plain") == 0
    (tmp_path / "out/labels-reviewed.csv").write_text("mine")
    assert fit(files[:1], "--overwrite") == 0
    assert {path.name for path in (tmp_path / "out").glob("labels*")} == {
        "labels.csv",
        "labels-reviewed.csv",
    }
    assert fit(["out/labels.csv"], "--overwrite") == 1
    assert main(["assign", "out", files[0], "--out", files[0], "--overwrite"]) == 1
    assert capsys.readouterr().err.count("one of the inputs") == 2
