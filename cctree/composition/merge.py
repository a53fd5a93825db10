"""Table 2 of the second paper, for a sum of CCTrees, on arrays.

At each node of the result, Table 2 splits on the attribute that divides the most blocks of the
term that is left there. `cctree.algebra.rewriting` writes those blocks out. Here a node only lists
the inputs' *open splits*: those that its rows can reach and whose attribute its path has not used.
They are enough to count the blocks, since a split with w values turns one block into w.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cctree.algebra.terms import common_schema
from cctree.algebra.trees import require_papers_tree
from cctree.composition.forest import ANY_VALUE, Forest
from cctree.criterion import COMPOSED, Thresholds
from cctree.schema import Schema
from cctree.tree.nodes import MAX_NODES
from cctree.tree.tree import Tree
from protocols.arrays import Bools, Integers
from protocols.errors import InputError

_BATCH = 1 << 16  # local: nodes and open splits worked on at once, which bounds the memory
_WORTH_COPYING = 32  # local: a node with fewer open splits is rewritten sooner


class TooLarge(InputError):
    """The composed tree would have too many nodes."""

    @classmethod
    def past(cls, max_nodes: int) -> TooLarge:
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
    """Some nodes of the result, with the open splits of each."""

    numbers: Integers  # of the nodes, in the result
    nodes: Integers  # in order, into `numbers`; a node appears once for each of its open splits
    splits: Integers  # in order within each node


class _Result:
    """The composed tree so far. Nodes are numbered as they are made, siblings side by side."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._parts: list[tuple[Integers, Integers, Integers]] = []
        self.size = 1

    def next_children(self, verdicts: Integers) -> Integers:
        """The first child of each node that is about to get these verdicts."""
        fanout = self._schema.fanout(verdicts)
        return self.size + np.cumsum(fanout) - fanout

    def decide(self, numbers: Integers, verdicts: Integers) -> None:
        split = verdicts >= 0
        self._parts.append((numbers[split], verdicts[split], self.next_children(verdicts[split])))
        self.size += int(self._schema.widths[verdicts[split]].sum())

    def breadth_first(self) -> Integers:
        verdicts, first_child = (
            np.full(self.size, COMPOSED, np.int16),
            np.zeros(self.size, np.int32),
        )
        for numbers, attributes, firsts in self._parts:
            verdicts[numbers], first_child[numbers] = attributes, firsts
        levels = []
        level: Integers = np.zeros(1, np.int64)
        while len(level):
            levels.append(verdicts[level])
            level = level[levels[-1] >= 0]
            level = _ranges(first_child[level], self._schema.widths[verdicts[level]])
        return np.concatenate(levels, dtype=np.int64)


def _rewrite(forest: Forest, trees: int, max_nodes: int) -> Integers:
    """Batches are taken depth first, so that few are waiting."""
    widths = forest.schema.fanout(forest.verdicts)
    splits = np.flatnonzero(widths)
    result, batch = _Result(forest.schema), _Batch(np.zeros(1, int), np.zeros_like(splits), splits)
    waiting: list[tuple[_Children, int, int]] = []
    owed = int(widths.sum())
    while True:
        first = result.size
        batch = _copy_single_inputs(forest, batch, result)
        owed -= result.size - first
        verdicts, first = _upper_bounds(forest, batch), result.size
        result.decide(batch.numbers, verdicts)
        fanout = forest.schema.fanout(verdicts)
        values = forest.values(batch.splits, verdicts[batch.nodes])
        still_open = forest.verdicts[batch.splits] != verdicts[batch.nodes]
        copies = np.where(values == ANY_VALUE, fanout[batch.nodes], 1) * still_open
        owed += int(widths[batch.splits] @ (copies - 1))
        # Every open split still owes its children; at best, all the trees owe the same ones.
        if result.size + owed // trees > max_nodes:
            raise TooLarge.past(max_nodes)
        children = _Children(
            first, fanout, batch.nodes[still_open], batch.splits[still_open], values[still_open]
        )
        waiting += [(children, *cut) for cut in children.cuts()]
        if not waiting:
            return result.breadth_first()
        children, start, stop = waiting.pop()
        batch = children.batch(start, stop)


