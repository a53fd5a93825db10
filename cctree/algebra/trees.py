"""Definition 2 and Theorem 1: from a tree to its term, and back."""

from collections import defaultdict, deque
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cctree.algebra.elements import Elements
from cctree.algebra.notation import PAPER, Feature, Spelling
from cctree.algebra.terms import Block, Term, refuse_large
from cctree.criterion import COMPOSED, Thresholds
from cctree.tree.tree import Tree
from protocols.errors import InputError

_NO_THRESHOLDS = Thresholds(min_size=1, purity=0.0)  # a term does not say how it was grown


class NotACCTree(InputError):
    """The term is not that of any tree."""


def require_papers_tree(tree: Tree) -> None:
    """A term has a branch for every value, and a cluster for every block."""
    if tree.grouping:
        raise InputError(
            "This is a tree of K clusters, but terms, composition and its privacy check are for "
            "the papers' tree. Grow the tree without `n_clusters`."
        )


def term_of(tree: Tree, data_set: str = "S") -> Term:
    """A block for each leaf, in the order of the clusters, with its path as its features."""
    require_papers_tree(tree)
    is_leaf = tree.verdicts < 0
    refuse_large(sum(int(is_leaf[at].sum()) * (1 + depth) for depth, at in enumerate(tree.levels)))
    elements = Elements.named(data_set)
    return Term(tree.schema, tuple(Block(p, elements) for node, p in tree.walk() if is_leaf[node]))


def tree_of(term: Term) -> Tree:
    """The tree whose leaves are the term's blocks. Raises NotACCTree where Table 1 would stick.

    This reaches Table 1's verdict without writing out a term at every node. Where several
    attributes divide all the blocks any of them will do, so the order written is kept if it can be.
    """
    verdicts = []
    shortest_first = sorted((block.features for block in term.blocks), key=len) or [()]
    queue = deque([([_Path(features) for features in shortest_first], tuple[Feature, ...]())])
    while queue:
        paths, above = queue.popleft()
        if len(paths[-1].written) == len(above):
            verdicts.append(COMPOSED)
            continue
        if not (branches := _divide(paths, above)):
            raise _stuck(term, above, "no attribute divides all the blocks")
        attribute, _ = next(iter(branches))
        for value in range(term.schema.widths[attribute]):
            if (branch := (attribute, value)) not in branches:
                raise _stuck(term, above, "no block has", branch)
            queue.append((branches[branch], (*above, branch)))
        verdicts.append(attribute)
    return Tree(term.schema, _NO_THRESHOLDS, np.array(verdicts))


@dataclass
class _Path:
    written: tuple[Feature, ...]

    @cached_property
    def values(self) -> dict[int, int]:
        return dict(self.written)


def _divide(paths: list[_Path], above: tuple[Feature, ...]) -> dict[Feature, list[_Path]]:
    """The paths by their value of an attribute that all have and `above` lacks, if there is one."""
    depth, used = len(above), dict(above)
    if len(paths[0].written) == depth:
        return {}
    branches = defaultdict[Feature, list[_Path]](list)
    for path in paths:
        branches[path.written[depth]].append(path)
    next_written = {attribute for attribute, _ in branches}
    if len(next_written) == 1 and next_written.isdisjoint(used):
        return branches
    branches.clear()
    for attribute in sorted(paths[0].values.keys() - used.keys()):
        if all(attribute in path.values for path in paths):
            for path in paths:
                branches[attribute, path.values[attribute]].append(path)
            break
    return branches


def _stuck(term: Term, above: tuple[Feature, ...], reason: str, *missing: Feature) -> NotACCTree:
    spelling = Spelling(term.schema, PAPER)
    where = f"under {spelling.product(above)}" if above else "at the root"
    cause = " ".join([reason, *map(spelling.__getitem__, missing)])
    return NotACCTree(f"This is not a CCTree term over the schema: {where}, {cause}.")
