"""The package's front door: its names, `fit_jointly`, and `cctree demo`."""

import json
import subprocess
import sys

import pandas as pd
import pytest

import cctree
from cctree import CCTree, InputError, Tree, fit_jointly, save_results
from cctree.cli import main
from cctree.samples import LABEL, sample_path


@pytest.fixture(scope="module")
def zoo():
    return pd.read_csv(sample_path("zoo")).drop(columns=LABEL)


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True)


def test_help_loads_no_heavy_library():
    listing = python("-X", "importtime", "-c", "import cctree.cli; cctree.cli.main(['--help'])")
    loaded = {line.rpartition("|")[2].strip() for line in listing.stderr.splitlines()}
    assert "cctree" in loaded
    assert not loaded & {"numpy", "pandas", "pyarrow", "sklearn", "matplotlib", "cryptography"}


def test_every_listed_name_exists():
    assert all(hasattr(cctree, name) and name in dir(cctree) for name in cctree.__all__)
    assert not hasattr(cctree, "missing")


def test_runs_repeatedly_in_a_script_without_a_main_guard(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "from cctree import fit_jointly\n"
        "print('started')\n"
        "for backend in ('ot', 'plain'):\n"
        "    outcome = fit_jointly([[['a']], [['b']]], min_size=2, backend=backend)\n"
        "    print(outcome.tree.rule(1), outcome.cost.bytes > 0)\n"
    )
    finished = python(script)
    assert (finished.stdout, finished.stderr) == ("started\n" + "0 = b True\n" * 2, "")


def test_horizontal_frames_give_the_central_tree_and_each_its_labels(zoo, tmp_path):
    outcome, central = fit_jointly([zoo[:40], zoo[40:]], backend="plain"), CCTree().fit(zoo)
    assert (outcome.tree, outcome.tree.sizes) == (central.tree_, None)
    assert outcome.labels["party 2"].clusters.tolist() == central.labels_[40:].tolist()
    save_results(outcome, tmp_path)
    assert Tree.load(tmp_path / "tree.json") == central.tree_
    with pytest.raises(InputError, match="overwrite=True"):
        save_results(outcome, tmp_path)


def test_vertical_frames_are_matched_by_id(zoo):
    named = zoo.rename_axis("animal")
    frames = [named.iloc[:, :8], named.iloc[::-1, 8:]]
    outcome = fit_jointly(
        frames, partition="vertical", id_column="animal", reveal="labels", backend="plain"
    )
    expected = CCTree().fit_predict(zoo).tolist()
    assert [held.clusters.tolist() for held in outcome.labels.values()] == [
        expected,
        expected[::-1],
    ]


def test_a_dask_frame_may_be_built_with_a_lambda(zoo):
    dask = pytest.importorskip("dask.dataframe")
    lazy = dask.from_pandas(zoo, npartitions=2).map_partitions(lambda part: part[::2])
    outcome = fit_jointly([lazy, zoo[:30]], backend="plain")
    assert outcome.tree == fit_jointly([pd.concat([lazy.compute(), zoo[:30]])]).tree


def test_an_error_names_the_argument_and_no_flag(zoo):
    with pytest.raises(InputError, match=r"^[^-]*`id_column`[^-]*$"):
        fit_jointly([zoo, zoo], partition="vertical")


def test_refuses_a_frame_in_place_of_a_list(zoo):
    with pytest.raises(InputError, match="one table a party"):
        fit_jointly(zoo)


def test_the_demo_runs_the_default_protocol_and_writes_a_report(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["demo", "votes", "--clusters", "2"]) == 0
    assert "Protocol oblivious, backend ot" in capsys.readouterr().out
    folder = tmp_path / "cctree-demo"
    assert Tree.load(folder / "tree.json").cluster_count == 2
    assert ",class,democrat," in (folder / "profiles.csv").read_text()
    assert json.loads((folder / "cost.json").read_text())["rounds"] > 0
    assert "alice, bob" in (folder / "report.html").read_text()
    assert main(["demo"]) == 1
    assert "--overwrite" in capsys.readouterr().err
