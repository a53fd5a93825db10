"""Circuits between two parties over oblivious transfer, with no dealer and no helper.

A number is two uint64 shares that add up to it. A bit is two shares whose low bits add up to it
modulo 2, so their other bits may hold anything and are never sent.
"""

from typing import Any

import numpy as np

from protocols import gates as opaque_gates
from protocols.arrays import Array, Bools, Integers
from protocols.columns import Columns, SharedColumns
from protocols.network.mesh import Network
from protocols.ot import widening
from protocols.ot.columns import share_columns
from protocols.ot.digits import DIGIT_BITS, digit_bits, evaluate
from protocols.ot.overlaps import count_overlaps
from protocols.ot.products import cross_terms
from protocols.ot.rings import BITS, Ring
from protocols.ot.transfers import Transfers
from protocols.packing import pack, packed_size, unpack, unsigned

gates: Any = opaque_gates  # here the shares are known to be NumPy's arrays

ONE_HOT_BITS = 9  # agreed: of a table's index; the rest go to a multiplexer. The fewest bytes.
_COLUMNS_AT_ONCE = 256  # local


def _carry_tables() -> Array:
    """[0 or 1, i, a] has bit b set if the low i + 1 bits of a + b make, or pass on, a carry."""
    digits, ceilings = np.arange(1 << DIGIT_BITS), 2 << np.arange(DIGIT_BITS)[:, None, None]
    sums = digits[:, None] % ceilings + digits % ceilings
    return (np.stack((sums >= ceilings, sums == ceilings - 1)) @ (1 << digits)).astype(np.uint16)


_CARRY_TABLES = _carry_tables()


class OtCircuits:
    def __init__(self, network: Network) -> None:
        self.transfers = Transfers(network)
        self._network = network
        self._first = network.me == 0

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

    def select(self, bits: Array, numbers: Array, width: int) -> Array:
        """With our bit b and theirs c, (b ^ c) * x = b * x + c * (x - 2 * b * x)."""
        ours = numbers * (bits & 1)
        return ours + cross_terms(self.transfers, Ring(width), bits, numbers - ours - ours)

    def widen(self, numbers: Array, bits: int, width: int) -> Array:
        return widening.widen(self.transfers, numbers, bits, width)

    def square(self, numbers: Array, bits: int, width: int) -> Array:
        return widening.square(self.transfers, numbers, bits, width)

    def to_bits(self, numbers: Array, width: int) -> Array:
        """Add the two shares. Carries are looked up within digits, and ripple between them."""
        digits = _digits(numbers, -(-width // DIGIT_BITS))
        bits = np.concatenate(digit_bits(digits))
        if below_top := -(-(width - 1) // DIGIT_BITS):
            generate, propagate = self._digit_carries(digits[:below_top], _CARRY_TABLES)
            for digit in range(1, below_top):
                generate[:, digit] += self.and_(generate[-1, digit - 1], propagate[:, digit])
            bits[1:width] += np.concatenate(generate.swapaxes(0, 1))[: width - 1]
        return bits[:width]

    def is_negative(self, numbers: Array, width: int) -> Array:
        """The top bit of the shares' sum, as in Rathee et al., "CrypTFlow2" (CCS 2020)."""
        count = -(-(width - 1) // DIGIT_BITS)
        digits = _digits(numbers << count * DIGIT_BITS - (width - 1), count)
        generate, propagate = self._digit_carries(digits, _CARRY_TABLES[:, -1:])
        top = (numbers >> width - 1).astype(np.uint8)
        return top + gates.last_carry(self, generate[0], propagate[0])

    def look_up(self, index: Array, table: Integers, width: int) -> Array:
        """As `one_hot_numbers`, but the table is applied, locally, before the sign is put right."""
        hot = gates.one_hot(self, index[:ONE_HOT_BITS]) & 1
        rows = np.vstack((table.reshape(-1, len(hot)), np.ones(len(hot), int)))
        signed = self._signed(_product(rows, hot))
        entry = gates.multiplex(self, index[ONE_HOT_BITS:], signed[:-1], width)
        return self._times_sign(signed[-1], entry[None], width)[0]

    def one_hot_numbers(self, later: Array, width: int) -> Array:
        """The rows of one-hot vectors after the first, from bits to numbers, for one `select`.

        The vector's two XOR shares differ in one place, so as integers they differ by plus or
        minus that vector. From Wagh, "Pika" (PoPETs 2022).
        """
        first = self.complement(np.bitwise_xor.reduce(later))
        sign = self._signed(first + later.sum(axis=0, dtype=np.uint8))
        return self._times_sign(sign, self._signed(later.astype(unsigned(width))), width)

    def share_columns(self, columns: Columns) -> SharedColumns:
        return share_columns(self._network, (0, 1), self.transfers, columns)

    def overlaps(self, sets: Bools, columns: Columns, wanted: Bools, width: int) -> Array:
        return count_overlaps(self.transfers, sets, columns, wanted, width)

    def reveal(self, shared: Array, width: int, to: int | None = None) -> Array:
        network, peer = self._network, self.transfers.peer
        if to != network.me:
            network.send(peer, pack(shared, width))
        if to == peer:
            return np.zeros(shared.shape, np.int64)
        theirs = unpack(network.receive(peer, packed_size(shared.size, width)), shared.shape, width)
        return ((shared.astype(np.uint64) + theirs) & (1 << width) - 1).astype(np.int64)

    def _signed(self, numbers: Array) -> Array:
        return numbers if self._first else -numbers

    def _times_sign(self, sign: Array, numbers: Array, width: int) -> Array:
        """Shares of 1 or -1 add up to 1 or 3 modulo 4, with no carry from the low bit."""
        return numbers - 2 * self.select(sign >> 1, numbers, width - 1)

    def _digit_carries(self, digits: Array, tables: Array) -> Array:
        """Shares of `tables` at both parties' digits, as (2, positions, digits, n)."""
        shares = evaluate(self.transfers, np.concatenate(tables), digits.ravel())
        return shares.reshape(*tables.shape[:2], *digits.shape)


def _product(table: Integers, bits: Array) -> Array:
    """table @ bits. In halves of 15 bits the sums are exact in float32, which BLAS does fastest."""
    halves = np.vstack(np.divmod(table, 1 << 15)).astype(np.float32)
    parts = np.array_split(bits, 1 + bits.shape[1] // _COLUMNS_AT_ONCE, axis=1)
    sums = np.hstack([halves @ part.astype(np.float32) for part in parts]).astype(np.uint64)
    return (sums[: len(table)] << 15) + sums[len(table) :]


def _digits(numbers: Array, count: int) -> Array:
    shifts = DIGIT_BITS * np.arange(count, dtype=np.uint64)[:, None]
    return (numbers >> shifts).astype(np.uint8) & (1 << DIGIT_BITS) - 1
