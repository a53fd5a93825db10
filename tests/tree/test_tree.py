"""The criterion, the central tree and tree.json."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from cctree.central import central_tree
from cctree.criterion import (
    MAX_ROWS,
    ONE,
    PURE,
    SMALL,
    TOLERANCE,
    Thresholds,
    score_bits,
    xlogx,
)
from cctree.tree import growth
from cctree.tree.file import dump_tree
from cctree.tree.tree import Tree
from protocols.errors import InputError
from tests.reference import judged, naive_verdicts, schema_of, tables
from tests.support import sample


@pytest.mark.parametrize(
    ("name", "min_size", "expected"),
    [
        ("mushroom", 50, (606, 74, 121, 6)),
        ("votes", 20, (82, 27, 28, 7)),
        ("nursery", 50, (1066, 346, 346, 6)),
        ("splice", 20, (427, 89, 89, 6)),
        ("adult", 50, (3550, 390, 581, 7)),
    ],
)
def test_reference_values(name, min_size, expected):
    schema, codes = sample(name)
    tree = central_tree(schema, Thresholds(min_size), codes)
    splits, large = (tree.verdicts >= 0).sum(), (tree.verdicts != SMALL).sum()
    assert (len(tree), splits, large, len(tree.levels)) == expected


@given(tables())
def test_central_tree_follows_the_definition(table):
    tree = central_tree(*table)
    assert tree.verdicts.tolist() == naive_verdicts(*table)
    assert (tree.sizes == tree.with_sizes(tree.count(tree.assign(table[2]))).sizes).all()


def test_xlogx_is_within_its_band_for_every_count_to_2_24_and_samples_beyond():
    beyond = np.append(np.random.default_rng(0).integers(2**24, MAX_ROWS, 2**20), MAX_ROWS)
    lowest = highest = 0
    for x in [*np.split(np.arange(1, 2**24 + 1), 16), beyond]:
        errors = xlogx(x) / ONE / x - np.log2(x)
        lowest, highest = min(lowest, errors.min()), max(highest, errors.max())
    assert xlogx(np.array([0])) == 0
    assert highest - lowest < 2.4e-7 < TOLERANCE / ONE < 1e-6 - 2.4e-7


@pytest.mark.parametrize("scale", [1, 1000, 7_654_321])
@pytest.mark.parametrize("order", [1, -1])
def test_unlike_counts_that_tie_go_to_the_earlier_attribute(scale, order):
    counts = np.array([[6, 1, 1, 1, 1, 1, 1], [3, 3, 2, 2, 2, 0, 0]])[::order] * scale
    assert judged(schema_of([7, 7]), 0.3, counts.reshape(1, -1)) == 0


def test_a_millionth_of_a_bit_decides():
    half, off = 5_000_000, 6_000  # 1 - H = 1.04e-6
    counts = np.array([[half + off, half - off, half, half]])
    assert judged(schema_of([2, 2]), 0.3, counts) == 1
    assert judged(schema_of([2]), 1.0, counts[:, 2:]) == PURE
    assert judged(schema_of([2]), 1.0 - 1.01e-6, counts[:, 2:]) == 0


def test_rows_that_would_overflow_are_refused():
    assert score_bits(schema_of([4] * 100), MAX_ROWS) <= 64
    for widths, rows in [([2], MAX_ROWS + 1), ([16] * 2000, MAX_ROWS)]:
        with pytest.raises(InputError, match="at most"):
            score_bits(schema_of(widths), rows)


def test_too_many_nodes_are_refused(monkeypatch):
    monkeypatch.setattr(growth, "MAX_NODES", 100)
    with pytest.raises(InputError, match="Raise `min_size`"):
        central_tree(sample("car")[0], Thresholds(), sample("car")[1])


@given(tables())
def test_tree_file_round_trip(table):
    tree = central_tree(*table)
    for stored in (tree, replace(tree, sizes=None)):
        loaded = Tree.parse(dump_tree(stored))
        assert (loaded, loaded.thresholds) == (tree, tree.thresholds)
        assert np.array_equal(loaded.sizes, stored.sizes)


def test_format_1_opens():
    text = """{"format": 1, "min_size": 20, "purity": 0.3, "more": "keys",
     "schema": [{"name": "colour", "values": ["blue", "red"]}],
     "root": {"split": "colour", "children": {
       "blue": {"leaf": "pure", "cluster": 0}, "red": {"leaf": "small", "cluster": 1}}}}"""
    tree = Tree.parse(text)
    assert tree.verdicts.tolist() == [0, PURE, SMALL]
    assert json.loads(dump_tree(tree)) | {"more": "keys"} == json.loads(text)


def test_a_tree_deeper_than_python_recurses():
    verdicts = np.column_stack((np.arange(1200), np.full(1200, PURE))).ravel()
    tree = Tree(schema_of([2] * 1200), Thresholds(), np.append(np.delete(verdicts, 1), [PURE] * 2))
    assert len(tree.levels) > 1000
    assert Tree.parse(dump_tree(tree)) == tree


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not valid JSON"),
        ("[]", "not a tree"),
        ('{"format": 3}', "upgrade"),
        ("[" * 100_000, "nested"),
    ],
    ids=["empty", "list", "newer", "nested"],
)
def test_other_files_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        Tree.parse(text)
