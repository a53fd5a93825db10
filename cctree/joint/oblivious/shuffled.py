"""Vertical data at linear cost, for studies that reveal sizes.

Holds:  each party, its columns.
Learns: both, the tree and its sizes; and which node each *shuffled* row is in. As neither knows
        the order, that is a uniform arrangement of those sizes and says nothing more.
Costs:  one shuffle, and two transfers for each row and attribute. A histogram is then a local sum.
From:   opening after a shuffle, as in Hamada, Kikuchi, Ikarashi, Chida and Takahashi (ICISC 2012).
"""

from collections.abc import Iterator

import numpy as np

from cctree.joint.oblivious.circuit import DecisionCircuit
from cctree.joint.oblivious.vertical import spread, with_first_values
from cctree.joint.plan import Plan
from cctree.schema import Schema
from cctree.tree.counting import Rows
from cctree.tree.growth import Level
from protocols.arrays import Array, Bools, Integers, slices
from protocols.backends.ot import OtCircuits
from protocols.columns import Columns
from protocols.ot.shuffle import shuffle
from protocols.packing import unsigned

_CELLS_AT_ONCE = 1 << 18  # agreed


def share_width(plan: Plan) -> int:
    """Bits that hold a count or a value's index."""
    return max(plan.max_rows, int(plan.schema.widths.max()), 2).bit_length() + 1


def conversions(schema: Schema, rows: int) -> Iterator[tuple[Integers, slice]]:
    """Batches of attributes with equally many values, and of rows."""
    for width in np.unique(schema.widths[schema.widths > 1]):
        attributes = np.flatnonzero(schema.widths == width)
        step = max(1, _CELLS_AT_ONCE // (len(attributes) * (width - 1)))
        for part in slices(rows, step):
            yield attributes, part


class ShuffledDecider:
    def __init__(self, circuits: OtCircuits, plan: Plan, codes: Integers) -> None:
        self._circuits, self._circuit = circuits, DecisionCircuit(circuits, plan.problem)
        self._min_size = plan.method.thresholds.min_size
        schema, rows = plan.schema, codes.shape[1]
        self._columns = columns = Columns(codes, schema.widths, np.array(plan.owners))
        everything = np.arange(len(columns.owner_of)), slice(None)
        bits = shuffle(
            circuits.transfers, columns.bits(*everything).view("u1"), columns.owner_of == 1
        )
        # Shares of each row's one-hot values, and of its codes, which are sums of those.
        self._cells = np.empty((rows, len(bits)), unsigned(share_width(plan)))
        self._codes = np.zeros((len(schema), rows), np.uint16)
        for attributes, part in conversions(schema, rows):
            self._convert(plan, bits, attributes, part)
        self._opened = np.zeros_like(codes, order="C")  # the values on each shuffled row's path
        self._rows = Rows(schema, self._opened)
        self._sizes_by_level: list[Integers] = []

    def are_small(self, level: Level) -> Bools:
        sizes = self._open_splits(level) if level.depth else np.array([len(self._rows)])
        self._sizes_by_level.append(sizes)
        return sizes < self._min_size

    def choose(self, level: Level) -> Integers:
        circuits, placed = self._circuits, self._rows
        placed.descend(level)
        sizes = np.bincount(placed.nodes)
        by_node = np.split(placed.rows[np.argsort(placed.nodes)], np.cumsum(sizes)[:-1])
        sums = [
            self._sum(rows)[self._columns.indicators_of(unused)]
            for rows, unused in zip(by_node, level.unused, strict=True)
        ]
        later = spread(circuits, level, np.concatenate(sums, dtype=np.uint64), level.unused)
        shared_sizes = circuits.constant(sizes)
        histograms = with_first_values(level, shared_sizes, later)
        return self._circuit.choose(level, shared_sizes, histograms)

    def reveal_sizes(self) -> Integers:
        return np.concatenate(self._sizes_by_level)

    def _convert(self, plan: Plan, bits: Array, attributes: Integers, rows: slice) -> None:
        values = np.arange(1, plan.schema.widths[attributes[0]], dtype=np.uint16)
        columns = (plan.schema.offsets[attributes] - attributes) + values[:, None] - 1
        later = bits[columns, rows]
        cells = self._circuits.one_hot_numbers(later.reshape(len(values), -1), share_width(plan))
        self._cells[rows, columns.ravel()] = cells.reshape(columns.size, -1).T
        codes = (values[:, None] * cells.astype(np.uint16)).sum(axis=0, dtype=np.uint16)
        self._codes[attributes, rows] = codes.reshape(len(attributes), -1)

    def _open_splits(self, level: Level) -> Integers:
        """Open each row's value of the attribute on which its node was split. Returns the sizes."""
        widths, transfers = level.schema.widths, self._circuits.transfers
        nodes, attributes, rows = self._rows.branching(level)
        bits = int(widths[level.attributes].max() - 1).bit_length()
        values = self._circuits.reveal(self._codes[attributes, rows], bits)
        if (values >= widths[attributes]).any():
            raise transfers.network.malformed(transfers.peer)
        self._opened[attributes, rows] = values
        entries = level.starts_above[nodes, attributes] + values
        return np.bincount(entries, minlength=level.entries[-1] + 1)[level.entries]

    def _sum(self, rows: Integers) -> Array:
        parts = np.array_split(rows, 1 + len(rows) * self._cells.shape[1] // _CELLS_AT_ONCE)
        sums = [self._cells.take(part, axis=0).sum(0, self._cells.dtype) for part in parts]
        return np.sum(sums, axis=0)
