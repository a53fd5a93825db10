"""Writing terms and reading them back."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cctree.algebra import (
    Block,
    Elements,
    Features,
    Term,
    check_term,
    parse_term,
    rewriting,
    term_of,
    tree_of,
)
from cctree.algebra.notation import ASCII, CONSTANTS, PAPER
from cctree.algebra.parsing import MAX_NESTING
from cctree.algebra.terms import factorise
from cctree.composition.merge import structure
from cctree.criterion import SMALL
from cctree.schema import MAX_ATTRIBUTES, Schema
from cctree.spelling import name_key, tidy
from protocols.errors import InputError
from tests.composition.support import SCHEMA, binary_schema, chain, terms, tree

AWKWARD = [*CONSTANTS, "", " ", "S", "S'", "a=b", "a + b", "⋄", '"', "\\", "é", "1.5", "\x1b[2J"]
NAMES = st.sampled_from(AWKWARD) | st.text(max_size=4)
VALUES = st.lists(NAMES, min_size=1, max_size=3, unique_by=tidy)
SCHEMAS = st.lists(
    st.tuples(NAMES, VALUES), min_size=1, max_size=3, unique_by=lambda entry: name_key(entry[0])
).map(lambda entries: Schema.of(dict(entries)))


@settings(max_examples=150)
@given(SCHEMAS.flatmap(lambda schema: terms(schema, NAMES, consistent=False)))
def test_any_text_survives_the_round_trip(term):
    for notation in (PAPER, ASCII):
        text = term.write(notation)
        assert parse_term(text, term.schema).blocks == term.blocks
        assert parse_term(factorise(term, 0).write(notation), term.schema) == term
        assert text.isprintable()
    assert text.isascii()


def test_features_are_qualified_when_attributes_share_values():
    term = term_of(chain(binary_schema(2), [1, 0]))
    assert term.write(ASCII) == "x1=n @ S + x1=y * x0=n @ S + x1=y * x0=y @ S"


def test_the_text_means_what_the_operators_do():
    (a0, a1), (c0, c1) = Features.of(SCHEMA, "a"), Features.of(SCHEMA, "c")
    s, t = Elements.named("S"), Elements.named("T")
    expected = {
        "(a0 + a1) * (c0 + 1) @ S * (T + 0)": (a0 + a1) * (c0 + Features.one(SCHEMA)) @ (s * t),
        "a = a0 * (S + c1 @ T) + 0 * c0 @ S": a0 * (s + c1 @ t),
        "(a0 @ S) * (c0 @ T + c1 @ 1)": (a0 @ s) * (c0 @ t + c1 @ Elements.one()),
        "a0*a0@S\r\n+ a0@S": a0 @ s,
        "0": Features.zero(SCHEMA) @ s,
    }
    for text, term in expected.items():
        assert parse_term(text, SCHEMA) == parse_term(str(term), SCHEMA) == term


def test_a_one_leaf_tree_round_trips():
    for schema, text in ((SCHEMA, "S"), (Schema.of({"size": "SML"}), "1 ⋄ S")):
        assert str(term_of(tree(schema, SMALL))) == text
        assert tree_of(parse_term(text, schema)) == structure(tree(schema, SMALL))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty or ends too early"),
        ("a0 @ S +", "ends too early"),
        ("a0 * (b0 @ S", "ends too early"),
        ("a0 @ S)", r"column 7 .*'\)' cannot stand here"),
        ("a0 @ S +\n a1 b0 @ S", "Line 2, column 5 .*'b0' cannot stand here"),
        ("a0 @ S @ S", "'@' cannot stand here"),
        ("a0 @ S + a1", "names no data set"),
        ("a0 @ a=a1", "expected a data set"),
        ("a0 + + a1", "expected a name"),
        ('"a0 @ S', "expected a name"),
        (r'"\q" @ S', "not a valid JSON string"),
        ("green @ S", "no value 'green'.*this schema"),
        ("a=b0 @ S", "attribute 'a' has no value 'b0'"),
        ("z=a0 @ S", "no attribute 'z'"),
        ("(" * (MAX_NESTING + 1), "nested more than"),
        ("*".join(["(a0 + a1)"] * 100) + " @ S", "limit of 10,000,000"),
    ],
    ids=lambda text: text[:20],
)
def test_a_malformed_term_gets_a_clear_error(text, message):
    with pytest.raises(InputError, match=message):
        parse_term(text, SCHEMA)


def test_a_value_of_several_attributes_must_be_qualified():
    with pytest.raises(InputError, match="NAME=VALUE"):
        parse_term("y @ S", binary_schema(2))


def test_the_deepest_term_is_read_and_made_a_tree(monkeypatch):
    depth = MAX_ATTRIBUTES
    schema = binary_schema(depth)
    text = "".join(f"x{j}=n @ S + x{j}=y * (" for j in range(depth)) + "S" + ")" * depth
    term = parse_term(text, schema)
    assert tree_of(term) == structure(chain(schema, range(depth)))
    backwards = Term(schema, tuple(Block(features[::-1], s) for features, s in term.blocks))
    assert tree_of(backwards) == tree_of(term)
    monkeypatch.setattr(rewriting, "MAX_WORK", 1_000_000)
    with pytest.raises(InputError, match="not rule by rule"):
        check_term(term)
