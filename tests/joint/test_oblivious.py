"""The default protocol gives the central tree, within its stated limits and cost."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cctree.central import central_tree
from cctree.criterion import MAX_ROWS, Thresholds
from cctree.joint.disclosure import disclosures
from cctree.joint.oblivious import circuit, labels, shuffled
from cctree.joint.oblivious.circuit import DecisionCircuit
from cctree.joint.problem import Problem
from cctree.samples import SAMPLES
from cctree.tree.growth import Level
from protocols.backends.ot import OtCircuits
from protocols.errors import InputError
from protocols.ot import shuffle
from tests.parties import deal, halves, run_in_processes, run_in_threads
from tests.reference import judged, naive_verdicts, schema_of, tables
from tests.support import in_threads, sample

WAYS = {
    "horizontal": lambda schema: {},
    "vertical": lambda schema: {"owners": halves(schema)},
    "shuffled": lambda schema: {"owners": halves(schema), "reveal_sizes": True},
}


@pytest.mark.parametrize("way", WAYS)
def test_central_tree_on_all_eight_sets(way):
    cases = [(sample(name)[0], Thresholds(50), sample(name)[1]) for name in SAMPLES]
    runs = run_in_processes([deal(*case, **WAYS[way](case[0])) for case in cases])
    for name, case, (first, second) in zip(SAMPLES, cases, runs, strict=True):
        central = central_tree(*case)
        assert first.tree == second.tree == central, name
        assert np.array_equal(first.tree.sizes, central.sizes if way == "shuffled" else None)


@pytest.mark.parametrize("way", WAYS)
@settings(max_examples=30)
@given(table=tables(), data=st.data())
def test_any_table_split_in_any_way(way, table, data):
    """`max_rows` is exactly the number of rows, so the root's count is at the limit."""
    schema, _, codes = table
    central = central_tree(*table)
    if way == "horizontal":
        how = {"cuts": [data.draw(st.integers(0, codes.shape[1]))], "reveal_sizes": True}
    else:
        owners = data.draw(st.lists(st.integers(0, 1), min_size=len(schema), max_size=len(schema)))
        receivers = data.draw(st.sampled_from([(), (0,), (1,), (0, 1)]))
        how = {"owners": owners, "reveal_sizes": way == "shuffled", "label_receivers": receivers}
    plan, holdings = deal(*table, backend=data.draw(st.sampled_from(["ot", "ot", "plain"])), **how)
    for me, outcome in enumerate(run_in_threads(plan, holdings)):
        assert outcome.tree.verdicts.tolist() == naive_verdicts(*table)
        assert np.array_equal(outcome.tree.sizes, central.sizes if how["reveal_sizes"] else None)
        if way == "horizontal" or me in receivers:
            own = holdings[me].rows if way == "horizontal" else codes[:, :: -1 if me else 1]
            assert outcome.labels[f"party {me}"].clusters.tolist() == central.assign(own).tolist()
        else:
            assert not outcome.labels


@pytest.mark.parametrize(
    ("holders", "how", "computing"),
    [
        (3, {}, (0, 1)),
        (3, {"helpers": 1}, (0, 3)),
        (4, {"helpers": 2}, (4, 5)),
        (5, {"computing": (4, 2)}, (2, 4)),
    ],
)
def test_two_compute_for_many_holders(holders, how, computing):
    schema, codes = sample("votes")
    table, cuts = (schema, Thresholds(40), codes), [0, 100, 130, 400][: holders - 1]
    plan, holdings = deal(*table, cuts=cuts, reveal_sizes=True, **how)
    assert (plan.backend.name, plan.computing, plan.hubs) == ("ot", computing, computing)
    assert plan.named(computing) in disclosures(plan)[-1].who
    central = central_tree(*table)
    for outcome in run_in_threads(plan, holdings):
        assert outcome.tree == central
        assert (outcome.tree.sizes == central.sizes).all()


