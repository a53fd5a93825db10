"""What drafting does with each kind of column, whoever holds its rows."""

import json
from bisect import bisect_right
from decimal import ROUND_FLOOR, Context, Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cctree.bins import quantities
from cctree.drafting import Routine, drafting_notes, fold_rare
from cctree.drafting.edges import Spread, merged_edges, round_edges
from cctree.schema import Attribute, Schema
from cctree.tables import (
    Draft,
    draft_schema,
    dump_schema,
    encode,
    read_table,
    settle_schema,
)
from protocols.errors import InputError

RANDOM = np.random.default_rng(0)
DAYS = pd.Series(pd.date_range("2015-01-01", "2024-12-31")).sample(600, random_state=0)
AMOUNTS = RANDOM.lognormal(8, 1.5, 600).round(2)


def table(cells, name="a"):
    return read_table(pd.DataFrame({name: list(cells), "plain": "x"}))


def settled(*parts, name="a", bins=None, **choices):
    drafts = [draft_schema(table(cells, name), bins) for cells in parts]
    schema = settle_schema(drafts, **choices)
    return schema, " ".join(drafting_notes(drafts, schema))


def shared(cells):
    """The draft that a party would send."""
    drafts = [draft_schema(table(cells))]
    schema, _ = fold_rare(drafts, settle_schema(drafts))
    return Draft.of_schema(Schema.from_json(json.loads(dump_schema(schema))), "draft.json")


def values_of(cells, schema):
    return [schema[0].values[code] for code in encode(table(cells), schema)[0]]


LEFT_OUT = {
    "name": ([f"person {n}" for n in range(40)], "an identifier"),
    "patientId": (list("abcde"), "an identifier"),
    "patient_id": ([f"P{n // 3}" for n in range(300)], "an identifier"),
    "customer_id": (RANDOM.integers(0, 10**6, 300), "an identifier"),
    "sales_id": ([f"{n * 997}.0" for n in range(300)], "an identifier"),
    "Invoice No": (RANDOM.integers(0, 10**6, 300), "an identifier"),
    "No": (range(1, 41), "an identifier"),
    "entry": (RANDOM.permutation(30_000)[:12_000], "an identifier"),
    "account": (RANDOM.integers(10**9, 10**10, 100), "an identifier"),
    "serial": ([f"S{n // 2}" for n in range(22_000)], "over 10,000"),
    "remark": ([f"rang on day {n} about a bill" for n in range(60)] + ["ok"] * 140, "free text"),
    "load": ([f"{n % 60} kg" for n in range(600)], "cannot be read"),
    "seen": ([*DAYS.dt.strftime("%d/%m/%Y"), *DAYS.dt.strftime("%m/%d/%Y")], "several ways"),
}


@pytest.mark.parametrize("name", LEFT_OUT)
def test_identifiers_and_free_text_are_left_out(name):
    cells, reason = LEFT_OUT[name]
    schema, notes = settled(cells, name=name)
    assert schema.names == ("plain",)
    assert f"Left out '{name}'" in notes and reason in notes
    assert ("`keep" in notes) == (len(set(cells)) <= 10_000)


CUT = {
    "weight": [*RANDOM.normal(70, 1, 2_000).round(1), "?"],
    "tenure": RANDOM.integers(0, 73, 2_000),
    "paid": RANDOM.choice(100_000, 300, replace=False) + 20_000,
    "year": range(1950, 2020),
    "gain": [0] * 900 + list(RANDOM.integers(100, 10**5, 100)),
    "change": RANDOM.normal(0, 1e-4, 500),
    "few": RANDOM.normal(70, 9, 15).round(1),
    "born": DAYS,
    "phone_calls": RANDOM.integers(0, 200, 500),
    "class_average": RANDOM.normal(70, 9, 300),
    "hours": [7] + [37.5] * 900 + list(range(40, 140)),
}


@pytest.mark.parametrize("name", CUT)
def test_amounts_and_dates_are_cut_and_no_bin_is_nearly_empty(name):
    schema, notes = settled(CUT[name], name=name)
    assert f"Cut '{name}' at {', '.join(schema[0].edges)}." in notes and "`bins" in notes
    codes = encode(table(CUT[name], name), schema)[0]
    assert np.bincount(codes)[: schema[0].ranked].min() > len(codes) / 25


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("a", [f"v{n % 500}" for n in range(5_000)]),
        ("zip", [10_000 + n % 500 * 97 for n in range(5_000)]),
        ("a", [f"{n % 500:03}" for n in range(5_000)]),
        ("store_id", [n % 500 for n in range(5_000)]),
    ],
)
def test_many_honest_categories_stay(name, cells):
    schema, notes = settled(cells, name=name)
    assert (len(schema[0].values), schema[0].ranked) == (500, 0)
    assert "500 categories" in notes
    codes = encode(table(cells, name), schema)[0]
    assert [schema[0].values[code] for code in codes] == list(map(str, cells))


