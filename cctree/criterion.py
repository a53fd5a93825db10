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
SMALL, PURE, COMPOSED, GROUPED = -1, -2, -3, -4

MAX_ROWS = 2**30
MAX_CLUSTERS = 128
LEAST_DEPTH, SPARE_LEVELS = 5, 2  # of a tree of K clusters: about four leaves for each
MIN_EPSILON, MAX_EPSILON = 0.01, 1000
FRACTION_BITS = 24
ONE = 1 << FRACTION_BITS
TOLERANCE = ONE >> 21  # 4.8e-7 bits of entropy
WINDOW_BITS = 12
LOG2 = np.rint(np.log2(np.maximum(np.arange(1 << WINDOW_BITS), 1)) * ONE).astype(np.int64)
LOG2_E = round(math.log2(math.e) * ONE)


@dataclass(frozen=True)
class Thresholds:
    """Which tree to grow: the papers', or with `n_clusters` that of `cctree.clusters`."""

    min_size: int = 20  # the papers' mu
    purity: float = 0.3  # the papers' epsilon; only their tree uses it
    n_clusters: int | None = None
    epsilon: float | None = None  # of differential privacy; None for an exact tree

    def __post_init__(self) -> None:
        if type(self.min_size) is not int or not 1 <= self.min_size <= MAX_ROWS:
            raise InputError(
                f"min_size must be a whole number from 1 to {MAX_ROWS:,}, not {self.min_size!r}."
            )
        if not isinstance(self.purity, int | float) or not 0 <= self.purity < math.inf:
            raise InputError(f"purity must be a number of bits, 0 or more, not {self.purity!r}.")
        wanted, epsilon = self.n_clusters, self.epsilon
        if wanted is not None and (type(wanted) is not int or not 1 <= wanted <= MAX_CLUSTERS):
            raise InputError(
                f"`n_clusters` must be a whole number from 1 to {MAX_CLUSTERS}, not {wanted!r}."
            )
        if epsilon is None:
            return
        if type(epsilon) not in (int, float) or not MIN_EPSILON <= epsilon <= MAX_EPSILON:
            raise InputError(
                f"`epsilon` must be a number from {MIN_EPSILON} to {MAX_EPSILON:,}, "
                f"not {epsilon!r}. A usual choice is 1."
            )
        if wanted is None:
            raise InputError("Only a tree of K clusters takes `epsilon`. Give `n_clusters` too.")


def exact_depth(clusters: int) -> int:
    """The levels of splits for K clusters without noise. More follow only if leaves are too few."""
    return max(LEAST_DEPTH, (clusters - 1).bit_length() + SPARE_LEVELS)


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
