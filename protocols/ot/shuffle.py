"""Two parties' columns of bits, joined and put in an order that neither knows.

Holds:  each party, some columns over the same items.
Learns: each party, uniform XOR shares of all columns, with the items in one uniform order.
Costs:  for each party's permutation, 2 log2(n) rounds, and n log2(n) transfers that each carry a
        row, with n rounded up to a power of two.
From:   Mohassel and Sadeghian, "How to hide circuits in MPC" (Eurocrypt 2013): one party sets the
        switches of a network, and a switch on shared rows is one product.
"""

import numpy as np

from protocols.arrays import Array, Bools, Integers
from protocols.ot import benes
from protocols.ot.blocks import random_array
from protocols.ot.products import one_way
from protocols.ot.rings import Strings
from protocols.ot.transfers import Transfers

_WORDS_AT_ONCE = 1 << 19  # agreed: bounds memory and the size of a message


def shuffle(transfers: Transfers, columns: Bools, owners: Integers) -> Array:
    """`columns` is (columns, items), filled in where `owners` names this party."""
    me, items = transfers.network.me, columns.shape[1]
    # The padding stays where it is, so it can be cut off afterwards.
    sources = np.append(_random_permutation(items), np.arange(items, wires_for(items)))
    settings = benes.route(sources)[::-1]  # run backwards, the network undoes what was routed
    shares = np.zeros((len(columns), len(sources)), np.uint8)
    shares[owners == me, :items] = columns[owners == me]
    # Party 0 reorders its own columns by itself, so its switches carry only party 1's.
    if me == 0:
        shares = shares.take(sources, axis=1)
    shares[owners == 1] = _switch(transfers, 0, settings, shares[owners == 1])
    return _switch(transfers, 1, settings, shares)[:, :items]


def wires_for(items: int) -> int:
    return max(2, 1 << (items - 1).bit_length())


def _switch(transfers: Transfers, permuter: int, settings: list[Bools], bits: Array) -> Array:
    """Send shared columns through the network, as `permuter` has set it."""
    if not len(bits):
        return bits
    height = -(-len(bits) // 64)
    ring = Strings(-(-len(bits) // height))
    words = np.zeros((height, bits.shape[1]), ring.dtype)
    for index, column in enumerate(bits):
        words[index % height] |= column.astype(ring.dtype) << index // height
    step = max(1, _WORDS_AT_ONCE // height)
    for span, swaps in zip(benes.spans(len(settings) // 2 + 1), settings, strict=True):
        first, second = benes.sides(words, span)
        change = (first ^ second).reshape(height, -1)
        for start in range(0, len(swaps), step):
            chosen, part = swaps[start : start + step], change[:, start : start + step]
            product = one_way(transfers, ring, permuter, chosen, part)
            part[:] = product ^ part * chosen if transfers.network.me == permuter else product
        first ^= change.reshape(first.shape)
        second ^= change.reshape(first.shape)
    columns = [(words[i % height] >> i // height).astype(np.uint8) & 1 for i in range(len(bits))]
    return np.stack(columns)


def _random_permutation(count: int) -> Integers:
    """Sorting by 128-bit keys, which are too long to tie."""
    return np.lexsort(random_array((2, count)))
