"""Trees laid end to end, depth first, so that every subtree is a range of numbers."""

from collections.abc import Sequence

import numpy as np

from cctree.algebra.trees import require_papers_tree
from cctree.tree.tree import Tree
from protocols.arrays import Integers
from protocols.errors import InputError

ANY_VALUE = -1


class Forest:
    """Node i's subtree is the nodes from i up to `stops[i]`."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        """Refuses a tree of K clusters, and one with a path that splits twice on an attribute."""
        self.schema = trees[0].schema
        size = sum(map(len, trees))
        self.verdicts = np.empty(size, np.int64)
        self.stops = np.empty(size, np.int64)
        # The branch that leads into each node; a root's has no attribute.
        attributes, self._values = np.full(size, -1), np.zeros(size, np.int64)
        root = 0
        for tree in trees:
            require_papers_tree(tree)
            if len(tree.levels) > len(self.schema) + 1:
                raise InputError("A path has more splits than the schema has attributes.")
            starts, stops = _spans(tree, root)
            self.verdicts[starts], self.stops[starts] = tree.verdicts, stops
            parents = tree.parents[1:]
            attributes[starts[1:]] = tree.verdicts[parents]
            self._values[starts[1:]] = np.arange(1, len(tree)) - tree.first_child[parents]
            root += len(tree)
        # Sorted by attribute and then by node, the branches on one attribute are disjoint ranges.
        self._branches = np.argsort(attributes, kind="stable")
        shift = attributes[self._branches] * size
        self._from, self._to = shift + self._branches, shift + self.stops[self._branches]
        if len(nested := np.flatnonzero(self._from[1:] < self._to[:-1])):
            name = self.schema.names[attributes[self._branches[nested[0]]]]
            raise InputError(f"A path splits twice on {name!r}, which no CCTree does.")

    def __len__(self) -> int:
        return len(self.verdicts)

    def values(self, nodes: Integers, attributes: Integers) -> Integers:
        """The value that each node's path gives to its attribute, or ANY_VALUE if it gives none."""
        wanted = attributes * len(self) + nodes
        nearest = np.searchsorted(self._from, wanted, side="right") - 1
        return np.where(
            wanted < self._to[nearest], self._values[self._branches[nearest]], ANY_VALUE
        )


def _spans(tree: Tree, root: int) -> tuple[Integers, Integers]:
    """Where each node's subtree starts and stops, counting depth first from `root`."""
    ones = np.ones(len(tree), np.int64)
    starts = root + tree.sum_before(ones)
    return starts, starts + tree.sum_below(ones)
