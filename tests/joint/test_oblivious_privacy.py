"""What the default protocol opens follows from the tree, and so does the shape of its traffic."""

import threading
from collections import defaultdict
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from cctree.central import central_tree
from cctree.criterion import PURE, SMALL, Thresholds, xlogx
from cctree.joint import pacing
from cctree.joint.run import take_part
from cctree.schema import Attribute, Schema
from cctree.tree.file import dump_tree
from cctree.tree.tree import Tree
from protocols.backends.ot import OtCircuits
from protocols.network.launch import launch
from tests.parties import deal, halves, run_in_threads
from tests.support import Recording, in_threads, sample


@pytest.fixture
def openings(monkeypatch):
    """Everything that `reveal` returned, by party."""
    opened, reveal, lock = defaultdict(list), OtCircuits.reveal, threading.Lock()

    def spy(self, *args, **options):
        values = reveal(self, *args, **options)
        if type(self) is OtCircuits:  # and not a forecast's rehearsal
            with lock:
                opened[self.transfers.network.me].append(values.tolist())
        return values

    monkeypatch.setattr(OtCircuits, "reveal", spy)
    return opened


def decisions(tree, level):
    """What the circuit opens about a level's nodes that are not small."""
    paths = [{attribute for attribute, _ in tree.path(node)} for node in level]
    unused = [[j for j, w in enumerate(tree.schema.widths) if w > 1 and j not in p] for p in paths]
    if level and unused[0]:
        ranks = [
            -1 if tree.verdicts[node] == PURE else own.index(tree.verdicts[node])
            for node, own in zip(level, unused, strict=True)
        ]
        yield [[int(rank >= row) for rank in ranks] for row in range(len(unused[0]))]


def large_nodes(tree, level):
    return [node for node in range(level.start, level.stop) if tree.verdicts[node] != SMALL]


@pytest.mark.parametrize("name", ["votes", "car", "mushroom"])
@pytest.mark.parametrize("vertical", [False, True])
def test_what_was_opened_can_be_rebuilt_from_tree_json(openings, name, vertical):
    schema, codes = sample(name)
    dealt = deal(schema, Thresholds(50), codes, owners=halves(schema) if vertical else None)
    tree = Tree.parse(dump_tree(run_in_threads(*dealt)[0].tree))
    assert tree.sizes is None
    rebuilt = [] if vertical else [[0]]  # "not more than max_rows", or there would be no tree
    for level in tree.levels:
        rebuilt.append((tree.verdicts[level] == SMALL).tolist())
        rebuilt += decisions(tree, large_nodes(tree, level))
    assert openings[0] == openings[1] == rebuilt


def test_shuffled_openings_are_the_decisions_and_an_arrangement_of_the_sizes(openings):
    schema, codes = sample("car")  # sorted by its columns, so any trace of the order would show
    dealt = deal(schema, Thresholds(50), codes, owners=halves(schema), reveal_sizes=True)
    tree = Tree.parse(dump_tree(run_in_threads(*dealt)[0].tree))
    opened, nodes = iter(openings[0]), np.zeros(codes.shape[1], int)
    for level in tree.levels:
        if level.start:
            nodes = nodes[tree.verdicts[nodes] >= 0]
            nodes = tree.first_child[nodes] + next(opened)
            assert np.bincount(nodes, minlength=level.stop)[level].tolist() == [*tree.sizes[level]]
            # In a uniform arrangement, neighbours share a node as often as any two rows do.
            chance = np.sum((tree.sizes[level] / len(nodes)) ** 2)
            assert np.mean(nodes[1:] == nodes[:-1]) == pytest.approx(chance, abs=0.07)
        for expected in decisions(tree, large_nodes(tree, level)):
            assert next(opened) == expected
    assert next(opened, None) is None

    first = openings.pop(0)
    run_in_threads(*dealt)
    assert openings[0] != first


def test_only_the_receiver_is_told_anything_about_labels(openings):
    schema, codes = sample("votes")
    table = schema, Thresholds(), codes
    run_in_threads(*deal(*table, owners=halves(schema)))
    common = len(openings.pop(0))
    del openings[1]
    tree = run_in_threads(*deal(*table, owners=halves(schema), label_receivers=(0,)))[0].tree
    assert not np.any(openings[1][common:])
    leaves = np.argsort(tree.clusters)[-tree.cluster_count :][tree.assign(codes)]
    paths = [tree.path(leaf) for leaf in leaves]
    theirs = [[halves(schema)[j] * value for j, value in path] + [0] * 9 for path in paths]
    implied = [sorted(values) for values in zip(*theirs, strict=False) if any(values)]
    assert [sorted(values) for values in openings[0][common:] if any(values)] == implied


