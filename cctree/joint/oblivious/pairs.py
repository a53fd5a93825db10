"""Shared pair counts of vertical data, for a tree of K clusters.

Holds:  each party, its columns.
Learns: nothing. A node is a secret set of rows, and so is its part that has a feature.
Costs:  on backend ot, for each node, row and pair of attributes, a byte for each feature of the
        attribute that has fewer.
From:   `protocols.columns.SharedColumns`.
"""

from collections.abc import Sequence

import numpy as np

from protocols.arrays import Integers, slices
from protocols.backends.interface import Circuits
from protocols.columns import Columns, Sets
from protocols.shared import Numbers, concatenate, cumsum

Test = tuple[int, int, int]  # attribute, low, high: the value's index lies in [low, high)
Path = Sequence[tuple[Test, bool]]  # tests, and whether each holds

_CELLS_AT_ONCE = 1 << 26  # agreed: sets times rows


class VerticalPairs:
    """Counts of the rows on public paths, right modulo 2^(max_rows.bit_length() + 1)."""

    def __init__(self, circuits: Circuits, columns: Columns, max_rows: int) -> None:
        self._circuits, self._columns = circuits, circuits.share_columns(columns)
        self._widths, self._width = columns.widths, max_rows.bit_length() + 1
        self._sets_at_once = max(1, _CELLS_AT_ONCE // max(columns.items, 1))
        self._known: dict[Path, Sets] = {(): self._columns.everything}

    def histograms(self, paths: Sequence[Path]) -> Numbers:
        """Paths by the schema's columns."""
        nodes, attributes = np.indices((len(paths), len(self._widths))).reshape(2, -1)
        counts = self._columns.count(self._rows_on(paths), nodes, attributes, self._width)
        return counts.reshape(len(paths), -1)

    def pair_counts(self, paths: Sequence[Path], features: Sequence[Test] | Integers) -> Numbers:
        """Paths by features by features: how many rows have both."""
        tests, nodes = np.array(features), self._rows_on(paths)
        attributes, count = tests[:, 0], len(tests)
        # A feature that narrows a node costs as much as a whole attribute that is counted in it.
        # So of each pair, the first is the one whose attribute has fewer features.
        order = np.lexsort((attributes, np.bincount(attributes)[attributes]))
        first, second = order[np.array(np.triu_indices(count))]
        # Two tests of one attribute are one test, which the node's own histogram answers.
        same, ranges = attributes[first] == attributes[second], tests[second]
        ranges[same, 1] = np.maximum(tests[first, 1], ranges[:, 1])[same]
        ranges[same, 2] = np.minimum(tests[first, 2], ranges[:, 2])[same]
        ranges[:, 2] = np.maximum(ranges[:, 1], ranges[:, 2])

        parts = [self._count_ranges(nodes, np.zeros(same.sum(), int), ranges[same], len(paths))]
        pairs = [np.flatnonzero(same)]
        narrowing = np.unique(first[~same])
        for part in slices(len(narrowing), max(1, self._sets_at_once // len(paths))):
            chosen = narrowing[part]
            which = np.repeat(np.arange(len(paths)), len(chosen))
            sets = self._columns.narrow(nodes, which, np.tile(tests[chosen], (len(paths), 1)))
            pairs.append(np.flatnonzero(~same & np.isin(first, chosen)))
            within = np.searchsorted(chosen, first[pairs[-1]])
            parts.append(self._count_ranges(sets, within, ranges[pairs[-1]], len(paths)))

        done, places = np.concatenate(pairs), np.empty((count, count), int)
        places[first[done], second[done]] = places[second[done], first[done]] = range(len(done))
        return concatenate(parts, axis=1)[:, places.ravel()].reshape(len(paths), count, count)

    def _count_ranges(self, sets: Sets, which: Integers, ranges: Integers, nodes: int) -> Numbers:
        """Nodes by ranges. Every node has equally many `sets`, and `which` is one of its own."""
        total = len(self._widths)
        wanted, places = np.unique(which * total + ranges[:, 0], return_inverse=True)
        own, attributes = np.divmod(wanted, total)
        every = np.add.outer(np.arange(nodes) * (len(sets) // nodes), own).ravel()
        counts = self._columns.count(sets, every, np.tile(attributes, nodes), self._width)
        zeros = self._circuits.constant(np.zeros((1, nodes), int))
        below = cumsum(concatenate((zeros, counts.reshape(nodes, -1).T)))
        starts = (np.cumsum(self._widths[attributes]) - self._widths[attributes])[places]
        return (below[starts + ranges[:, 2]] - below[starts + ranges[:, 1]]).T

    def _rows_on(self, paths: Sequence[Path]) -> Sets:
        """Each split is made once, and gives both children."""
        known, wanted = self._known, [tuple(path) for path in paths]
        for depth in range(max(map(len, wanted))):
            missing = (path for path in wanted if path[: depth + 1] not in known)
            if splits := list(dict.fromkeys((path[:depth], path[depth][0]) for path in missing)):
                parents = concatenate([known[above] for above, _ in splits])
                tests = np.array([test for _, test in splits])
                holding = self._columns.narrow(parents, np.arange(len(splits)), tests)
                failing = parents - holding
                for index, (above, test) in enumerate(splits):
                    known[(*above, (test, True))] = holding[index : index + 1]
                    known[(*above, (test, False))] = failing[index : index + 1]
        return concatenate([known[path] for path in wanted])
