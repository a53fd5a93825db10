"""Definition 2 and Theorem 1: from a tree to its term, and back."""

from collections import defaultdict, deque

import numpy as np

from cctree.algebra.notation import PAPER, Feature, Spelling
from cctree.algebra.semirings import Elements, refuse_large
from cctree.algebra.terms import Block, Term
from cctree.criterion import COMPOSED, Thresholds
from cctree.tree import Tree
from protocols.errors import InputError

_NO_THRESHOLDS = Thresholds(min_size=1, purity=0.0)  # a term does not say how it was grown


class NotACCTree(InputError):
    pass


def term_of(tree: Tree, data_set: str = "S") -> Term:
    """A block for each leaf, in the order of the clusters, with its path as its features."""
    is_leaf = tree.verdicts < 0
    refuse_large(sum(int(is_leaf[at].sum()) * (1 + depth) for depth, at in enumerate(tree.levels)))
    elements = Elements.named(data_set)
    return Term(tree.schema, tuple(Block(p, elements) for node, p in tree.walk() if is_leaf[node]))


def tree_of(term: Term) -> Tree:
    """The tree whose leaves are the term's blocks. Raises NotACCTree where Table 1 would stick.

    This reaches Table 1's verdict without writing out a term at every node. Where several
    attributes divide all the blocks any of them will do, so the order written is kept if it can be.
    """
    paths = [block.features for block in term.blocks] or [()]
    verdicts = []
    queue = deque([(paths, tuple[Feature, ...]())])
    while queue:
        paths, above = queue.popleft()
        if max(map(len, paths)) == len(above):
            verdicts.append(COMPOSED)
            continue
        attribute, branches = _divide(paths, above)
        if attribute is None:
            raise _stuck(term, above, "no attribute divides all the blocks")
        for value in range(term.schema.widths[attribute]):
            if (branch := (attribute, value)) not in branches:
                raise _stuck(term, above, "no block has", branch)
            queue.append((branches[branch], (*above, branch)))
        verdicts.append(attribute)
    return Tree(term.schema, _NO_THRESHOLDS, np.array(verdicts))


_Paths = list[tuple[Feature, ...]]


def _divide(paths: _Paths, above: tuple[Feature, ...]) -> tuple[int | None, dict[Feature, _Paths]]:
    """An attribute that divides all these paths, which start with `above`, and its branches."""
    depth, used = len(above), dict(above)
    branches = defaultdict[Feature, _Paths](list)
    if min(map(len, paths)) > depth:
        for path in paths:
            branches[path[depth]].append(path)
    if len(written := dict(branches.keys())) == 1 and not written.keys() <= used.keys():
        return next(iter(written)), branches
    common = dict(paths[0]).keys() - used.keys()
    for path in paths:
        common &= dict(path[depth:]).keys()
    if not common:
        return None, {}
    attribute = min(common)
    branches.clear()
    for path in paths:
        at = next(i for i in range(depth, len(path)) if path[i][0] == attribute)
        branches[path[at]].append((*above, path[at], *path[depth:at], *path[at + 1 :]))
    return attribute, branches


def _stuck(term: Term, above: tuple[Feature, ...], reason: str, *missing: Feature) -> NotACCTree:
    spelling = Spelling(term.schema, PAPER)
    where = f"under {spelling.product(above)}" if above else "at the root"
    cause = " ".join([reason, *map(spelling.__getitem__, missing)])
    return NotACCTree(f"This is not a CCTree term over the schema: {where}, {cause}.")
