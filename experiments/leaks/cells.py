"""Vertical data: rebuilding the partner's cells. Arrays here are attributes by rows."""

import numpy as np

from cctree.criterion import SMALL
from cctree.tree.tree import Tree
from experiments.leaks import Recovery
from protocols.arrays import Bools, Integers


def from_tree(tree: Tree, own: Integers, held: Bools) -> Recovery:
    """Send each row down the tree; at the partner's splits, guess the busiest branch."""
    cells, _ = _descend(tree, own, held, _weights(tree))
    return Recovery(cells, np.zeros(own.shape, bool))


def from_known(tree: Tree, known: Integers) -> Recovery:
    """Under `paper` every value on a row's path was told. The others are guessed as above."""
    cells, on_path = _descend(tree, known, np.ones(len(known), bool), _weights(tree))
    return Recovery(cells, on_path)


def _descend(tree: Tree, codes: Integers, held: Bools, weights: Integers) -> tuple[Integers, Bools]:
    """The cells, and which are on a path. Off it stands the attribute's busiest value overall."""
    schema = tree.schema
    cells, on_path = np.empty_like(codes), np.zeros(codes.shape, bool)
    overall = np.zeros((len(schema), schema.widths.max()))
    waiting = [(0, np.arange(codes.shape[1]))]
    while waiting:
        node, rows = waiting.pop()
        if children := tree.children(node):
            attribute, below = tree.verdicts[node], weights[children.start : children.stop]
            overall[attribute, : len(below)] += below
            cells[attribute, rows] = codes[attribute, rows] if held[attribute] else below.argmax()
            on_path[attribute, rows] = True
            values = cells[attribute, rows]
            waiting += [(child, rows[values == value]) for value, child in enumerate(children)]
    return np.where(on_path, cells, overall.argmax(axis=1)[:, None]), on_path


def _weights(tree: Tree) -> Integers:
    """How many nodes that are not small each node has at or below it: a sign of its size."""
    return tree.sum_below(tree.verdicts != SMALL)
