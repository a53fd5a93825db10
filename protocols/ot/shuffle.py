"""The parties' columns, joined and put in an order that neither computing party knows.

Holds:  each computing party, shares of the columns, as `dealing` gives them.
Learns: each, uniform shares of all columns, with the items in one uniform order.
Costs:  for each party's permutation, 2 log2(n) rounds, and n log2(n) transfers that each carry a
        row, with n rounded up to a power of two. Then two transfers for each item and column.
From:   Mohassel and Sadeghian, "How to hide circuits in MPC" (Eurocrypt 2013): one party sets the
        switches of a network, and a switch on shared rows is one product.
"""

from collections.abc import Iterator

import numpy as np

from protocols.arrays import Array, Bools, Integers, slices
from protocols.columns import Columns
from protocols.ot import benes
from protocols.ot.blocks import random_array
from protocols.ot.dealing import ColumnShares
from protocols.ot.products import cross_terms, one_way
from protocols.ot.rings import Ring, Strings
from protocols.ot.transfers import Transfers
from protocols.packing import unsigned

_WORDS_AT_ONCE = 1 << 19  # agreed: bounds memory and the size of a message
_CELLS_AT_ONCE = 1 << 19  # agreed: likewise


def shuffled_cells(transfers: Transfers, shares: ColumnShares, width: int) -> Array:
    """Shares modulo 2^width of the shuffled items by the indicators of every value but 0."""
    columns, later = shares.columns, shares.columns.widths - 1
    bits = np.concatenate([shares.indicators(j, slice(None))[1:] & 1 for j in range(len(later))])
    bits = shuffle(transfers, bits, np.repeat(shares.held[1], later))
    cells = np.empty((columns.items, len(bits)), unsigned(width))
    for rows, items in _conversions(columns):
        numbers = _one_hot_numbers(transfers, bits[rows, items].reshape(len(rows), -1), width)
        cells[items, rows.ravel()] = numbers.reshape(rows.size, -1).T
    return cells


def shuffle(transfers: Transfers, bits: Array, held_by_second: Bools) -> Array:
    """From XOR shares of rows of bits to the same, shuffled along the rows.

    Party 1's share must be 0 in the rows that are not `held_by_second`.
    """
    items = bits.shape[1]
    # The padding stays where it is, so it can be cut off afterwards.
    sources = np.append(_random_permutation(items), np.arange(items, _wires(items)))
    settings = benes.route(sources)[::-1]  # run backwards, the network undoes what was routed
    shares = np.pad(bits, ((0, 0), (0, len(sources) - items)))
    # Party 0 needs no switches for the rows that it alone holds.
    switched = _switch(transfers, 0, settings, shares[held_by_second])
    if transfers.network.me == 0:
        shares = shares.take(sources, axis=1)
    shares[held_by_second] = switched
    return _switch(transfers, 1, settings, shares)[:, :items]


def shuffle_cost(columns: Columns, held: Bools, width: int) -> tuple[int, int, int]:
    """The bits, transfers and rounds of `shuffled_cells`."""
    later, wires = columns.widths - 1, _wires(columns.items)
    layers = len(benes.spans(wires.bit_length() - 1))
    carried = [int(rows) for rows in (later @ held[1], later.sum()) if rows]
    switches, products = layers * wires // 2, 2 * columns.items
    transfers = switches * len(carried) + products * int(np.count_nonzero(later))
    bits = transfers + switches * sum(carried) + products * int(later.sum()) * (width - 1)
    steps = sum(-(-(wires // 2) // max(1, _WORDS_AT_ONCE // -(-rows // 64))) for rows in carried)
    return bits, transfers, layers * steps + len(list(_conversions(columns)))


def _wires(items: int) -> int:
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


def _conversions(columns: Columns) -> Iterator[tuple[Integers, slice]]:
    """Batches of items, and of columns with equally many values, as their indicators' numbers."""
    later = columns.widths - 1
    firsts = np.cumsum(later) - later
    for count in np.unique(later[later > 0]).tolist():
        rows = firsts[later == count] + np.arange(count)[:, None]
        for items in slices(columns.items, max(1, _CELLS_AT_ONCE // rows.size)):
            yield rows, items


def _one_hot_numbers(transfers: Transfers, later: Array, width: int) -> Array:
    """The rows of one-hot vectors after the first, from XOR shares to additive ones.

    A vector's two XOR shares differ in one place, so as integers they differ by plus or minus
    that vector, and their numbers of ones tell which. From Wagh, "Pika" (PoPETs 2022).
    """
    second = transfers.network.me == 1
    ones = later.sum(axis=0, dtype=np.uint8)
    ones += (ones & 1) ^ (not second)  # the first row
    # Shares of 1 or -1 add up to 1 or 3 modulo 4, with no carry from the low bit.
    negative = (-ones if second else ones) >> 1 & 1
    signed = later * (1 - 2 * (negative ^ second).astype(unsigned(width)))
    return signed - 2 * cross_terms(transfers, Ring(width - 1), negative, signed).astype(
        signed.dtype
    )
