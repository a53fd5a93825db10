from collections import Counter
from math import log2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cctree.central import central_tree
from cctree.cli import main
from cctree.criterion import PURE, Thresholds
from cctree.joint.sweep import Finest, sweep, usual_min_sizes
from cctree.samples import sample_path
from cctree.schema import Schema
from tests.support import sample


@st.composite
def tables(draw):
    widths = draw(st.lists(st.integers(1, 5), min_size=1, max_size=5))
    rows = draw(st.integers(1, 150))
    skewed = np.random.default_rng(draw(st.integers(0, 99))).random((len(widths), rows)) ** 2
    schema = Schema.of({f"a{j}": map(str, range(width)) for j, width in enumerate(widths)})
    return schema, (skewed * np.array(widths)[:, None]).astype(np.uint8)


def entropy_within(codes, labels):
    sizes = Counter(labels)
    cells = (Counter(zip(labels, values, strict=True)) for values in codes.tolist())
    return sum(n * log2(sizes[label] / n) for counts in cells for (label, _), n in counts.items())


@given(tables(), st.integers(3, 40), st.sampled_from([0.1, 0.25, 0.5, 1, 9]))
def test_a_cut_tree_is_the_tree_grown_at_those_thresholds(table, min_size, purity):
    schema, codes = table
    cut, _ = Finest.grow(schema, Thresholds(3, 0.1), codes).cut(Thresholds(min_size, purity))
    assert cut == central_tree(schema, Thresholds(min_size, purity), codes)


@given(tables())
def test_points_match_a_naive_count(table):
    schema, codes = table
    whole = entropy_within(codes, [0] * codes.shape[1])
    for point in sweep(schema, codes, [30, 4], [0.6, 0.2]):
        tree = central_tree(schema, point.thresholds, codes)
        labels = tree.assign(codes)
        expected = 1 - entropy_within(codes, labels.tolist()) / whole if whole else 1
        assert point.homogeneity == pytest.approx(expected, abs=1e-5)
        assert point.clusters == len(set(labels))
        assert point.in_pure == pytest.approx(np.mean(tree.verdicts[tree.leaves[labels]] == PURE))


def test_a_finer_tree_is_estimated_to_cost_more():
    fine, coarse = sweep(*sample("votes"), [10, 200], [0.3])
    assert fine.estimate.bytes > coarse.estimate.bytes > 0
    assert fine.estimate.rounds > coarse.estimate.rounds > 0


def test_the_usual_sizes_follow_the_rows():
    assert usual_min_sizes(1) == [5, 10, 20]
    assert usual_min_sizes(8124) == [10, 20, 50, 100, 200, 500, 1000]


def run(arguments, folder):
    out = ["--out", str(folder / "sweep.svg")]
    return main(["sweep", str(sample_path("votes")), "--ignore", "class", *out, *arguments.split()])


def test_the_command_prints_and_plots_and_marks_its_estimates(tmp_path, capsys):
    assert run("--min-size 50 20 --purity 0.3", tmp_path) == 0
    heading, first, _, remark, _ = capsys.readouterr().out.splitlines()
    assert heading.endswith("est. bytes  est. rounds")
    assert first.split()[:3] == ["0.3", "20", "51"]
    assert "estimates" in remark
    assert "Bytes of a joint run (estimate)" in (tmp_path / "sweep.svg").read_text()


def test_a_sweep_of_k_points_to_the_planted_number(tmp_path, capsys):
    rng = np.random.default_rng(0)
    cells = np.where(rng.random((900, 8)) < 0.9, np.arange(900)[:, None] % 4, 0)
    (table := tmp_path / "planted.csv").write_text(
        "a,b,c,d,e,f,g,h\n" + "".join(",".join("wxyz"[v] for v in row) + "\n" for row in cells)
    )
    assert main(["sweep", str(table), "--clusters", "--out", str(tmp_path / "k.svg")]) == 0
    assert "Beyond K = 4," in capsys.readouterr().out
    assert "Variance explained" in (tmp_path / "k.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--min-size 0", "min_size"),
        ("--purity nan", "purity"),
        ("--max-rows 9", "435 rows"),
        ("--ignore typo", "typo"),
        ("--clusters 3 --purity 0.1", "no --purity"),
        ("--out sweep.txt", ".png"),
    ],
)
def test_the_command_refuses(tmp_path, capsys, arguments, message):
    assert run(arguments, tmp_path) == 1
    assert message in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []
