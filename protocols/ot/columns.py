"""`SharedColumns` over oblivious transfer: secret sets times the indicators of a column.

Holds:  each computing party, additive shares modulo 256 of the sets' members m, and of each item's
        one-hot vector e, as `dealing` gives them.
Learns: each, shares of m * e, added up over a range of values or over the items.
Costs:  one round to narrow and two to count. A byte for each set, item and column, however many
        values it has; two if a third party owns it. Once, the keys of `punctured`.
        The set of all items is public, and needs neither.
From:   Beaver's multiplication (Crypto 1991), with the correlation of a distributed point function
        (Gilboa and Ishai, Eurocrypt 2014).

The first party adds the pads of its keys and the second subtracts them. They cancel at every value
but the item's own, which makes them shares of r * e for a random r, and their sum a share of r.
The parties open m - r to whichever of them holds a share of e. Then m * e = r * e + (m - r) * e.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from protocols.arrays import Array, Integers, slices
from protocols.columns import Columns
from protocols.network.mesh import Network
from protocols.ot.blocks import BLOCK_BYTES, Blocks
from protocols.ot.dealing import ColumnShares, deal, held_by
from protocols.ot.punctured import Pads, punctured_keys
from protocols.ot.shuffle import shuffle_cost, shuffled_cells
from protocols.ot.slabs import GROUP_ITEMS, Batch, Run, Schedule, Slab
from protocols.ot.transfers import Transfers
from protocols.ot.widening import widen

Tally = Callable[[float, int, int], None]  # told the bits sent, the transfers used, and the rounds
_COUNT_BITS = GROUP_ITEMS.bit_length()


def share_columns(
    network: Network, computing: Sequence[int], transfers: Transfers | None, columns: Columns
) -> Any:
    """Any party's `SharedColumns`. Only the two `computing` parties have `transfers`."""
    dealt = deal(network, computing, columns)
    if transfers is None:
        return CountedColumns(columns, lambda *_: None, computing)
    side, held = transfers.network.me, held_by(columns, computing)
    return OtColumns(transfers, ColumnShares(columns, side, held, dealt))


class OtColumns:
    """A set is a byte for each item, with items that are in no set added to fill the last group."""

    def __init__(self, transfers: Transfers, shares: ColumnShares) -> None:
        self._transfers, self._shares, self._pads = transfers, shares, Pads(transfers)
        self._schedule = Schedule(shares.columns.widths, shares.columns.items)
        self._keys: dict[Run, Blocks] = {}
        self.everything = np.zeros((1, self._schedule.groups * GROUP_ITEMS), np.uint8)
        self.everything[:, : shares.columns.items] = shares.side == 0

    def narrow(self, sets: Array, which: Integers, ranges: Integers) -> Array:
        """See `SharedColumns`."""
        columns, low, high = ranges.T

        def add_ranges(pads: Array, requests: Integers, lanes: Integers) -> Array:
            below = _running_sums(pads)
            sums = below[high[requests], ..., lanes] - below[low[requests], ..., lanes]
            return sums.swapaxes(1, 2).reshape(len(requests), -1)

        narrowed = np.empty((len(which), sets.shape[1]), np.uint8)
        for batch in self._schedule.batches(which, columns, sets is not self.everything):
            for slab, shares, opened in self._multiply(sets, batch, add_ranges):
                if opened is not None:
                    below = _running_sums(self._indicators(slab.run))
                    within = below[high[slab.requests]] - below[low[slab.requests]]
                    shares = shares + opened * within
                narrowed[slab.requests, slab.run.items] = shares
        return narrowed

    def count(self, sets: Array, which: Integers, columns: Integers, width: int) -> Array:
        """See `SharedColumns`. Each group of items is counted in a byte, and then widened."""

        def add_groups(pads: Array, requests: Integers, lanes: Integers) -> Array:
            return pads.sum(axis=1, dtype=np.uint8).T[lanes]

        lengths = self._shares.columns.widths[columns]
        starts, counts = np.cumsum(lengths) - lengths, np.zeros(lengths.sum(), np.uint64)
        for batch in self._schedule.batches(which, columns, sets is not self.everything):
            sums = [
                shares if opened is None else shares + _dot(opened, self._indicators(slab.run))
                for slab, shares, opened in self._multiply(sets, batch, add_groups)
            ]
            narrow = np.concatenate(sums, axis=None, dtype=np.uint64)
            wide = widen(self._transfers, narrow, _COUNT_BITS, width)
            for slab, shares in zip(batch.slabs, sums, strict=True):
                places = np.add.outer(starts[slab.requests], np.arange(slab.run.values))
                counts[places] += wide[: shares.size].reshape(shares.shape).sum(axis=1)
                wide = wide[shares.size :]
        return counts

    def shuffled(self, width: int) -> Array:
        """See `shuffle.shuffled_cells`."""
        return shuffled_cells(self._transfers, self._shares, width)

    def _multiply(
        self, sets: Array, batch: Batch, add: Callable[[Array, Integers, Integers], Array]
    ) -> Iterator[tuple[Slab, Array, Array | None]]:
        """By slab and request: our shares of r * e as `add` sums them, and m - r if we are told.

        A block of pads serves 16 sets. `add` gets them as (values, items of a group, groups, 16).
        """
        if sets is self.everything:  # m is public, so r may be 0
            for slab in batch.slabs:
                shape = len(slab.requests), slab.run.groups * GROUP_ITEMS
                yield slab, np.zeros(1, np.uint8), np.ones(shape, np.uint8)
            return
        side, held = self._shares.side, self._shares.held
        keys, sign = self._keys_for(batch), np.uint8(255 if side else 1)
        sums, masked = [], []
        for slab in batch.slabs:
            run, members, parts = slab.run, sets[slab.sets, slab.run.items], []
            for block in slices(len(members), BLOCK_BYTES):
                pads = self._pads.draw(keys[run]).reshape(run.values, GROUP_ITEMS, run.groups, -1)
                masks = pads.sum(axis=0, dtype=np.uint8).T[: block.stop - block.start]
                members[block] -= sign * masks.reshape(len(masks), -1)
                about = slice(*np.searchsorted(slab.lanes, (block.start, block.stop)))
                parts.append(add(pads, slab.requests[about], slab.lanes[about] - block.start))
            sums.append(sign * np.concatenate(parts))
            masked.append(members)

        theirs, ours = held[[1 - side, side]][:, [slab.run.column for slab in batch.slabs]]
        message = b"".join(masked[index].data for index in np.flatnonzero(theirs))
        size = sum(masked[index].size for index in np.flatnonzero(ours))
        network, peer = self._transfers.network, self._transfers.peer
        reply = np.frombuffer(network.exchange(peer, message, size), np.uint8)
        for slab, shares, members, told in zip(batch.slabs, sums, masked, ours, strict=True):
            if told:
                members += reply[: members.size].reshape(members.shape)
                reply = reply[members.size :]
            yield slab, shares, members[slab.lanes] if told else None

    def _keys_for(self, batch: Batch) -> dict[Run, Blocks]:
        """A run's keys are in the order of its pads, which makes both of their sums fast."""
        if not batch.new:
            return self._keys
        shares = [
            self._indicators(run).reshape(run.values, -1, GROUP_ITEMS).swapaxes(1, 2).ravel()
            for run in batch.new
        ]
        held = self._shares.held[:, [run.column for run in batch.new]]
        new = dict(zip(batch.new, punctured_keys(self._transfers, shares, held), strict=True))
        self._keys |= {run: keys for run, keys in new.items() if run in self._schedule.kept}
        return self._keys | new

    def _indicators(self, run: Run) -> Array:
        known = self._shares.indicators(run.column, run.items)
        padded = np.zeros((run.values, run.groups * GROUP_ITEMS), np.uint8)
        padded[:, : known.shape[1]] = known
        return padded


