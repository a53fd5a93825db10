"""Which nodes the text, the graph and the figure show, and what they say about each."""

import heapq
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from cctree.tree.nodes import LEAF_MARKS, NO_CLUSTER
from cctree.tree.tree import Tree
from cctree.views.conditions import WHOLE_TABLE, in_signs
from cctree.views.facts import headline, withheld
from cctree.views.pruning import pruned
from cctree.views.sizes import Sizes, public_sizes, true_sizes
from cctree.views.wording import counted
from protocols.arrays import Bools, Integers
from protocols.errors import InputError

# Beside the leaf marks, an entry can be of these kinds.
SPLIT, FOLDED = "split", "folded"
_COLOURS = {
    SPLIT: "#dbe8f8",
    FOLDED: "#ffffff",
    "pure": "#d3eedd",
    "small": "#e8eaee",
    "composed": "#fdf1cf",
}
_CLUSTER_COLOURS = ("#fbdcc0", "#c9ebdd", "#e3d5f2", "#f8d3da", "#f1e8b5", "#c8e9f3", "#e2d6cd")


@dataclass(frozen=True)
class Extent:
    """How much of a tree to show. Whatever is cut off is summed up where it would have been."""

    depth: int | None = None  # splits on the way to any node
    limit: int | None = None  # loose ends; the largest nodes are opened first
    small: bool = False  # also sizes under min_size, and then no cluster that holds no rows
    empty: bool = False  # as `small`, but with those clusters too

    def __post_init__(self) -> None:
        if self.depth is not None and self.depth < 0:
            raise InputError(f"`depth` must be 0 or more, not {self.depth}.")
        if self.limit is not None and self.limit < 2:
            raise InputError(f"`limit` must be 2 or more, not {self.limit}.")

    def sizes(self, tree: Tree) -> Sizes | None:
        """The only ones that a view may go by, even for its layout."""
        return true_sizes(tree) if self.small or self.empty else public_sizes(tree)


@dataclass(frozen=True)
class Entry:
    """A node, or several siblings that are summed up as one."""

    parent: int  # a position in the outline; -1 for the root
    depth: int
    kind: str
    condition: str
    detail: str
    cluster: int = NO_CLUSTER  # of a leaf

    @property
    def colour(self) -> str:
        """By its kind, or for one of K clusters' leaves, by its cluster."""
        return _COLOURS.get(self.kind) or _CLUSTER_COLOURS[self.cluster % len(_CLUSTER_COLOURS)]


def caption(tree: Tree, extent: Extent) -> list[str]:
    """What the tree is, and what the view leaves out."""
    lines, sizes = [headline(tree)], extent.sizes(tree)
    if hidden := int(np.count_nonzero(~_wanted(tree, extent))):
        lines.append(f"Not shown: {counted(hidden, 'empty cluster')}.")
    if idle := (len(tree) - len(pruned(tree))) // 2:
        lines.append(f"Not shown: {counted(idle, 'split')} inside a single cluster.")
    if sizes and not sizes.clusters.exact.all():
        lines.append(withheld(tree))
    return lines


def outline(tree: Tree, extent: Extent, longest: int | None = None) -> list[Entry]:
    """The entries depth first, with names and values cut to `longest` characters."""
    tree = pruned(tree)
    wanted, sizes = _wanted(tree, extent), extent.sizes(tree)
    counts = sizes.nodes if sizes else None
    opened = _open(tree, extent, wanted, -counts.rows if counts else np.arange(len(tree)))
    is_leaf = tree.verdicts < 0
    first_leaf, leaf_count = tree.sum_before(is_leaf), tree.sum_below(is_leaf)
    condition = cache(partial(in_signs, tree, longest=longest))

    def describe(node: int) -> tuple[str, str, str]:
        heading = condition(tree.branch(node)[0], tree.values_of(node)) if node else WHOLE_TABLE
        rows = counts.text([node]) if counts else ""
        if mark := LEAF_MARKS.get(int(tree.verdicts[node])):
            details = f"cluster {tree.clusters[node]}", "" if tree.grouping else mark, rows
            return mark, heading, ", ".join(filter(None, details))
        return (SPLIT, heading, rows) if node in opened else (FOLDED, heading, sum_up([node]))

    def sum_up(nodes: list[int]) -> str:
        leaves = np.concatenate([tree.leaves[first_leaf[n] :][: leaf_count[n]] for n in nodes])
        clusters = np.unique(tree.clusters[leaves[wanted[leaves]]])
        where = (
            f"cluster {clusters[0]}" if len(clusters) == 1 else counted(len(clusters), "cluster")
        )
        return " in ".join(filter(None, [counts.text(nodes) if counts else "", where]))

    entries: list[Entry] = []
    stack: list[tuple[int | list[int], int, int]] = [(0, -1, 0)]
    while stack:
        item, parent, depth = stack.pop()
        if isinstance(item, list):
            heading = counted(len(item), "other value")
            entries.append(Entry(parent, depth, FOLDED, heading, sum_up(item)))
            continue
        shown, folded = opened.get(item, ([], []))
        below: list[int | list[int]] = [*shown, folded] if folded else [*shown]
        stack += [(child, len(entries), depth + 1) for child in reversed(below)]
        entries.append(Entry(parent, depth, *describe(item), tree.clusters[item]))
    return entries


def _wanted(tree: Tree, extent: Extent) -> Bools:
    if extent.empty or not extent.small or tree.sizes is None:
        return np.ones(len(tree), bool)
    return (tree.sizes > 0) | (tree.verdicts >= 0) | (tree.parents < 0)


def _open(
    tree: Tree, extent: Extent, wanted: Bools, ranks: Integers
) -> dict[int, tuple[list[int], list[int]]]:
    """For each split on show: the children with entries of their own, and those that share one."""
    rank = ranks.tolist()
    is_split = (tree.verdicts >= 0).tolist()
    spare = (extent.limit or len(tree)) - 1
    widest = max(extent.limit // 2, 2) if extent.limit else len(tree)  # leaves room for depth
    opened = {}
    queue = [(rank[0], 0, 0)] if is_split[0] else []
    while queue:
        _, node, depth = heapq.heappop(queue)
        children = sorted((c for c in tree.children(node) if wanted[c]), key=rank.__getitem__)
        room = min(spare + 1, widest)
        kept = len(children) if len(children) <= room else room - 1
        if depth == extent.depth or not kept:
            continue
        spare -= min(len(children), room) - 1
        opened[node] = sorted(children[:kept]), children[kept:]
        for child in filter(is_split.__getitem__, children[:kept]):
            heapq.heappush(queue, (rank[child], child, depth + 1))
    return opened
