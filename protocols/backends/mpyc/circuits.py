"""Circuits on MPyC's secure arrays. Numbers and bits alike are elements of one prime field."""

from collections.abc import Sequence

import numpy as np

from protocols import gates
from protocols.arrays import Array, Integers
from protocols.backends.mpyc.columns import mpyc_columns
from protocols.backends.mpyc.runtime import (
    LARGE_PRIME,
    TWO_PARTY_PRIME,
    Secure,
    TwoPartyRuntime,
    start,
)
from protocols.columns import Columns, SharedColumns
from protocols.network.mesh import Network
from protocols.shared import stack


class MpycCircuits:
    """`Circuits` for any number of parties. The field never wraps, so widths hardly matter."""

    def __init__(self, network: Network) -> None:
        self._mpc = start(network)
        # LARGE_PRIME has room for 64 bits and a mask of which each party's part has 84 more. That
        # keeps 2^43 masked numbers, which would take petabytes to send, within 2^-40 in all.
        self._prime = TWO_PARTY_PRIME if network.size == 2 else LARGE_PRIME
        self._secure = self._mpc.SecFld(self._prime)

    def total(self, values: Integers, width: int = 64) -> Secure:
        return sum(self._mpc.input(self.constant(values)))

    def constant(self, values: Array) -> Secure:
        return self._secure.array(values.astype(np.int64).astype(object))

    def as_bits(self, numbers: Secure) -> Secure:
        return numbers

    def complement(self, bits: Secure) -> Secure:
        return 1 - bits

    def and_(self, bits: Secure, others: Secure) -> Secure:
        return bits * others

    def running_and(self, bits: Secure) -> Secure:
        return gates.sklansky_and(self, bits)

    def select(self, bits: Secure, numbers: Secure, width: int) -> Secure:
        return bits * numbers

    def widen(self, numbers: Secure, bits: int, width: int) -> Secure:
        return numbers

    def truncate(self, numbers: Secure, shift: int, bits: int, width: int) -> Secure:
        if not shift:
            return numbers
        rest = gates.place_values(self.to_bits(numbers, shift))
        return (numbers - rest) * pow(2, -shift, self._prime)

    def multiply(self, numbers: Secure, others: Secure, width: int) -> Secure:
        return numbers * others

    def square(self, numbers: Secure, bits: int, width: int) -> Secure:
        return numbers * numbers

    def to_bits(self, numbers: Secure, width: int) -> Secure:
        generate, propagate = self._as_sum(numbers, width)
        carries: Secure = gates.carries(self, generate, propagate)
        carried_in = np.concatenate((carries[:1] * 0, carries[:-1]))
        return (propagate + carried_in + 2 * (generate - carries))[-width:]

    def is_negative(self, numbers: Secure, width: int) -> Secure:
        generate, propagate = self._as_sum(numbers, width)
        top, carry = propagate[-1], gates.last_carry(self, generate[:-1], propagate[:-1])
        return top + carry - 2 * (top * carry)

    def look_up(self, index: Secure, tables: Sequence[Array], width: int) -> Secure:
        half = (len(index) + 1) // 2
        hot: Secure = gates.one_hot(self, index[:half])
        entries = []
        for table in tables:
            options = np.resize(table, (-(-len(table) >> half), 1 << half)).astype(object) @ hot
            above = index[half : half + len(options).bit_length() - 1]
            entries.append(gates.multiplex(self, above, options, width))
        return stack(entries)

    def share_columns(self, columns: Columns) -> SharedColumns:
        return mpyc_columns(self._mpc, self._secure, columns)

    def reveal(self, shared: Secure, width: int, to: int | None = None) -> Array:
        return (self._mpc.open(shared, to) % 2**width).astype(np.int64)

    def _as_sum(self, numbers: Secure, width: int) -> tuple[Secure, Secure]:
        """Write each number, modulo 2^width, as the top `width` bits of a sum of two, and say
        which positions of that sum make a carry and which pass one on.

        One is a shared random number and the other is opened, with a mask above. From Catrina and
        de Hoogh, "Improved primitives for secure multiparty integer computation" (SCN 2010).
        """
        mpc, count = self._mpc, len(numbers)
        if isinstance(mpc, TwoPartyRuntime):
            return self._as_sum_of_shares(mpc, numbers, width)
        low = mpc.np_random_bits(self._secure, width * count).reshape(width, count)
        high = mpc.random_numbers(self._secure, count, self._prime >> width + 1)
        masked = mpc.open(numbers - gates.place_values(low) + (high + 2) * 2**width)
        public = _bits(masked, width)
        generate = low * public
        return generate, low + public - 2 * generate

    def _as_sum_of_shares(
        self, mpc: TwoPartyRuntime, numbers: Secure, width: int
    ) -> tuple[Secure, Secure]:
        """Two parties need no mask. Their shares of y add up to y or y + prime, and the prime is
        -1 modulo 2^(width + 1). With y = 2x + 1, either way the bits above the lowest are x's.
        """
        shares = mpc.additive_shares(2 * numbers + (2**100 + 1))  # made positive
        first, second = mpc.input(self.constant(_bits(shares, width + 1)))
        generate = first * second
        return generate, first + second - 2 * generate


def _bits(integers: Array, count: int) -> Array:
    return integers >> np.arange(count).astype(object)[:, None] & 1
