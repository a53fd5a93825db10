"""Secret sets of items and their histograms: right on every backend, and hidden on the wire."""

from functools import partial

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from hypothesis import given, settings
from hypothesis import strategies as st

from protocols.columns import Columns
from protocols.ot import punctured, slabs
from protocols.ot.blocks import random_array
from protocols.ot.columns import OtColumns, share_columns
from protocols.ot.punctured import Pads, punctured_keys
from protocols.ot.transfers import Transfers
from tests.support import Recording, in_threads

WIDTH = 12


def on_ot(job, codes, widths, owners, computing=(0, 1)):
    """The two computing parties' results of job(shared columns, network)."""

    def play(network):
        own = Columns(codes * (owners == network.me)[:, None], widths, owners)
        transfers = Transfers(network.among(computing)) if network.me in computing else None
        return job(share_columns(network, computing, transfers, own), network)

    results = in_threads([play] * (max(*owners, *computing) + 1), Recording)
    return [results[party] for party in computing]


def random_table(rng, widths, items):
    return rng.integers(np.array(widths)[:, None], size=(len(widths), items)).astype(np.uint16)


def random_ranges(rng, widths, count):
    columns = rng.integers(len(widths), size=count)
    return np.column_stack((columns, np.sort(rng.integers(widths[columns] + 1, size=(2, count)).T)))


@settings(max_examples=15)
@given(
    widths=st.lists(st.integers(1, 9), min_size=1, max_size=4).map(np.array),
    items=st.sampled_from([0, 1, 126, 127, 128, 600]),
    computing=st.sampled_from([(0, 1), (0, 1), (2, 0)]),
    cramped=st.booleans(),
    seed=st.integers(0, 99),
)
def test_narrowing_twice_and_counting_equals_doing_it_in_the_clear(
    widths, items, computing, cramped, seed
):
    rng = np.random.default_rng(seed)
    codes, owners = random_table(rng, widths, items), rng.integers(3, size=len(widths))
    steps = [(rng.integers(size, size=40), random_ranges(rng, widths, 40)) for size in (1, 40)]
    which, columns = rng.integers(40, size=90), rng.integers(len(widths), size=90)

    def job(shared, _):
        sets = shared.everything
        for step in steps:
            sets = shared.narrow(sets, *step)
        return shared.count(sets, which, columns, WIDTH)

    with pytest.MonkeyPatch.context() as patch:
        if cramped:  # several runs, slabs and batches, and room for only some of the keys
            limits = {
                "KEYS_A_SLAB": 900,
                "SETS_A_SLAB": 17,
                "BYTES_A_BATCH": 9000,
                "KEYS_KEPT": 3000,
            }
            for name, limit in limits.items():
                patch.setattr(slabs, f"_{name}", limit)
        counts = sum(on_ot(job, codes, widths, owners, computing)) % 2**WIDTH
    sets = np.ones((1, items), bool)
    for parents, (column, low, high) in ((parents, ranges.T) for parents, ranges in steps):
        sets = sets[parents] & (low[:, None] <= codes[column]) & (codes[column] < high[:, None])
    expected = [
        np.bincount(codes[j, sets[i]], minlength=widths[j])
        for i, j in zip(which, columns, strict=True)
    ]
    assert counts.tolist() == np.concatenate(expected).tolist()


def test_groups_whose_items_all_have_one_value_do_not_wrap():
    def job(shared, _):
        both = shared.everything, shared.everything.copy()  # a copy counts as secret
        return np.array(
            [shared.count(sets, np.zeros(3, int), np.arange(3), WIDTH) for sets in both]
        )

    shares = on_ot(job, np.ones((3, 1000), np.uint16), np.full(3, 2), np.arange(3))
    assert (sum(shares) % 2**WIDTH).tolist() == [[0, 1000] * 3] * 2


@pytest.mark.parametrize("held", [(True, False), (False, True), (True, True)])
def test_keys_are_equal_but_at_the_ones(held):
    vector = (np.arange(400) % 4 == 1).view(np.uint8)
    first = random_array((400,), np.uint8) if all(held) else vector * held[0]

    def play(share, network):
        return punctured_keys(Transfers(network), [share], np.array(held)[:, None])[0]

    ours, theirs = in_threads([partial(play, first), partial(play, vector - first)])
    assert ((ours != theirs) == vector[:, None]).all()
    assert len(np.unique(np.vstack((ours, theirs)), axis=0)) == 500


def test_pads_cannot_be_decrypted_into_their_keys(monkeypatch):
    tweaks, keys = [], random_array((5, 2))
    monkeypatch.setattr(
        punctured, "Cipher", lambda aes, mode: tweaks.append(aes) or Cipher(aes, mode)
    )
    pads, _ = in_threads([lambda network: Pads(Transfers(network)).draw(keys)] * 2)
    aes = Cipher(algorithms.AES(tweaks[-1].key), modes.ECB()).decryptor()
    assert aes.update((pads ^ keys.view(np.uint8)).tobytes()) == keys.tobytes()
    assert aes.update(pads.tobytes()) != keys.tobytes()


def test_both_parties_draw_the_same_pads_and_another_run_draws_others():
    keys = random_array((5, 2))
    runs = [in_threads([lambda network: Pads(Transfers(network)).draw(keys)] * 2) for _ in range(2)]
    assert all((one == other).all() for one, other in runs)
    assert (runs[0][0] != runs[1][0]).any()


def is_uniform(octets):
    """By chi-squared, which passes 450 once in 10^12 tries."""
    counts = np.bincount(octets.ravel(), minlength=256)
    return ((counts - counts.mean()) ** 2).sum() / counts.mean() < 450


@pytest.mark.parametrize("owner", [0, 1, 2])
def test_all_that_is_received_or_opened_is_uniform_though_the_data_is_constant(monkeypatch, owner):
    opened, multiply = [], OtColumns._multiply

    def spy(self, *args):
        products = list(multiply(self, *args))
        opened.extend(row for *_, rows in products if rows is not None for row in rows)
        return products

    def job(shared, network):
        sets, which = shared.everything[[0] * 20], np.repeat(np.arange(20), 2)
        shared.narrow(sets, which, np.array([[0, 0, 1], [1, 0, 1]] * 20))
        shared.count(sets, which, np.arange(40) % 2, WIDTH)
        return [np.frombuffer(m, np.uint8) for m in network.received if len(m) > 1000]

    monkeypatch.setattr(OtColumns, "_multiply", spy)
    views = on_ot(job, np.zeros((2, 2540), np.uint16), np.full(2, 3), np.full(2, owner))
    for view in views:
        assert len({message.tobytes() for message in view}) == len(view)
        assert all(abs(np.unpackbits(message).mean() - 0.5) < 0.04 for message in view)
    different = np.unique(opened, axis=0)  # both parties open a third party's column
    assert len(different) == 80  # a pad that was used twice would give equal rows
    assert is_uniform(different)
