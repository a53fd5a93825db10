"""Table 2 of the second paper, for a sum of CCTrees, on arrays.

At each node of the result, Table 2 splits on the attribute that divides the most blocks of the
term that is left there. `cctree.algebra.rewriting` writes those blocks out. Here a node only lists
the inputs' *open splits*: those that its rows can reach and whose attribute its path has not used.
They are enough to count the blocks, since a split with w values turns one block into w.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cctree.algebra.terms import common_schema
from cctree.algebra.trees import require_papers_tree
from cctree.composition.forest import ANY_VALUE, Forest
from cctree.criterion import COMPOSED, Thresholds
from cctree.tree.nodes import MAX_NODES
from cctree.tree.tree import Tree
from protocols.arrays import Integers
from protocols.errors import InputError

_BATCH = 1 << 16  # nodes and open splits worked on at once, which bounds the working memory


class TooLarge(InputError):
    """The composed tree would have too many nodes."""

    @classmethod
    def past(cls, max_nodes: int) -> "TooLarge":
        """The error for this limit."""
        return cls(
            f"The composed tree would pass the limit of {max_nodes:,} nodes, since it grows as the "
            "product of its inputs. Compose fewer trees. Or raise `min_size` or `purity`."
        )


def compose_trees(trees: Sequence[Tree], max_nodes: int = MAX_NODES) -> Tree:
    """The one CCTree that Table 2 makes of these, each over a data set of its own.

    It records the lowest thresholds among them, and neither their sizes nor their leaf marks.
    """
    if not trees:
        raise InputError("Give at least one tree to compose.")
    for tree in trees:
        require_papers_tree(tree)
    schema = common_schema(*(tree.schema for tree in trees))
    thresholds = Thresholds(
        min(tree.thresholds.min_size for tree in trees),
        min(tree.thresholds.purity for tree in trees),
    )
    split = [tree for tree in trees if len(tree) > 1] or [trees[0]]
    forest, first = Forest(split), structure(split[0])
    if any(structure(tree) != first for tree in split):
        return Tree(schema, thresholds, _rewrite(forest, len(split), max_nodes))
    # Table 2 would give these same clusters, but its tie rule might nest and number them anew.
    if len(first) > max_nodes:
        raise TooLarge.past(max_nodes)
    return Tree(schema, thresholds, first.verdicts)


def structure(tree: Tree) -> Tree:
    """The splits alone: no sizes, and no telling small leaves from pure ones."""
    return Tree(tree.schema, tree.thresholds, np.where(tree.verdicts < 0, COMPOSED, tree.verdicts))


@dataclass(frozen=True)
class _Batch:
    """Neighbouring nodes of the result at one depth, with the open splits of each."""

    size: int
    nodes: Integers  # in order, from 0; a node appears once for each of its open splits
    splits: Integers  # in order within each node


def _rewrite(forest: Forest, trees: int, max_nodes: int) -> Integers:
    """Batches are taken depth first and from the left, so each level comes out in order."""
    widths = forest.schema.fanout(forest.verdicts)
    splits = np.flatnonzero(widths)
    depth, batch = 0, _Batch(1, np.zeros_like(splits), splits)
    levels: defaultdict[int, list[Integers]] = defaultdict(list)
    waiting: list[tuple[int, _Children, int, int]] = []
    made, owed = 1, int(widths.sum())
    while True:
        verdicts = _upper_bounds(forest, batch)
        levels[depth].append(verdicts)
        fanout = forest.schema.fanout(verdicts)
        values = forest.values(batch.splits, verdicts[batch.nodes])
        still_open = forest.verdicts[batch.splits] != verdicts[batch.nodes]
        copies = np.where(values == ANY_VALUE, fanout[batch.nodes], 1) * still_open
        made += int(fanout.sum())
        owed += int(widths[batch.splits] @ (copies - 1))
        # Every open split still owes its children; at best, all the trees owe the same ones.
        if made + owed // trees > max_nodes:
            raise TooLarge.past(max_nodes)
        children = _Children(
            fanout, batch.nodes[still_open], batch.splits[still_open], values[still_open]
        )
        waiting += [(depth + 1, children, *cut) for cut in reversed(children.cuts())]
        if not waiting:
            return np.concatenate([part for level in levels.values() for part in level])
        depth, children, start, stop = waiting.pop()
        batch = children.batch(start, stop)


def _upper_bounds(forest: Forest, batch: _Batch) -> Integers:
    """Definition 11: at each node, the earliest of the attributes that divide the most blocks."""
    attributes, k = forest.verdicts[batch.splits], len(forest.schema)
    shift = batch.nodes * len(forest)
    past_subtree = np.searchsorted(shift + batch.splits, shift + forest.stops[batch.splits])
    added = np.concatenate([[0], np.cumsum(forest.schema.widths[attributes] - 1)])
    blocks_below = 1 + added[past_subtree] - added[:-1]
    pairs, pair_of_split = np.unique(batch.nodes * k + attributes, return_inverse=True)
    divided = np.bincount(pair_of_split, blocks_below).astype(np.int64)
    best = np.zeros(batch.size, np.int64)
    np.maximum.at(best, pairs // k, divided * k + (k - 1 - pairs % k))
    return np.where(best > 0, k - 1 - best % k, COMPOSED)


class _Children:
    """Rules 4 and 3: the children of a batch, which are written out only a range at a time.

    An open split whose path fixes the chosen attribute goes to that value's child. Any other is
    shared by all the children, which is Definition 15.
    """

    def __init__(
        self, fanout: Integers, nodes: Integers, splits: Integers, values: Integers
    ) -> None:
        shared = values == ANY_VALUE
        self._parents = np.repeat(np.arange(len(fanout)), fanout)
        self._shared = splits[shared]
        self._shares = np.bincount(nodes[shared], minlength=len(fanout))
        self._first_share = np.cumsum(self._shares) - self._shares
        self._radix = int(splits.max(initial=0)) + 1  # a child and a split sort as one number
        children = (np.cumsum(fanout) - fanout)[nodes] + values
        self._fixed = np.sort((children * self._radix + splits)[~shared])

    def cuts(self) -> list[tuple[int, int]]:
        """Ranges of children that each hold about the same load, of at most a batch if possible."""
        if not len(self._parents):
            return []
        fixed = np.bincount(self._fixed // self._radix, minlength=len(self._parents))
        load = np.cumsum(1 + fixed + self._shares[self._parents])
        marks = np.linspace(0, load[-1], 2 + load[-1] // _BATCH)
        return list(pairwise(np.unique(np.searchsorted(load, marks, side="right")).tolist()))

    def batch(self, start: int, stop: int) -> _Batch:
        parents = self._parents[start:stop]
        shares = self._shares[parents]
        offsets = np.repeat(self._first_share[parents] - (np.cumsum(shares) - shares), shares)
        shared = self._shared[offsets + np.arange(len(offsets))]
        shared += np.repeat(np.arange(start, stop), shares) * self._radix
        low, high = np.searchsorted(self._fixed, [start * self._radix, stop * self._radix])
        merged = np.sort(np.concatenate([shared, self._fixed[low:high]]))
        children, splits = np.divmod(merged, self._radix)
        return _Batch(stop - start, children - start, splits)
