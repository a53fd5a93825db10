"""The shuffle keeps items whole, and neither party alone decides their order."""

import threading
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocols.columns import Columns
from protocols.ot import benes
from protocols.ot import shuffle as shuffle_module
from protocols.ot.blocks import random_array
from protocols.ot.dealing import ColumnShares, held_by
from protocols.ot.shuffle import shuffle, shuffled_cells
from protocols.ot.transfers import Transfers
from tests.support import in_threads


def both(function):
    """Run function(transfers, me) on both sides."""
    return in_threads([lambda network: function(Transfers(network), network.me)] * 2)


@given(st.integers(1, 6).flatmap(lambda depth: st.permutations(range(1 << depth))))
def test_the_switches_carry_out_any_permutation(targets):
    wires = np.arange(len(targets))
    spans = benes.spans(len(targets).bit_length() - 1)
    for span, swaps in zip(spans, benes.route(np.array(targets)), strict=True):
        first, second = benes.sides(wires, span)
        change = (first ^ second) * swaps.reshape(first.shape)
        first ^= change
        second ^= change
    assert wires[targets].tolist() == list(range(len(targets)))


def test_items_stay_whole_and_every_order_is_as_likely():
    held_by_second = np.array([False, True] * 3 + [True] * 70)
    bits, second = random_array((2, len(held_by_second), 3), np.uint8) & 1
    bits[:6] = np.repeat(np.eye(3), 2, axis=0)
    second[~held_by_second] = 0

    def shuffles(transfers, me):
        return [shuffle(transfers, (bits ^ second, second)[me], held_by_second) for _ in range(240)]

    orders = Counter()
    for one, other in zip(*both(shuffles), strict=True):
        order = (one ^ other)[:6:2].argmax(axis=0)
        assert (one ^ other == bits[:, order]).all()
        orders[tuple(order)] += 1
    assert len(orders) == 6
    assert min(orders.values()) > 10  # of 40 expected: fails once in 10^8 runs


@pytest.mark.parametrize("permuter", [0, 1])
def test_one_partys_permutation_is_enough_to_move_the_items(monkeypatch, permuter):
    bits, mine = np.eye(40, dtype=np.uint8), threading.local()
    fresh = shuffle_module._random_permutation
    monkeypatch.setattr(
        shuffle_module, "_random_permutation", lambda n: fresh(n) if mine.moves else np.arange(n)
    )

    def run(transfers, me):
        mine.moves = me == permuter
        return shuffle(transfers, bits * (me == 0), np.zeros(40, bool))

    one, other = both(run)
    assert (one ^ other != bits).any()
    assert 0.4 < one.mean() < 0.6  # a share does not show where the items went


def test_shuffled_cells_add_up_to_the_items_indicators():
    widths, owners = np.array([3, 1, 2, 3, 300]), np.array([0, 1, 1, 2, 2])
    codes = np.random.default_rng(0).integers(widths[:, None], size=(5, 70)).astype(np.uint16)
    whole = [Columns(codes, widths, owners).indicators(j, slice(None)) for j in range(5)]
    masks = {j: random_array(whole[j].shape, np.uint8) for j in (3, 4)}

    def run(transfers, me):
        own = Columns(codes * (owners == me)[:, None], widths, owners)
        dealt = {j: whole[j] - mask if me else mask for j, mask in masks.items()}
        return shuffled_cells(transfers, ColumnShares(own, me, held_by(own, (0, 1)), dealt), 10)

    expected = np.vstack([indicators[1:] for indicators in whole]).T
    cells = (sum(both(run)) % 2**10).tolist()
    assert sorted(cells) == sorted(expected.tolist())
    assert cells != expected.tolist()