@pytest.mark.parametrize("parties", [2, 3, 4])
def test_mpyc_gives_the_central_tree(parties):
    schema, codes = sample("car")
    table = schema, Thresholds(120), codes[:, ::4]
    extras = {"backend": "mpyc", "reveal_sizes": True}
    deals = [
        deal(*table, cuts=[0, 100, 130][: parties - 1], **extras),
        deal(
            *table, owners=[1, 0, 1, 0, 0, 1], helpers=parties - 2, label_receivers=(0, 1), **extras
        ),
    ]
    central, runs = central_tree(*table), run_in_processes(deals)
    for outcome in (*runs[0], *runs[1]):
        assert outcome.tree == central
        assert (outcome.tree.sizes == central.sizes).all()
    assert (runs[1][1].labels["party 1"].clusters[::-1] == central.assign(table[2])).all()
    assert not any(outcome.labels for outcome in runs[1][2:])


@pytest.mark.parametrize("way", WAYS)
def test_batching_changes_nothing(way, monkeypatch):
    for module, name in [
        (circuit, "COUNTS_AT_ONCE"),
        (shuffled, "_CELLS_AT_ONCE"),
        (labels, "_CELLS_AT_ONCE"),
        (shuffle, "_WORDS_AT_ONCE"),
    ]:
        monkeypatch.setattr(module, name, 7 if name == "COUNTS_AT_ONCE" else 200)
    schema, codes = sample("car")
    table = schema, Thresholds(30), codes[:, ::5]
    how = WAYS[way](schema) | ({} if way == "horizontal" else {"label_receivers": (0,)})
    outcome = run_in_threads(*deal(*table, **how))[0]
    assert outcome.tree == central_tree(*table)
    clusters = outcome.labels["party 0"].clusters
    assert (clusters == outcome.tree.assign(table[2])[: len(clusters)]).all()


@pytest.mark.parametrize("purity", [0, 1, 4.0, 1e9])
@pytest.mark.parametrize(
    ("widths", "rows"), [([16] * 127, MAX_ROWS), ([2, 4096], MAX_ROWS), ([2], 3)]
)
def test_no_ring_wraps_at_the_extremes(widths, rows, purity):
    """Every mix of no entropy and the most, at the most rows that the schema allows."""
    schema, rng = schema_of(widths), np.random.default_rng(0)
    problem = Problem(schema, Thresholds(rows, purity), rows)
    even = [np.diff(np.arange(width + 1) * rows // width) for width in widths]
    lopsided = [np.eye(width, dtype=int)[-1] * rows for width in widths]
    mixes = [[0] * len(widths), [1] * len(widths), *np.eye(len(widths), dtype=int)[[0, -1]]]
    counts = np.array(
        [np.hstack([(lopsided, even)[m][j] for j, m in enumerate(mix)]) for mix in mixes]
    )
    level = Level(schema, 0, np.zeros(4, int), np.zeros(4, int), np.ones((1, len(widths)), bool))
    mask = rng.integers(counts + 1)

    def decide(network):
        circuits = OtCircuits(network)
        decisions = DecisionCircuit(circuits, problem)
        small = decisions.are_small(circuits.constant(np.array([0, rows - 1, rows])))
        histograms = circuits.total((mask, counts - mask)[network.me]).ravel()
        return small, decisions.choose(level, circuits.constant(np.full(4, rows)), histograms)

    small, verdicts = in_threads([decide] * 2)[0]
    assert small.tolist() == [True, True, False]
    assert verdicts.tolist() == judged(schema, purity, counts).tolist()


def test_more_rows_in_all_than_max_rows_are_refused():
    schema, codes = sample("zoo")
    with pytest.raises(InputError, match="Together the parties hold more than max_rows = 100"):
        run_in_threads(*deal(schema, Thresholds(), codes, max_rows=100))


def test_columns_on_the_path_take_no_memory():
    """Below the root there are 2,000 nodes, which with all columns would be 4 million counts."""
    rows = np.arange(4_000)
    table = schema_of([2_000, 2]), Thresholds(2, 0), np.array([rows // 2, rows % 2], np.uint16)
    tracemalloc.start()
    central = central_tree(*table)
    for how in ({}, {"owners": [0, 0]}):
        assert run_in_threads(*deal(*table, backend="plain", **how))[0].tree == central
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 16e6