class CountedColumns:
    """Goes through `OtColumns`' batches with no data and no network, and tallies their cost."""

    def __init__(self, columns: Columns, tally: Tally, computing: Sequence[int] = (0, 1)) -> None:
        self._columns, self._tally, self._held = columns, tally, held_by(columns, computing)
        self._schedule = Schedule(columns.widths, columns.items)
        self.everything = np.zeros((1, 0), np.uint8)
        tally(8 * columns.items * int(columns.widths @ self._held.all(axis=0)), 0, 1)

    def narrow(self, sets: Array, which: Integers, ranges: Integers) -> Array:
        """Sets of no items."""
        for batch in self._schedule.batches(which, ranges[:, 0], sets is not self.everything):
            self._multiply(sets, batch)
        return sets[which]

    def count(self, sets: Array, which: Integers, columns: Integers, width: int) -> Array:
        """Zeros."""
        for batch in self._schedule.batches(which, columns, sets is not self.everything):
            self._multiply(sets, batch)
            sums = sum(len(s.requests) * s.run.groups * s.run.values for s in batch.slabs)
            if width > 8:
                self._tally(sums * (width - 8 + 1), sums, 1)
        return np.zeros(self._columns.widths[columns].sum(), np.uint64)

    def shuffled(self, width: int) -> Array:
        """Zeros."""
        self._tally(*shuffle_cost(self._columns, self._held, width))
        return np.zeros((self._columns.items, (self._columns.widths - 1).sum()), np.uint8)

    def _multiply(self, sets: Array, batch: Batch) -> None:
        if sets is self.everything:
            return
        holders = self._held.sum(axis=0).tolist()
        keys = sum(run.keys * holders[run.column] for run in batch.new)
        groups = sum(len(s.sets) * s.run.groups * holders[s.run.column] for s in batch.slabs)
        self._tally(keys + 8 * GROUP_ITEMS * groups, keys, 1 + bool(keys))


def _running_sums(rows: Array) -> Array:
    """Row i is the sum of the rows before row i. NumPy's `cumsum` is slow on this axis."""
    sums = np.zeros((len(rows) + 1, *rows.shape[1:]), rows.dtype)
    for index, row in enumerate(rows):
        np.add(sums[index], row, out=sums[index + 1])
    return sums


def _dot(opened: Array, indicators: Array) -> Array:
    """Inner products within each group, as (requests, groups, values).

    They stay below 127 * 255^2 < 2^24, so float32, which BLAS multiplies fastest, is exact.
    """
    left, right = (x.reshape(len(x), -1, GROUP_ITEMS).astype("f4") for x in (opened, indicators))
    products = left.swapaxes(0, 1) @ right.transpose(1, 2, 0)
    return products.swapaxes(0, 1).astype(np.int32).astype(np.uint8)