def test_keep_overrules_a_suspicion():
    assert len(settled("abcde", name="id", keep=["id"])[0][0].values) == 5
    assert settled(CUT["tenure"], keep=["a"])[0][0].ranked == 0
    with pytest.raises(InputError, match="too many to keep"):
        settled(range(10_001), keep=["a"])


def test_a_table_of_nothing_but_identifiers_is_refused():
    with pytest.raises(InputError, match=r"No column .* 'id' looks like an identifier"):
        settle_schema([draft_schema(read_table(pd.DataFrame({"id": range(50)})))])


def test_edges_are_round_and_show_no_extreme_record():
    edges = settled(AMOUNTS)[0][0].bins
    assert all(len(str(int(edge)).rstrip("0")) <= 2 for edge in edges)
    ordered = np.sort(AMOUNTS)
    assert settled([-7654.3, *ordered[1:-1], 987_654_321.12])[0][0].bins == edges
    assert all(edge.endswith("-01-01") for edge in settled(DAYS)[0][0].edges)


FINITE = st.floats(-1e12, 1e12).filter(lambda number: not 0 < abs(number) < 1e-12)


@given(st.lists(FINITE | st.sampled_from([0.3, 0.07, 1000.0, 999.9999999999999]), min_size=1))
def test_a_spread_rounds_down_as_decimals_do(numbers):
    spread = Spread.of(np.array(numbers), np.ones(len(numbers), int))
    floors = [float(Context(6, ROUND_FLOOR).plus(Decimal(repr(number)))) for number in numbers]
    assert np.repeat(spread.points, spread.rows).tolist() == sorted(floors)
    if len(spread) > 1:
        edges = round_edges(spread, dated=False)
        assert edges == sorted(set(edges))
        assert len({bisect_right(edges, number) for number in numbers}) == len(edges) + 1


@pytest.mark.parametrize("sizes", [(3, 9_000), (6_000, 12_000), (11_000, 11_001)])
def test_the_schema_is_the_same_for_any_split_of_many_rows(sizes):
    random, rows = np.random.default_rng(1), 24_000
    frame = pd.DataFrame(
        {
            "amount": np.where(np.arange(rows) % 9, np.sort(random.normal(5, 90, rows)), np.nan),
            "number": random.permutation(2 * rows)[:rows],
            "paid": random.integers(0, 20_000, rows),
            "when": pd.date_range("2020-01-01", periods=rows, freq="77min").astype(str),
            "scale": np.sort(random.integers(1, 12, rows)),
        }
    )
    whole = settle_schema([draft_schema(read_table(frame))])
    assert whole.names == ("amount", "paid", "when", "scale")
    parts = [frame[: sizes[0]], frame[sizes[0] : sizes[1]], frame[sizes[1] :]]
    assert settle_schema([draft_schema(read_table(part)) for part in parts]) == whole
    halves = [draft_schema(read_table(half)) for half in (frame.iloc[:, :2], frame.iloc[:, 2:])]
    assert settle_schema(halves, vertical=True) == whole


@pytest.mark.parametrize(
    "form",
    ["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%Y-%m-%dT%H:%M:%SZ", "%b %d, %Y", "%d-%b-%y"],
)
def test_dates_are_read_however_they_are_written(form):
    cells, iso = DAYS.dt.strftime(form), settled(DAYS)[0]
    schema = settled(cells)[0]
    assert values_of(cells, schema) == values_of(DAYS, iso)
    early = read_table(pd.DataFrame({"a": cells, "plain": "x"}), schema=schema)
    assert np.array_equal(encode(early, schema), encode(table(DAYS), iso))


def test_dates_whose_day_and_month_could_be_swapped():
    months = pd.Series(pd.date_range("2015-01-01", periods=60, freq="MS"))
    for form in ("%m/%d/%Y", "%d/%m/%Y"):
        cells = months.dt.strftime(form)
        assert values_of(cells, settled(cells)[0]) == values_of(months, settled(months)[0])
    assert "month could come first" in settled(DAYS[DAYS.dt.day < 13].dt.strftime("%d/%m/%Y"))[1]


