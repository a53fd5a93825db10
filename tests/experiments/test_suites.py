"""Each suite at a tiny size, and the attacks behind the one on leaks."""

from fractions import Fraction
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cctree.clusters.privacy import Noise
from cctree.criterion import SMALL, Thresholds
from cctree.schema import Schema
from experiments.cases import HORIZONTAL, VERTICAL, Case, Contender
from experiments.cli import main
from experiments.datasets import Dataset, load_sample
from experiments.hosts import OneMachine
from experiments.leaks import cells, counts
from experiments.leaks.views import SaysMore, observe, tree_in
from experiments.output import Output
from experiments.spu import PeerRun
from experiments.suites import audit, spu


@pytest.fixture
def suite(tmp_path, monkeypatch):
    """Runs one, and returns its rows. Figures are built, but not laid out and saved."""
    figures = []
    monkeypatch.setattr(Output, "figure", lambda _, figure, part="": figures.append(figure))

    def run(name, *arguments):
        assert main(["--suite", name, "--quick", "--out", str(tmp_path), *arguments]) == 0
        assert figures
        assert all(panel.lines for figure in figures for panel in figure.axes)
        return pd.read_csv(tmp_path / f"{name}.csv")

    return run


def test_scaling_varies_each_quantity(suite):
    rows = suite("scaling", "--protocol", "paper", "--backend", "plain")
    horizontal = rows[rows.partition == HORIZONTAL]
    sweeps = [(row.varied, getattr(row, row.varied)) for row in horizontal.itertuples()]
    assert sweeps == [("rows", 50), ("attributes", 8), ("min_size", 50), ("purity", 0.5)]
    assert rows.equals_central.all()


def test_primitives(suite):
    rows = suite("primitives", "--backend", "plain")
    assert list(rows[rows.part == "batches"].operation) == ["WAP", "comparison"]
    coarse, exact = rows[rows.part == "agreement"].agreement
    assert coarse < exact == 1


def test_networks(suite):
    (row,) = suite("networks", "--protocol", "compose").itertuples()
    assert (row.network, row.rounds) == ("LAN", 4)


def test_paper_and_exact_trees_leak_and_oblivious_gives_only_what_the_tree_does(suite):
    rows = suite("leaks")
    read = rows[rows.attack == "read records"].set_index("study")
    assert read.right["exact, the papers' tree"] == read.targets.iloc[0]
    assert read.right["epsilon 1, 6 clusters"] < 0.6 * read.targets.iloc[0]
    rows = rows.dropna(subset="view").drop_duplicates(["partition", "view", "observer"])
    found = rows.groupby(["view", "partition"])[["targets", "right", "certain"]].sum()
    assert found.loc["oblivious"].equals(found.loc["tree alone"])
    assert found.right["paper", HORIZONTAL] == found.targets["paper", HORIZONTAL]
    assert (found.loc["paper"].certain > found.loc["tree alone"].certain).all()


def test_quality_is_scored_beside_other_methods(suite):
    rows = suite("quality")
    ari = rows.dropna(subset="ari").set_index("method").ari
    assert ari["K clusters"] >= ari["k-means"] > ari["the papers' tree"]
    assert 0 < rows.share.dropna().item() < 110


def test_parties(suite):
    rows = suite("parties", "--backend", "ot")
    assert rows.equals_central.all()
    assert set(zip(rows.partition, rows.parties, strict=True)) >= {(HORIZONTAL, 3), (VERTICAL, 3)}


def test_a_study_runs_over_a_slow_link_and_labels_new_rows(tmp_path):
    assert main(["--suite", "studies", "--quick", "--out", str(tmp_path)]) == 0
    grown, labelled = pd.read_csv(tmp_path / "studies.csv").itertuples()
    assert grown.equals_central is True
    assert labelled.work == "label new rows"


@pytest.mark.parametrize(("noise", "verdict"), [(Noise, "within"), (audit.HalfNoise, "caught")])
def test_the_audit_catches_halved_noise(noise, verdict):
    (row,) = audit.audit(audit.PROBES["sizes and profiles"], noise, epsilon=4, runs=500)
    assert row["verdict"].startswith(verdict)


