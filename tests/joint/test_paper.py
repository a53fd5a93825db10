"""Algorithms 1-8 give the central tree, and reveal what the docs say."""

import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cctree.central import central_tree
from cctree.criterion import Thresholds
from cctree.samples import SAMPLES
from protocols.backends.plain import PlainRatios
from protocols.errors import InputError
from tests.parties import deal, halves, run_in_processes, run_in_threads
from tests.reference import naive_verdicts, schema_of, tables
from tests.support import sample


def check(cases, **choices):
    """Each case is a bundled table's name, min_size, and how to deal it."""
    deals, expected = [], []
    for name, min_size, how in cases:
        schema, codes = sample(name)
        how = {"owners": halves(schema)} if how == "vertical" else {"cuts": how}
        deals.append(deal(schema, Thresholds(min_size), codes, protocol="paper", **how, **choices))
        expected.append(central_tree(schema, Thresholds(min_size), codes))
    for case, outcomes, tree in zip(cases, run_in_processes(deals), expected, strict=True):
        assert all(outcome.tree == tree for outcome in outcomes), case
        assert outcomes[0].tree.sizes is None


@pytest.mark.parametrize("backend", ["mpyc", "plain"])
@pytest.mark.parametrize("how", [None, "vertical"])
def test_central_tree_on_all_eight_sets(backend, how):
    check([(name, 50, how) for name in SAMPLES], backend=backend)


@pytest.mark.parametrize(("backend", "helpers"), [("mpyc", 0), ("mpyc", 1), ("plain", 1)])
def test_uneven_splits_and_a_party_without_rows(backend, helpers):
    ways = [[0], [3], [435], "vertical"]
    check([("votes", 20, how) for how in ways], backend=backend, helpers=helpers)


def test_paillier_on_a_small_horizontal_set():
    check([("zoo", 30, None)], backend="paillier")


def test_paillier_says_that_few_digits_can_change_a_vertical_tree():
    schema, codes = sample("zoo")
    choices = {"protocol": "paper", "backend": "paillier", "digits": 1, "owners": halves(schema)}
    first, second = run_in_threads(*deal(schema, Thresholds(60), codes, **choices))
    assert first.tree == second.tree == central_tree(schema, Thresholds(60), codes)
    assert "may differ" in first.notes[0]


@pytest.mark.parametrize(
    ("min_size", "how", "remedy"),
    [(20, {"owners": [0, 1], "digits": 7}, "`digits`"), (10**6, {}, "`min_size`")],
)
def test_paillier_refuses_beforehand_what_would_take_hours(min_size, how, remedy):
    table = schema_of([2, 2]), Thresholds(min_size), np.zeros((2, 0), np.uint8)
    with pytest.raises(InputError, match=remedy):
        deal(*table, protocol="paper", backend="paillier", **how)


@pytest.mark.parametrize("ones", [(10_008, 10_008, 10_000), (10_008, 10_001, 10_000)])
def test_near_ties_do_not_depend_on_who_holds_the_columns(ones):
    codes = (np.arange(20_000) < np.array(ones)[:, None]).astype(np.uint8)
    table = schema_of([2, 2, 2]), Thresholds(20_000), codes
    roots = {
        run_in_threads(*deal(*table, protocol="paper", backend="plain", owners=owners))[
            0
        ].tree.verdicts[0]
        for owners in product((0, 1), repeat=3)
    }
    assert roots == {2 if ones[0] == ones[1] else 1}


@given(tables(), st.data())
def test_any_table_and_split(table, data):
    schema, _, codes = table
    owners = data.draw(st.lists(st.integers(0, 1), min_size=len(schema), max_size=len(schema)))
    central = central_tree(*table)
    for how in (
        {"cuts": [data.draw(st.integers(0, codes.shape[1]))]},
        {"owners": owners, "label_receivers": (0,)},
    ):
        plan, holdings = deal(*table, protocol="paper", backend="plain", reveal_sizes=True, **how)
        first, second = run_in_threads(plan, holdings)
        assert first.tree.verdicts.tolist() == naive_verdicts(*table)
        assert first.tree.sizes.tolist() == second.tree.sizes.tolist() == central.sizes.tolist()
    assert (first.labels["party 0"].clusters == central.assign(codes)).all()
    assert not second.labels


def test_the_proportions_give_the_partners_counts_away(monkeypatch):
    seen, wap = [], PlainRatios.weighted_averages
    monkeypatch.setattr(
        PlainRatios, "weighted_averages", lambda *args: seen.append(wap(*args)) or wap(*args)
    )
    schema, codes = sample("votes")
    run_in_threads(*deal(schema, Thresholds(), codes, protocol="paper", backend="plain"))
    root = seen[0][0]
    size = math.lcm(*(proportion.denominator for proportion in root))
    assert size == codes.shape[1]
    assert (root[: schema.widths[0]] * size == np.bincount(codes[0])).all()
