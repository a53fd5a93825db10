"""Backend ot's circuits at every width and shape, on uniform shares, against plain NumPy."""

import numpy as np
import pytest

from cctree import criterion
from cctree.joint.oblivious.xlogx import MAX_BOUND, xlogx
from protocols import highest
from protocols.backends.ot import OtCircuits
from protocols.backends.plain import ClearCircuits
from protocols.division import quotients
from tests.support import in_threads


class Party:
    """Both parties draw the same values, and keep different shares of them."""

    def __init__(self, network):
        self.circuits, self.me = OtCircuits(network), network.me
        self.rng = np.random.default_rng(0)

    def share(self, values, width=64):
        """Right modulo 2^width only. Some shares are the extremes that make long carries."""
        mask, noise = self.rng.integers(2**64, size=(2, *values.shape), dtype=np.uint64)
        mask.flat[::5], mask.flat[1::7], mask.flat[2::9] = 0, 2**64 - 1, 1
        return values.astype(np.uint64) - mask if self.me else mask + (noise << width)

    def share_bits(self, values):
        return self.circuits.as_bits(self.share(values, 1))

    def check(self, shared, width, expected):
        assert np.array_equal(self.circuits.reveal(shared, width), expected)


def between_two(check):
    def test():
        in_threads([lambda network: check(Party(network))] * 2)

    return test


@between_two
def test_signs(party):
    for width in range(1, 65):
        x = party.rng.integers(-(2 ** (width - 1)), 2 ** (width - 1), 600)
        x >>= party.rng.integers(width, size=len(x))  # near 0, the carry runs through all digits
        party.check(party.circuits.is_negative(party.share(x, width), width), 1, x < 0)


@between_two
def test_bits(party):
    for width in range(1, 64):
        x = party.rng.integers(2**width, size=100) >> party.rng.integers(width, size=100)
        bits = party.circuits.to_bits(party.share(x, width), width)
        party.check(bits, 1, x >> np.arange(width)[:, None] & 1)


@between_two
def test_running_and(party):
    for rows in (1, 2, 7, 8, 9, 17, 21, 64, 65, 130, 600):
        x = party.rng.random((rows, 40)) > 1 / rows
        party.check(party.circuits.running_and(party.share_bits(x)), 1, x.cumprod(axis=0))


@between_two
def test_look_up(party):
    for bits, width in [(1, 3), (5, 16), (8, 45), (9, 30), (12, 63)]:
        tables = [party.rng.integers(2**45, size=2**size) for size in (bits, bits - 1, 1)]
        x = np.arange(2**bits)
        index = party.share_bits(x >> np.arange(bits)[:, None] & 1)
        expected = [table[x % len(table)] & 2**width - 1 for table in tables]
        party.check(party.circuits.look_up(index, tables, width), width, expected)


@between_two
def test_xlogx(party):
    for bits in (1, 12, 13, 14, 17, 21, 31):
        x = party.rng.integers(2**bits, size=500) >> party.rng.integers(bits, size=500)
        x[:4] = np.array([MAX_BOUND - 1, MAX_BOUND, 2 * MAX_BOUND, 49]) % 2**bits
        bound = MAX_BOUND if bits % 2 else 50
        f, below = xlogx(party.circuits, party.share(x, 62), bits, 62, bound)
        party.check(below, 1, x < bound)
        party.check(f, 62, criterion.xlogx(x))


@between_two
def test_division_is_exact(party):
    sizes = [(1, 1, 0), (3, 2, 1), (14, 21, 0), (14, 30, 3), (15, 7, 0), (17, 24, 2), (31, 32, 0)]
    for divisor_bits, quotient_bits, shift in sizes:
        d, q = (party.rng.integers(2**bits, size=400) for bits in (divisor_bits, quotient_bits))
        d = np.maximum(d >> party.rng.integers(divisor_bits, size=len(d)), 1)
        d[:20], d[20:40], q[::4], q[1::8] = 2**divisor_bits - 1, 2 ** (divisor_bits - 1), 0, 1
        q[::3] = 2**quotient_bits - 1
        x = q * (d << shift) + party.rng.integers(2, size=len(d)) * ((d << shift) - 1)
        x[-1], d[-1], q[-1] = 0, 0, 2**quotient_bits - 1
        bits = int(x.max()).bit_length(), divisor_bits, quotient_bits
        shares = party.share(x, bits[0] + 1), party.share(d, divisor_bits + 1)
        party.check(quotients(party.circuits, *shares, bits, 40, shift), 40, q)
        clear = quotients(ClearCircuits(), x.astype("u8"), d.astype("u8"), bits, 40, shift)
        assert np.array_equal(clear, q)


@pytest.mark.parametrize("spare", [0, 10**9])
def test_first_highest_with_and_without_groups(monkeypatch, spare):
    monkeypatch.setattr(highest, "SPARE_COMPARISONS", spare)

    @between_two
    def check(party):
        for rows in (1, 2, 3, 9, 21, 70):
            x = party.rng.integers(3 * rows, size=(rows, 20))
            tolerance, tests = party.rng.integers(4, size=20), party.rng.integers(-3, 2, 20)
            numbers, *more = map(party.share, (x, tolerance, tests))
            assert (highest.first_highest(party.circuits, numbers, 10) == x.argmax(axis=0)).all()
            expected = np.where(tests < 0, criterion.earliest_best(x.T, tolerance[:, None]), -1)
            assert (highest.first_highest(party.circuits, numbers, 10, *more) == expected).all()

    check()
