"""Circuits between two parties over oblivious transfer, with no dealer and no helper.

A number is two uint64 shares that add up to it. A bit is two shares whose low bits add up to it
modulo 2, so their other bits may hold anything and are never sent.
"""

from collections.abc import Sequence

import numpy as np

from protocols.arrays import Array, Integers, slices
from protocols.columns import Columns, SharedColumns
from protocols.network.mesh import Network
from protocols.ot import carries, lookup, widening
from protocols.ot.columns import share_columns
from protocols.ot.products import cross_terms
from protocols.ot.rings import BITS, Ring
from protocols.ot.transfers import Transfers
from protocols.packing import pack, packed_size, unpack

_BITS_AT_ONCE = 1 << 22  # agreed: of the numbers in one comparison, to bound memory


class OtCircuits:
    """`Circuits` for one of two parties. The modules of `protocols.ot` say what each step costs."""

    def __init__(self, network: Network) -> None:
        self.transfers = Transfers(network)

    @property
    def _first(self) -> bool:
        return self.transfers.channel.me == 0

    def total(self, values: Integers, width: int = 64) -> Array:
        return values.astype(np.uint64)

    def constant(self, values: Integers) -> Array:
        return values.astype(np.uint64) if self._first else np.zeros(values.shape, np.uint64)

    def as_bits(self, numbers: Array) -> Array:
        return numbers.astype(np.uint8)

    def complement(self, bits: Array) -> Array:
        return bits ^ self._first

    def and_(self, bits: Array, others: Array) -> Array:
        bits, others = bits.astype(np.uint8, copy=False), others.astype(np.uint8, copy=False)
        return cross_terms(self.transfers, BITS, bits, others) + bits * others

    def running_and(self, bits: Array) -> Array:
        return carries.running_and(self.transfers, bits)

    def select(self, bits: Array, numbers: Array, width: int) -> Array:
        """With our bit b and theirs c, (b ^ c) * x = b * x + c * (x - 2 * b * x)."""
        ours = numbers * (bits & 1)
        return ours + cross_terms(self.transfers, Ring(width), bits, numbers - ours - ours)

    def widen(self, numbers: Array, bits: int, width: int) -> Array:
        return widening.widen(self.transfers, numbers, bits, width)

    def truncate(self, numbers: Array, shift: int, bits: int, width: int) -> Array:
        return widening.widen(self.transfers, numbers, bits, width, shift)

    def multiply(self, numbers: Array, others: Array, width: int) -> Array:
        return widening.multiply(self.transfers, numbers, others, width)

    def square(self, numbers: Array, bits: int, width: int) -> Array:
        return widening.square(self.transfers, numbers, bits, width)

    def to_bits(self, numbers: Array, width: int) -> Array:
        return carries.all_bits(self.transfers, numbers, width)

    def is_negative(self, numbers: Array, width: int) -> Array:
        signs = np.empty(len(numbers), np.uint8)
        for part in slices(len(numbers), _BITS_AT_ONCE // width):
            signs[part] = carries.sign_bit(self.transfers, numbers[part], width)
        return signs

    def look_up(self, index: Array, tables: Sequence[Array], width: int) -> Array:
        return lookup.look_up(self.transfers, index, tables, width)

    def share_columns(self, columns: Columns) -> SharedColumns:
        return share_columns(self.transfers.network, (0, 1), self.transfers, columns)

    def reveal(self, shared: Array, width: int, to: int | None = None) -> Array:
        channel = self.transfers.channel
        channel.next_turn()
        if to is not None:
            channel.ahead = to
        if to != channel.me:
            channel.write(pack(shared, width))
        if to == 1 - channel.me:
            channel.flush()
            return np.zeros(shared.shape, np.int64)
        theirs = unpack(channel.read(packed_size(shared.size, width)), shared.shape, width)
        channel.flush()
        return ((shared.astype(np.uint64) + theirs) & (1 << width) - 1).astype(np.int64)
