"""Composition on arrays against Table 2, homogenising, and the comparisons of section 3.5."""

import math
import tracemalloc
from collections import Counter
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cctree.algebra import check_term, compose_term, term_of, tree_of
from cctree.central import central_tree
from cctree.composition import merge
from cctree.composition.comparison import agreement, divergence
from cctree.composition.homogenise import homogenise
from cctree.composition.merge import TooLarge, compose_trees, structure
from cctree.composition.privacy import PrivacyCheck, estimate_leaks
from cctree.criterion import COMPOSED, PURE, SMALL, Thresholds
from cctree.schema import MAX_ATTRIBUTES, Schema
from protocols.errors import InputError
from tests.composition.support import (
    EVERY_ROW,
    SCHEMA,
    binary_schema,
    chain,
    leaves,
    sum_of,
    tree,
    trees,
)
from tests.support import sample

SEVERAL = st.lists(trees(), min_size=1, max_size=4)


@settings(max_examples=80)
@given(SEVERAL, st.sampled_from([1, 7, 1 << 16]), st.sampled_from([1, 3, 1000]))
def test_the_result_is_table_2s(inputs, batch, worth_copying):
    with patch.multiple(merge, _BATCH=batch, _WORTH_COPYING=worth_copying):
        composed = compose_trees(inputs)
    expected = tree_of(compose_term(sum_of(inputs)).result)
    assert leaves(composed) == leaves(expected)
    if len({structure(one).verdicts.tobytes() for one in inputs if len(one) > 1}) > 1:
        assert composed == expected


def test_real_trees_compose_as_table_2_has_it():
    schema, codes = sample("votes")
    inputs = [central_tree(schema, Thresholds(40), codes[:, i::3]) for i in range(3)]
    assert compose_trees(inputs) == tree_of(compose_term(sum_of(inputs)).result)


@given(SEVERAL, st.data())
def test_the_order_of_agents_does_not_matter(inputs, data):
    assert compose_trees(data.draw(st.permutations(inputs))) == compose_trees(inputs)


@given(SEVERAL)
def test_the_result_is_a_cctree_that_refines_every_input(inputs):
    composed = compose_trees(inputs)
    assert check_term(term_of(composed)).is_cctree
    assert set(composed.verdicts[composed.verdicts < 0]) == {COMPOSED}
    for own in inputs:
        assert (
            homogenise(own, composed)[composed.assign(EVERY_ROW)] == own.assign(EVERY_ROW)
        ).all()


@given(trees())
def test_a_tree_composed_with_itself_or_a_leaf_is_unchanged(one):
    assert compose_trees([one, one]) == compose_trees([tree(SCHEMA, SMALL), one]) == structure(one)


@given(SEVERAL)
def test_the_node_limit_is_exact(inputs):
    composed = compose_trees(inputs)
    with patch.object(merge, "_WORTH_COPYING", 2):
        assert compose_trees(inputs, len(composed)) == composed
    with pytest.raises(TooLarge, match="raise `min_size`"):
        compose_trees(inputs, len(composed) - 1)


def test_a_huge_product_is_refused_before_its_memory_is_spent():
    schema = Schema.of({name: map(str, range(5_000)) for name in "ab"})
    inputs = [chain(schema, [0]), chain(schema, [1])]
    tracemalloc.start()
    with pytest.raises(TooLarge, match="5,000,000 nodes"):
        compose_trees(inputs)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5_000_000


def test_deep_inputs_are_copied_as_they_would_be_rewritten():
    schema = binary_schema(120)
    inputs = [chain(schema, range(80)), chain(schema, range(119, 59, -1))]
    with patch.object(merge, "_WORTH_COPYING", 1000):
        rewritten = compose_trees(inputs)
    assert compose_trees(inputs) == rewritten


def test_the_deepest_trees_compose():
    schema = binary_schema(MAX_ATTRIBUTES)
    deep, shallow = chain(schema, range(MAX_ATTRIBUTES)), chain(schema, range(5))
    composed = compose_trees([deep, shallow])
    assert composed == structure(deep)
    assert homogenise(shallow, composed).tolist() == [0, 1, 2, 3, 4] + [5] * (MAX_ATTRIBUTES - 4)


def test_unusable_inputs_are_refused():
    on_a, on_c = chain(SCHEMA, [0]), chain(SCHEMA, [2])
    with pytest.raises(InputError, match="different schemas"):
        compose_trees([on_a, chain(binary_schema(1), [0])])
    with pytest.raises(InputError, match="splits twice on 'a'"):
        compose_trees([chain(SCHEMA, [0, 2, 0])])
    with pytest.raises(InputError, match="does not refine"):
        homogenise(on_a, on_c)


ROWS = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 1)), min_size=1, max_size=12)


@given(ROWS, ROWS)
def test_divergence_is_definition_16(first, second):
    p, q = ({r: n / len(rows) for r, n in Counter(rows).items()} for rows in (first, second))
    expected = sum(p[row] * (math.log(p[row] / q[row]) if row in q else 1) for row in p)
    found = divergence(np.array(first).T, np.array(second).T)
    assert found == pytest.approx(expected)
    assert found == 0 if p == q else found > 0


def test_theorem_6_holds_only_if_min_size_scales_with_the_rows():
    schema, codes = sample("votes")
    double = np.tile(codes, 2)
    own = central_tree(schema, Thresholds(20), codes)
    assert divergence(codes, double) == 0
    assert central_tree(schema, Thresholds(20), double) != own
    assert compose_trees([own, own]) == structure(central_tree(schema, Thresholds(40), double))


def test_agreement_runs_from_chance_to_one():
    on_a = chain(SCHEMA, [0])
    assert agreement(on_a, structure(on_a), EVERY_ROW) == 1
    assert agreement(on_a, tree(SCHEMA, PURE), EVERY_ROW) == 0
    assert 0 < agreement(on_a, chain(SCHEMA, [0, 1]), EVERY_ROW) < 1


@pytest.mark.parametrize(
    "use",
    [
        term_of,
        lambda one: compose_trees([one]),
        lambda one: homogenise(one, chain(SCHEMA, [0])),
        lambda one: homogenise(chain(SCHEMA, [0]), one),
        lambda one: estimate_leaks(one, EVERY_ROW, PrivacyCheck(sensitive=("a",))),
    ],
)
def test_a_tree_of_k_clusters_is_refused(use):
    with pytest.raises(InputError, match="are for the papers' tree"):
        use(central_tree(SCHEMA, Thresholds(1, n_clusters=3), EVERY_ROW))
