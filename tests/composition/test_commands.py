"""`cctree compose`, `cctree privacy` and `cctree fit --protocol compose`, as a user runs them."""

import csv
from pathlib import Path

import numpy as np
import pytest

from cctree.central import central_tree
from cctree.cli import main
from cctree.cli.privacy import EXCEEDED
from cctree.composition.merge import compose_trees
from cctree.criterion import Thresholds
from cctree.schema import Schema
from cctree.tables import dump_schema
from cctree.tree.file import dump_tree
from cctree.tree.tree import Tree
from tests.composition.support import WARDS, chain, patients

AB = Schema.of({"A": ["a1", "a2"], "B": ["b1", "b2"]})
ON_A, ON_B = chain(AB, [0]).with_sizes(np.array([77, 88])), chain(AB, [1])


@pytest.fixture
def cctree(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("schema.json").write_text(dump_schema(AB))
    Path("a.json").write_text(dump_tree(ON_A))
    Path("b.term").write_bytes("\ufeffb1 ⋄ S +\r\nb2 ⋄ S\r\n".encode())

    def run(command, status=0):
        assert main(command.split()) == status
        printed = capsys.readouterr()
        return printed.err if status == 1 else printed.out

    return run


def write_patients(name, codes):
    with Path(name).open("w", newline="") as file:
        columns = [np.array(a.values)[column] for a, column in zip(WARDS, codes, strict=True)]
        rows = zip(*columns, codes[1] == 0, strict=True)
        csv.writer(file).writerows([(*WARDS.names, "isolated"), *rows])


def test_trees_and_terms_compose_into_a_tree(cctree):
    assert cctree("compose b.term a.json --out both.json") == "Wrote 4 clusters to both.json.\n"
    assert Tree.load(Path("both.json")) == compose_trees([ON_A, ON_B])
    assert Tree.load(Path("both.json")).sizes is None
    assert "exists" in cctree("compose a.json --out both.json", status=1)


def test_a_trees_term_has_no_sizes_and_reads_back(cctree):
    term = cctree("compose a.json --term --ascii")
    assert term == "a1 @ S + a2 @ S\n"
    Path("a.term").write_text(term)
    assert cctree("compose a.term --schema schema.json --term") == "a1 ⋄ S + a2 ⋄ S\n"


def test_the_derivation_is_example_8s(cctree):
    lines = cctree("compose a.json b.term --derivation").splitlines()
    assert lines[0].startswith("a1 ⋄ S1 + a2 ⋄ S1 + b1 ⋄ S2 + b2 ⋄ S2  (4)→")
    assert lines[-1] == "    [a2 · b2] S1 + S2  (1)→  ∅"


def test_a_term_that_is_no_cctree_is_composed_only_on_request(cctree):
    Path("sum.term").write_text("a1 @ S + a2 @ S + b1 @ S' + b2 @ S'")
    command = "compose sum.term --schema schema.json --term"
    assert "at the root, no attribute divides all the blocks" in cctree(command, status=1)
    assert cctree(f"{command} --any-term") == cctree("compose a.json b.term --term")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"b1 @ S + b3 @ S", "column 10 of the term: the schema has no value 'b3'"),
        (b"a1 @ S + a2 * b1 @ S", "under a2, no block has b2"),
        (b"", "empty"),
        ("b1 @ S + b2 @ S".encode("utf-16"), "Save it as UTF-8"),
        (b'{"format": 1', "not valid JSON"),
        (dump_tree(chain(AB, [0, 0])).encode(), "splits twice"),
        (
            dump_tree(chain(Schema.of({"A": ["a1", "a2"], "B": "xy"}), [1])).encode(),
            "attribute 'B'",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_and_nothing_is_written(cctree, content, message):
    Path("bad").write_bytes(content)
    error = cctree("compose a.json bad --out out.json", status=1)
    assert error.startswith("cctree: bad: ")
    assert message in error
    assert not list(Path().glob("*out.json"))


def test_missing_arguments_are_named(cctree):
    assert "Give --schema" in cctree("compose b.term --term", status=1)
    assert "--out TREE" in cctree("compose a.json", status=1)
    assert "--sensitive" in cctree("privacy a.json rows.csv --public A", status=1)


def test_privacy_says_whether_to_publish(cctree):
    codes = patients(specialised=True)
    write_patients("rows.csv", codes)
    Path("own.json").write_text(dump_tree(central_tree(WARDS, Thresholds(50), codes)))
    command = "privacy own.json rows.csv --public ward --sensitive"
    assert "Withdraw" in cctree(f"{command} diagnosis", status=EXCEEDED)
    report = cctree(f"{command} smoker --sensitive isolated")  # the tree ignores the second
    assert report.count("95% interval") == 2
    assert "Publish" in report
    assert "no column 'typo'" in cctree(f"{command} typo", status=1)


def test_fit_composes_the_agents_that_pass_their_check(cctree):
    harmless = patients(specialised=False)
    tables = {"leaky": patients(specialised=True), "b": harmless, "c": harmless[:, :1300]}
    for name, codes in {**tables, "empty": harmless[:, :0]}.items():
        write_patients(f"{name}.csv", codes)
    Path("wards.json").write_text(dump_schema(WARDS))
    summary = cctree(
        "fit leaky.csv b.csv c.csv empty.csv --schema wards.json --min-size 50 --protocol compose "
        "--public ward --sensitive diagnosis --out joint"
    )
    assert "leaky withdrew" in summary
    composed = Tree.load(Path("joint/tree.json"))
    assert composed == compose_trees([central_tree(WARDS, Thresholds(50), tables[n]) for n in "bc"])
    for name, codes in tables.items():
        with Path(f"joint/labels-{name}.csv").open() as file:
            labels = [int(row["cluster"]) for row in csv.DictReader(file)]
        assert labels == composed.assign(codes).tolist()
