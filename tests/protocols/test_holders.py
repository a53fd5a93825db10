"""Backend ot with many parties: all give inputs, and two compute."""

from functools import partial

import numpy as np
import pytest

from protocols.backends.holders import open_circuits
from protocols.network.launch import launch
from protocols.packing import packed_size, unpack
from tests.protocols.network.support import run_parties
from tests.support import Recording

WIDTH = 13


def circuit(values, network):
    circuits = open_circuits(network)
    sums = circuits.total(values, WIDTH)
    low = circuits.is_negative(sums - circuits.constant(np.full(len(values), 2000)), WIDTH)
    private = [circuits.reveal(sums, WIDTH, to) for to in range(network.size)]
    private_bits = circuits.reveal(low, 1, 2)
    return circuits.reveal(low, 1), private, private_bits


def in_process(values, worker):
    with worker.connect() as network:
        results = circuit(values, network)
        network.finish()
        return results


@pytest.mark.parametrize("hubs", [(0, 1), (4, 1)])
def test_every_party_gets_what_is_revealed_to_it_and_no_more(hubs):
    inputs = np.random.default_rng(0).integers(0, 800, (5, 37))
    sums = inputs.sum(axis=0)
    results = launch([partial(in_process, own) for own in inputs], hubs=hubs, preload=[__name__])
    for me, (low, private, private_bits) in enumerate(results):
        assert np.array_equal(low, sums < 2000)
        assert np.array_equal(private, np.outer(np.arange(5) == me, sums))
        assert np.array_equal(private_bits, low * (me == 2))


def views_of(step):
    """What each of three parties receives during `step`. A is C's server, and B holds its seed."""

    def play(network):
        circuits = open_circuits(network)
        network.received.clear()
        kept, received = step(circuits), list(network.received)
        network.finish()
        return kept, received

    return run_parties([play] * 3, (0, 1), Recording)


def assert_uniform(numbers):
    ones = (numbers[:, None] >> np.arange(WIDTH, dtype=numbers.dtype) & 1).mean(axis=0)
    assert np.abs(ones - 0.5).max() < 0.06  # over seven standard deviations


def test_a_holders_input_is_masked_afresh_and_takes_only_its_bits():
    zeros = np.zeros(4000, int)
    server, other, _ = views_of(lambda circuits: [circuits.total(zeros, WIDTH) for _ in range(2)])
    assert other[1] == []
    assert [len(message) for message in server[1]] == [packed_size(4000, WIDTH)] * 2
    first, second = (unpack(message, (4000,), WIDTH) for message in server[1])
    assert_uniform(first)
    assert_uniform(first - second)


def test_a_result_for_one_holder_is_hidden_from_the_party_that_passes_it_on():
    zeros = np.zeros(4000, int)
    *_, (opened, received) = views_of(lambda c: c.reveal(c.total(zeros, WIDTH), WIDTH, 2))
    assert not opened.any()
    assert_uniform(unpack(*received, (4000,), WIDTH))


def test_a_holders_seed_is_new_in_each_run():
    shares = [views_of(lambda c: c.total(np.zeros(4, int)))[1][0] for _ in range(2)]
    assert not np.array_equal(*shares)
