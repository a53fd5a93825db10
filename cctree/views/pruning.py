"""A tree of K clusters without the splits that change no row's cluster."""

from dataclasses import replace

import numpy as np

from cctree.criterion import GROUPED
from cctree.tree.nodes import NO_CLUSTER
from cctree.tree.tree import Tree


def pruned(tree: Tree) -> Tree:
    """For drawing: it assigns alike, but its record of the grouping no longer fits."""
    if tree.grouping is None or tree.ranges is None:
        return tree
    only = tree.clusters.copy()  # by node: the cluster of all its leaves, if they have one
    for node in np.flatnonzero(tree.verdicts >= 0)[::-1].tolist():
        first, second = only[tree.children(node)]
        only[node] = first if first == second else NO_CLUSTER
    kept = np.flatnonzero((only[tree.parents] == NO_CLUSTER) | (tree.parents < 0))
    verdicts = np.where(only == NO_CLUSTER, tree.verdicts, GROUPED)
    short = replace(tree, verdicts=verdicts[kept], ranges=tree.ranges[kept])
    clusters = tuple(only[kept[short.leaves]].tolist())
    return replace(short, grouping=replace(tree.grouping, clusters=clusters))