def _copy_single_inputs(forest: Forest, batch: _Batch, result: _Result) -> _Batch:
    """Where only one input is left, copy its splits, and return the nodes that remain.

    Rewriting would weigh them all again at every level, only to choose the topmost. It can choose
    another only if that one's attribute is on every path, so copying goes on while a branch of
    each split ends in a leaf.
    """
    nodes, count = batch.nodes, len(batch.splits)
    if not (large := np.bincount(nodes, minlength=len(batch.numbers)) >= _WORTH_COPYING).any():
        return batch
    past, attributes = _past_subtrees(forest, batch), forest.verdicts[batch.splits]
    depths = _covered(past, np.ones(count, bool)) - 1
    single = large & (np.bincount(nodes[depths == 0], minlength=len(large)) == 1)
    if not single.any():
        return batch
    by_level = np.sort(keys := depths * count + np.arange(count))
    below = np.flatnonzero(depths)
    parents = by_level[np.searchsorted(by_level, keys[below] - count) - 1] % count
    has_no_leaf = np.bincount(parents, minlength=count) == forest.schema.widths[attributes]
    copied = _covered(past, has_no_leaf | ~single[nodes]) == 0

    numbers = batch.numbers[nodes]
    first_child = result.next_children(np.where(copied, attributes, COMPOSED))
    numbers[below] = np.where(
        copied[parents],
        first_child[parents] + forest.values(batch.splits[below], attributes[parents]),
        -1,  # it stays in the node of the split before it
    )
    result.decide(numbers[copied], attributes[copied])
    left = numbers[~copied]
    starts = np.flatnonzero(left >= 0)
    starts = starts[np.diff(left[starts], prepend=-1) != 0]
    nodes = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(left)))
    return _Batch(left[starts], nodes, batch.splits[~copied])


def _past_subtrees(forest: Forest, batch: _Batch) -> Integers:
    """For each open split, the position of the next that is not below it."""
    shift = batch.nodes * len(forest)
    return np.searchsorted(shift + batch.splits, shift + forest.stops[batch.splits])


def _covered(past: Integers, marked: Bools) -> Integers:
    """For each open split, how many marked ones it is or lies below."""
    return np.cumsum(marked - np.bincount(past[marked], minlength=len(past) + 1)[:-1])


def _ranges(starts: Integers, lengths: Integers) -> Integers:
    shifts = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    return shifts + np.arange(len(shifts))


def _upper_bounds(forest: Forest, batch: _Batch) -> Integers:
    """Definition 11: at each node, the earliest of the attributes that divide the most blocks."""
    attributes, k = forest.verdicts[batch.splits], len(forest.schema)
    added = np.concatenate([[0], np.cumsum(forest.schema.widths[attributes] - 1)])
    blocks_below = 1 + added[_past_subtrees(forest, batch)] - added[:-1]
    pairs, pair_of_split = np.unique(batch.nodes * k + attributes, return_inverse=True)
    divided = np.bincount(pair_of_split, blocks_below).astype(np.int64)
    best = np.zeros(len(batch.numbers), np.int64)
    np.maximum.at(best, pairs // k, divided * k + (k - 1 - pairs % k))
    return np.where(best > 0, k - 1 - best % k, COMPOSED)


class _Children:
    """Rules 4 and 3: the children of a batch, which are written out only a range at a time.

    An open split whose path fixes the chosen attribute goes to that value's child. Any other is
    shared by all the children, which is Definition 15.
    """

    def __init__(
        self, first: int, fanout: Integers, nodes: Integers, splits: Integers, values: Integers
    ) -> None:
        self._first = first  # the first child's number in the result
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
        shared = self._shared[_ranges(self._first_share[parents], shares)]
        shared += np.repeat(np.arange(start, stop), shares) * self._radix
        low, high = np.searchsorted(self._fixed, [start * self._radix, stop * self._radix])
        merged = np.sort(np.concatenate([shared, self._fixed[low:high]]))
        children, splits = np.divmod(merged, self._radix)
        return _Batch(self._first + np.arange(start, stop), children - start, splits)
