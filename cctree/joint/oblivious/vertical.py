"""Shared histograms of vertical data.

A row is in a node when it meets both parties' parts of the path, and each party knows its own part.
So a count is the overlap of two private sets and one private column, at a cost of nodes times rows
times values. Whatever follows from other counts, or from one party's data alone, is left out.
"""

import numpy as np

from cctree.joint.oblivious.circuit import shared_sums
from cctree.joint.plan import Plan
from cctree.tree.growth import Level
from protocols import gates
from protocols.arrays import Bools, Integers, slices
from protocols.backends.interface import Circuits, Numbers
from protocols.columns import Columns

_CELLS_AT_ONCE = 1 << 25  # agreed: nodes times rows
_FREE = -1  # in a path: no condition on this attribute


def spread(circuits: Circuits, level: Level, counts: Numbers, chosen: Bools) -> Numbers:
    """Histograms that are 0 but for `counts`, which are of the chosen nodes' and attributes'
    values after the first.
    """
    filled = np.repeat(chosen[level.unused], level.lengths.ravel())
    filled[level.starts[level.unused]] = False
    padded = np.concatenate((circuits.constant(np.zeros(1, int)), counts))
    return padded[np.cumsum(filled) * filled]


def with_first_values(level: Level, sizes: Numbers, histograms: Numbers) -> Numbers:
    """Fill in each attribute's first count, which is what its others leave of the node's size."""
    others = gates.segment_sums(histograms, level.lengths.ravel()).reshape(level.lengths.shape)
    firsts = (sizes.reshape(-1, 1) - others).reshape(-1)
    return gates.replace(histograms, level.starts[level.unused], firsts)


class Workload:
    """Who has to count what on each level. It follows from the tree, so it is public."""

    def __init__(self, plan: Plan) -> None:
        self.owners = np.array(plan.owners)
        self.paths = np.full((1, len(plan.schema)), _FREE, np.int16)

    def descend(self, level: Level) -> None:
        """Sets, for the level's nodes: `derived`, and by attribute `alone` and `together`."""
        self.derived = np.zeros(len(level), bool)
        if level.depth:
            self.paths = self.paths[level.parents]
            self.paths[np.arange(len(level)), level.attributes] = level.values
            # Where no child is small, the last is what the others leave of their parent.
            widths = level.schema.widths[level.attributes]
            whole = np.bincount(level.parents)[level.parents] == widths
            self.derived = whole & (level.values == widths - 1)
        needed = level.unused & ~self.derived[:, None]
        has_a_say = np.stack([(self.paths[:, self.owners == p] != _FREE).any(1) for p in (0, 1)])
        self.together = needed & has_a_say[1 - self.owners].T
        self.alone = needed & ~self.together


class VerticalCounts:
    def __init__(self, circuits: Circuits, plan: Plan, me: int, codes: Integers) -> None:
        self._circuits, self._codes = circuits, codes
        self._workload = Workload(plan)
        self._held = self._workload.owners == me
        self._columns = Columns(codes, plan.schema.widths, self._workload.owners)
        self._width = plan.max_rows.bit_length() + 1
        self.rows = circuits.constant(np.array([codes.shape[1]]))

    def histograms(self, level: Level, sizes: Numbers, above: Numbers) -> Numbers:
        circuits, work = self._circuits, self._workload
        work.descend(level)
        histograms = shared_sums(circuits, self._count_alone(level))
        if len(nodes := np.flatnonzero(work.together.any(axis=1))):
            step = max(1, _CELLS_AT_ONCE // self._codes.shape[1])
            counts = [self._count_together(nodes[part]) for part in slices(len(nodes), step)]
            histograms += spread(circuits, level, np.concatenate(counts), work.together)
        histograms = with_first_values(level, sizes, histograms)
        return _with_last_children(level, histograms, above, work.derived)

    def _members(self, node: int) -> Bools:
        """The rows that meet our part of the node's path."""
        members, path = np.ones(self._codes.shape[1], bool), self._workload.paths[node]
        for attribute in np.flatnonzero(self._held & (path != _FREE)):
            members &= self._codes[attribute] == path[attribute]
        return members

    def _count_alone(self, level: Level) -> Integers:
        counts, starts = np.zeros(level.lengths.sum(), np.int64), level.starts
        ours = self._workload.alone & self._held
        for node in np.flatnonzero(ours.any(axis=1)).tolist():
            members = self._members(node)
            for attribute in np.flatnonzero(ours[node]):
                # Other rows count as the first value, so the time does not show the node's size.
                start, width = starts[node, attribute], level.schema.widths[attribute]
                found = np.bincount(self._codes[attribute] * members, minlength=width)
                counts[start + 1 : start + width] = found[1:]
        return counts

    def _count_together(self, nodes: Integers) -> Numbers:
        sets = np.stack([self._members(node) for node in nodes])
        wanted = self._workload.together[nodes]
        return self._circuits.overlaps(sets, self._columns, wanted, self._width)


def _with_last_children(
    level: Level, histograms: Numbers, above: Numbers, derived: Bools
) -> Numbers:
    """Add to each derived node what its family, itself included, falls short of their parent."""
    if not derived.any():
        return histograms
    starts, starts_above = level.starts, level.starts_above
    fanout = level.schema.widths[level.attributes]
    own, parents, families, children = [], [], [], []
    for node in np.flatnonzero(derived):
        attributes, lengths = level.candidates[node], level.lengths[node]
        own.append(starts[node, attributes[0]] + np.arange(lengths.sum()))
        shifts = starts_above[level.parents[node], attributes] - starts[node, attributes]
        parents.append(own[-1] + np.repeat(shifts, lengths))
        count = fanout[node]
        families.append(np.subtract.outer(own[-1], np.arange(count) * len(own[-1])).ravel())
        children.append(np.full(len(own[-1]), count))
    cells, in_parent, in_family, counts = map(np.concatenate, (own, parents, families, children))
    shortfall = above[in_parent] - gates.segment_sums(histograms[in_family], counts)
    return gates.replace(histograms, cells, histograms[cells] + shortfall)
