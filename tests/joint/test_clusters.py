"""K clusters between parties: the central tree, nothing opened but the output, and real noise."""

import threading
from collections import defaultdict
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cctree import InputError, Tree
from cctree.central import central_tree
from cctree.clusters import privacy
from cctree.clusters.features import Features
from cctree.criterion import Thresholds, exact_depth
from cctree.joint.oblivious import clusters
from cctree.joint.oblivious.parts import clusters_for
from cctree.joint.run import take_part
from cctree.tree.file import dump_tree
from protocols.backends.ot import OtCircuits
from protocols.backends.plain import ClearCircuits
from protocols.noise import geometric_bound
from tests.clusters.reference import described, naive_clusters, tables
from tests.parties import deal, halves, run_in_processes, run_in_threads
from tests.reference import schema_of
from tests.support import Recording, in_threads, sample

EVERYTHING = {"reveal_sizes": True, "reveal_profiles": True}
NOISY = Thresholds(n_clusters=3, epsilon=0.1)


@pytest.mark.parametrize("vertical", [False, True])
@settings(max_examples=12)
@given(table=tables(), data=st.data())
def test_any_table_split_in_any_way_gives_the_naive_tree(vertical, table, data):
    schema, _, codes = table
    if not codes.shape[1]:
        return
    how = {"cuts": [data.draw(st.integers(0, codes.shape[1]))]}
    if vertical:
        owners = data.draw(st.lists(st.integers(0, 1), min_size=len(schema), max_size=len(schema)))
        how = {"owners": owners, "label_receivers": (0,)}
    central = central_tree(*table)
    outcomes = run_in_threads(*deal(*table, **how, **EVERYTHING))
    for outcome in outcomes:
        assert described(outcome.tree) == naive_clusters(*table)
        assert outcome.tree.cluster_sizes.tolist() == central.cluster_sizes.tolist()
        assert np.abs(outcome.tree.profiles - central.profiles).max() < 0.0051
    labels = outcomes[0].labels["party 0"].clusters
    assert labels.tolist() == central.assign(codes)[: len(labels)].tolist()


@pytest.mark.parametrize(
    ("backend", "holders"), [("ot", 2), ("ot", 3), ("mpyc", 2), ("mpyc", 3), ("plain", 2)]
)
def test_every_backend_gives_the_central_tree_between_processes(backend, holders):
    schema, codes = sample("votes")
    table = schema, Thresholds(8, n_clusters=5), codes
    if backend == "mpyc":  # a thousand times as slow
        codes = np.array([[0, 0, 0, 1, 1, 1, 1], [0, 0, 1, 1, 1, 0, 1]], np.uint8)
        table = schema_of([2, 2]), Thresholds(2, n_clusters=2), codes
    dealt = deal(*table, cuts=[1, 4, 100][: holders - 1], backend=backend, reveal_sizes=True)
    central = central_tree(*table)
    for outcome in run_in_processes([dealt])[0]:
        assert outcome.tree == central
        assert outcome.tree.cluster_sizes.tolist() == central.cluster_sizes.tolist()
        assert outcome.tree.profiles is None


