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
from cctree.tables import encode, load_schema, read_table, write_labels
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
        cctree(f"schema {part}.csv --ignore class --keep-rare --out {part}.json")
    merging = cctree("schema 1.json 2.json --out both.json")
    assert load_schema("1.json") != load_schema("both.json") == sample("soybean")[0]
    assert "Review" not in merging.err


def test_a_draft_folds_rare_values_and_tells_their_owner(cctree):
    rows = ["flu,yes,30"] * 20 + ["flu,Yes,40", "kuru,yes,99"]
    Path("a.csv").write_text("\n".join(["illness,smoker,age", *rows]))
    drafted = cctree("schema a.csv --merge smoker --bins age=18,65")
    assert json.loads(drafted.out) == [
        {"name": "illness", "values": ["flu", "(other)"], "other": "(other)"},
        {"name": "smoker", "values": ["yes"], "spellings": "merge"},
        {"name": "age", "values": ["<18", "18 to <65", ">=65"], "bins": [18, 65]},
    ]
    for remark in ("tells your partner", "'illness': 'kuru' in 1 row\n", "--keep illness"):
        assert remark in drafted.err
    for option in ("--keep illness", "--keep-rare"):
        kept = cctree(f"schema a.csv --merge smoker {option}")
        assert json.loads(kept.out)[0]["values"] == ["flu", "kuru"]
        assert "listed, and can point to a single person:\n  'illness': 'kuru'" in kept.err


def test_two_words_for_one_category_are_named_and_a_schema_joins_them(cctree):
    north = "M,yes,2024-05-13,a\nF,NA,2024-05-14,b\nF,no,2024-05-13,a\nM,no,2024-05-14,b\n"
    south = "male,yes,13/05/2024,a\nfemale,,14/05/2024,b\nfemale,no,13/05/2024,a\n"
    for name, rows in (("north", north), ("south", south)):
        Path(f"{name}.csv").write_text("sex,smoker,seen,ward\n" + rows * 10)
        cctree(f"schema {name}.csv --out {name}.json")
    for files in ("north.csv south.csv", "north.json south.json"):
        merged = cctree(f"schema {files}")
        assert "'sex' has values that the tables do not share: 'F', 'M' in north" in merged.err
        assert "'smoker' has missing cells marked differently" in merged.err
        assert "'seen' has dates spelt differently" in merged.err
        assert "ward" not in merged.err and '"same"' in merged.err
    entries = json.loads(merged.out)
    entries[0]["same"] = {"F": ["female"], "M": ["male"]}
    entries[1]["same"] = {"": ["NA"]}
    entries[2]["same"] = {"2024-05-13": ["13/05/2024"], "2024-05-14": ["14/05/2024"]}
    Path("schema.json").write_text(json.dumps(entries))
    schema = load_schema("schema.json")
    assert schema.widths.tolist() == [2, 3, 2, 2]
    codes = [encode(read_table(f"{name}.csv"), schema)[:, :3] for name in ("north", "south")]
    assert np.array_equal(*codes)
    again = cctree("schema schema.json north.json south.csv --columns sex,smoker")
    assert json.loads(again.out) == schema.to_json()[:2]
    assert "share" not in again.err.partition("Review")[0]


def test_fit_names_the_columns_whose_words_differ_and_folds_nothing(cctree):
    Path("north.csv").write_text("sex,smoker,seen\nM,yes,2024-05-13\nF,NA,2024-05-14\n")
    Path("south.csv").write_text("sex,smoker,seen\nmale,yes,13/05/2024\nfemale,,14/05/2024\n")
    said = "".join(cctree("fit north.csv south.csv --out result"))
    for remark in ("'sex' has values", "'smoker' has missing", "'seen' has dates", '"same"'):
        assert remark in said
    assert load_schema("result/tree.json").widths.tolist() == [4, 3, 4]


def test_an_intersection_loses_no_rows_to_spelling(cctree):
    ids = ["0007", "0042", "1001", "1002", "A.Lee@example.org"]
    Path("left.csv").write_text("id,plan\n" + "".join(f"{id_},gold\n" for id_ in ids))
    others = ["7", "42", "1001.0", "1002", "a.lee@example.org", "9"]
    Path("right.csv").write_text("id,region\n" + "".join(f"{id_},east\n" for id_ in others))
    options = "--partition vertical --id id --match intersection --reveal labels --out result"
    cctree(f"fit left.csv right.csv {options}")
    labels = pd.read_csv(next(Path("result").glob("labels*left*")), dtype=str).dropna()
    assert labels["id"].tolist() == ids