@pytest.mark.parametrize(
    "spelt",
    [
        "{:,.2f}".format,
        "${:,.2f}".format,
        lambda amount: f"{amount:.2f}".replace(".", ","),
        lambda amount: f"{amount:,.2f} €".translate(str.maketrans(",.", ".,")),
    ],
)
def test_amounts_are_read_however_they_are_written(spelt):
    cells = list(map(spelt, AMOUNTS))
    assert values_of(cells, settled(cells)[0]) == values_of(AMOUNTS, settled(AMOUNTS)[0])


@pytest.mark.parametrize(
    ("written", "text", "number"),
    [
        ("1234.5", "1,234", None),
        ("1234.5", "-.5e1", -5),
        ("1234.5", "inf", None),
        ("1,234.5", "1,23", None),
        ("1,234.5", "-$1,234", -1234),
        ("1,234.5", "12.5%", 12.5),
        ("1.234,5", "2.5", None),
        ("1.234,5", "1 234,5", 1234.5),
        ("2024-12-31", "02/01/1970", None),
        ("2024-12-31", "1970-02", 31),
        ("31/12/2024", "30/02/1970", None),
        ("12/31/2024", "2/1/70", 31),
    ],
)
def test_what_a_way_of_writing_reads(written, text, number):
    read = quantities(pa.array([text]), written)[0]
    assert np.isnan(read) if number is None else read == number


def test_chosen_bins():
    assert settled(["+2", "5.", "?"], bins={"a": [1]})[0][0].values == ("<1", ">=1", "?")
    assert settled(DAYS, bins={"a": ["2020-01-01"]})[0][0].values[0] == "<2020-01-01"
    for cells, edges in ((["12 kg"], [1]), (DAYS, [2020]), (AMOUNTS, ["2020-01-01"])):
        with pytest.raises(InputError, match="cannot be put in a bin"):
            settled(cells, bins={"a": edges})


def test_a_number_that_stands_for_a_missing_cell():
    entry = {"name": "a", "bins": [5], "values": ["low", "high", ""], "same": {"": ["-999"]}}
    assert values_of(["-999", "-998", ""], Schema.from_json([entry])) == ["", "low", ""]


@pytest.mark.parametrize(
    ("north", "south"),
    [
        (AMOUNTS, [*AMOUNTS * 3, *["NA"] * 12, "?"]),
        (AMOUNTS, [1, 2, 3] * 20),
        (AMOUNTS, map("{:,.0f}".format, AMOUNTS)),
        (DAYS, (DAYS - pd.Timedelta(days=900)).dt.strftime("%m/%d/%Y")),
        (DAYS, ["13/05/2024", "14/05/2024"] * 20),
    ],
)
def test_drafts_with_different_edges_merge_and_every_row_finds_its_bin(north, south):
    south = list(south)
    drafts = [shared(north), shared(south)]
    for schema in (settle_schema(drafts), settle_schema(drafts[::-1])):
        assert set(schema[0].bins) == {edge for d in drafts for edge in d.columns[0].given.bins}
        outside = set(values_of([*north, *south], schema)) - set(schema[0].intervals)
        assert outside == ({"NA", "(other)"} if "NA" in south else set())


@pytest.mark.parametrize(("cells", "word"), [(AMOUNTS, ">9000"), (DAYS, "0")])
def test_a_word_with_digits_stays_beside_the_bins(cells, word):
    schema = settle_schema([shared([*cells, *[word] * 50]), shared(cells)])
    assert values_of([word], schema) == [word]


def test_many_drafts_merge_into_few_edges():
    edges = merged_edges([[n, n + 100, n + 200] for n in range(50)])
    assert len(edges) == 11 and edges[0] < 50 and edges[-1] > 200


def test_day_first_and_month_first_are_never_mixed_up():
    british, american = (DAYS.dt.strftime(form) for form in ("%d/%m/%Y", "%m/%d/%Y"))
    with pytest.raises(InputError, match="could be mistaken for each other"):
        settle_schema([shared(british), shared(american)])
    with pytest.raises(InputError, match="Write a date such as 31/12/2024"):
        values_of(american[:40], settle_schema([shared([*british, "?"])]))
    assert "Left out 'a'" in settled(british, american[:30])[1]
    assert "'a' has dates spelt differently" in settled(DAYS, british)[1]


@pytest.mark.parametrize(
    "rising",
    [
        ["-1", "2", "2.5", "10"],
        ["Low", "Medium", "High"],
        ["None", "Mild", "Severe"],
        ["Strongly disagree", "Disagree", "Neutral", "Agree"],
        ["<18", "18-24", "25 to 64", "65+"],
        ["Under $9,000", "$9,000-$20,000", "Over $20,000"],
        ["0", "1", "2", "3+"],
        ["30/12/2023", "02/01/2024", "13/01/2024"],
    ],
)
def test_scales_are_put_in_order(rising):
    schema, notes = settled(["", *rising[::-1]] * 3)
    assert schema[0].values == (*rising, "") and schema[0].ranked == len(rising)
    assert "Took as ordered: 'a'" in notes


