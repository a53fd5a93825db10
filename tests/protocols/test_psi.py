"""The parts of private set intersection, and what they keep secret."""

import math
from functools import partial

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from hypothesis import given
from hypothesis import strategies as st

from protocols import psi
from protocols.errors import Error, PeerError
from protocols.psi import okvs, oprf
from protocols.psi.keys import Strings, find, keys_of, sorting_order
from protocols.psi.okvs import Okvs
from tests.protocols.network.support import run_parties
from tests.support import Recording, in_threads


def strings(items):
    return Strings(b"".join(items), np.cumsum([0, *map(len, items)]))


def numbered(numbers):
    return strings([b"patient %d" % number for number in numbers])


def random_keys(count, seed=0):
    return np.random.default_rng(seed).integers(0, 2**64, (count, 2), np.uint64)


def rows_of(array):
    return set(map(bytes, array))


def assert_uniform(rows):
    ones = np.unpackbits(rows.view(np.uint8), axis=1).mean(axis=0)
    assert np.abs(ones - 0.5).max() < 3.5 / math.sqrt(len(rows))  # seven standard deviations


@given(st.lists(st.binary(max_size=50)))
def test_a_key_is_the_cbc_mac_of_the_length_and_the_string(items):
    seed = bytes(range(16))
    for item, key in zip(items, keys_of(strings(items), seed), strict=True):
        blocks = len(item).to_bytes(16, "little") + item + bytes(-len(item) % 16)
        cbc = Cipher(algorithms.AES(seed), modes.CBC(bytes(16))).encryptor()
        assert key.tobytes() == cbc.update(blocks)[-16:]


alike_rows = st.lists(st.tuples(*[st.integers(0, 2)] * 3), unique=True)


@given(alike_rows, alike_rows)
def test_sorting_and_finding_see_past_the_first_64_bits(wanted, listed):
    wanted, listed = (np.array(rows, np.uint32).reshape(-1, 3) for rows in (wanted, listed))
    backwards, listed = listed[::-1].copy(), listed[sorting_order(listed)]
    assert np.array_equal(backwards[sorting_order(backwards)], listed)
    places = {bytes(row): place for place, row in enumerate(listed)}
    assert find(wanted, listed).tolist() == [places.get(bytes(row), -1) for row in wanted]


@pytest.mark.parametrize(("count", "size"), [(0, 0), (1, 1), (5000, 5000), (590, 320)])
def test_a_table_gives_each_key_its_value(count, size):
    store, values = Okvs(random_keys(count), size), random_keys(count, 1)
    assert (len(store._peel()[1]) > 100) == (count > size)  # too full: elimination is needed
    assert np.array_equal(store.decode(store.encode(values.__getitem__)), values)


def test_a_table_does_not_show_which_rows_its_keys_name():
    assert_uniform(Okvs(random_keys(3000), 3000).encode(random_keys(3000, 1).__getitem__))


def test_keys_whose_rows_cancel_give_an_error_and_no_wrong_table():
    with pytest.raises(Error, match="Run it again"):
        Okvs(random_keys(1)[[0, 0]], 2).encode(random_keys(2).__getitem__)


@pytest.mark.parametrize("count", [2, 30, 300, 1000, 3000])
def test_few_sets_of_keys_cancel_in_the_sparse_rows(count):
    """The expected number of such sets. It falls as 1 / count from here on."""
    third, sizes = okvs._third(count), np.arange(0, count + 1, 2)
    log_factorials = np.array([math.lgamma(n + 1) for n in range(count + third + 1)])

    def log_binomial(n, k):
        return log_factorials[n] - log_factorials[k] - log_factorials[n - k]

    # By Fourier inversion, k keys name each of m rows an even number of times with the chance
    # E[(1 - 2 j / m)^k], for a binomial j.
    j = np.arange(third + 1)
    log_bias = np.log(np.maximum(np.abs(1 - 2 * j / third), 1e-300))
    terms = log_binomial(third, j) - third * math.log(2) + sizes[:, None] * log_bias
    log_even = np.logaddexp.reduce(terms, axis=1)
    assert np.exp(log_binomial(count, sizes) + 3 * log_even).sum() < 1.01


