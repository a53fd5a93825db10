"""Shared histograms of vertical data.

A row is in a node when it meets both parties' parts of the path, and each party knows its own part.
So a count is the overlap of two private sets and one private column, at a cost of nodes times rows
times values. Whatever follows from other counts, or from one party's data alone, is left out.
"""

import numpy as np

from cctree.growth import Level
from cctree.plan import Plan
from cctree.schema import Schema
from protocols import gates
from protocols.arrays import Bools, Integers
from protocols.backends.interface import Circuits, Numbers

_CELLS_AT_ONCE = 1 << 25  # agreed: nodes times rows
_FREE = -1  # in a path: no condition on this attribute


def later_columns(schema: Schema) -> Bools:
    """All but each attribute's first value, whose count is what the others leave of the size."""
    return np.arange(schema.columns) != schema.offsets[schema.column_attributes]


def one_hot(schema: Schema, codes: Integers) -> Bools:
    """`later_columns` by rows. Where a party has no data its codes are 0, and these are too."""
    rows = [codes[j] == np.arange(1, width)[:, None] for j, width in enumerate(schema.widths)]
    return np.concatenate(rows)


def with_first_values(
    circuits: Circuits, schema: Schema, sizes: Numbers, later: Numbers
) -> Numbers:
    """Whole histograms, from the counts of the `later_columns`."""
    is_later = later_columns(schema)
    padded = np.concatenate((circuits.constant(np.zeros((1, len(sizes)), int)), later.T))
    others = gates.segment_sums(padded[np.cumsum(is_later) * is_later], schema.widths)
    sources = np.where(is_later, len(schema) + np.cumsum(is_later) - 1, schema.column_attributes)
    return np.concatenate((sizes - others, later.T))[sources].T


class Workload:
    """Who has to count what on each level. It follows from the tree, so it is public."""

    def __init__(self, plan: Plan) -> None:
        self._owners = np.array(plan.owners)
        self._attributes = plan.schema.column_attributes[later_columns(plan.schema)]
        self.column_owners = self._owners[self._attributes]
        self.paths = np.full((1, len(plan.schema)), _FREE, np.int16)

    def descend(self, level: Level) -> None:
        """Sets, for the level's nodes: `derived`, and by column `alone` and `together`."""
        self.derived = np.zeros(len(level), bool)
        if level.depth:
            self.paths = self.paths[level.parents]
            self.paths[np.arange(len(level)), level.attributes] = level.values
            # Where no child is small, the last is what the others leave of their parent.
            widths = level.schema.widths[level.attributes]
            whole = np.bincount(level.parents)[level.parents] == widths
            self.derived = whole & (level.values == widths - 1)
        needed = level.unused[:, self._attributes] & ~self.derived[:, None]
        has_a_say = np.stack([(self.paths[:, self._owners == p] != _FREE).any(1) for p in (0, 1)])
        self.together = needed & has_a_say[1 - self.column_owners].T
        self.alone = needed & ~self.together


class VerticalCounts:
    def __init__(self, circuits: Circuits, plan: Plan, me: int, codes: Integers) -> None:
        self._circuits, self._codes = circuits, codes
        self._held = np.array(plan.owners) == me
        self._columns = one_hot(plan.schema, codes)
        self._width = plan.max_rows.bit_length() + 1
        self._workload = Workload(plan)
        self.rows = circuits.constant(np.array([codes.shape[1]]))

    def histograms(self, level: Level, sizes: Numbers, above: Numbers) -> Numbers:
        self._workload.descend(level)
        batches = 1 + len(level) * self._codes.shape[1] // _CELLS_AT_ONCE
        nodes = np.array_split(np.arange(len(level)), min(batches, len(level)))
        if not level.unused.any():
            return self._circuits.constant(np.zeros((len(level), level.schema.columns), int))
        later = np.concatenate([self._count(batch) for batch in nodes])
        histograms = with_first_values(self._circuits, level.schema, sizes, later)
        if not (derived := self._workload.derived).any():
            return histograms
        _, families, children = np.unique(level.parents, return_inverse=True, return_counts=True)
        missing = above[level.parents] - gates.segment_sums(histograms, children)[families]
        return histograms + missing * derived.astype(np.uint64)[:, None]

    def _count(self, nodes: Integers) -> Numbers:
        work = self._workload
        sets = np.ones((len(nodes), self._codes.shape[1]), bool)
        own = np.zeros(work.alone[nodes].shape, np.int64)
        for members, counts, node in zip(sets, own, nodes, strict=True):
            for attribute in np.flatnonzero(self._held & (work.paths[node] != _FREE)):
                members &= self._codes[attribute] == work.paths[node, attribute]
            if (alone := work.alone[node]).any():
                counts[alone] = np.count_nonzero(self._columns[alone] & members, axis=1)
        counts = self._circuits.total(own)
        if (wanted := work.together[nodes]).any():
            owners = work.column_owners
            counts += self._circuits.overlaps(sets, self._columns, owners, wanted, self._width)
        return counts
