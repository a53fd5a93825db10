"""Shares of how many items lie in both parties' sets and have a value in a private column.

Holds:  each party, a list of sets of items, and some columns.
Learns: each party, uniform shares of the wanted counts.
Costs:  for each pair of sets and item, a transfer each way and a byte for each wanted value.
From:   `products`: one party's bit chooses whether the other's row of bits is added. Sums are
        taken in bytes, 127 items at a time, and widened as in Rathee et al., "SIRNN" (S&P 2021):
        shares of a number whose top bit is 0 wrap exactly when either's top bit is 1.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from protocols.arrays import Array, Bools, Integers, slices
from protocols.columns import Columns
from protocols.ot.products import ProductReceiver, ProductSender, one_way, settle
from protocols.ot.rings import Ring
from protocols.ot.transfers import Transfers

BLOCK_ITEMS = 127
BYTES = Ring(8)
MESSAGE_BYTES = 1 << 23  # agreed: parties move in step by this much, which bounds their memory
_SLAB_BYTES = 1 << 18  # agreed: small enough to stay in cache
_SLAB_INDICATORS = 1 << 12  # agreed


class _Slab(NamedTuple):
    pair: int
    owner: int
    indicators: Integers
    items: slice
    places: Integers  # in the result


def count_overlaps(
    transfers: Transfers, sets: Bools, columns: Columns, wanted: Bools, width: int
) -> Array:
    """See `Circuits.overlaps`."""
    me = transfers.network.me
    counts = np.zeros((wanted @ (columns.widths - 1)).sum(), np.uint64)
    for batch in _batches(_slabs(columns, wanted, sets.shape[1])):
        ours, theirs = ([slab for slab in batch if slab.owner == party] for party in (me, 1 - me))
        rows = (columns.bits(s.indicators, s.items) & sets[s.pair, s.items] for s in ours)
        senders = [ProductSender(transfers, BYTES, bits.view(np.uint8)) for bits in rows]
        receivers = [
            ProductReceiver(transfers, BYTES, sets[s.pair, s.items], len(s.places)) for s in theirs
        ]
        sums = [_block_sums(share) for share in settle(transfers, senders, receivers)]
        slabs = sorted(zip(ours + theirs, sums, strict=True), key=lambda entry: entry[0].owner)
        wide = _widen(transfers, np.concatenate([narrow.ravel() for _, narrow in slabs]), width)
        for slab, narrow in slabs:
            counts[slab.places] += wide[: narrow.size].reshape(narrow.shape).sum(axis=1)
            wide = wide[narrow.size :]
    return counts


def _slabs(columns: Columns, wanted: Bools, items: int) -> Iterator[_Slab]:
    """The two parties' slabs take turns, so that both have as much to do for each message."""
    done = 0
    for pair, chosen in enumerate(wanted):
        indicators = columns.indicators_of(chosen)
        sides = [np.flatnonzero(columns.owner_of[indicators] == party) for party in (0, 1)]
        parts = [
            (party, side[at : at + _SLAB_INDICATORS])
            for party, side in enumerate(sides)
            for at in range(0, len(side), _SLAB_INDICATORS)
        ]
        row_bytes = 16 + max((len(part) for _, part in parts), default=0)
        step = BLOCK_ITEMS * (1 + _SLAB_BYTES // (BLOCK_ITEMS * row_bytes))
        for run in slices(items, step):
            for party, part in parts:
                yield _Slab(pair, party, indicators[part], run, done + part)
        done += len(indicators)


def _batches(slabs: Iterator[_Slab]) -> Iterator[list[_Slab]]:
    batch, size = [], 0
    for slab in slabs:
        batch.append(slab)
        size += len(slab.indicators) * (slab.items.stop - slab.items.start)
        if size >= MESSAGE_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _block_sums(shares: Array) -> Array:
    return np.add.reduceat(shares, np.arange(0, shares.shape[1], BLOCK_ITEMS), 1, np.uint8)


def _widen(transfers: Transfers, shares: Array, width: int) -> Array:
    top = shares >> 7
    ring = Ring(max(width - 8, 1))
    wrapped = one_way(transfers, ring, 1, top, 1 - top[None])[0].astype(np.uint64)
    if transfers.network.me == 0:
        wrapped += top
    return shares - (wrapped << 8)
