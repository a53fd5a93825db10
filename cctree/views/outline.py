"""Which nodes the text, the graph and the figure show, and what they say about each."""

import heapq
from dataclasses import dataclass

import numpy as np

from cctree.tree.tree import LEAF_MARKS, Tree
from cctree.views.facts import headline
from cctree.views.wording import WHOLE_TABLE, condition, counted
from protocols.arrays import Bools
from protocols.errors import InputError

# Beside the leaf marks, an entry can be of these kinds.
SPLIT, FOLDED = "split", "folded"
COLOURS = {
    SPLIT: "#dbe8f8",
    FOLDED: "#ffffff",
    "pure": "#d3eedd",
    "small": "#e8eaee",
    "composed": "#fdf1cf",
}


@dataclass(frozen=True)
class Extent:
    """How much of a tree to show. Whatever is cut off is summed up where it would have been."""

    depth: int | None = None  # splits on the way to any node
    limit: int | None = None  # loose ends; the largest nodes are opened first
    empty: bool = False  # also the clusters that are known to hold no rows

    def __post_init__(self) -> None:
        if self.depth is not None and self.depth < 0:
            raise InputError(f"depth must be 0 or more, not {self.depth}.")
        if self.limit is not None and self.limit < 2:
            raise InputError(f"limit must be 2 or more, not {self.limit}.")


@dataclass(frozen=True)
class Entry:
    parent: int  # a position in the outline; -1 for the root
    depth: int
    kind: str
    condition: str
    detail: str


def caption(tree: Tree, extent: Extent) -> list[str]:
    hidden = int(np.count_nonzero(~_wanted(tree, extent)))
    omission = [f"Not shown: {counted(hidden, 'empty cluster')}."] if hidden else []
    return [headline(tree), *omission]


def outline(tree: Tree, extent: Extent, longest: int | None = None) -> list[Entry]:
    """The entries depth first, with names and values cut to `longest` characters."""
    wanted = _wanted(tree, extent)
    opened = _open(tree, extent, wanted)
    clusters_below = tree.with_sizes(wanted[tree.leaves].astype(int)).sizes
    assert clusters_below is not None

    def rows(*nodes: int) -> list[str]:
        return [] if tree.sizes is None else [counted(sum(tree.sizes[n] for n in nodes), "row")]

    def describe(node: int) -> tuple[str, str, str]:
        heading = condition(tree.schema, tree.branch(node), longest) if node else WHOLE_TABLE
        if mark := LEAF_MARKS.get(int(tree.verdicts[node])):
            return mark, heading, ", ".join([f"cluster {tree.clusters[node]}", mark, *rows(node)])
        if node in opened:
            return SPLIT, heading, "".join(rows(node))
        return FOLDED, heading, sum_up([node])

    def sum_up(nodes: list[int]) -> str:
        return " in ".join([*rows(*nodes), counted(int(clusters_below[nodes].sum()), "cluster")])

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
        entries.append(Entry(parent, depth, *describe(item)))
    return entries


def _wanted(tree: Tree, extent: Extent) -> Bools:
    if extent.empty or tree.sizes is None:
        return np.ones(len(tree), bool)
    return (tree.sizes > 0) | (tree.verdicts >= 0) | (tree.parents < 0)


def _open(tree: Tree, extent: Extent, wanted: Bools) -> dict[int, tuple[list[int], list[int]]]:
    """For each split on show: the children with entries of their own, and those that share one."""
    rank = (np.arange(len(tree)) if tree.sizes is None else -tree.sizes).tolist()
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
