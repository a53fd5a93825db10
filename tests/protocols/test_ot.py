"""Each layer of oblivious transfer, between two parties over real sockets."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocols.errors import PeerError
from protocols.ot import base, ferret
from protocols.ot.blocks import low_bits, random_array
from protocols.ot.gilboa import EXPONENTS, Mersenne, cross_products
from protocols.ot.products import cross_terms
from protocols.ot.rings import Ring, Strings
from protocols.ot.transfers import Transfers
from protocols.packing import pack, packed_size, unpack
from tests.support import in_threads


def both(function):
    """Run function(transfers, me) on both sides."""
    return in_threads([lambda network: function(Transfers(network), network.me)] * 2)


@given(st.integers(1, 64), st.lists(st.integers(0, 2**64 - 1), max_size=20))
def test_packing_keeps_exactly_the_low_bits(width, values):
    data = pack(np.array(values, np.uint64), width)
    assert len(data) == packed_size(len(values), width)
    assert unpack(data, (len(values),), width).tolist() == [v % 2**width for v in values]


def test_base_receiver_gets_the_chosen_key_only():
    (zeros, ones), (choices, keys) = in_threads(
        [lambda n: base.send_keys(n, 1, 64), lambda n: base.receive_keys(n, 0, 64)]
    )
    chosen = choices[:, None] == 1
    assert (keys == np.where(chosen, ones, zeros)).all()
    assert (keys != np.where(chosen, zeros, ones)).all()
    assert 0 < choices.sum() < 64


def test_base_refuses_a_point_outside_the_group():
    def small_order(network):
        network.receive(0)
        network.send(0, bytes(32))

    with pytest.raises(PeerError, match="outside the group"):
        in_threads([lambda n: base.send_keys(n, 1, 1), small_order])


def test_ferret_stays_correlated_and_fresh_across_extensions():
    counts = [1, 0, ferret.OUTPUTS, 5000, ferret.OUTPUTS]

    def draw(transfers, _):
        sent = np.concatenate([transfers.sender.take(count) for count in counts])
        received = np.concatenate([transfers.receiver.take(count) for count in counts])
        return transfers.offset, sent, received

    first, second = both(draw)
    for (offset, sent, _), (_, _, received) in [(first, second), (second, first)]:
        choices = low_bits(received)
        assert (received == sent ^ choices[:, None] * offset).all()
        assert abs(choices.mean() - 0.5) < 0.005
        assert np.diff(np.sort(sent[:, 1])).all()
    assert (first[0] != second[0]).all()


def test_random_transfers_hide_the_other_pad():
    (zeros, ones), (choices, pads) = both(
        lambda transfers, me: (transfers.send, transfers.receive)[me](20_000, 3)
    )
    assert (pads == np.where(choices[:, None], ones, zeros)).all()
    assert len(np.unique(zeros ^ ones)) == zeros.size


def test_cross_terms_in_every_ring():
    rings = [*map(Ring, (1, 2, 8, 13, 24, 45, 64)), Strings(8), Strings(64)]
    cases = [
        (ring, random_array((2, count), np.uint8), random_array((2, elements, count), ring.dtype))
        for ring in rings
        for elements, count in [(1, 1), (3, 77), (130, 9)]
    ]
    first, second = both(
        lambda t, me: [cross_terms(t, ring, bits[me], values[me]) for ring, bits, values in cases]
    )
    for (ring, bits, values), one, other in zip(cases, first, second, strict=True):
        expected = ring.add((bits[0] & 1) * values[1], (bits[1] & 1) * values[0])
        assert ring.pack(ring.add(one, other)) == ring.pack(expected)


@pytest.mark.parametrize("exponent", EXPONENTS)
def test_gilboa_products(exponent):
    prime, rng = 2**exponent - 1, random.Random(0)
    numbers = [0, 1, prime - 1] * 20 + [rng.randrange(prime) for _ in range(340)]
    rng.shuffle(numbers)
    inputs = np.array(numbers, object).reshape(2, 4, 50)
    one, other = both(lambda t, me: cross_products(t, prime, inputs[me, 0], inputs[me, 1:]))
    expected = inputs[0, 0] * inputs[1, 1:] + inputs[1, 0] * inputs[0, 1:]
    assert ((one + other - expected) % prime == 0).all()


@pytest.mark.parametrize("exponent", EXPONENTS)
def test_mersenne_elements_are_reduced_before_they_are_sent(exponent):
    ring = Mersenne(exponent)
    low_bits_, high_bits = ring.halves
    edges = [(k << bits) + d for bits in ring.halves for k in (-1, 0, 1, 2) for d in (-2, -1, 0, 1)]
    halves = np.array([(low, high) for low in edges for high in edges]).T
    low, high = ring.unpack(memoryview(ring.pack(halves)), halves.shape).astype(object)
    before = halves[0].astype(object) + (halves[1].astype(object) << low_bits_)
    assert ((low + (high << low_bits_) - before) % (2**exponent - 1) == 0).all()
    assert high.max() < 2**high_bits
