"""The sizes that a view may show, and the orders of clusters that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cctree.criterion import PURE
from cctree.joint.outcome import Outcome
from cctree.tree.nodes import NO_CLUSTER
from cctree.tree.tree import Tree
from cctree.views.withholding import lower_bounds
from cctree.views.wording import counted
from protocols.arrays import Bools, Integers


@dataclass(frozen=True)
class Counts:
    """Numbers of rows. One that is not `exact` is a lower bound, so a withheld one is 0."""

    rows: Integers
    exact: Bools

    @classmethod
    def of(cls, rows: Integers) -> Counts:
        """All exact."""
        return cls(rows, np.ones(len(rows), bool))

    def text(self, which: Sequence[int], noun: str = "row") -> str:
        """Their sum, such as "31 rows" or "1,200+ rows"; nothing if that would say nothing."""
        rows = sum(map(self.rows.item, which))
        if all(map(self.exact.item, which)):
            return counted(rows, noun)
        return f"{rows:,}+ {noun}s" if rows else ""


@dataclass(frozen=True)
class Sizes:
    """One way of counting the clusters' rows."""

    clusters: Counts
    nodes: Counts | None  # a tree of K clusters has sizes only by cluster
    own: bool = False  # of this user's rows, where another party has more
    noisy: bool = False

    @property
    def heading(self) -> str:
        """For a column of them."""
        return "Your own rows" if self.own else "Rows (noisy)" if self.noisy else "Rows"

    @property
    def total(self) -> int:
        """What shares are shares of."""
        return int(self.nodes.rows[0] if self.nodes else self.clusters.rows.sum())

    def text(self, cluster: int | None = None) -> str:
        """One cluster's size, or that of all; nothing if it is withheld."""
        noun = "own row" if self.own else "row"
        clusters = range(len(self.clusters.rows)) if cluster is None else [cluster]
        whole_tree = self.nodes if cluster is None else None
        text = whole_tree.text([0], noun) if whole_tree else self.clusters.text(clusters, noun)
        return f"about {text}" if text and self.noisy else text


def true_sizes(tree: Tree) -> Sizes | None:
    """Those that the tree carries."""
    if tree.cluster_sizes is None:
        return None
    nodes = None if tree.sizes is None else Counts.of(tree.sizes)
    return Sizes(Counts.of(tree.cluster_sizes), nodes, noisy=tree.thresholds.epsilon is not None)


def public_sizes(tree: Tree) -> Sizes | None:
    """Those that the tree carries, made fit to pass on."""
    if (sizes := true_sizes(tree)) is None:
        return None
    large = sizes.clusters.rows >= tree.thresholds.min_size
    nodes = sizes.nodes and Counts(*lower_bounds(tree, sizes.nodes.rows))
    return replace(sizes, clusters=Counts(sizes.clusters.rows * large, large), nodes=nodes)


def _labelled_sizes(outcome: Outcome) -> Sizes | None:
    """Those that this user's labels give. They are of all rows if nobody else has any more."""
    tree, plan = outcome.tree, outcome.plan
    labels = [held.clusters for held in outcome.labels.values()]
    own = plan is not None and not plan.method.vertical and len(labels) < plan.holders
    if plan and plan.method.vertical:
        labels = labels[:1]  # all parties label the same rows
    if not labels:
        return None
    counts = np.sum([tree.count(held[held != NO_CLUSTER]) for held in labels], axis=0)
    sizes = true_sizes(tree.with_sizes(counts))
    return sizes and replace(sizes, own=own, noisy=False)


def known_sizes(outcome: Outcome) -> list[Sizes]:
    """The sizes that the run revealed, then those from the labels if they say anything more."""
    revealed = true_sizes(outcome.tree)
    if revealed and not revealed.noisy and outcome.plan is None:
        return [revealed]
    labelled = _labelled_sizes(outcome)
    if not revealed or not labelled:
        return [sizes for sizes in (revealed, labelled) if sizes]
    same = not revealed.noisy and np.array_equal(revealed.clusters.rows, labelled.clusters.rows)
    return [revealed] if same else [revealed, replace(labelled, own=True)]


def orders(tree: Tree, known: Sequence[Sizes]) -> dict[str, Integers]:
    """Ways to list the clusters, by name. The first brings the main ones to the top."""
    keys = {}
    # A pure leaf has at least min_size rows, even if none of them is known; a small one has fewer.
    least = (tree.verdicts[tree.leaves] == PURE) * tree.thresholds.min_size
    if all(sizes.own for sizes in known) and least.any():
        own = known[0].clusters.rows if known else 0
        keys["Largest known first" if known else "Pure clusters first"] = np.maximum(least, own)
    for sizes in known:
        keys["Most of your own rows first" if sizes.own else "Largest first"] = sizes.clusters.rows
    ranked = {name: np.argsort(-key, kind="stable") for name, key in keys.items()}
    return ranked | {"By number": np.arange(tree.cluster_count)}
