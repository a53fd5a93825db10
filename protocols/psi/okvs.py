"""An oblivious key-value store: a table in which the rows that a key names XOR to its value.

If the values are uniform, so is the table, whatever the keys are.

From:   Garimella, Pinkas, Rosulek, Trieu and Yanai, "Oblivious key-value stores and amplification
        for private set intersection" (Crypto 2021): the garbled cuckoo table with three hash
        functions. A key names one row in each third of 1.3 n rows, and any subset of a few more.

Encoding fails only if some keys' rows cancel. On average fewer than two sets of keys, the empty
one included, cancel in the sparse rows, as a test computes. Each then cancels in the dense rows
too with a chance of 2^-64.
"""

from collections.abc import Callable

import numpy as np

from protocols.arrays import Array, Integers, slices
from protocols.errors import Error
from protocols.ot.blocks import Blocks, random_array
from protocols.psi.keys import encrypt, put_rows

# Security-critical. The paper has 40 + log2(n) / 2 dense rows, and no spare ones.
EXPANSION, DENSE_ROWS = 1.3, 64
SPARE_ROWS = 256  # so that few keys, too, can nearly always be peeled
_AT_ONCE = 1 << 11  # local: keeps the working arrays in cache
_ONE_KEY = 1 << 40  # a row's tally holds how many keys name it, and below that their sum


def table_rows(size: int) -> int:
    """The length of a table for this many keys."""
    return 3 * _third(size) + DENSE_ROWS


class Okvs:
    """The rows that some keys name, in a table made for `size` keys. Keys must be random."""

    def __init__(self, keys: Blocks, size: int) -> None:
        self._third = third = _third(size)
        self._sparse = np.empty((3, len(keys)), np.int32)
        self._dense = np.empty(len(keys), np.uint64)
        for part in slices(len(keys), 8 * _AT_ONCE):
            words = [w for n in b"01" for w in encrypt(b"cctree OKVS row%c" % n, keys[part]).T]
            self._dense[part] = words.pop()
            for index, word in enumerate(words):
                self._sparse[index, part] = word % third + index * third

    def encode(self, values_of: Callable[[Integers], Array]) -> Array:
        """A uniform one of the tables that give each key its value. Keys are asked for by index."""
        steps, core = self._peel()
        values = values_of(core)
        table = random_array((3 * self._third + DENSE_ROWS, values.shape[1]), values.dtype)
        if len(core):
            self._solve(table, core, values ^ self._read(table, _dense_sums(table), core))
        dense_sums = _dense_sums(table)
        for third, peeled in reversed(steps):
            for part in slices(len(peeled), _AT_ONCE):
                keys = peeled[part]
                rows = self._sparse[third].take(keys)
                errors = self._read(table, dense_sums, keys) ^ values_of(keys)
                put_rows(table, rows, errors ^ table.take(rows, axis=0))
        return table

    def decode(self, table: Array, part: slice = slice(None)) -> Array:
        """The values of these keys. One that the table was not made for gets some other value."""
        keys, dense_sums = np.arange(*part.indices(len(self._dense))), _dense_sums(table)
        values = np.empty((len(keys), table.shape[1]), table.dtype)
        for some in slices(len(keys), _AT_ONCE):
            values[some] = self._read(table, dense_sums, keys[some])
        return values

    def _read(self, table: Array, dense_sums: Array, keys: Integers) -> Array:
        first, *others = self._sparse.take(keys, axis=1)
        values = table.take(first, axis=0)
        for rows in others:
            values ^= table.take(rows, axis=0)
        octets = self._dense.take(keys).view(np.uint8).reshape(-1, DENSE_ROWS // 8)
        for sums, octet in zip(dense_sums, octets.T, strict=True):
            values ^= sums.take(octet, axis=0)
        return values

    def _peel(self) -> tuple[list[tuple[int, Integers]], Integers]:
        """Take away, again and again, the keys that have a row to themselves in some third.

        Returns those steps, and the keys that are left. In reverse, each step's keys can be given
        their values through their own rows, with no harm to the keys that already have theirs.
        """
        tallies = np.zeros(3 * self._third, np.int64)
        for rows in self._sparse:
            np.add.at(tallies, rows, np.arange(len(rows)) + _ONE_KEY)
        steps: list[tuple[int, Integers]] = []
        left = np.ones(len(self._dense), bool)
        while len(steps) < 3 or any(len(keys) for _, keys in steps[-3:]):
            own = tallies.reshape(3, -1)[third := len(steps) % 3]
            marks = own.take(np.flatnonzero((own >= _ONE_KEY) & (own < 2 * _ONE_KEY)))
            marks.sort()  # keys in order keep to the cache
            keys = marks - _ONE_KEY
            for rows in self._sparse:
                np.subtract.at(tallies, rows.take(keys), marks)
            left[keys] = False
            steps.append((third, keys))
        return steps, np.flatnonzero(left)

    def _solve(self, table: Array, keys: Integers, errors: Array) -> None:
        """Gaussian elimination for the few keys that cannot be peeled, on integers as bit sets."""
        named, numbers = np.unique(self._sparse[:, keys], return_inverse=True)
        rows = np.concatenate((np.arange(len(table) - DENSE_ROWS, len(table)), named))
        pivots: dict[int, tuple[int, Array]] = {}
        for key, own, error in zip(keys, numbers.reshape(3, -1).T.tolist(), errors, strict=True):
            bits = int(self._dense[key]) + sum(1 << DENSE_ROWS + number for number in own)
            while (top := bits.bit_length() - 1) in pivots:
                bits, error = bits ^ pivots[top][0], error ^ pivots[top][1]
            if not bits:
                raise Error("Matching met a chance below one in a trillion. Run it again.")
            pivots[top] = bits, error
        changes: dict[int, Array] = {}
        for top, (bits, error) in sorted(pivots.items()):
            for lower, change in changes.items():
                if bits >> lower & 1:
                    error = error ^ change
            changes[top] = error
            table[rows[top]] ^= error


def _third(size: int) -> int:
    return (int(EXPANSION * size) + SPARE_ROWS) // 3 + 1


def _dense_sums(table: Array) -> Array:
    """For each eight dense rows, the XOR of every subset."""
    rows = table[-DENSE_ROWS:].reshape(DENSE_ROWS // 8, 8, 1, -1)
    sums = np.zeros_like(rows[:, 0])
    for bit in range(8):
        sums = np.concatenate((sums, sums ^ rows[:, bit]), axis=1)
    return sums
