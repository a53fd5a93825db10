"""Entries of long public tables of numbers, at a shared index.

Holds:  each party, XOR shares of the bits of n indices.
Learns: each party, uniform additive shares of each table's entry.
Costs:  two layers. For the low eight bits, a transfer and 128 bits each. For each bit above, two
        transfers; together they carry two numbers for every 256 entries. Two more for a sign.
From:   Wagh, "Pika" (PoPETs 2022). XOR shares of a one-hot vector differ in one place, so as
        integers they differ by plus or minus that vector, and a table applies to each locally.
        That leaves one candidate for each value of the high bits, among which those bits choose.
"""

from collections.abc import Sequence

import numpy as np

from protocols.arrays import Array, slices
from protocols.ot.choices import Choices
from protocols.ot.products import ProductReceiver, ProductSender, post
from protocols.ot.rings import BITS, Ring, Strings
from protocols.ot.transfers import Transfers
from protocols.ot.truth import number_of

ONE_HOT_BITS = 8  # agreed: half of the vector is then one pad
_LENGTH = 1 << ONE_HOT_BITS
_WORDS = Strings(64)
_INDICES_AT_ONCE = 256  # local


def look_up(transfers: Transfers, index: Array, tables: Sequence[Array], width: int) -> Array:
    """See `Circuits.look_up`."""
    channel, ring = transfers.channel, Ring(width)
    index = np.pad(index, ((0, max(ONE_HOT_BITS - len(index), 0)), (0, 0)))
    low, high = index[:ONE_HOT_BITS], index[ONE_HOT_BITS:]
    ahead = channel.next_turn()
    by_ahead = Choices(transfers, ahead, high)
    hot = _one_hot(Choices(transfers, ahead, low), number_of(low))
    by_behind = Choices(transfers, 1 - ahead, high)
    ours, theirs = (by_ahead, by_behind) if by_ahead.ours else (by_behind, by_ahead)

    # Party 1 counts its ones as -1. The two counts add up to 1 or 3 modulo 4, with no carry from
    # the low bit, so their second bits are XOR shares of whether the sign is minus.
    side = 1 - 2 * channel.me
    minus = (side * np.bitwise_count(hot).sum(axis=0, dtype=np.int64)) >> 1 & 1
    sign = 1 - 2 * minus
    pieces = [np.resize(table, (-(-len(table) // _LENGTH), _LENGTH)) for table in tables]
    rings = [BITS if rows.dtype == bool else ring for rows in pieces]
    candidates = _candidates(hot, pieces, number_of(high), side * sign)

    # Each party offers its candidates, with its own part of the sign. The other's part comes next.
    offered = _multiplex(theirs, rings, candidates)
    sender = ProductSender(transfers, ring, offered)
    collect = post(transfers, [sender], [ProductReceiver(transfers, ring, minus, len(tables))])
    chosen = _multiplex(ours, rings, [np.zeros_like(rows) for rows in candidates])
    turned, turning = collect()
    return offered + chosen * sign.view(np.uint64) - 2 * (turned + turning)


def _one_hot(choices: Choices, index: Array) -> Array:
    """XOR shares, as (4, n) words, of the vector that is 1 at the XOR of both parties' indices.

    The sender starts with its own. The receiver's bits each swap the two halves or not; between
    them a transposition brings the next bit of a position to the top. All of those together rotate
    a position by one bit, which the start makes up for.
    """
    start = (index << 1 | index >> ONE_HOT_BITS - 1) % _LENGTH
    words = np.zeros((_LENGTH // 64, len(index)), np.uint64)
    if not choices.ours:
        words[start >> 6, np.arange(len(index))] = np.uint64(1) << start % 64
    lower, upper = words[:2], words[2:]
    for bit in reversed(range(ONE_HOT_BITS)):
        if bit == 6:
            words[[1, 2]] = words[[2, 1]]
        elif bit < 6:
            span = 1 << bit
            moving = ((lower >> span) ^ upper) & ((2**64 - 1) // (2**span + 1))
            upper ^= moving
            lower ^= moving << span
        change = choices.times((bit - 1) % ONE_HOT_BITS, _WORDS, lower ^ upper)
        lower ^= change
        upper ^= change
    return words


def _candidates(hot: Array, pieces: list[Array], high: Array, signs: Array) -> list[Array]:
    """For each table, our share of its entry for every value that the peer's high bits may have."""
    matrix, count = np.vstack(pieces).T.astype(np.float64), len(high)
    octets, sums = np.ascontiguousarray(hot.T).view(np.uint8), np.empty((count, matrix.shape[1]))
    for part in slices(count, _INDICES_AT_ONCE):  # exact: the sums stay below 2^53
        bits = np.unpackbits(octets[part], bitorder="little").reshape(-1, _LENGTH)
        np.matmul(bits.astype(np.float64), matrix, out=sums[part])
    shares = (sums.astype(np.int64) * signs[:, None]).view(np.uint64).ravel()
    candidates, first = [], np.arange(count) * matrix.shape[1]
    for size in map(len, pieces):
        candidates.append(shares.take(first + (np.arange(size)[:, None] ^ high % size)))
        first = first + size
    return candidates


def _multiplex(choices: Choices, rings: list[Ring], candidates: list[Array]) -> Array:
    """A row for each table: the candidate that the receiver's bits name."""
    chosen = []
    for ring, wide in zip(rings, candidates, strict=True):
        rows = wide.astype(ring.dtype, copy=False)
        while half := len(rows) // 2:
            rows = choices.choose(half.bit_length() - 1, ring, rows[:half], rows[half:])
        chosen.append(rows[0])
    return np.stack(chosen, dtype=np.uint64)
