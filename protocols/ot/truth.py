"""Shares of small Boolean functions of two private numbers, from their truth tables.

Holds:  each party, n numbers of up to nine bits. The functions are public.
Learns: each party, uniform XOR shares of each function of each pair.
Costs:  one layer; a transfer for each of the receiver's k bits, and 2^k - 1 bits a function.
From:   the 1-out-of-N transfer of Naor and Pinkas (STOC 1999), as a tree. The sender writes out a
        function's values for its own number. Each of the receiver's bits, from the highest down,
        then chooses half of what is left.

A *table* is an array of (words, functions, n), whose bit v is the value if the receiver has v.
"""

from collections.abc import Callable, Mapping

import numpy as np

from protocols.arrays import Array
from protocols.ot.choices import Choices
from protocols.ot.rings import Strings

_WORD_BITS = 64


def tabulate(function: Callable[[Array, Array], Array], sender: int, receiver: int) -> Array:
    """A table for each number that the sender may have, given how many bits each party has."""
    truth = function(np.arange(1 << sender)[:, None], np.arange(1 << receiver)) & 1
    octets = np.packbits(truth, axis=-1, bitorder="little")
    words = octets.view(Strings(min(1 << receiver, _WORD_BITS)).dtype)
    return np.ascontiguousarray(words.reshape(-1, *words.shape[-2:]).transpose(2, 0, 1))


def own_table(choices: Choices, tabulated: Array, numbers: Array) -> Array:
    """A party's share of the table for the sender's numbers, modulo how many there may be."""
    if choices.ours:
        return np.zeros((*tabulated.shape[:2], len(numbers)), tabulated.dtype)
    return tabulated.take(numbers & tabulated.shape[2] - 1, axis=2, mode="wrap")


def read(choices: Choices, tables: Mapping[int, Array]) -> Array:
    """The functions' values. `tables[k]` depends on the lowest k choices; longest first."""
    longest = max(tables)
    left = tables[longest]
    for row in reversed(range(longest)):
        ring = Strings(min(1 << row, _WORD_BITS))
        if len(left) > 1:
            halves = left.reshape(2, -1, left.shape[2])
            left = choices.choose(row, ring, *halves).reshape(-1, *left.shape[1:])
        else:
            lower, upper = left[0].astype(ring.dtype), (left[0] >> ring.width).astype(ring.dtype)
            left = choices.choose(row, ring, lower, upper)[None]
        if row in tables:
            left = np.concatenate((left, tables[row]), axis=1)
    return left[0]


def bits_of(numbers: Array, count: int) -> Array:
    """A row for each of the lowest bits. Only an entry's own low bit counts."""
    return (numbers >> np.arange(count, dtype=numbers.dtype)[:, None]).astype(np.uint8, copy=False)


def number_of(bits: Array) -> Array:
    """The inverse of `bits_of`, for up to 16 rows."""
    places = 1 << np.arange(len(bits), dtype=np.uint16)[:, None]
    return ((bits & 1) * places).sum(axis=0, dtype=np.uint16)
