"""The nodes of a finished tree, held as arrays so that its size and depth never strain Python."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from cctree.criterion import COMPOSED, GROUPED, PURE, SMALL, Thresholds
from cctree.schema import Schema
from protocols.arrays import Array, Floats, Integers, slices
from protocols.errors import InputError

MAX_NODES = 5_000_000
LEAF_MARKS = {SMALL: "small", PURE: "pure", COMPOSED: "composed", GROUPED: "grouped"}
NO_CLUSTER = -1
_ROWS_AT_ONCE = 1 << 15  # local: keeps the working arrays in cache

Branch = tuple[int, int]  # an attribute and which child; in the papers' tree, that is its value


@dataclass(frozen=True)
class Grouping:
    """How leaves, numbered depth first, came to share clusters: all that a run opened on the way.

    A group goes by the number of its first leaf before the moves.
    """

    clusters: tuple[int, ...]  # by leaf
    merges: tuple[tuple[int, int], ...] = ()  # in order, the pairs of groups that were joined
    moves: tuple[int, ...] = ()  # then, by leaf, the group that suited it best
    sizes: Integers | None = field(default=None, compare=False)  # by cluster
    profiles: Floats | None = field(default=None, compare=False)


@dataclass(frozen=True, eq=False)
class Nodes:
    """Nodes are numbered breadth first; leaves, and clusters by their first leaf, depth first.

    In the papers' tree a split has a child for each value, and each leaf is a cluster. In a tree of
    K clusters a split has `ranges`: its first child takes those values, and its second all others.

    Two trees are equal when they have the same schema, splits, leaf marks and clusters.
    """

    schema: Schema
    thresholds: Thresholds
    verdicts: Integers  # by node: the split attribute's index, or a key of LEAF_MARKS
    sizes: Integers | None = None  # the papers' tree: by node, where they are known
    ranges: Integers | None = None  # by node: the first value, and the one after the last
    grouping: Grouping | None = None

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Nodes)
            and (self.schema, self.grouping) == (other.schema, other.grouping)
            and np.array_equal(self.verdicts, other.verdicts)
            and (self.ranges is None) == (other.ranges is None)
            and bool(np.all(self.ranges == other.ranges))
        )

    def __len__(self) -> int:
        return len(self.verdicts)

    def __repr__(self) -> str:
        return f"<Tree of {len(self):,} nodes and {self.cluster_count:,} clusters>"

    @property
    def cluster_count(self) -> int:
        """How many clusters there are, empty ones included."""
        if self.grouping:
            return max(self.grouping.clusters) + 1
        return int(np.count_nonzero(self.verdicts < 0))

    @property
    def cluster_sizes(self) -> Integers | None:
        """Each cluster's rows, where they are known. Under `epsilon` they are noisy."""
        if self.grouping:
            return self.grouping.sizes
        return None if self.sizes is None else self.sizes[self.leaves]

    @property
    def profiles(self) -> Floats | None:
        """Each cluster's share of each of the schema's columns, where those are known."""
        return self.grouping.profiles if self.grouping else None

    @property
    def used(self) -> list[int]:
        """The attributes that some node splits on."""
        return np.unique(self.verdicts[self.verdicts >= 0]).tolist()

    @cached_property
    def first_child(self) -> Integers:
        """Node i's children are first_child[i] up to first_child[i + 1]."""
        fanout = (
            self.schema.fanout(self.verdicts) if self.ranges is None else 2 * (self.verdicts >= 0)
        )
        return np.concatenate([[1], 1 + np.cumsum(fanout)])

    @cached_property
    def parents(self) -> Integers:
        """Each node's parent; -1 for the root."""
        return np.concatenate([[-1], np.repeat(np.arange(len(self)), np.diff(self.first_child))])

    @cached_property
    def levels(self) -> list[slice]:
        """The nodes of each depth."""
        levels = [slice(0, 1)]
        while (start := levels[-1].stop) < len(self):
            levels.append(slice(start, int(self.first_child[start])))
        return levels

    @cached_property
    def clusters(self) -> Integers:
        """Each node's cluster; NO_CLUSTER for a split node."""
        clusters = np.full(len(self), NO_CLUSTER)
        clusters[self.leaves] = (
            self.grouping.clusters if self.grouping else np.arange(len(self.leaves))
        )
        return clusters

    @cached_property
    def leaves(self) -> Integers:
        """The leaves, depth first. In the papers' tree, that is each cluster's node."""
        is_leaf = self.verdicts < 0
        return np.flatnonzero(is_leaf)[np.argsort(self.sum_before(is_leaf)[is_leaf])]

    def children(self, node: int) -> range:
        """Empty for a leaf."""
        return range(self.first_child[node], self.first_child[node + 1])

    def values_of(self, node: int) -> tuple[int, ...]:
        """The values of its parent's attribute that lead into a node other than the root."""
        attribute, child = self.branch(node)
        if self.ranges is None:
            return (child,)
        low, high = self.ranges[self.parents[node]]
        return tuple(v for v in range(self.schema.widths[attribute]) if (low <= v < high) != child)

    def branch(self, node: int) -> Branch:
        """The branch that leads into a node other than the root."""
        parent = self.parents[node]
        return int(self.verdicts[parent]), int(node - self.first_child[parent])

    def path(self, node: int) -> tuple[Branch, ...]:
        """The branches from the root to the node."""
        branches = []
        while node:
            branches.append(self.branch(node))
            node = self.parents[node]
        return tuple(reversed(branches))

    def walk(self) -> Iterator[tuple[int, tuple[Branch, ...]]]:
        """Every node with the path to it, depth first."""
        verdicts, first_child = self.verdicts.tolist(), self.first_child.tolist()
        stack: list[tuple[int, tuple[Branch, ...]]] = [(0, ())]
        while stack:
            node, path = stack.pop()
            yield node, path
            first = first_child[node]
            for child in range(first_child[node + 1] - 1, first - 1, -1):
                stack.append((child, (*path, (verdicts[node], child - first))))

    def assign(self, codes: Integers) -> Integers:
        """Each row's cluster. A value outside the schema is in no range, and in the papers' tree it
        gives NO_CLUSTER to a row whose path needs it.

        `codes[j, i]` is row i's value of attribute j, as an index into that attribute's values.
        """
        if not isinstance(codes, np.ndarray):
            raise InputError("Tree.assign takes integer codes. For a table, use CCTree.predict.")
        clusters = np.empty(codes.shape[1], np.int32)
        for part in slices(len(clusters), _ROWS_AT_ONCE):
            self._assign(np.ascontiguousarray(codes[:, part]), clusters[part])
        return clusters

    def _assign(self, codes: Integers, clusters: Integers) -> None:
        cells, count = codes.reshape(-1), codes.shape[1]
        rows, nodes = np.arange(count), np.zeros(count, np.intp)
        while len(rows):
            attributes = self.verdicts.take(nodes)
            values = cells.take(attributes * count + rows, mode="clip")
            if self.ranges is not None:
                low, high = (ends.take(nodes) for ends in self.ranges.T)
                values = (values < low) | (values >= high)
            children = self.first_child.take(nodes) + values
            # A leaf has no child, and neither has a split for a value outside the schema.
            if (ended := children >= self.first_child[1:].take(nodes)).any():
                done, moving = np.flatnonzero(ended), np.flatnonzero(~ended)
                clusters[rows.take(done)] = self.clusters.take(nodes.take(done))
                rows, children = rows.take(moving), children.take(moving)
            nodes = children

    def count(self, labels: Integers) -> Integers:
        """How many of these rows' labels name each cluster."""
        return np.bincount(labels, minlength=self.cluster_count)

    def with_sizes(self, cluster_sizes: Integers) -> Self:
        """The same tree, with these as its clusters' sizes."""
        if self.grouping:
            return replace(self, grouping=replace(self.grouping, sizes=cluster_sizes))
        leaf_sizes = np.where(self.verdicts < 0, cluster_sizes[self.clusters], 0)
        return replace(self, sizes=self.sum_below(leaf_sizes))

    def sum_before(self, weights: Array) -> Integers:
        """For each node, the weight of all the nodes that come before it depth first."""
        subtrees = self.sum_below(weights)
        before = np.cumsum(subtrees) - subtrees
        totals = np.zeros(len(self), np.int64)
        for level in self.levels[1:]:
            parents = self.parents[level]
            elder_siblings = before[level] - before[self.first_child[parents]]
            totals[level] = totals[parents] + weights[parents] + elder_siblings
        return totals

    def sum_below(self, weights: Array) -> Integers:
        """For each node, the weight of its subtree, itself included."""
        totals = weights.astype(np.int64)
        for level in reversed(self.levels[1:]):
            np.add.at(totals, self.parents[level], totals[level].copy())
        return totals
