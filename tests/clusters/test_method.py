"""The tree of K clusters on one table: its definition, its rules, its file and its quality."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn.metrics import adjusted_rand_score

from cctree import InputError, Tree
from cctree.central import central_tree
from cctree.clusters import counting, grouping, splitting
from cctree.clusters.features import Features
from cctree.clusters.fit import explained_variance
from cctree.criterion import Thresholds
from cctree.samples import sample_path
from cctree.schema import Attribute, Schema
from cctree.tree.file import dump_tree
from tests.clusters.reference import described, naive_clusters, tables
from tests.reference import schema_of
from tests.support import sample


@given(tables())
def test_it_is_the_naive_tree(table):
    assert described(central_tree(*table)) == naive_clusters(*table)


def test_ties_go_to_the_earlier_choice():
    """In a full grid of like attributes, every split and every merge is a tie."""
    table = (
        schema_of([2] * 5),
        Thresholds(1, n_clusters=3),
        np.array(list(product((0, 1), repeat=5))).T,
    )
    tree = central_tree(*table)
    assert [set(tree.verdicts[level]) for level in tree.levels[:-1]] == [{j} for j in range(5)]
    assert described(tree) == naive_clusters(*table)


@given(tables())
def test_sizes_and_profiles_are_true_and_no_leaf_is_under_the_floor(table):
    schema, thresholds, codes = table
    tree = central_tree(*table)
    labels = tree.assign(codes)
    assert tree.cluster_sizes.tolist() == tree.count(labels).tolist()
    counts = counting.cluster_histograms(schema, codes, labels, tree.cluster_count)
    shares = counts / tree.cluster_sizes.clip(1)[:, None]
    assert np.abs(tree.profiles - shares).max() <= 0.5e-4 + 1e-12
    one_each = Tree(schema, thresholds, tree.verdicts, ranges=tree.ranges)
    assert len(tree) == 1 or one_each.count(one_each.assign(codes)).min() >= thresholds.min_size
    assert tree.cluster_count == min(thresholds.n_clusters, len(tree.leaves))


@given(tables())
def test_every_possible_row_meets_rules_of_its_own_cluster_only(table):
    tree = central_tree(*table)
    rows = np.array(list(product(*map(range, tree.schema.widths)))).T
    for cluster in range(tree.cluster_count):
        meets = np.zeros(rows.shape[1], bool)
        for rule in tree.rules(cluster):
            meets |= np.all([np.isin(rows[j], values) for j, values in rule], axis=0)
        assert (meets == (tree.assign(rows) == cluster)).all()
    assert tree.assign(tree.schema.widths[:, None]) >= 0  # values that the schema lacks


@given(tables())
def test_a_tree_is_read_back_as_it_was_written(table):
    tree = central_tree(*table)
    again = Tree.parse(dump_tree(tree))
    assert (again, again.thresholds) == (tree, tree.thresholds)
    assert again.cluster_sizes.tolist() == tree.cluster_sizes.tolist()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda tree: tree["root"].update({"in": ["nothing"]}), "consecutive values"),
        (lambda tree: tree["root"]["children"].pop("no"), "one child for yes and one for no"),
        (lambda tree: tree.update(sizes=[1]), "one for each cluster"),
        (lambda tree: tree.update(merges=[["a", 1]]), "merges"),
        (lambda tree: tree.update(format=3), "upgrade cctree"),
    ],
)
def test_an_edited_file_is_refused(edit, message):
    schema, codes = sample("zoo")
    content = json.loads(dump_tree(central_tree(schema, Thresholds(5, n_clusters=3), codes)))
    edit(content)
    with pytest.raises(InputError, match=message):
        Tree.parse(json.dumps(content))


def test_neither_batches_nor_the_bound_on_rows_change_the_tree(monkeypatch):
    schema, codes = sample("soybean")
    table = schema, Thresholds(5, n_clusters=7), codes
    whole = central_tree(*table)
    monkeypatch.setattr(splitting, "PAIRS_AT_ONCE", 30_000)
    monkeypatch.setattr(grouping, "COUNTS_AT_ONCE", 3_000)
    monkeypatch.setattr(counting, "_ROWS_AT_ONCE", 300)
    assert central_tree(*table, max_rows=2**26) == whole


def test_the_tree_goes_deeper_while_leaves_are_too_few():
    codes = np.arange(40)[None] % 20
    tree = central_tree(schema_of([20]), Thresholds(2, n_clusters=16), codes)
    assert (tree.cluster_count, len(tree.levels)) == (16, 16)


def test_a_finely_cut_column_does_not_outweigh_the_others():
    rng = np.random.default_rng(0)
    fine = Attribute.binned("amount", range(1, 200))
    schema = Schema((fine, *schema_of([2, 2])))
    kind = rng.integers(2, size=2000)
    codes = np.array([rng.integers(200, size=2000), kind, kind ^ (rng.random(2000) < 0.1)])
    labels = central_tree(schema, Thresholds(n_clusters=2), codes).assign(codes)
    assert adjusted_rand_score(kind, labels) > 0.6
    assert 5.6 < Features(schema).diameter / Features(schema).unit <= 6


def test_explained_variance_is_that_of_the_one_hot_table():
    schema, codes = sample("soybean")
    labels = np.arange(codes.shape[1]) % 3 * 2
    hot = pd.get_dummies(pd.DataFrame(codes.T).astype(str)).astype(float)
    within = ((hot - hot.groupby(labels).transform("mean")) ** 2).sum().sum()
    expected = 1 - within / ((hot - hot.mean()) ** 2).sum().sum()
    assert explained_variance(schema, codes, labels) == pytest.approx(expected)


def test_clusters_find_the_known_classes():
    scores = []
    for name in ("mushroom", "votes", "soybean", "zoo", "splice"):
        (schema, codes), classes = sample(name), pd.read_csv(sample_path(name))["class"]
        tree = central_tree(schema, Thresholds(5, n_clusters=classes.nunique()), codes)
        scores.append(adjusted_rand_score(classes, tree.assign(codes)))
    assert np.mean(scores) >= 0.60


def test_limits_are_refused_by_name():
    with pytest.raises(InputError, match="such as 'a1' with 3,000"):
        Features(schema_of([3, 3000]))
    with pytest.raises(InputError, match="Lower `max_rows`"):
        central_tree(
            schema_of([3] * 9), Thresholds(n_clusters=2), np.zeros((9, 1), int), None, 2**30
        )
    for wrong in ({"n_clusters": 0}, {"epsilon": 1}, {"n_clusters": 2, "epsilon": float("nan")}):
        with pytest.raises(InputError, match=list(wrong)[-1]):
            Thresholds(**wrong)
