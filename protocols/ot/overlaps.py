"""Shares of how many items lie in both parties' sets and in a column that one of them holds.

Holds:  each party, a list of sets and some columns, all as bits over the same items.
Learns: each party, uniform shares of the wanted counts.
Costs:  for each pair of sets and item, a transfer each way and a byte for each wanted column.
From:   `products`: one party's bit chooses whether the other's row of bits is added. Sums are
        taken in bytes, 127 items at a time, and widened as in Rathee et al., "SIRNN" (S&P 2021):
        shares of a number whose top bit is 0 wrap exactly when either's top bit is 1.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from protocols.arrays import Array, Bools, Integers
from protocols.ot.products import Choosing, Offering, one_way, settle
from protocols.ot.rings import Ring
from protocols.ot.transfers import Transfers

BLOCK_ITEMS = 127
BYTES = Ring(8)
MESSAGE_BYTES = 1 << 23  # agreed: parties move in step by this much, which bounds their memory
_SLAB_BYTES = 1 << 18  # agreed: small enough to stay in cache


class _Slab(NamedTuple):
    pair: int
    owner: int
    columns: Integers
    items: slice


def count_overlaps(
    transfers: Transfers, sets: Bools, columns: Bools, owners: Integers, wanted: Bools, width: int
) -> Array:
    """See `Circuits.overlaps`."""
    me = transfers.network.me
    counts = np.zeros(wanted.shape, np.uint64)
    for batch in _batches(wanted, owners, sets.shape[1]):
        ours, theirs = ([slab for slab in batch if slab.owner == party] for party in (me, 1 - me))
        offerings = [
            Offering(transfers, BYTES, (columns[held, items] & sets[pair, items]).view(np.uint8))
            for pair, _, held, items in ours
        ]
        choosings = [
            Choosing(transfers, BYTES, sets[pair, items], len(held))
            for pair, _, held, items in theirs
        ]
        sums = [_block_sums(share) for share in settle(transfers, offerings, choosings)]
        slabs = sorted(zip(ours + theirs, sums, strict=True), key=lambda entry: entry[0].owner)
        wide = _widen(transfers, np.concatenate([narrow.ravel() for _, narrow in slabs]), width)
        for slab, narrow in slabs:
            counts[slab.pair, slab.columns] += wide[: narrow.size].reshape(narrow.shape).sum(axis=1)
            wide = wide[narrow.size :]
    return counts


def _batches(wanted: Bools, owners: Integers, items: int) -> Iterator[list[_Slab]]:
    batch, size = [], 0
    for pair, row in enumerate(wanted):
        held = [np.flatnonzero(row & (owners == party)) for party in (0, 1)]
        step = BLOCK_ITEMS * (1 + _SLAB_BYTES // (BLOCK_ITEMS * (16 + max(map(len, held)))))
        for start in range(0, items, step):
            part = slice(start, min(start + step, items))
            batch += [_Slab(pair, party, held[party], part) for party in (0, 1) if len(held[party])]
            size += int(row.sum()) * (part.stop - start)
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