def received(plan, holdings):
    def play(network):
        take_part(network, plan, holdings[network.me])
        return network.received[:]

    return in_threads([play] * 2, Recording)


@pytest.mark.parametrize("way", ["horizontal", "vertical", "shuffled"])
def test_other_data_with_the_same_tree_makes_the_same_traffic(way):
    schema, codes = sample("car")
    thresholds = Thresholds(200)
    if way == "horizontal":  # the partner has more rows, with a skewed last column
        other, how = np.hstack([codes, codes[:, ::9]]), {"cuts": [500]}
    else:  # the partner's last column is rearranged and skewed
        other, how = codes.copy(), {"owners": halves(schema), "reveal_sizes": way == "shuffled"}
        other[-1] = np.random.default_rng(0).integers(2, size=codes.shape[1])
    assert central_tree(schema, thresholds, other) == central_tree(schema, thresholds, codes)
    views = [received(*deal(schema, thresholds, x, max_rows=4000, **how)) for x in (codes, other)]
    for one, another in zip(*views, strict=True):
        assert list(map(len, one)) == list(map(len, another))


def test_all_that_a_party_receives_looks_uniform():
    schema, codes = sample("votes")
    for view in received(*deal(schema, Thresholds(), codes, owners=halves(schema))):
        for message in view:
            if len(message) > 2000:
                bits = np.unpackbits(np.frombuffer(message, np.uint8))
                assert abs(bits.mean() - 0.5) < 0.005 + 3.5 / np.sqrt(len(bits))


@pytest.mark.parametrize(
    ("protocol", "thresholds"),
    [("oblivious", Thresholds()), ("compose", Thresholds(200, 9))],  # a small root and a pure one
)
def test_counting_ends_at_a_time_that_does_not_depend_on_the_rows(
    monkeypatch, protocol, thresholds
):
    waits = defaultdict(list)
    clock = SimpleNamespace(
        perf_counter=lambda: 0.0, sleep=lambda seconds: waits[threading.get_ident()].append(seconds)
    )
    monkeypatch.setattr(pacing, "time", clock)
    schema, codes = sample("car")
    run_in_threads(*deal(schema, thresholds, codes, cuts=[100], protocol=protocol))
    few, many = waits.values()
    assert few == many
    assert min(few) > 0


def test_an_agent_is_not_told_how_much_the_others_sent():
    schema, codes = sample("votes")
    dealt = deal(schema, Thresholds(), codes, cuts=[100, 250], protocol="compose")
    jobs = [partial(_as_agent, dealt[0], holding) for holding in dealt[1]]
    master, *agents = (outcome.cost.bytes for outcome in launch(jobs, hubs=(0,)))
    assert master == sum(agents)


def _as_agent(plan, holding, worker):
    with worker.connect() as network:
        return take_part(network, plan, holding)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_rounding_does_not_break_a_tie_between_unlike_counts(order):
    """(27, nine 3s) and six 9s have one entropy, but their sums of x log2 x round differently."""
    columns = [np.repeat(np.arange(10), [27] + [3] * 9), np.repeat(np.arange(6), 9)]
    sums = [xlogx(np.bincount(column)).sum() for column in columns]
    assert sums[0] != sums[1]
    codes = np.stack([columns[j] for j in order]).astype(np.uint8)
    schema = Schema(tuple(Attribute(name, tuple("0123456789")) for name in "ab"))
    joint = run_in_threads(*deal(schema, Thresholds(54), codes))[0].tree
    assert joint.verdicts[0] == central_tree(schema, Thresholds(54), codes).verdicts[0] == 0


@pytest.mark.parametrize("min_size", [2048, 2049, 4320])
def test_a_size_is_tested_rightly_on_both_sides_of_what_the_table_tells(min_size):
    sizes = [2047, 2048, 2049, 4096, 4320]
    codes = np.repeat(np.arange(5, dtype=np.uint8), sizes)[None]
    schema, thresholds = Schema((Attribute("a", tuple("01234")),)), Thresholds(min_size)
    tree = run_in_threads(*deal(schema, thresholds, codes))[0].tree
    assert (tree.verdicts[1:] == SMALL).tolist() == [size < min_size for size in sizes]
