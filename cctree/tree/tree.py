"""A finished CCTree, held as arrays so that its size and depth never strain Python."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from cctree.criterion import COMPOSED, PURE, SMALL, Thresholds
from cctree.schema import Schema
from protocols.arrays import Array, Integers
from protocols.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_NODES = 5_000_000
LEAF_MARKS = {SMALL: "small", PURE: "pure", COMPOSED: "composed"}
NO_CLUSTER = -1
_ROWS_AT_ONCE = 1 << 15  # keeps the working arrays in cache

Branch = tuple[int, int]  # an attribute and one of its values, by index


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes are numbered breadth first, siblings in schema order; clusters depth first.

    Two trees are equal when they have the same schema, splits and leaf marks.
    """

    schema: Schema
    thresholds: Thresholds
    verdicts: Integers  # by node: the split attribute's index, or a key of LEAF_MARKS
    sizes: Integers | None = None  # by node, where they are known

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Tree)
            and self.schema == other.schema
            and np.array_equal(self.verdicts, other.verdicts)
        )

    def __len__(self) -> int:
        return len(self.verdicts)

    def __repr__(self) -> str:
        return f"<Tree of {len(self):,} nodes and {self.cluster_count:,} clusters>"

    @property
    def cluster_count(self) -> int:
        return int(np.count_nonzero(self.verdicts < 0))

    @cached_property
    def first_child(self) -> Integers:
        """Node i's children are first_child[i] up to first_child[i + 1]."""
        return np.concatenate([[1], 1 + np.cumsum(self.schema.fanout(self.verdicts))])

    @cached_property
    def parents(self) -> Integers:
        """Each node's parent; -1 for the root."""
        return np.concatenate([[-1], np.repeat(np.arange(len(self)), np.diff(self.first_child))])

    @cached_property
    def levels(self) -> list[slice]:
        levels = [slice(0, 1)]
        while (start := levels[-1].stop) < len(self):
            levels.append(slice(start, int(self.first_child[start])))
        return levels

    @cached_property
    def clusters(self) -> Integers:
        """Each node's cluster; NO_CLUSTER for a split node."""
        is_leaf = self.verdicts < 0
        return np.where(is_leaf, self.sum_before(is_leaf), NO_CLUSTER)

    @cached_property
    def leaves(self) -> Integers:
        """Each cluster's node."""
        nodes = np.flatnonzero(self.verdicts < 0)
        return nodes[np.argsort(self.clusters[nodes])]

    def children(self, node: int) -> range:
        return range(self.first_child[node], self.first_child[node + 1])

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
        """Each row's cluster, or NO_CLUSTER if its path needs a value outside the schema.

        `codes[j, i]` is row i's value of attribute j, as an index into that attribute's values.
        """
        if not isinstance(codes, np.ndarray):
            raise InputError("Tree.assign takes integer codes. For a table, use CCTree.predict.")
        starts = range(0, codes.shape[1] or 1, _ROWS_AT_ONCE)
        return np.concatenate([self._assign(codes[:, at : at + _ROWS_AT_ONCE]) for at in starts])

    def _assign(self, codes: Integers) -> Integers:
        cells, count = codes.reshape(-1), codes.shape[1]
        clusters = np.full(count, NO_CLUSTER, np.int32)
        rows, nodes = np.arange(count), np.zeros(count, np.intp)
        while len(rows):
            clusters[rows] = self.clusters.take(nodes)
            attributes = self.verdicts.take(nodes)
            values = cells.take(attributes * count + rows, mode="clip")
            known = values < self.schema.widths.take(attributes, mode="clip")
            moving = np.flatnonzero(known & (attributes >= 0))
            rows, nodes = rows.take(moving), (self.first_child.take(nodes) + values).take(moving)
        return clusters

    def count(self, labels: Integers) -> Integers:
        """How many of these rows' labels name each cluster."""
        return np.bincount(labels, minlength=self.cluster_count)

    def with_sizes(self, cluster_sizes: Integers) -> Self:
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

    # Shorthands for Python users. The modules behind them build on this one, so they load late.

    @staticmethod
    def load(path: str | Path) -> "Tree":
        from cctree.tree.file import load_tree

        return load_tree(Path(path))

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write the tree in the format of a run's `tree.json`."""
        from cctree.files import new_file
        from cctree.tree.file import dump_tree

        if Path(path).exists() and not overwrite:
            raise InputError(f"{path} exists. Choose another path, or pass overwrite=True.")
        with new_file(Path(path), overwrite=overwrite) as scratch:
            scratch.write_text(dump_tree(self), encoding="utf-8")

    def rule(self, cluster: int) -> str:
        """What the cluster's rows have in common, such as "colour = red and size = big"."""
        from cctree.views.wording import rule

        if not 0 <= cluster < len(self.leaves):
            raise InputError(f"Clusters run from 0 to {len(self.leaves) - 1}, so not {cluster}.")
        return rule(self.schema, self.path(self.leaves[cluster]))

    def to_text(self, **extent: Any) -> str:
        """This and the next two take `depth`, `limit` and `empty`: see `views.outline.Extent`."""
        from cctree.views.outline import Extent
        from cctree.views.text import render_text

        return render_text(self, Extent(**extent))

    def to_graphviz(self, **extent: Any) -> str:
        from cctree.views.graphviz import render_graphviz
        from cctree.views.outline import Extent

        return render_graphviz(self, Extent(**extent))

    def draw(self, **extent: Any) -> "Figure":
        from cctree.views.figure import draw_tree
        from cctree.views.outline import Extent

        return draw_tree(self, Extent(**extent))

    def __str__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from cctree.views.report import render_frame

        return render_frame(self)
