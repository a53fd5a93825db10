"""The oblivious protocol as a decider. The partitions differ only in where counts come from."""

from typing import Protocol

import numpy as np

from cctree.joint.oblivious.circuit import DecisionCircuit, shared_sums
from cctree.joint.plan import Plan
from cctree.tree.counting import RowCounter
from cctree.tree.growth import Level
from protocols.arrays import Bools, Integers
from protocols.backends.interface import Circuits
from protocols.errors import InputError
from protocols.shared import Numbers, concatenate


class SharedCounts(Protocol):
    rows: Numbers  # one number: the size of the root

    def histograms(self, level: Level, sizes: Numbers, above: Numbers) -> Numbers:
        """Laid out as `Level` says, given the nodes' sizes and the last level's histograms."""


class ObliviousDecider:
    def __init__(self, circuits: Circuits, plan: Plan, counts: SharedCounts) -> None:
        self._circuits, self._counts = circuits, counts
        self._circuit = DecisionCircuit(circuits, plan)
        self._above = counts.rows
        self._sizes_by_level: list[Numbers] = []

    def are_small(self, level: Level) -> Bools:
        self._sizes_by_level.append(self._above[level.entries])
        return self._circuit.are_small(self._sizes_by_level[-1])

    def choose(self, level: Level) -> Integers:
        sizes = self._above[level.entries]
        self._above = self._counts.histograms(level, sizes, self._above)
        return self._circuit.choose(level, sizes, self._above)

    def reveal_sizes(self) -> Integers:
        sizes = concatenate(self._sizes_by_level)
        return self._circuits.reveal(sizes, self._circuit.widths.count)


class HorizontalCounts:
    """The parties' own histograms add up to the joint one."""

    def __init__(self, circuits: Circuits, plan: Plan, counter: RowCounter) -> None:
        self._circuits, self._counter = circuits, counter
        self.rows = circuits.total(np.array([len(counter)]))
        # Each has checked its own rows. Too many in all would wrap the circuit's numbers.
        room = circuits.constant(np.array([plan.max_rows])) - self.rows
        width = (plan.max_rows * len(plan.names)).bit_length() + 1
        if circuits.reveal(circuits.is_negative(room, width), 1)[0]:
            raise InputError(
                f"Together the parties hold more than max_rows = {plan.max_rows:,} rows. Raise it."
            )

    def histograms(self, level: Level, sizes: Numbers, above: Numbers) -> Numbers:
        return shared_sums(self._circuits, self._counter.histograms(level))
