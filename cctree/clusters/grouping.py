"""From leaves to K clusters: Ward's merging, then a pass of Hartigan's k-means over whole leaves.

Opens: each merge, and the group that suits each leaf best.
From:  Ward (JASA 1963) and Hartigan, "Clustering Algorithms" (1975). To save rounds, one table of
       merging costs serves several merges, and all leaves choose at once.
"""

import numpy as np

from cctree.clusters.fit import QUARTERS, Fits
from cctree.tree.nodes import Grouping
from protocols import gates
from protocols.arrays import Integers, slices
from protocols.highest import first_highest
from protocols.shared import Numbers, concatenate

COUNTS_AT_ONCE = 1 << 21  # agreed: bounds memory


class Grouper:
    """`leaves` has a row for each leaf: how many of its rows pass each test, and then its size."""

    def __init__(self, fits: Fits, leaves: Numbers) -> None:
        self._fits, self._circuits, self._leaves = fits, fits.circuits, leaves
        self._width = (2 * fits.highest + 2).bit_length() + 1

    def group(self, groups: Integers, wanted: int) -> Grouping:
        """`groups` names each leaf's group to start with, by that group's first leaf."""
        merges: list[tuple[int, int]] = []
        while (excess := len(np.unique(groups)) - wanted) > 0:
            for kept, joined in self._cheapest_merges(groups, -(-excess // 2)):
                merges.append((kept, joined))
                groups = np.where(groups == joined, kept, groups)
        best = moved = self._best_groups(groups)
        while len(emptied := np.setdiff1d(groups, moved)):  # such a group keeps its leaves
            moved = np.where(np.isin(groups, emptied), groups, moved)
        numbers = {group: number for number, group in enumerate(dict.fromkeys(moved.tolist()))}
        clusters = tuple(numbers[group] for group in moved.tolist())
        return Grouping(clusters, tuple(merges), tuple(best.tolist()))

    def _cheapest_merges(self, groups: Integers, count: int) -> list[tuple[int, int]]:
        """One after another, the two groups whose union loses least fit, of those not yet taken."""
        names, totals = np.unique(groups), sum_by(self._leaves, groups)
        first, second = np.triu_indices(len(names), 1)
        alone = np.arange(len(names))
        fits = self._fits_of(totals, np.append(alone, first), np.append(alone * 0 - 1, second))
        changes = fits[len(names) :] - fits[first] - fits[second]
        merges, left = [], np.arange(len(first))
        for _ in range(count):
            pair = left[first_highest(self._circuits, changes[left].reshape(-1, 1), self._width)[0]]
            taken = [first[pair], second[pair]]
            merges.append((int(names[first[pair]]), int(names[second[pair]])))
            left = left[~np.isin(first[left], taken) & ~np.isin(second[left], taken)]
        return merges

    def _best_groups(self, groups: Integers) -> Integers:
        """For each leaf, the group to whose fit it adds most. A tie leaves it where it is."""
        names, own, members = np.unique(groups, return_inverse=True, return_counts=True)
        free = np.flatnonzero(members[own] > 1)  # a leaf on its own stays
        # By option and leaf: its own group, then the others in order.
        others = np.arange(len(names) - 1)[:, None]
        options = np.vstack((own[free], others + (others >= own[free])))
        # Its own group is tried without it, and each other group with it.
        parts = concatenate((sum_by(self._leaves, groups), -self._leaves[free], self._leaves[free]))
        leaf = len(names) + np.arange(len(free)) + len(free) * (options != own[free])
        alone = np.arange(len(names))
        fits = self._fits_of(parts, np.append(alone, options), np.append(alone * 0 - 1, leaf))
        changes = fits[len(names) :].reshape(options.shape) - fits[options]
        chosen = first_highest(
            self._circuits, concatenate((-changes[:1], changes[1:])), self._width
        )
        best = groups.copy()
        best[free] = names[options[chosen, np.arange(len(free))]]
        return best

    def _fits_of(self, parts: Numbers, first: Integers, second: Integers) -> Numbers:
        """The fit of each sum of two of the parts. A second part of -1 is none."""
        fits = self._fits
        parts = concatenate((parts, parts[:1] * 0))
        weights = (QUARTERS * fits.features.weights).astype(np.uint64)
        sums = [
            (fits.squares(parts[first[some], :-1] + parts[second[some], :-1]) * weights).sum(axis=1)
            for some in slices(len(first), max(1, COUNTS_AT_ONCE // len(weights)))
        ]
        return fits.of(concatenate(sums), parts[first, -1] + parts[second, -1], self._width)


def sum_by(rows: Numbers, groups: Integers) -> Numbers:
    """The sum of each group's rows, in the order of the groups' names."""
    order = np.argsort(groups, kind="stable")
    return gates.segment_sums(rows[order], np.unique(groups, return_counts=True)[1])