def test_a_table_joins_a_draft_on_the_drafts_terms(cctree):
    Path("a.json").write_text(
        '[{"name": "age", "bins": [18], "values": ["child", "adult"]},'
        ' {"name": "smoker", "values": ["yes"], "spellings": "merge"}]'
    )
    Path("b.csv").write_text("Smoker,Age\nYES,7\nno,\n")
    assert json.loads(cctree("schema a.json b.csv --keep-rare").out) == [
        {"name": "age", "values": ["child", "adult", ""], "bins": [18]},
        {"name": "smoker", "values": ["no", "yes"], "spellings": "merge"},
    ]
    assert "cannot change a draft" in cctree("schema a.json --bins age=21", 1).err


def test_a_real_table_is_drafted_at_the_first_try(cctree):
    for part in (1, 2):
        cctree(f"sample adult --part {part}/{part * 20} --id --out {part}.csv")
        drafted = cctree(f"schema {part}.csv --out {part}.json")
    for remark in (
        "Left out 'id'",
        "Cut 'age' at ",
        "--bins",
        "--keep",
        "ordered: 'education-num'",
    ):
        assert remark in drafted.err
    merging = cctree("schema 1.json 2.json --out both.json")
    assert "since the drafts had different edges" in merging.err
    schema = load_schema("both.json")
    assert len(schema) == 15
    for part in (1, 2):
        table = read_table(f"{part}.csv", schema=schema)
        assert encode(table, schema).shape == (15, len(table))


def test_only_the_wanted_columns_and_a_given_separator(cctree):
    Path("a.csv").write_text("a|b,c|d\n" + "x|y,z|w\n" * 10)
    drafted = cctree("schema a.csv --separator '|' --columns '\"b,c\"' A")
    assert [entry["name"] for entry in json.loads(drafted.out)] == ["a", "b,c"]


@pytest.mark.parametrize("option", ["--ignore", "--merge", "--keep", "--columns", "--id"])
def test_a_mistyped_column_is_refused(cctree, option):
    assert "column 'clas'" in cctree(f"schema {sample_path('zoo')} {option} clas", 1).err


def test_assign(cctree, clusters):
    cctree("sample votes --id member --out votes.csv")
    printed = pd.read_csv(io.StringIO(cctree("assign tree.json votes.csv").out))
    assert printed.to_dict("list") == {"row": list(range(1, 436)), "cluster": clusters}
    cctree("assign . votes.csv --id member --out labels.csv")
    assert pd.read_csv("labels.csv").equals(printed.rename(columns={"row": "member"}))


def test_assigned_labels_are_readable_only_by_their_owner(cctree, clusters):
    cctree(f"assign tree.json {sample_path('votes')} --out labels.csv")
    assert Path("labels.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("min_size", [200, 1_000])
def test_assign_needs_only_the_columns_that_the_tree_uses(cctree, min_size):
    schema, codes = sample("votes")
    tree = central_tree(schema, Thresholds(min_size, 0.3), codes)
    tree.save("tree.json")
    used = [schema.names[attribute] for attribute in tree.used]
    votes = pd.read_csv(sample_path("votes"))[[*used, "class"]].assign(crime="unheard of")
    votes.to_csv("few.csv", sep="|", index=False)
    printed = pd.read_csv(io.StringIO(cctree("assign tree.json few.csv --separator '|'").out))
    assert printed["cluster"].tolist() == tree.assign(codes).tolist()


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
    assert "row 2 (line 3), column '" in refused.err
    assert "--unseen mark" in refused.err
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


def test_a_folded_value_that_is_still_rare_does_not_stop_assigning(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("old.csv").write_text("a,b\n" + "x,u\ny,v\n" * 20 + "z,u\n")
    assert main(["schema", "old.csv", "--out", "schema.json"]) == 0
    assert main(["fit", "old.csv", "--schema", "schema.json", "--out", "tree"]) == 0
    for common, status in ((500, 0), (20, 1)):
        Path("new.csv").write_text("a,b\n" + "x,u\n" * common + "z,u\n" * 15)
        assert main(["assign", "tree", "new.csv"]) == status
    assert "'z' is not in the schema" in capsys.readouterr().err
