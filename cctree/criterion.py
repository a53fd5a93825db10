"""When a node stops and where it splits, in integers, so that every protocol decides alike.

With f(x) = x log2 x, a node of n rows has n * H_j = f(n) - sum of f(count) over attribute j's
values. Comparing such sums needs no division.

`xlogx` is f in fixed point. Divided by x, its errors lie in a band 2.4e-7 wide, so that is also
the most by which two entropies, or a mean entropy and `purity`, can shift against each other.
`TOLERANCE` is above that, so exact ties are always seen as ties; and the two together are below
1e-6, so entropies further apart than that are always ordered correctly.
"""

import math
from dataclasses import dataclass

import numpy as np

from cctree.schema import Schema
from protocols.arrays import Array, Integers
from protocols.errors import InputError

# A node's verdict is the index of its split attribute, or one of these.
SMALL, PURE, COMPOSED = -1, -2, -3

MAX_ROWS = 2**30
FRACTION_BITS = 24
ONE = 1 << FRACTION_BITS
TOLERANCE = ONE >> 21  # 4.8e-7 bits of entropy
WINDOW_BITS = 12
LOG2 = np.rint(np.log2(np.maximum(np.arange(1 << WINDOW_BITS), 1)) * ONE).astype(np.int64)
LOG2_E = round(math.log2(math.e) * ONE)


@dataclass(frozen=True)
class Thresholds:
    """The papers' stop conditions: mu and epsilon."""

    min_size: int = 20
    purity: float = 0.3

    def __post_init__(self) -> None:
        if type(self.min_size) is not int or not 1 <= self.min_size <= MAX_ROWS:
            raise InputError(
                f"min_size must be a whole number from 1 to {MAX_ROWS:,}, not {self.min_size!r}."
            )
        if not isinstance(self.purity, int | float) or not 0 <= self.purity < math.inf:
            raise InputError(f"purity must be a number of bits, 0 or more, not {self.purity!r}.")


def xlogx(x: Integers) -> Integers:
    """x log2 x in units of 1 / ONE: the tangent at x0, which is x cut to its top 12 bits."""
    x = x.astype(np.int64)
    shift = np.maximum(np.frexp(x)[1] - WINDOW_BITS, 0).astype(np.int64)
    window = x >> shift
    return x * (LOG2[window] + shift * ONE) + (x - (window << shift)) * LOG2_E


def entropy_allowance(schema: Schema, purity: float) -> int:
    """The most that a pure node's entropies may add up to, in units of 1 / ONE."""
    total = min(purity * len(schema), _entropy_ceiling(schema))
    return round(total * ONE) + len(schema) * TOLERANCE


def score_bits(schema: Schema, max_rows: int) -> int:
    """Bits, with the sign, that hold n times any difference of summed entropies."""
    bits = (max_rows * (_entropy_ceiling(schema) + 1) * ONE).bit_length() + 1
    if max_rows > MAX_ROWS or bits > 64:
        limit = min(MAX_ROWS, (2**63 - 1) // ((_entropy_ceiling(schema) + 1) * ONE))
        raise InputError(
            f"This schema allows at most {limit:,} rows, not {max_rows:,}. "
            "Lower max_rows or use fewer attributes."
        )
    return bits


def scaled_entropies(sizes: Integers, histograms: Integers, lengths: Integers) -> Integers:
    """n * H, in units of 1 / ONE, for each run of counts. `lengths` is nodes by attributes."""
    runs = lengths.ravel()
    sums = np.add.reduceat(xlogx(histograms), np.cumsum(runs) - runs)
    return xlogx(sizes)[:, None] - sums.reshape(lengths.shape)


def judge(sizes: Integers, entropies: Integers, allowance: int) -> Integers:
    """For nodes that are not small: PURE, or which of their `scaled_entropies` to split on."""
    sizes = sizes.astype(np.int64)
    pure = entropies.sum(axis=1) <= sizes * allowance
    return np.where(pure, PURE, earliest_best(entropies, sizes[:, None] * TOLERANCE))


def earliest_best(entropies: Array, tolerance: Array | float) -> Integers:
    """In each row, the first entry within `tolerance` of the highest."""
    return np.argmax(entropies >= entropies.max(axis=1, keepdims=True) - tolerance, axis=1)


def _entropy_ceiling(schema: Schema) -> int:
    return sum((len(attribute.values) - 1).bit_length() for attribute in schema)