@pytest.mark.parametrize(
    ("name", "cells"),
    [("a", ["01", "02", "03"]), ("region", "123"), ("a", ["1-5", "3-8", "9+"]), ("a", "MFX")],
)
def test_labels_are_given_no_order(name, cells):
    schema, notes = settled(list(cells) * 3, name=name)
    assert (schema[0].ranked, notes) == (0, "")


def test_a_cell_that_no_bin_takes_is_named_unless_it_marks_a_gap():
    _, notes = settled([*AMOUNTS, "about 8", "#DIV/0!", "NA"])
    assert "no bin takes '#DIV/0!', 'about 8'." in notes


def test_only_guesses_that_change_the_result_are_told():
    frame = pd.DataFrame({"hair": [0, 1] * 150, "legs": [2, 4, 6] * 100, "zip": [*range(30)] * 10})
    drafts = [draft_schema(read_table(frame))]
    codes, order = drafting_notes(drafts, settle_schema(drafts))
    assert "'zip' as codes" in codes and "Took as ordered: 'legs'." in order
    assert isinstance(codes, Routine) and isinstance(order, Routine)
    assert drafting_notes(drafts, settle_schema(drafts), ranges=False) == (codes,)


def test_an_ordered_categorical_keeps_its_order():
    bands = pd.cut([5, 50, 500, np.nan], [0, 20, 100, 200, 1_000])
    frame = read_table(pd.DataFrame({"a": bands}))
    schema = settle_schema([draft_schema(frame)])
    assert schema[0].values == ("(0, 20]", "(20, 100]", "(100, 200]", "(200, 1000]", "")
    assert (schema[0].ranked, encode(frame, schema).tolist()) == (4, [[0, 1, 3, 4]])


def test_merging_keeps_an_order_or_says_that_it_is_lost():
    def merged(*attributes):
        drafts = [Draft.of_schema(Schema((a,)), "draft.json") for a in attributes]
        schema = settle_schema(drafts)
        return schema[0], " ".join(drafting_notes(drafts, schema))

    ranks = Attribute("a", ("pawn", "rook", "queen"), ordered=True)
    assert merged(Attribute("a", ("queen", "rook")), ranks)[0] == ranks
    attribute, notes = merged(ranks, Attribute("a", ("knight",)))
    assert not attribute.ordered and "no longer ordered" in notes
    codes = Attribute("a", ("1", "10", "2"))
    assert merged(codes, codes)[0] == codes
    scale = settle_schema([shared([1, 2, 10] * 10 + [11]), shared([3, 2] * 10)])[0]
    assert (scale.values, scale.ranked) == (("1", "2", "3", "10", "(other)"), 4)


@given(*[st.dictionaries(st.sampled_from("abcde"), st.integers(1, 12), min_size=1)] * 2)
def test_drafts_list_no_rare_value_and_every_partys_rows_encode(north, south):
    parts = [[v for v, rows in counts.items() for _ in range(rows)] for counts in (north, south)]
    schema = settle_schema(list(map(shared, parts))).only(["a"])
    common = {value for counts in (north, south) for value, rows in counts.items() if rows >= 10}
    assert set(schema[0].values) - {"(other)"} == common
    for cells in parts:
        assert values_of(cells, schema) == [c if c in common else "(other)" for c in cells]


@pytest.mark.parametrize("wrong", [["red"] * 10, [f"person {n}" for n in range(30)]])
def test_the_catch_all_does_not_take_a_wrong_column(wrong):
    schema = settle_schema([shared(["flu"] * 10 + ["kuru"])])
    with pytest.raises(InputError, match=r"not in the schema.*catch-all"):
        values_of(wrong, schema)
    assert encode(table(wrong), schema, unseen="mark")[0].min() == 2


def test_rare_is_judged_by_the_whole_of_a_partitioned_table():
    dask = pytest.importorskip("dask.dataframe")
    schema = Schema((Attribute("a", ("x", "(other)"), other="(other)"),))

    def codes(cells):
        return encode(read_table(dask.from_pandas(pd.DataFrame({"a": cells}), 3)), schema)

    assert codes(["y"] * 9).tolist() == [[1] * 9]
    with pytest.raises(InputError, match="catch-all"):
        codes(["y"] * 12)
