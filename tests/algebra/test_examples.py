"""The second paper's worked examples."""

from cctree.algebra import (
    Elements,
    Features,
    check_term,
    compose_term,
    parse_term,
    term_of,
    tree_of,
)
from cctree.algebra.relations import (
    attribute_order,
    blocks_divided,
    components,
    derivative,
    divides,
    initial,
    is_well_formed,
    order_by,
    split,
    unify,
)
from cctree.algebra.terms import defactorise, factorise
from cctree.composition.merge import compose_trees, structure
from cctree.criterion import PURE
from cctree.schema import Schema
from tests.composition.support import tree

SHAPES = Schema.of({"color": "rb", "size": "sl", "shape": "ct"})
COLOR, SIZE, SHAPE = range(3)
R, B, SMALL = (COLOR, 0), (COLOR, 1), (SIZE, 0)
AB = Schema.of({"A": ["a1", "a2"], "B": ["b1", "b2"]})
TAU = "r · s ⋄ S + r · c ⋄ S + b · s ⋄ S"


def shapes(text):
    return parse_term(text, SHAPES)


def rules(derivation):
    return [step.rule for step in derivation.steps]


def test_example_1_is_the_term_of_figure_1():
    schema = Schema.of({"color": ["red", "blue"], "size": ["small", "large"]})
    (red, blue), (small, large) = Features.of(schema, "color"), Features.of(schema, "size")
    rows = Elements.named("S")
    figure = tree(schema, 0, PURE, 1, PURE, PURE)
    assert str(term_of(figure)) == "red ⋄ S + blue · small ⋄ S + blue · large ⋄ S"
    assert term_of(figure) == red @ rows + blue * small @ rows + blue * large @ rows
    assert tree_of(red @ rows + blue * ((small + large) @ rows)) == structure(figure)


def test_example_2_factorises_and_defactorises():
    factorised = factorise(shapes(TAU), COLOR)
    assert str(factorised) == "r · (s ⋄ S + c ⋄ S) + b · s ⋄ S"
    assert str(defactorise(factorised)) == str(shapes(str(factorised))) == TAU


def test_example_3_orders_the_attributes():
    assert blocks_divided(shapes(TAU)) == {SHAPE: 1, SIZE: 2, COLOR: 3}
    assert attribute_order(shapes(TAU)) == [COLOR, SIZE, SHAPE]


def test_example_4_unifies():
    assert str(unify(shapes(TAU))) == TAU
    assert str(unify(shapes("s · b ⋄ S + c · r ⋄ S + s · r ⋄ S"))) == TAU


def test_example_5_has_two_components():
    parts = {first: str(part) for first, part in components(shapes(TAU)).items()}
    assert parts == {R: "r · s ⋄ S + r · c ⋄ S", B: "b · s ⋄ S"}


def test_example_6_tells_a_cctree_from_another_term():
    stuck = check_term(parse_term("a1 ⋄ S + b1 ⋄ S", AB))
    assert not stuck.is_cctree
    assert str(stuck) == "a1 ⋄ S + b1 ⋄ S  is stuck: it is not well formed"
    passed = check_term(parse_term("a1 ⋄ S + a2 ⋄ S", AB))
    assert passed.is_cctree
    assert list(passed.lines()) == [
        "a1 ⋄ S + a2 ⋄ S  (3)→  S : S",
        "  [a1] S  (1)→  ∅",
        "  [a2] S  (1)→  ∅",
    ]


def test_example_7_splits_the_block_without_a_color():
    term = shapes("r · s ⋄ S + c ⋄ S + b ⋄ S")
    assert not is_well_formed(term)
    assert str(split(term)) == "r · s ⋄ S + r · c ⋄ S + b · c ⋄ S + b ⋄ S"
    assert split(term) == shapes("r · s ⋄ S + (r + b) · c ⋄ S + b ⋄ S")


def test_example_8_composes_two_trees():
    term = parse_term("a1 ⋄ S + a2 ⋄ S + b1 ⋄ S' + b2 ⋄ S'", AB)
    assert not check_term(term).is_cctree
    derivation = compose_term(term)
    assert rules(derivation) == [4, 2, 3, *[4, 2, 3, 1, 1] * 2]
    assert str(derivation.result) == " + ".join(
        f"{a} · {b} ⋄ (S + S')" for a in ("a1", "a2") for b in ("b1", "b2")
    )
    assert derivation.result == parse_term("(a1 + a2) · (b1 · (S + S') + b2 · (S + S'))", AB)
    assert check_term(derivation.result).is_cctree
    on_a, on_b = tree(AB, 0, PURE, PURE), tree(AB, 1, PURE, PURE)
    assert compose_trees([on_b, on_a]) == tree_of(derivation.result)


def test_definition_5_moves_an_attribute_to_the_front():
    assert str(order_by(shapes(TAU), SIZE)) == "s · r ⋄ S + r · c ⋄ S + s · b ⋄ S"


def test_definitions_8_to_10():
    assert [divides(j, shapes(TAU)) for j in range(3)] == [True, False, False]
    assert not divides(COLOR, shapes("S"))
    assert initial(shapes(TAU)) == {R, B}
    assert initial(shapes("S + s · r ⋄ S")) == {None, SMALL}
    assert str(derivative(shapes(TAU))) == "s ⋄ S + c ⋄ S"
    assert str(derivative(shapes("r ⋄ S"))) == "S"
    assert str(derivative(shapes("S"))) == "0"


def test_definition_13_wants_every_value_of_one_attribute():
    texts = {TAU: True, "S + S'": True, "r ⋄ S": False, "r ⋄ S + b ⋄ S + S": False}
    assert {text: is_well_formed(shapes(text)) for text in texts} == texts


def test_table_1_says_where_it_is_stuck():
    stuck = check_term(shapes(TAU)).stuck
    assert [(step.path, str(step.term)) for step in stuck] == [
        ((R,), "s ⋄ S + c ⋄ S"),
        ((B,), "s ⋄ S"),
    ]


def test_a_missing_value_gets_an_empty_cluster():
    result = compose_term(shapes("r ⋄ S")).result
    assert str(result) == "r ⋄ S + b ⋄ ∅"
    assert result == shapes("r ⋄ S")
    assert check_term(shapes(str(result))).is_cctree
