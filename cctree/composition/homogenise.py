"""Section 3.3: an agent extends its own clusters to those of the composed tree."""

import numpy as np

from cctree.algebra.terms import common_schema
from cctree.algebra.trees import require_papers_tree
from cctree.composition.forest import ANY_VALUE, Forest
from cctree.tree.tree import Tree
from protocols.arrays import Integers
from protocols.errors import InputError


def homogenise(own: Tree, composed: Tree) -> Integers:
    """For each cluster of `composed`, the cluster of `own` that it is a part of.

    So `own`'s cluster c splits into `np.flatnonzero(result == c)`. Rows are carried over by
    `composed.assign(codes)`, and `result[composed.assign(codes)]` is `own.assign(codes)`.
    """
    require_papers_tree(own)
    common_schema(own.schema, composed.schema)
    forest = Forest([composed])
    leaves = np.flatnonzero(forest.verdicts < 0)
    reached = np.zeros(len(leaves), np.int64)  # each composed cluster walks down `own`, like a row
    walking = np.arange(len(leaves))
    while len(walking := walking[own.verdicts[reached[walking]] >= 0]):
        values = forest.values(leaves[walking], own.verdicts[reached[walking]])
        if (values == ANY_VALUE).any():
            raise InputError(
                "The composed tree does not refine this one. Compose again with this tree included."
            )
        reached[walking] = own.first_child[reached[walking]] + values
    return own.clusters[reached]
