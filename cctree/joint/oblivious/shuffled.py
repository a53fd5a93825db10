"""The papers' tree on vertical data at linear cost, for studies on backend ot that reveal sizes.

Holds:  each party, its columns.
Learns: all, the tree and its sizes; and which node each *shuffled* row is in. As nobody knows the
        order, that is a uniform arrangement of those sizes and says nothing more.
Costs:  one shuffle, and two transfers for each row and attribute. A histogram is then a local sum.
From:   opening after a shuffle, as in Hamada, Kikuchi, Ikarashi, Chida and Takahashi (ICISC 2012).
"""

from typing import cast

import numpy as np

from cctree.joint.oblivious.circuit import DecisionCircuit
from cctree.joint.problem import Problem
from cctree.tree.counting import Rows
from cctree.tree.growth import Level
from protocols.arrays import Array, Bools, Integers
from protocols.backends.interface import Circuits
from protocols.columns import Columns
from protocols.errors import PeerError
from protocols.ot.columns import OtColumns
from protocols.shared import Numbers

_CELLS_AT_ONCE = 1 << 18  # local


class ShuffledDecider:
    """A `Decider`. It works on backend ot's shares themselves, which are integers that add up."""

    def __init__(self, circuits: Circuits, problem: Problem, columns: Columns) -> None:
        self._circuits, self._circuit = circuits, DecisionCircuit(circuits, problem)
        self._schema, self._min_size = problem.schema, problem.thresholds.min_size
        width = max(problem.max_rows, int(columns.widths.max())).bit_length() + 1
        # Shuffled rows by every value but each attribute's first: whether the row has it.
        self._cells = cast(OtColumns, circuits.share_columns(columns)).shuffled(width)
        self._codes: dict[int, Array] = {}
        self._opened = np.zeros(columns.codes.shape, np.uint16)  # the values on each row's path
        self._rows = Rows(problem.schema, self._opened)
        self._sizes_by_level: list[Integers] = []

    def are_small(self, level: Level) -> Bools:
        """See `Decider`."""
        sizes = self._open_splits(level) if level.depth else np.array([len(self._rows)])
        self._sizes_by_level.append(sizes)
        return sizes < self._min_size

    def choose(self, level: Level) -> Integers:
        """See `Decider`."""
        placed = self._rows
        placed.descend(level)
        sizes = np.bincount(placed.nodes, minlength=len(level))
        by_node = np.split(placed.rows[np.argsort(placed.nodes)], np.cumsum(sizes)[:-1])
        shared_sizes = self._circuits.constant(sizes)
        histograms = [
            self._histogram(rows, size)[np.repeat(unused, self._schema.widths)]
            for rows, size, unused in zip(
                by_node, cast(Array, shared_sizes), level.unused, strict=True
            )
        ]
        return self._circuit.choose(level, shared_sizes, cast(Numbers, np.concatenate(histograms)))

    def reveal_sizes(self) -> Integers:
        """Every node's size. They are known already."""
        return np.concatenate(self._sizes_by_level)

    def _open_splits(self, level: Level) -> Integers:
        """Open each row's value of the attribute on which its node was split. Returns the sizes."""
        widths = self._schema.widths
        nodes, attributes, rows = self._rows.branching(level)
        shares = np.empty(len(rows), np.uint64)
        for attribute in np.unique(level.attributes).tolist():
            splitting = np.flatnonzero(attributes == attribute)
            shares[splitting] = self._shared_codes(attribute)[rows[splitting]]
        bits = int(widths[level.attributes].max() - 1).bit_length()
        values = self._circuits.reveal(cast(Numbers, shares), bits)
        if (values >= widths[attributes]).any():
            raise PeerError("A partner sent a malformed share. Check that all run the same cctree.")
        self._opened[attributes, rows] = values
        entries = level.starts_above[nodes, attributes] + values
        return np.bincount(entries, minlength=level.entries[-1] + 1)[level.entries]

    def _shared_codes(self, attribute: int) -> Array:
        """By shuffled row: a share of the index of its value."""
        if attribute not in self._codes:
            start = self._schema.offsets[attribute] - attribute
            values = np.arange(1, self._schema.widths[attribute]).astype(self._cells.dtype)
            self._codes[attribute] = self._cells[:, start : start + len(values)] @ values
        return self._codes[attribute]

    def _histogram(self, rows: Integers, size: np.uint64) -> Array:
        """Over all the schema's columns. A first value has what the others leave of the size."""
        cells, firsts = self._cells, self._schema.offsets[: len(self._schema)]
        parts = np.array_split(rows, 1 + len(rows) * cells.shape[1] // _CELLS_AT_ONCE)
        later = np.sum([cells.take(part, axis=0).sum(0, cells.dtype) for part in parts], axis=0)
        counts = np.insert(later, firsts - np.arange(len(firsts)), 0)
        counts[firsts] = size - np.add.reduceat(counts, firsts)
        return counts