def test_a_code_word_is_far_enough_from_any_other():
    near = sum(math.comb(oprf.CODE_BITS, distance) for distance in range(128))
    assert math.log2(near) - oprf.CODE_BITS < -102
    words = oprf._code(random_keys(1000))
    assert len(rows_of(words.reshape(-1, 2))) == 4000


def run_oprf(receivers, senders):
    def side(role, keys, network):
        return role(network, 1 - network.me, keys), network.received

    sides = [partial(side, oprf.as_receiver, receivers), partial(side, oprf.as_sender, senders)]
    return in_threads(sides, Recording)


def test_the_function_agrees_on_common_keys_only_and_is_new_each_time():
    keys = random_keys(80_000)  # the table takes two messages
    (received, _), (kept, _) = run_oprf(keys[:60_000], keys[50_000:])
    assert np.array_equal(received[50_000:], kept[:10_000])
    assert len(rows_of(received) & rows_of(kept)) == 10_000
    (again, _), _ = run_oprf(keys[:9], keys[:9])
    assert not rows_of(again) & rows_of(received)


def test_the_sender_cannot_read_the_receivers_table():
    keys = random_keys(500)
    _, (_, messages) = run_oprf(keys, keys)
    table = np.frombuffer(max(messages, key=len), np.uint64).reshape(okvs.table_rows(500), -1)
    assert_uniform(Okvs(keys, 500).decode(table) ^ oprf._code(keys))


def test_the_receiver_cannot_work_out_the_function_at_other_keys(monkeypatch):
    tables, encode, keys = [], Okvs.encode, random_keys(200)
    monkeypatch.setattr(Okvs, "encode", lambda *args: tables.append(encode(*args)) or tables[0])
    _, (kept, _) = run_oprf(keys[:100], keys)
    guesses = oprf._hashes(keys, partial(Okvs(keys, 100).decode, tables[0]))
    assert (guesses == kept).all(axis=1).tolist() == [True] * 100 + [False] * 100


def test_a_match_does_not_show_where_its_row_is():
    """The second party's first half matches. Its list is ordered neither by row nor by key."""

    def play(numbers, network):
        psi.intersect(network, numbered(numbers))
        return list(network.received)

    first, second = in_threads([partial(play, range(n)) for n in (500, 1000)], Recording)
    matched = np.unpackbits(np.frombuffer(second[-1], np.uint8))
    by_key = sorting_order(keys_of(numbered(range(1000)), second[0])) < 500
    assert matched.sum() == 500
    assert 380 < (matched == (np.arange(1000) < 500)).sum() < 620
    assert 380 < (matched == by_key).sum() < 620
    assert b"patient" not in b"".join(first + second)


def test_the_first_hub_cannot_find_what_it_shares_with_just_one_other(monkeypatch):
    learnt, receive = {}, oprf.as_receiver

    def recorded(network, peer, keys):
        learnt[network.me, peer] = keys, receive(network, peer, keys)
        return learnt[network.me, peer][1].copy()

    def play(numbers, network):
        psi.intersect(network, numbered(numbers))
        received = list(network.received)
        network.finish()
        return received

    monkeypatch.setattr(oprf, "as_receiver", recorded)
    sets = range(600), range(500, 600), range(500)
    received = run_parties([partial(play, own) for own in sets], (0, 1), Recording)[0]
    keys, masks = learnt[0, 2]
    table = psi._values(next(m for m in received if len(m) == okvs.table_rows(500) * 12))
    assert_uniform((Okvs(keys, 500).decode(table) ^ masks)[:500])
    offered = rows_of(psi._values(received[-1]))
    assert len(offered) == 100
    assert not offered & rows_of(learnt[0, 1][1])
    assert (2, 1) in learnt  # the holder gets its shares obliviously, and so for its keys only


def test_an_impossible_size_is_refused_before_any_memory_is_taken():
    sides = [partial(oprf.receive_count, peer=1), partial(oprf.send_count, peer=0, count=2**31)]
    with pytest.raises(PeerError, match="impossible number"):
        in_threads(sides)


def test_keys_are_new_in_each_run():
    sides = [partial(psi.align, strings=numbered(range(50)))] * 2
    assert not np.array_equal(in_threads(sides)[0], in_threads(sides)[0])
