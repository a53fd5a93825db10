"""Drafting, settling, saving and applying a schema."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cctree.samples import SAMPLES, sample_path
from cctree.schema import Attribute, Schema
from cctree.tables import (
    Draft,
    draft_schema,
    dump_schema,
    encode,
    held_attributes,
    load_schema,
    read_table,
    settle_schema,
)
from protocols.errors import InputError
from tests.support import sample


def table(**columns):
    return read_table(pd.DataFrame(columns))


def draft(bins=None, **columns):
    return pickle.loads(pickle.dumps(draft_schema(table(**columns), bins)))


@pytest.mark.parametrize("name", SAMPLES)
def test_bundled_tables_read_as_pandas_reads_them(name):
    schema, codes = sample(name)
    frame = pd.read_csv(sample_path(name), dtype=str, keep_default_na=False)
    for attribute, row in zip(schema, codes, strict=True):
        assert attribute.values == tuple(sorted(set(frame[attribute.name])))
        assert np.array(attribute.values)[row].tolist() == frame[attribute.name].tolist()


@given(st.lists(st.tuples(*[st.sampled_from(["", "?", "NA", "b", "10", "9"])] * 2), min_size=1))
def test_the_schema_does_not_depend_on_who_holds_which_rows(rows):
    frame = pd.DataFrame(rows, columns=["q", "p"])
    first, second = frame[: len(rows) // 2], frame[len(rows) // 2 :][["p", "q"]]
    drafts = [draft_schema(read_table(part)) for part in (first, second.rename(columns=str.upper))]
    assert settle_schema(drafts) == Schema.of({name: sorted(set(frame[name])) for name in "qp"})


def test_horizontal_drafts_need_the_same_columns():
    with pytest.raises(InputError, match=r"has 'b' and only .* has 'c'.*partition='vertical'"):
        settle_schema([draft(a=["x"], b=["x"]), draft(a=["x"], c=["x"])])


def test_a_column_that_both_hold_goes_to_the_second_party():
    drafts = [draft(both=["x"], a=["x"]), draft(b=["x"], Both=["y"], c=["x"])]
    schema = settle_schema(drafts, vertical=True)
    assert schema == Schema.of({"a": "x", "b": "x", "Both": "y", "c": "x"})
    assert held_attributes(drafts[0].names, schema) == [0, 2]


def test_some_table_must_have_rows():
    with pytest.raises(InputError, match="no rows"):
        settle_schema([draft(a=[])])


ALIKE = [
    ("Yes", "yes"),
    ("1", "1.0"),
    ("AA", "Aa"),
    ("1,5", "1.5"),
    ("a  b", "a b"),
    (">50K", ">50K."),
    ("don't", "don’t"),
    ("A", "Ａ"),
]


@pytest.mark.parametrize(("one", "other"), ALIKE)
def test_look_alikes_need_a_choice_that_the_schema_records(one, other):
    both = table(a=[one, other, other])
    for drafts in ([draft_schema(both)], [draft(a=[one]), draft(a=[other, other])]):
        with pytest.raises(InputError, match=r"look alike.*merge=\['a'\].*keep=\['a'\]") as refusal:
            settle_schema(drafts)
        assert repr(one) in str(refusal.value) and repr(other) in str(refusal.value)
        merged, kept = settle_schema(drafts, merge=["A"]), settle_schema(drafts, keep=["a"])
        assert merged[0] == Attribute("a", (other,), spellings="merge")
        assert kept[0] == Attribute("a", (one, other), spellings="keep")
        assert encode(both, merged).tolist() == [[0, 0, 0]]
        assert encode(both, kept).tolist() == [[0, 1, 1]]


def test_one_refusal_names_every_column_with_look_alikes():
    with pytest.raises(InputError, match=r"merge=\['a', 'b'\]"):
        settle_schema([draft(a=["x", "X"], b=["y", "Y"])])


def test_leading_zeros_are_in_doubt_only_between_tables():
    assert settle_schema([draft(a=["007", "7"])])[0].values == ("007", "7")
    with pytest.raises(InputError, match="look alike: '007', '7'"):
        settle_schema([draft(a=["007"]), draft(a=["7"])])


def test_drafts_that_disagree():
    def reviewed(attribute):
        return Draft.of_schema(Schema((attribute,)), "draft.json")

    with pytest.raises(InputError, match="One draft merges"):
        settle_schema([reviewed(Attribute("a", ("x",), spellings=s)) for s in ("merge", "keep")])


@given(
    st.lists(st.floats(-1e6, 1e6), min_size=1),
    st.lists(st.integers(-3, 3), min_size=1, unique=True).map(sorted),
)
def test_a_number_falls_in_the_bin_after_the_edges_that_it_reaches(numbers, edges):
    frame = pd.DataFrame({"a": [*numbers, *edges, None]})
    schema = settle_schema([draft_schema(read_table(frame), {"A": edges})])
    expected = [sum(number >= edge for edge in edges) for number in (*numbers, *edges)]
    for read in (read_table(frame), read_table(frame, schema=schema)):
        assert encode(read, schema).tolist() == [[*expected, len(edges) + 1]]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("z", "row 2, column 'a': 'z' is not in the schema.*'x', 'y'"),
        ("", "an empty cell is not in the schema"),
        ("X", "looks like 'x'.*merge"),
        ("\x1b[2J", r"'\\x1b\[2J'"),
    ],
)
def test_a_value_outside_the_schema_is_placed(cell, message):
    with pytest.raises(InputError, match=message):
        encode(table(a=["x", cell]), Schema.of({"a": "xy"}))


@pytest.mark.parametrize("width", [2, 255, 256])
def test_marking_and_encoding_some_attributes(width):
    schema = Schema.of({"absent": "x", "a": [f"v{n}" for n in range(width)]})
    held = table(A=["v1", "new"])
    assert encode(held, schema, [1], unseen="mark").tolist() == [[0, 0], [1, width]]
    with pytest.raises(InputError, match="lacks the schema's column 'absent'"):
        encode(held, schema)


def test_a_schema_file_keeps_everything(tmp_path):
    schema = Schema(
        (
            Attribute("é\u202e", ("", '"', "\x9b", "\U000e0001"), spellings="keep"),
            Attribute("age", ("child", "adult", "?"), (17.5,), "merge"),
            Attribute("sex", ("F", ""), same=(("f", "F"), ("female", "F")), other=""),
            Attribute.binned("seen", ["1969-07-01", "2024-01-01"], "31/12/2024"),
        )
    )
    text = dump_schema(schema)
    (tmp_path / "s.json").write_text(text, encoding="utf-8-sig")
    assert load_schema(tmp_path / "s.json") == schema
    assert text.replace("\n", "").isprintable()


def test_bins_alone_name_their_intervals():
    schema = Schema.from_json([{"name": "age", "bins": [18, 65]}])
    assert schema[0].values == ("<18", "18 to <65", ">=65")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[", "not valid JSON"),
        pytest.param("[" * 100_000, "nested", id="deep"),
        ("{}", "is a list"),
        ('[{"name": "a", "values": [1]}]', "in quotes"),
        ('[{"name": "a", "values": ["\\ud800"]}]', "in quotes"),
        ('[{"name": "a", "values": ["x", "x "]}]', "list it once"),
        ('[{"name": "a", "values": ["x"]}, {"name": "A", "values": ["x"]}]', "list it once"),
        ('[{"name": "a", "values": ["x", "X"], "spellings": "merge"}]', "list it once"),
        ('[{"name": "a", "values": ["x"], "spellings": true}]', '"merge" or "keep"'),
        ('[{"name": "a", "bins": [2, 1]}]', "rising order"),
        ('[{"name": "a", "bins": [1, 1, 1]}]', "rising order"),
        ('[{"name": "a", "bins": [NaN]}]', "list of numbers"),
        ('[{"name": "a", "bins": [1, "2024-01-01"]}]', "must all be numbers"),
        ('[{"name": "a", "bins": ["2024-13-01"]}]', "'2024-13-01' is neither"),
        ('[{"name": "a", "bins": [1], "written": "31/12/2024"}]', "must all be dates"),
        ('[{"name": "a", "bins": [1], "written": "roman"}]', "is one of"),
        ('[{"name": "a", "values": ["x"], "orderd": true}]', "Did you mean ordered"),
        ('[{"name": "a", "values": ["x"], "same": {"y": ["z"]}}]', "names 'y', which is not"),
        ('[{"name": "a", "values": ["x", "y"], "same": {"x": ["z"], "y": ["z"]}}]', "once"),
        ('[{"name": "a", "values": ["x"], "other": "y"}]', "names 'y', which is not"),
        ('[{"name": "a", "bins": [5], "values": ["low"]}]', "each of its 2 intervals"),
        ('[{"name": "a", "bins": [5], "values": ["1", "2"]}]', "bare number"),
    ],
)
def test_a_faulty_schema_file(tmp_path, text, message):
    (tmp_path / "s.json").write_text(text)
    with pytest.raises(InputError, match=f"s.json.*{message}"):
        load_schema(tmp_path / "s.json")


def test_order_and_description_are_saved():
    grade = Attribute("grade", ("low", "high", "NA", ""), ordered=True)
    schema = Schema((grade, Attribute.binned("age", [18, 65.5]), Attribute("churn", ("n", "y"))))
    schema = schema.describing(["Churn"])
    assert [(a.ranked, a.described) for a in schema] == [(2, False), (3, False), (0, True)]
    assert schema[1].edges == ("18", "65.5")
    assert Schema.from_json(schema.to_json()) == schema
    with pytest.raises(InputError, match="no column 'chrun'"):
        schema.describing(["chrun"])
    with pytest.raises(InputError, match="at least one to cluster on"):
        schema.only(["churn"])