def choices_in(tree):
    """Every index that the method chose, worked out from the tree alone."""
    tests, grouping, wanted = Features(tree.schema).tests, tree.grouping, tree.thresholds.n_clusters
    for level in tree.levels[: exact_depth(wanted)]:
        nodes = zip(tree.verdicts[level], tree.ranges[level], strict=True)
        yield [tests.index((j, *ends)) + 1 if j >= 0 else 0 for j, ends in nodes]
    last = tree.levels[-1].start
    groups = [n - (leaf - last) % 2 * (leaf >= last) for n, leaf in enumerate(tree.leaves)]
    assert len(set(groups)) >= 2 * wanted
    merges = list(grouping.merges)
    while merges:
        names = sorted(set(groups))
        pairs = [(a, b) for a in names for b in names if a < b]
        for _ in range(-(-len(merges) // 2)):
            kept, joined = merges.pop(0)
            yield [pairs.index((kept, joined))]
            pairs = [pair for pair in pairs if not {kept, joined} & set(pair)]
            groups = [kept if group == joined else group for group in groups]
    yield [
        [own, *sorted(set(groups) - {own})].index(best)
        for own, best in zip(groups, grouping.moves, strict=True)
        if groups.count(own) > 1
    ]


@pytest.mark.parametrize("vertical", [False, True])
def test_what_was_opened_can_be_rebuilt_from_tree_json(monkeypatch, vertical):
    opened, reveal = defaultdict(list), OtCircuits.reveal

    def spy(self, *arguments, **options):
        values = reveal(self, *arguments, **options)
        if type(self) is OtCircuits:  # the budget rehearses with a subclass, which sends nothing
            opened[threading.get_ident()].append(values)
        return values

    monkeypatch.setattr(OtCircuits, "reveal", spy)
    schema, codes = sample("votes")
    owners = halves(schema) if vertical else None
    outcome = run_in_threads(*deal(schema, Thresholds(5, n_clusters=3), codes, owners=owners))[0]
    tree = Tree.parse(dump_tree(outcome.tree))
    assert tree.cluster_sizes is None
    assert len(opened) == 2
    for view in opened.values():
        if not vertical:
            assert not view.pop(0).any()  # "not more than max_rows"
        for unary, indices in zip(view, choices_in(tree), strict=True):
            assert (unary == (np.arange(len(unary))[:, None] < indices)).all()


@pytest.mark.parametrize("honest", [0, 1])
@pytest.mark.parametrize("vertical", [False, True])
def test_one_partys_noise_is_there_whatever_the_other_adds(monkeypatch, honest, vertical):
    for name in ("on_splits", "on_histograms"):
        draw = getattr(privacy.Noise, name)
        monkeypatch.setattr(
            privacy.Noise, name, lambda *a, draw=draw: draw(*a) * (local.me == honest)
        )
    local, (schema, codes) = threading.local(), sample("car")
    how = {"owners": halves(schema)} if vertical else {}
    plan, holdings = deal(schema, NOISY, codes[:, ::40], **how, **EVERYTHING)

    def play(network):
        local.me = network.me
        return take_part(network, plan, holdings[network.me]).tree

    trees = [in_threads([play] * 2)[0] for _ in range(4)]
    assert len({(*tree.verdicts, *tree.ranges.ravel()) for tree in trees}) > 1
    assert {tree.cluster_sizes.sum() for tree in trees} != {44}


@pytest.mark.parametrize(
    ("parties", "how", "expected"),
    [
        (4, {"computing": (1, 3)}, [1, 3]),
        (3, {"helpers": 2}, [3, 4]),
        (2, {"backend": "mpyc"}, [0, 1]),
        (4, {"backend": "mpyc"}, [0, 1]),
        (5, {"backend": "mpyc"}, [0, 1, 2]),
        (16, {"backend": "mpyc"}, list(range(8))),
    ],
)
def test_no_group_that_a_backend_holds_against_knows_all_the_noise(
    monkeypatch, parties, how, expected
):
    """Both computing parties add some, or one more party than may collude."""
    monkeypatch.setattr(clusters, "grow_clusters", lambda *given: given[-2].sources)
    plan, _ = deal(schema_of([2]), NOISY, np.zeros((1, 1), int), cuts=[0] * (parties - 1), **how)
    sources = [
        clusters_for(plan, me).horizontal(ClearCircuits(), [], parties, None)
        for me in range(len(plan.names))
    ]
    assert [me for me, own in enumerate(sources) if own.ours] == expected
    assert {own.count for own in sources} == {len(expected)}


@pytest.mark.parametrize("sign", [1, -1])
def test_the_greatest_noise_does_not_wrap(monkeypatch, sign):
    """A wrapped number would depend on the shares, and so on more than the noisy counts."""

    def greatest(scale, shape):
        return np.full(shape, geometric_bound(scale) - 1)

    monkeypatch.setattr(privacy, "geometric", greatest)
    monkeypatch.setattr(privacy, "discrete_laplace", lambda *given: sign * greatest(*given))
    schema, codes = schema_of([3] * 3), np.random.default_rng(0).integers(3, size=(3, 60))
    tree = run_in_threads(*deal(schema, NOISY, codes, **EVERYTHING))[0].tree
    on_a_size = 2 * 3 * (geometric_bound(Fraction(100)) - 1)  # two parties, three values
    assert tree.cluster_sizes.sum() == (60 + 4 * on_a_size if sign > 0 else 3)
    assert (tree.profiles == (0.33 if sign > 0 else 0)).all()


def test_vertical_data_gets_twice_the_noise(monkeypatch):
    scales, draw = [], privacy.geometric
    monkeypatch.setattr(privacy, "geometric", lambda s, shape: scales.append(s) or draw(s, shape))
    schema, codes = sample("car")
    for how in ({}, {"owners": halves(schema)}):
        run_in_threads(*deal(schema, NOISY, codes[:, ::40], **how))
    assert scales[-1] == 2 * scales[0]


def test_under_noise_too_many_rows_in_all_neither_show_nor_wrap():
    schema, codes = sample("car")
    thresholds = Thresholds(n_clusters=2, epsilon=1000)
    plan, holdings = deal(schema, thresholds, codes, cuts=[864], max_rows=1000, reveal_sizes=True)
    assert run_in_threads(plan, holdings)[0].tree.cluster_sizes.sum() == codes.shape[1]
    exact = replace(plan.method, thresholds=Thresholds(n_clusters=2))
    with pytest.raises(InputError, match="Together the parties hold more"):
        run_in_threads(replace(plan, method=exact), holdings)


def test_under_noise_the_traffic_does_not_show_the_rows():
    schema, codes = sample("car")

    def lengths(rows):
        dealt = deal(
            schema, Thresholds(n_clusters=2, epsilon=0.1), rows, max_rows=2000, **EVERYTHING
        )

        def play(network):
            take_part(network, dealt[0], dealt[1][network.me])
            return list(map(len, network.received))

        return in_threads([play] * 2, Recording)

    assert lengths(codes) == lengths(codes[:, :7])
