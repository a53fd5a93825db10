"""Shared histograms of vertical data, for the papers' tree.

Holds:  each party, its columns.
Learns: nothing. A node is a secret set of rows, which its children narrow.
Costs:  on backend ot, three rounds a level, and a byte for each node, row and attribute.
From:   `protocols.columns.SharedColumns`.
"""

import numpy as np

from cctree.tree.growth import Level
from protocols import gates
from protocols.arrays import Bools
from protocols.backends.interface import Circuits
from protocols.columns import Columns
from protocols.shared import Numbers


class VerticalCounts:
    """The `SharedCounts` of columns that different parties hold."""

    def __init__(self, circuits: Circuits, columns: Columns, max_rows: int) -> None:
        self._circuits, self._columns = circuits, circuits.share_columns(columns)
        self._width = max_rows.bit_length() + 1
        self._nodes = self._columns.everything
        self.rows = circuits.constant(np.array([columns.items]))

    def histograms(self, level: Level, sizes: Numbers, above: Numbers) -> Numbers:
        """See `SharedCounts`."""
        derived = np.zeros(len(level), bool)
        if level.depth:
            ranges = np.column_stack((level.attributes, level.values, level.values + 1))
            self._nodes = self._columns.narrow(self._nodes, level.parents, ranges)
            # Where no child is small, the last one's counts follow from the others'.
            fanout = level.schema.widths[level.attributes]
            whole = np.bincount(level.parents)[level.parents] == fanout
            derived = whole & (level.values == fanout - 1)
        nodes, attributes = np.nonzero(level.unused & ~derived[:, None])
        counts = self._columns.count(self._nodes, nodes, attributes, self._width)
        if not derived.any():
            return counts
        counted = np.repeat(~derived, level.lengths.sum(axis=1))
        zeros = self._circuits.constant(np.zeros(len(counted), int))
        histograms = gates.replace(zeros, np.flatnonzero(counted), counts)
        return _with_last_children(level, histograms, above, derived)


def _with_last_children(
    level: Level, histograms: Numbers, above: Numbers, derived: Bools
) -> Numbers:
    """Set each count of a derived node, 0 so far, to its parent's minus its siblings'."""
    starts, starts_above = level.starts, level.starts_above
    fanout = level.schema.widths[level.attributes]
    own, parents, families, children = [], [], [], []
    for node in np.flatnonzero(derived):
        attributes, lengths = level.candidates[node], level.lengths[node]
        own.append(starts[node, attributes[0]] + np.arange(lengths.sum()))
        shifts = starts_above[level.parents[node], attributes] - starts[node, attributes]
        parents.append(own[-1] + np.repeat(shifts, lengths))
        # Siblings stand just before the node, and their histograms are as long as its own.
        count = fanout[node]
        families.append(np.subtract.outer(own[-1], np.arange(count) * len(own[-1])).ravel())
        children.append(np.full(len(own[-1]), count))
    cells, in_parent, in_family, counts = map(np.concatenate, (own, parents, families, children))
    siblings = gates.segment_sums(histograms[in_family], counts)
    return gates.replace(histograms, cells, above[in_parent] - siblings)
