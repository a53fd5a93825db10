"""What holds for all terms: the semiring laws, and the theorems on both rewriting systems."""

from functools import reduce
from itertools import product
from operator import add

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cctree.algebra import (
    Block,
    Elements,
    Features,
    Term,
    check_term,
    compose_term,
    term_of,
    tree_of,
)
from cctree.algebra.relations import attribute_order, order_by, unify
from cctree.algebra.terms import defactorise, factorise
from cctree.algebra.trees import NotACCTree
from cctree.composition.merge import structure
from protocols.errors import InputError
from tests.composition.support import EVERY_ROW, SCHEMA, binary_schema, leaves, sum_of, terms, trees


def expressions(atoms):
    return st.recursive(
        st.sampled_from(atoms),
        lambda inner: st.builds(lambda x, y, z: x * y + z, inner, inner, inner),
        max_leaves=6,
    )


FEATURES = [Features.zero(SCHEMA), Features.one(SCHEMA), *Features.of(SCHEMA, "b")]
ELEMENTS = [Elements.zero(), Elements.one(), *map(Elements.named, "STU")]
TERMS = [
    f @ s for f, s in (*zip(FEATURES[:2], ELEMENTS[:2], strict=True), *product(FEATURES, ELEMENTS))
]


@pytest.mark.parametrize(
    "atoms", [FEATURES, ELEMENTS, TERMS], ids=["features", "elements", "terms"]
)
@given(data=st.data())
def test_the_laws_of_an_idempotent_commutative_semiring(atoms, data):
    x, y, z = (data.draw(expressions(atoms)) for _ in range(3))
    zero, one = atoms[:2]
    assert (x + y) + z == x + (y + z)
    assert (x * y) * z == x * (y * z)
    assert x + y == y + x
    assert x * y == y * x
    assert x * (y + z) == x * y + x * z
    assert x + zero == x * one == x + x == x
    assert x * zero == zero != one
    assert hash(x + y) == hash(y + x)


@given(expressions(ELEMENTS), expressions(ELEMENTS))
def test_elements_are_sets_under_union_and_intersection(x, y):
    def rows(elements):  # a row for each combination of data sets that it could be in
        every = ["", "S", "T", "U", "ST", "SU", "TU", "STU"]
        return {row for row in every if any(names <= set(row) for names in elements.intersections)}

    assert rows(x + y) == rows(x) | rows(y)
    assert rows(x * y) == rows(x) & rows(y)
    assert (x == y) == (rows(x) == rows(y))


def test_terms_over_different_schemas_do_not_mix():
    with pytest.raises(InputError, match="different schemas"):
        TERMS[1] + Features.one(binary_schema(2)) @ Elements.one()


@given(terms(consistent=False), st.integers(0, len(SCHEMA) - 1))
def test_factorising_keeps_the_term(term, attribute):
    assert defactorise(factorise(term, attribute)) == term


@given(terms())
def test_unification_orders_by_each_attribute_from_the_least_up(term):
    ordered = reduce(order_by, reversed(attribute_order(term)), term)
    assert set(unify(term).blocks) == set(ordered.blocks)
    assert unify(unify(term)).blocks == unify(term).blocks


@st.composite
def shuffled(draw, term):
    blocks = [Block(tuple(draw(st.permutations(f))), elements) for f, elements in term.blocks]
    return Term(term.schema, tuple(draw(st.permutations(blocks))))


@given(trees(), st.data())
def test_a_tree_goes_to_its_term_and_back(tree, data):
    assert check_term(term_of(tree)).is_cctree
    assert tree_of(term_of(tree)) == structure(tree)
    assert leaves(tree_of(data.draw(shuffled(term_of(tree))))) == leaves(tree)


@settings(max_examples=100)
@given(trees(), terms(consistent=False), st.integers(0, 1), st.data())
def test_table_1_accepts_just_the_terms_of_trees(tree, extra, dropped, data):
    term = Term.of(SCHEMA, term_of(tree).blocks[dropped:] + extra.blocks[:1])
    term = data.draw(shuffled(term))
    if check_term(term).is_cctree:
        assert leaves(tree_of(term)) == {frozenset(f) for f, _ in term.blocks or [((), None)]}
    else:
        with pytest.raises(NotACCTree):
            tree_of(term)


@pytest.mark.parametrize("system", [check_term, compose_term])
@given(terms())
def test_both_systems_terminate_within_a_few_steps_a_node(system, term):
    paths = [step.path for step in system(term).steps]
    assert max(map(len, paths)) <= len(SCHEMA)
    assert max(map(paths.count, paths)) <= 6


@given(terms(), st.data())
def test_the_order_of_blocks_and_features_does_not_matter(term, data):
    other = data.draw(shuffled(term))
    assert set(compose_term(other).result.blocks) == set(compose_term(term).result.blocks)
    assert tree_of(compose_term(other).result) == tree_of(compose_term(term).result)
    assert check_term(other).is_cctree == check_term(term).is_cctree


@given(terms())
def test_table_2_makes_a_cctree_that_takes_the_same_rows(term):
    def taken(some_term, row):
        matching = [s for features, s in some_term.blocks if all(row[j] == i for j, i in features)]
        return reduce(add, matching, Elements.zero())

    result = compose_term(term).result
    assert check_term(result).is_cctree
    assert all(taken(result, row) == taken(term, row) for row in EVERY_ROW.T.tolist())


@given(trees())
def test_table_2_leaves_a_tree_composed_with_itself_unchanged(tree):
    assert compose_term(term_of(tree) + term_of(tree)).result == term_of(tree)
    assert compose_term(sum_of([tree, tree])).result == sum_of([tree, tree])


def test_table_2_refuses_a_block_that_no_row_can_be_in():
    a0, a1 = Features.of(SCHEMA, "a")
    with pytest.raises(InputError, match="a0 · a1, which gives one attribute two values"):
        compose_term(a0 * a1 @ Elements.named("S"))
