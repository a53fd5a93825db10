"""Small circuits on shared bits, written once for every backend. The last axis is the batch."""

from collections.abc import Iterator

import numpy as np

from protocols.arrays import Array, Integers
from protocols.backends.interface import Circuits
from protocols.shared import Bits, Numbers, Shared, concatenate, cumsum, stack


def sklansky_and(circuits: Circuits, bits: Bits) -> Bits:
    """`Circuits.running_and` from ANDs of two, in log2(rows) rounds."""
    for rows, below in _sklansky(len(bits)):
        products = circuits.and_(bits[below].reshape(-1), bits[rows].reshape(1, -1))
        bits = replace(bits, rows, products.reshape(len(rows), -1))
    return bits


def running_or(circuits: Circuits, bits: Bits) -> Bits:
    """Row i of the result is the OR of rows 0 to i."""
    return circuits.complement(circuits.running_and(circuits.complement(bits)))


def all_of(circuits: Circuits, bits: Bits) -> Bits:
    """The AND of all rows."""
    return circuits.running_and(bits)[-1]


def carries(circuits: Circuits, generate: Bits, propagate: Bits) -> Bits:
    """The carry out of every position of a sum, from which ones make or pass on a carry."""
    for rows, below in _sklansky(len(generate)):
        joined = _join(circuits, generate, propagate, rows, below)
        generate, propagate = map(replace, (generate, propagate), (rows, rows), joined, strict=True)
    return generate


def last_carry(circuits: Circuits, generate: Bits, propagate: Bits) -> Bits:
    """Only the last of `carries`, for one product a position."""
    while (count := len(generate)) > 1:
        rows = np.arange(1, count, 2)
        made, passed = _join(circuits, generate, propagate, rows, rows - 1)
        if count % 2:
            made = concatenate((made, generate[-1:]))
            passed = concatenate((passed, propagate[-1:]))
        generate, propagate = made, passed
    return generate[0]


def one_hot(circuits: Circuits, index: Bits) -> Bits:
    """A row for each value of the index, whose bits come lowest first. Only its own row is 1."""
    hot = concatenate((circuits.complement(index[:1]), index[:1]))
    for position in range(1, len(index)):
        upper = circuits.and_(index[position], hot)
        hot = concatenate((hot - upper, upper))
    return hot


def multiplex(circuits: Circuits, index: Bits, options: Numbers, width: int) -> Numbers:
    """The row of `options` that the index names."""
    for position in reversed(range(len(index))):
        lower, upper = options[: 1 << position], options[1 << position :]
        options = lower + circuits.select(index[position], upper - lower, width)
    return options[0]


def times(circuits: Circuits, factors: Bits, numbers: Numbers, width: int) -> Numbers:
    """n factors, given as rows of bits, lowest first, times each row of (rows, n) numbers."""
    doubled = numbers.reshape(len(numbers), 1, -1) * places(len(factors))
    terms = circuits.select(factors.reshape(-1), doubled.reshape(len(numbers), -1), width)
    return terms.reshape(len(numbers), *factors.shape).sum(axis=1)


def top_bits(circuits: Circuits, bits: Bits, size: int) -> tuple[Bits, Bits, Bits]:
    """Cut as few low bits off each number as leave `size`.

    Returns those that are left; which of the low bits were cut; and the values of those, or else 0.
    """
    # Bit i is cut if there is a bit from size + i up. Each cut slides the window up by one.
    cut = running_or(circuits, bits[size:][::-1])[::-1]
    windows = bits[np.add.outer(np.arange(size), np.arange(len(cut) + 1))]
    changes = concatenate((windows[:, 1:] - windows[:, :-1], windows[:1, :-1]))
    made = circuits.and_(cut.reshape(-1), changes.reshape(size + 1, -1)).reshape(changes.shape)
    return sum((made[:-1, step] for step in range(len(cut))), windows[:, 0]), cut, made[-1]


def places(count: int) -> Array:
    """A column of 1, 2, 4 and so on."""
    return 1 << np.arange(count, dtype=np.uint64)[:, None]


def place_values(rows: Numbers) -> Numbers:
    """The sum of row i times 2^i."""
    return (rows * places(len(rows))).sum(axis=0)


def segment_sums(numbers: Numbers, lengths: Integers) -> Numbers:
    """The sums of consecutive runs of rows, none of them empty."""
    totals = cumsum(numbers)[np.cumsum(lengths) - 1]
    return concatenate((totals[:1], totals[1:] - totals[:-1]))


def replace[SharedT: Shared](shared: SharedT, rows: Integers, new: SharedT) -> SharedT:
    """A copy with these rows changed."""
    sources = np.arange(len(shared))
    sources[rows] = len(shared) + np.arange(len(rows))
    return concatenate((shared, new))[sources]


def _join(
    circuits: Circuits, generate: Bits, propagate: Bits, upper: Integers, lower: Integers
) -> tuple[Bits, Bits]:
    """Two stretches of a sum, taken as one."""
    incoming = stack((generate[lower].reshape(-1), propagate[lower].reshape(-1)))
    passed = circuits.and_(propagate[upper].reshape(-1), incoming).reshape(2, len(upper), -1)
    return generate[upper] + passed[0], passed[1]


def _sklansky(count: int) -> Iterator[tuple[Integers, Integers]]:
    """The steps of a parallel prefix: which rows take in which row below them."""
    for step in range((count - 1).bit_length()):
        rows = np.flatnonzero(np.arange(count) >> step & 1)
        yield rows, (rows >> step << step) - 1
