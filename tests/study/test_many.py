"""Studies of three holders, and new vertical rows. Each party is a `Party`, over TLS."""

from pathlib import Path

import pandas as pd
import pytest

from cctree import InputError, Party, Schema, Tree
from cctree.tables import dump_schema
from tests.protocols.network.support import free_address
from tests.study.support import cctree, root, run_in_threads


def write_study_of_three(tree, flags=""):
    """Party a has no address: it dials the two that compute."""
    b, c = (f"--party {name} {free_address()} {name}.crt" for name in "bc")
    line = (
        f"study --schema schema.json --exact --max-rows 300 --party a a.crt {b} {c} {tree} {flags}"
    )
    assert cctree(f"{line} --compute b c --out study.toml --overwrite") == 0
    assert cctree(f"fit all.csv --schema schema.json {tree} --out central --overwrite") == 0


def test_three_horizontal_holders(parties):
    write_study_of_three("--min-size 100")
    table = pd.read_csv("all.csv", dtype=str)
    for n, name in enumerate("abc"):
        table[n::3].to_csv(f"{name}.csv", sep="~", index=False)
    sides = [Party("study.toml", name, f"{name}.csv", separator="~") for name in "abc"]
    assert len({run.result().record for run in run_in_threads(*sides)}) == 1
    assert root("out-0") == root("central")
    assert cctree("verify out-0 study.toml") == 0


@pytest.fixture
def columns(parties):
    """By party: its columns, beside IDs that each names and spells in its own way."""
    table = pd.read_csv("all.csv", dtype=str)
    held = {"a": table.iloc[:, :1], "b": table.iloc[:, 1:3], "c": table.iloc[:, 3:]}
    for name, frame in held.items():
        schema = Schema.of({column: frame[column].unique() for column in frame})
        Path(f"{name}.json").write_text(dump_schema(schema))
    spelling = {"a": "{:05}", "b": "{}", "c": "{}.0"}
    return {n: f.assign(**{f"id-{n}": f.index.map(spelling[n].format)}) for n, f in held.items()}


VERTICAL = "--partition vertical --id id " + " ".join(f"--holds {n} {n}.json" for n in "abc")


def sides_with(columns, **options):
    return [Party("study.toml", n, f, id_column=f"id-{n}", **options) for n, f in columns.items()]


def test_three_vertical_holders_grow_a_tree_and_label_new_rows(columns):
    write_study_of_three(
        "--clusters 3", f"{VERTICAL} --match intersection --reveal labels --labels-to a"
    )
    expected = pd.read_csv("central/labels.csv").cluster
    grown = [run.result() for run in run_in_threads(*sides_with(columns))]
    assert root("out-0") == root("central")
    assert (grown[0].labels["a"].clusters == expected).all()
    assert [list(outcome.labels) for outcome in grown] == [["a"], [], []]

    for n in range(3):
        Path(f"out-{n}").rename(f"grown-{n}")
    new = columns | {"c": columns["c"][10:]}
    first, *others = (run.result() for run in run_in_threads(*sides_with(new, assign="grown-0")))
    labels = pd.read_csv("out-0/labels.csv", dtype={"id-a": str})
    assert labels["id-a"].equals(columns["a"]["id-a"].astype(labels["id-a"].dtype))
    assert labels.cluster[:10].isna().all()
    assert (labels.cluster[10:] == expected[10:]).all()
    assert f"{len(expected) - 10} of the {len(expected)} rows" in first.notes[0]
    assert not any(outcome.labels for outcome in others)


def test_new_rows_need_a_receiver_and_one_tree(columns):
    write_study_of_three("--clusters 3", VERTICAL)
    with pytest.raises(InputError, match="labels to nobody"):
        sides_with(columns, assign="central")
    write_study_of_three("--clusters 3", f"{VERTICAL} --reveal labels --labels-to a")
    assert cctree("fit all.csv --ignore doors --out other") == 0
    with pytest.raises(InputError, match="another schema"):
        sides_with(columns, assign="other")
    sides = [sides_with(columns)[0], *sides_with(columns, assign=Tree.load("central"))[1:]]
    errors = [str(run.exception()) for run in run_in_threads(*sides)]
    assert "disagrees with us on: the tree to assign" in errors[0]
    assert not list(Path().glob("out-*"))