def test_a_party_with_few_rows_gains_by_joining(suite):
    scores = suite("joining").set_index(["split", "method"]).ari
    assert scores["A twentieth", "joint"] > scores["A twentieth", "alone"] + 0.3


def test_composition_is_exact_without_divergence(suite):
    rows = suite("composition")
    alike, unlike = rows[rows.part == "divergence"].itertuples()
    assert (alike.divergence, alike.agreement, alike.equals_central) == (0, 1, True)
    assert unlike.divergence > 0
    assert set(rows.part) == {"divergence", "agents", "privacy"}


def test_ratios_are_against_spus_fastest_and_leanest(suite, monkeypatch, tmp_path):
    runs = iter([PeerRun(3, None, 90_000_000, 1), PeerRun(9, None, 50_000_000, 1)])
    monkeypatch.setenv("CCTREE_SPU_PYTHON", "stand-in")
    monkeypatch.setattr(spu, "tasks", lambda runner, real=spu.tasks: list(real(runner))[1:2])
    monkeypatch.setattr(spu, "cluster_on_spu", lambda *_, **__: next(runs))
    rows = suite("spu")
    ((_, *ratios),) = pd.read_csv(tmp_path / "tables" / "spu-ratios.csv").to_numpy().tolist()
    assert ratios == pytest.approx([3 / rows.seconds[0], 5e7 / rows.bytes[0]], 1e-4)


def test_an_opened_value_beyond_the_tree_is_noticed():
    case = Case(load_sample("zoo", 0), Contender(HORIZONTAL, "oblivious", "plain"), Thresholds())
    jobs = [partial(observe, case.plan, case.holding(party)) for party in (0, 1)]
    opened = OneMachine([], None).run(jobs, case.needs)[0].told
    assert tree_in(opened, case.plan) == case.central
    for more in ([*opened, np.array([1])], [*opened[:-1], opened[-1] * 7], opened[:-1]):
        with pytest.raises(SaysMore):
            tree_in(more, case.plan)


@st.composite
def cases(draw, partition):
    widths = draw(st.lists(st.integers(2, 3), min_size=2, max_size=4))
    schema = Schema.of({f"a{j}": "xyz"[:width] for j, width in enumerate(widths)})
    random, rows = np.random.default_rng(draw(st.integers(0, 99))), draw(st.integers(8, 40))
    codes = np.array([random.integers(width, size=rows) for width in widths], np.uint8)
    data = Dataset("random", schema, np.tile(codes, draw(st.integers(1, 2))))
    return Case(data, Contender(partition, "paper", "plain"), Thresholds(draw(st.integers(1, 8))))


@given(cases(HORIZONTAL))
def test_deduced_counts_are_true(case):
    tree, (own, theirs) = case.central, (case.holding(party).codes for party in (0, 1))
    own, theirs = counts.histograms(tree, own), counts.histograms(tree, theirs)
    sizes = tree.sizes[tree.verdicts != SMALL][: len(own)]
    averages = np.frompyfunc(Fraction, 2, 1)(
        (own + theirs).astype(object), sizes.astype(object)[:, None]
    )
    told = counts.from_averages(case.plan, tree, own, [averages])
    for recovery in (told, counts.from_tree(case.plan, tree, own)):
        assert (recovery.guesses == theirs)[recovery.certain].all()
    if np.gcd.reduce(own + theirs, axis=None) == 1:
        assert (told.guesses == theirs).all()


@given(cases(VERTICAL))
def test_deduced_cells_are_those_on_each_rows_path(case):
    tree, codes = case.central, case.data.codes
    recovery = cells.from_known(tree, codes)
    for row, cluster in enumerate(tree.assign(codes)):
        deduced = {(j, recovery.guesses[j, row]) for j in np.flatnonzero(recovery.certain[:, row])}
        assert deduced == set(tree.path(tree.leaves[cluster]))
