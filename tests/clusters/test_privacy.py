"""Each step of the argument for differential privacy, and that the noise is really there."""

import math
import os
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cctree.central import central_tree
from cctree.clusters import counting, privacy, splitting
from cctree.clusters.features import Features
from cctree.clusters.fit import explained_variance
from cctree.clusters.privacy import Noise, Sources, made_consistent, too_few_rows
from cctree.criterion import Thresholds
from cctree.tree.file import dump_tree
from protocols.noise import discrete_laplace, geometric, geometric_bound
from tests.clusters.reference import tables
from tests.reference import schema_of
from tests.support import sample

NOISY = Thresholds(n_clusters=2, epsilon=1)


@pytest.mark.parametrize("scale", [Fraction(1, 3), Fraction(5, 2), Fraction(1234)])
def test_noise_has_its_distribution(scale):
    """Each bound is over six standard deviations wide."""
    draws, ratio = geometric(scale, (40_000,)), math.exp(-1 / scale)
    for least in (1, math.ceil(scale), math.ceil(3 * scale)):
        assert np.mean(draws >= least) == pytest.approx(ratio**least, abs=0.016)
    assert 0 <= draws.min() <= draws.max() < geometric_bound(scale)
    both = discrete_laplace(scale, (40_000,))
    assert np.mean(both < 0) == pytest.approx(ratio / (1 + ratio), abs=0.016)
    assert np.mean(both > scale) == pytest.approx(
        ratio ** (scale // 1 + 1) / (1 + ratio), abs=0.016
    )


def test_noise_is_made_of_the_operating_systems_bytes(monkeypatch):
    scale = Fraction(5, 2)
    monkeypatch.setattr(os, "urandom", lambda count: b"\xff" * count)
    assert not geometric(scale, (100,)).any()
    monkeypatch.setattr(os, "urandom", bytes)
    assert (geometric(scale, (100,)) == geometric_bound(scale) - 1).all()


def root_scores(schema, codes):
    """What the root's options score before noise."""
    seen = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(privacy, "geometric", lambda _, shape: np.zeros(shape, int))
        patch.setattr(
            splitting,
            "first_highest",
            lambda _, scores, __: seen.append(scores) or np.zeros(1, int),
        )
        central_tree(schema, NOISY, codes, max_rows=64)
    return seen[0].astype(np.int64).ravel() if seen else np.zeros(1)


@given(tables(), st.data())
def test_a_row_moves_no_two_scores_apart_by_more_than_the_sensitivity(table, data):
    schema, _, codes = table
    row = np.array([[data.draw(st.integers(0, width - 1))] for width in schema.widths])
    change = root_scores(schema, np.hstack((codes, row))) - root_scores(schema, codes)
    assert np.ptp(change) <= Noise(Features(schema), NOISY, 64, Sources(), True).split_sensitivity


def test_the_sensitivity_is_nearly_reached():
    """The new row is as far as can be from the rest, and only the first test gives it company."""
    schema = schema_of([3] * 12)
    codes, row = np.zeros((12, 60), int), np.ones((12, 1), int)
    row[-1] = 0
    change = root_scores(schema, np.hstack((codes, row))) - root_scores(schema, codes)
    assert (
        np.ptp(change)
        > 0.75 * Noise(Features(schema), NOISY, 64, Sources(), True).split_sensitivity
    )


@pytest.mark.parametrize("replacing", [False, True])
@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize(("wanted", "rows"), [(2, 100), (6, 100), (6, 10**6), (64, 10**4)])
def test_the_parts_add_up_to_epsilon(wanted, rows, released, replacing):
    schema, thresholds = schema_of([2, 3, 9]), Thresholds(n_clusters=wanted, epsilon=0.7)
    noise = Noise(Features(schema), thresholds, rows, Sources(2, True, replacing), released)
    spent = noise.depth * noise.split_sensitivity / noise.split_scale
    if released or 2**noise.depth > wanted:
        spent += len(schema) / noise.histogram_scale
    assert spent * (1 + replacing) == Fraction(0.7)


@pytest.fixture
def scores(monkeypatch):
    """Each level's noisy scores. Whatever they are, level d splits on test d."""
    seen = []

    def choose(_, options, __):
        seen.append(options.astype(np.int64).T)
        return np.full(options.shape[1], options.shape[1].bit_length())

    monkeypatch.setattr(splitting, "first_highest", choose)
    return seen


def three_levels(seed):
    codes = np.random.default_rng(seed).integers(2, size=(5, 300))
    return central_tree(schema_of([2] * 5), Thresholds(n_clusters=3, epsilon=1), codes, None, 1000)


def test_a_run_draws_noise_for_exactly_epsilon(monkeypatch, scores):
    """Five attributes: two rows lie at most 10 apart, which is 40 quarters."""
    spent = []
    for name, sensitivity in (("geometric", 44), ("discrete_laplace", 5)):

        def draw(scale, shape, sensitivity=sensitivity):
            spent.append(sensitivity / scale)
            return np.zeros(shape, int)

        monkeypatch.setattr(privacy, name, draw)
    three_levels(0)
    assert (len(scores), sum(spent)) == (3, 1)


def test_every_option_of_every_node_gets_a_draw_of_its_own(monkeypatch, scores):
    for step in (0, 1):
        monkeypatch.setattr(
            privacy,
            "geometric",
            lambda _, shape, step=step: step * (1 + np.arange(math.prod(shape)).reshape(shape)),
        )
        three_levels(0)
    for without, noisy in zip(scores[:3], scores[3:], strict=True):
        assert (noisy - without).ravel().tolist() == list(range(1, noisy.size + 1))


@pytest.mark.usefixtures("scores")
def test_groups_sizes_and_profiles_follow_from_the_noisy_counts_alone(monkeypatch):
    """Different tables get noise that makes their counts alike."""
    noisy, true = np.random.default_rng(0).integers(-20, 90, (8, 10)), []
    count = counting.histograms
    monkeypatch.setattr(counting, "histograms", lambda *a: true.append(count(*a)) or true[-1])
    monkeypatch.setattr(
        privacy, "discrete_laplace", lambda _, shape: (noisy - true[-1])[: shape[0], : shape[1]]
    )
    assert len({dump_tree(three_levels(seed)) for seed in range(4)}) == 1


def test_noise_alone_favours_no_attribute_much():
    """Without handicaps, the attribute of 64 values would win 16 times as often as that of 4."""
    noise = Noise(Features(schema_of([4, 64])), NOISY, 64, Sources(), True)
    winners = (noise.on_splits((2000, 68)) - noise.handicaps).argmax(axis=1)
    assert 0.25 < np.mean(winners < 4) < 0.65


@given(tables(), st.integers(0, 99))
def test_correcting_the_noise_alone_is_correcting_the_noisy_counts(table, seed):
    schema, _, codes = table
    true = np.concatenate(
        [np.bincount(c, minlength=w) for c, w in zip(codes, schema.widths, strict=True)]
    )
    noise = np.random.default_rng(seed).integers(-50, 50, (3, schema.columns))
    expected = made_consistent(schema, noise) + np.append(true, codes.shape[1])
    assert (made_consistent(schema, noise + true) == expected).all()


def test_splits_sizes_and_profiles_all_vary():
    schema, codes = sample("zoo")
    trees = [central_tree(schema, Thresholds(n_clusters=2, epsilon=0.1), codes) for _ in range(12)]
    assert len({tree.verdicts[0] for tree in trees}) > 2
    assert len({tree.cluster_sizes.sum() for tree in trees}) > 2
    true = np.concatenate([np.bincount(column) for column in codes]) / codes.shape[1]
    overall = [np.average(tree.profiles, 0, tree.cluster_sizes) for tree in trees]
    assert np.abs(overall - true).mean() > 0.1
    assert all(0 <= tree.profiles.min() <= tree.profiles.max() <= 1 for tree in trees)


@given(tables(), st.sampled_from([0.01, 1, 1000]))
def test_any_table_gives_a_tree_with_no_impossible_leaf(table, epsilon):
    schema, thresholds, codes = table
    noisy = Thresholds(n_clusters=thresholds.n_clusters, epsilon=epsilon)
    tree = central_tree(schema, noisy, codes, max_rows=64)
    assert 1 <= tree.cluster_count <= noisy.n_clusters
    assert all(values for k in range(tree.cluster_count) for r in tree.rules(k) for _, values in r)
    assert tree.cluster_sizes.min() >= 1


def test_noise_costs_little_on_a_large_table():
    schema, codes = sample("adult")
    exact, noisy = (
        explained_variance(schema, codes, central_tree(schema, thresholds, codes).assign(codes))
        for thresholds in (Thresholds(n_clusters=6), Thresholds(n_clusters=6, epsilon=1))
    )
    assert noisy > 0.85 * exact


def test_a_small_table_is_warned_of():
    schema, _ = sample("votes")
    assert "about 640 rows" in too_few_rows(schema, NOISY, 435, vertical=False)
    assert too_few_rows(schema, NOISY, 1000, vertical=False) is None
    assert too_few_rows(schema, NOISY, 1000, vertical=True)
