"""`cctree sample`, `cctree schema` and `cctree assign`."""

import csv
import io
import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cctree.central import central_tree
from cctree.cli import main
from cctree.criterion import Thresholds
from cctree.joint.outcome import Labels
from cctree.samples import sample_path
from cctree.tables import load_schema, write_labels
from cctree.tree.file import dump_tree
from tests.support import sample


@pytest.fixture
def cctree(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(command, status=0):
        assert main(shlex.split(command)) == status
        return capsys.readouterr()

    return run


@pytest.fixture
def clusters(cctree):
    """Those of the votes table, whose tree is in tree.json."""
    schema, codes = sample("votes")
    tree = central_tree(schema, Thresholds(20, 0.3), codes)
    Path("tree.json").write_text(dump_tree(tree))
    return tree.assign(codes).tolist()


def test_the_parts_of_a_sample_make_up_the_whole(cctree):
    for part in (1, 2, 3):
        cctree(f"sample zoo --part {part}/3 --id --out {part}.csv")
    joined = pd.concat(pd.read_csv(f"{part}.csv") for part in (1, 2, 3)).reset_index(drop=True)
    assert joined.pop("id").tolist() == list(range(1, 102))
    assert joined.equals(pd.read_csv(sample_path("zoo")))


def test_sample_columns(cctree):
    cctree("sample zoo --columns legs,id hair --out a.csv")
    assert Path("a.csv").read_text().startswith("legs,id,hair\n4,1,1\n")
    assert "no column 'wings'" in cctree("sample zoo --columns wings --out b.csv", 1).err
    assert "--overwrite" in cctree("sample zoo --out a.csv", 1).err
    assert [path.name for path in Path().iterdir()] == ["a.csv"]


def test_merged_drafts_equal_the_draft_of_all_rows(cctree):
    for part in (1, 2):
        cctree(f"sample soybean --part {part}/2 --out {part}.csv")
        cctree(f"schema {part}.csv --ignore class --out {part}.json")
    merging = cctree("schema 1.json 2.json --out both.json")
    assert load_schema("1.json") != load_schema("both.json") == sample("soybean")[0]
    assert merging.err == ""


def test_drafting_warns_and_points_at_rare_values(cctree):
    rows = ["flu,yes,30"] * 20 + ["flu,Yes,40", "kuru,yes,99"]
    Path("a.csv").write_text("\n".join(["illness,smoker,age", *rows]))
    drafted = cctree("schema a.csv --merge smoker --bins age=18,65")
    assert json.loads(drafted.out) == [
        {"name": "illness", "values": ["flu", "kuru"]},
        {"name": "smoker", "values": ["yes"], "spellings": "merge"},
        {"name": "age", "values": ["<18", "18 to <65", ">=65"], "bins": [18, 65]},
    ]
    assert "tells your partner" in drafted.err
    assert drafted.err.endswith("person:\n  'illness': 'kuru' in 1 row\n")


def test_a_table_joins_a_draft_on_the_drafts_terms(cctree):
    Path("a.json").write_text(
        '[{"name": "age", "bins": [18], "values": ["child", "adult"]},'
        ' {"name": "smoker", "values": ["yes"], "spellings": "merge"}]'
    )
    Path("b.csv").write_text("Smoker,Age\nYES,7\nno,\n")
    assert json.loads(cctree("schema a.json b.csv").out) == [
        {"name": "age", "values": ["child", "adult", ""], "bins": [18]},
        {"name": "smoker", "values": ["no", "yes"], "spellings": "merge"},
    ]
    assert "cannot change a draft" in cctree("schema a.json --bins age=21", 1).err


def test_one_refusal_names_every_column_that_is_not_categorical(cctree):
    refusal = cctree(f"schema {sample_path('adult')} --out a.json", 1).err
    assert not list(Path().iterdir())
    options = refusal.split("Leave out with ")[1].split(",")[0]
    assert len(json.loads(cctree(f"schema {sample_path('adult')} {options}").out)) == 10


@pytest.mark.parametrize("option", ["--ignore", "--merge", "--keep"])
def test_a_mistyped_column_is_refused(cctree, option):
    assert "column 'clas'" in cctree(f"schema {sample_path('zoo')} {option} clas", 1).err


def test_assign(cctree, clusters):
    cctree("sample votes --id member --out votes.csv")
    printed = pd.read_csv(io.StringIO(cctree("assign tree.json votes.csv").out))
    assert printed.to_dict("list") == {"row": list(range(1, 436)), "cluster": clusters}
    cctree("assign . votes.csv --id member --out labels.csv")
    assert pd.read_csv("labels.csv").equals(printed.rename(columns={"row": "member"}))


def test_assign_a_folder(cctree, clusters):
    pytest.importorskip("dask")
    votes = pd.read_csv(sample_path("votes")).reset_index()
    Path("parts").mkdir()
    votes[:200].to_parquet("parts/a.parquet")
    votes[200:].to_parquet("parts/b.parquet")
    printed = pd.read_csv(io.StringIO(cctree("assign tree.json parts --id index").out))
    assert printed.to_dict("list") == {"index": list(range(435)), "cluster": clusters}


def test_assign_with_an_unseen_value(cctree, clusters):
    votes = pd.read_csv(sample_path("votes"))[:2]
    votes.loc[1] = "maybe"
    votes.to_csv("new.csv", index=False)
    refused = cctree("assign tree.json new.csv", 1)
    assert refused.out == ""
    assert "row 2 (line 3), column 'handicapped-infants': 'maybe'" in refused.err
    marked = cctree("assign tree.json new.csv --unseen mark")
    assert marked.out == f"row,cluster\n1,{clusters[0]}\n2,\n"
    assert "1 of 2 rows have no cluster" in marked.err


def test_labels_hold_no_formula_and_ordinary_ids_stay_as_they_are(tmp_path):
    ordinary = ["007", "-5", "a,b", 'say "x"', "two\nlines", "é", "'t Hof", "x;=1"]
    formulas = ["=1+1", "+1", "-1+1", "@A1", "'=1"]
    ids = ordinary + formulas
    write_labels(tmp_path / "labels.csv", Labels(np.arange(len(ids)), ids), "=id")
    text = (tmp_path / "labels.csv").read_text(encoding="utf-8")
    header, *rows = csv.reader(io.StringIO(text))
    assert header == ["'=id", "cluster"]
    assert [row[0] for row in rows] == ordinary + [f"'{formula}" for formula in formulas]
    assert '"x;=1"' in text


def test_labels_cannot_steer_a_terminal():
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    write_labels(terminal := Terminal(), Labels(np.array([3]), ["\x1b[2J"]), "id")
    assert terminal.getvalue() == "id,cluster\n\ufffd[2J,3\n"
