"""Cutting requests about columns into slabs that fit in cache, and batches that fit in memory.

All of it follows from public sizes, so both parties and a forecast cut alike.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from protocols.arrays import Integers, slices
from protocols.ot.blocks import BLOCK_BYTES

GROUP_ITEMS = 127  # agreed: the count of a group fits in a byte, with the top bit to spare
_KEYS_A_SLAB = 1 << 16  # agreed
_SETS_A_SLAB = 1 << 8  # agreed
_BYTES_A_BATCH = 1 << 25  # agreed: of messages and working arrays; each batch takes its own rounds
_KEYS_KEPT = 1 << 25  # agreed: 512 MiB. Any further keys are made anew whenever they are needed.


class Run(NamedTuple):
    """Consecutive groups of items in one column, with a key for each item and value."""

    start: int
    groups: int
    column: int
    values: int

    @property
    def items(self) -> slice:
        """The items, of which the last group may reach past the end."""
        return slice(self.start, self.start + self.groups * GROUP_ITEMS)

    @property
    def keys(self) -> int:
        """How many keys it takes."""
        return self.groups * GROUP_ITEMS * self.values


class Slab(NamedTuple):
    """Some requests, on one run."""

    run: Run
    sets: Integers  # the different sets that they are about
    requests: Integers  # their numbers, in the order of `sets`
    lanes: Integers  # for each, the position of its set in `sets`


@dataclass
class Batch:
    """Slabs that share a message, and those of their runs that have no keys yet."""

    slabs: list[Slab] = field(default_factory=list)
    new: dict[Run, None] = field(default_factory=dict)  # a set that keeps its order


class Schedule:
    """Remembers in `kept` the runs whose keys the parties keep."""

    def __init__(self, widths: Integers, items: int) -> None:
        self.groups = max(1, -(-items // GROUP_ITEMS))
        self.kept: set[Run] = set()
        self._widths, self._room = widths, _KEYS_KEPT

    def batches(self, which: Integers, columns: Integers, keyed: bool) -> Iterator[Batch]:
        """Columns take turns, so that a batch sends about as much in both directions."""
        batch, size = Batch(), 0
        for slab in sorted(self._slabs(which, columns), key=lambda slab: slab.run.start):
            if size >= _BYTES_A_BATCH:
                yield batch
                batch, size = Batch(), 0
            run = slab.run
            batch.slabs.append(slab)
            size += len(slab.requests) * run.groups * (GROUP_ITEMS + BLOCK_BYTES * run.values)
            if keyed and run not in self.kept and run not in batch.new:
                batch.new[run] = None
                size += run.keys * BLOCK_BYTES
                if run.keys <= self._room:
                    self._room -= run.keys
                    self.kept.add(run)
        yield batch

    def _slabs(self, which: Integers, columns: Integers) -> Iterator[Slab]:
        order = np.lexsort((which, columns))
        for requests in np.split(order, np.flatnonzero(np.diff(columns[order])) + 1):
            column = int(columns[requests[0]])
            values = int(self._widths[column])
            runs = [
                Run(groups.start * GROUP_ITEMS, groups.stop - groups.start, column, values)
                for groups in slices(self.groups, max(1, _KEYS_A_SLAB // (GROUP_ITEMS * values)))
            ]
            sets, lanes = np.unique(which[requests], return_inverse=True)
            for part in slices(len(sets), _SETS_A_SLAB):
                about = slice(*np.searchsorted(lanes, (part.start, part.stop)))
                chosen = sets[part], requests[about], lanes[about] - part.start
                yield from (Slab(run, *chosen) for run in runs)
