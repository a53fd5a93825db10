"""The oblivious protocol as a decider. The partitions differ only in where counts come from."""

from typing import Protocol

import numpy as np

from cctree.joint.oblivious.circuit import DecisionCircuit, Widths, batches
from cctree.joint.problem import Problem
from cctree.tree.counting import RowCounter
from cctree.tree.growth import Level
from protocols.arrays import Bools, Integers
from protocols.backends.interface import Circuits
from protocols.errors import InputError
from protocols.shared import Numbers, concatenate


class SharedCounts(Protocol):
    """Where a partition's joint counts come from."""

    rows: Numbers  # one number: the size of the root

    def histograms(self, level: Level, sizes: Numbers, above: Numbers) -> Numbers:
        """Laid out as `Level` says, given the nodes' sizes and the last level's histograms."""


class ObliviousDecider:
    """A `Decider` that opens nothing but its answers."""

    def __init__(self, circuits: Circuits, problem: Problem, counts: SharedCounts) -> None:
        self._circuits, self._counts = circuits, counts
        self._circuit = DecisionCircuit(circuits, problem, isinstance(counts, HorizontalCounts))
        self._above = counts.rows
        self._sizes_by_level: list[Numbers] = []

    def are_small(self, level: Level) -> Bools:
        """See `Decider`."""
        self._sizes_by_level.append(self._above[level.entries])
        return self._circuit.are_small_children(level.entries, self._sizes_by_level[-1])

    def choose(self, level: Level) -> Integers:
        """See `Decider`."""
        sizes = self._above[level.entries]
        self._above = self._counts.histograms(level, sizes, self._above)
        return self._circuit.choose(level, sizes, self._above)

    def reveal_sizes(self) -> Integers:
        """Open the size of every node, once the tree is grown."""
        sizes = concatenate(self._sizes_by_level)
        return self._circuits.reveal(sizes, self._circuit.widths.count)


class HorizontalCounts:
    """The parties' own histograms add up to the joint one, in as many bits as are asked for."""

    def __init__(
        self, circuits: Circuits, problem: Problem, counter: RowCounter, holders: int
    ) -> None:
        self._circuits, self._counter = circuits, counter
        self._width = Widths.of(problem).score
        self.rows = joint_rows(circuits, len(counter), problem.max_rows, holders)

    def histograms(self, level: Level, sizes: Numbers, above: Numbers) -> Numbers:
        """See `SharedCounts`."""
        parts = batches(self._counter.histograms(level))  # messages of bounded size
        return concatenate([self._circuits.total(part, self._width) for part in parts])


def joint_rows(circuits: Circuits, own: int, max_rows: int, holders: int) -> Numbers:
    """How many rows all hold together. Opens that this is within `max_rows`, or stops the run."""
    rows = circuits.total(np.array([own]))
    # Each has checked its own rows. Too many in all would wrap the circuit's numbers.
    room = circuits.constant(np.array([max_rows])) - rows
    if circuits.reveal(circuits.is_negative(room, (max_rows * holders).bit_length() + 1), 1)[0]:
        raise InputError(
            f"Together the parties hold more than max_rows = {max_rows:,} rows. Raise `max_rows`."
        )
    return rows
