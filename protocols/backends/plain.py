"""No privacy at all: inputs go in the clear. It is the floor that the others are measured from."""

from collections.abc import Sequence
from fractions import Fraction
from typing import cast

import numpy as np

from protocols.arrays import Array, Bools, Integers
from protocols.backends.columns import PlainColumns
from protocols.clear import add_up
from protocols.columns import Columns, SharedColumns
from protocols.network.mesh import Network


class PlainRatios:
    def __init__(self, network: Network) -> None:
        self._network = network

    def weighted_averages(self, numerators: Integers, denominators: Integers) -> Array:
        sums = add_up(self._network, np.column_stack((numerators, denominators))).astype(object)
        return np.frompyfunc(Fraction, 2, 1)(sums[:, :-1], sums[:, -1:])

    def at_least(self, numbers: Integers, bound: int) -> Bools:
        return add_up(self._network, -numbers if self._network.me else numbers) >= 0


class ClearCircuits:
    """One party alone, who holds every value modulo 2^64. It needs no network."""

    def total(self, values: Integers, width: int = 64) -> Array:
        return values.astype(np.uint64)

    def constant(self, values: Integers) -> Array:
        return values.astype(np.uint64)

    def as_bits(self, numbers: Array) -> Array:
        return numbers & 1

    def complement(self, bits: Array) -> Array:
        return 1 - bits

    def and_(self, bits: Array, others: Array) -> Array:
        return bits * others

    def running_and(self, bits: Array) -> Array:
        return np.multiply.accumulate(bits)

    def select(self, bits: Array, numbers: Array, width: int) -> Array:
        return bits * numbers

    def widen(self, numbers: Array, bits: int, width: int) -> Array:
        return numbers & (1 << bits) - 1

    def truncate(self, numbers: Array, shift: int, bits: int, width: int) -> Array:
        return self.widen(numbers, bits, width) >> shift

    def multiply(self, numbers: Array, others: Array, width: int) -> Array:
        return numbers * others

    def square(self, numbers: Array, bits: int, width: int) -> Array:
        return self.widen(numbers, bits, width) ** 2

    def to_bits(self, numbers: Array, width: int) -> Array:
        return numbers >> np.arange(width, dtype=np.uint64)[:, None] & 1

    def is_negative(self, numbers: Array, width: int) -> Array:
        return numbers >> (width - 1) & 1

    def look_up(self, index: Array, tables: Sequence[Array], width: int) -> Array:
        places = (1 << np.arange(len(index), dtype=np.uint64)) @ index
        return self.constant(np.stack([table[places % len(table)] for table in tables]))

    def reveal(self, shared: Array, width: int, to: int | None = None) -> Array:
        return (shared & (1 << width) - 1).astype(np.int64)


class PlainCircuits(ClearCircuits):
    """Every party holds every value."""

    def __init__(self, network: Network) -> None:
        self._network = network

    def total(self, values: Integers, width: int = 64) -> Array:
        return add_up(self._network, values).view(np.uint64)

    def share_columns(self, columns: Columns) -> SharedColumns:
        return cast(SharedColumns, PlainColumns(self._network, columns))

    def reveal(self, shared: Array, width: int, to: int | None = None) -> Array:
        return super().reveal(shared, width) * (to in (None, self._network.me))
