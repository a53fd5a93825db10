"""What several views say about a tree or a run."""

from dataclasses import dataclass

import numpy as np

from cctree.joint.outcome import Outcome
from cctree.joint.plan import Plan
from cctree.tree.tree import LEAF_MARKS, NO_CLUSTER, Tree
from cctree.views.wording import counted
from protocols.arrays import Integers


@dataclass(frozen=True)
class Sizes:
    by_node: Integers
    own: bool  # counted from this user's labels, and not revealed by the run

    @property
    def noun(self) -> str:
        return "own row" if self.own else "row"


def revealed_sizes(tree: Tree) -> list[Sizes]:
    return [] if tree.sizes is None else [Sizes(tree.sizes, own=False)]


def known_sizes(outcome: Outcome) -> list[Sizes]:
    """The joint sizes if the run revealed them, then this user's own if those say anything more."""
    tree, known = outcome.tree, revealed_sizes(outcome.tree)
    labels = [held.clusters for held in outcome.labels.values()]
    if outcome.plan and outcome.plan.method.vertical:
        labels = labels[:1]  # both parties label the same rows
    if labels:
        clusters = np.concatenate(labels)
        own = tree.with_sizes(tree.count(clusters[clusters != NO_CLUSTER])).sizes
        assert own is not None
        if tree.sizes is None or not np.array_equal(own, tree.sizes):
            known.append(Sizes(own, own=True))
    return known


def leaf_marks(tree: Tree) -> str:
    """Such as "47 pure, 485 small"."""
    counts = {mark: np.count_nonzero(tree.verdicts == key) for key, mark in LEAF_MARKS.items()}
    return ", ".join(f"{counts[mark]:,} {mark}" for mark in sorted(counts) if counts[mark])


def setting(plan: Plan | None) -> str:
    if plan is None:
        return "One table, clustered directly"
    backend = f", backend {plan.backend.name}" if plan.backend else ""
    return f"Protocol {plan.method.protocol}{backend}, on {plan.method.partition} data"


def trust_model(plan: Plan) -> str:
    if plan.backend is None:
        return f"{len(plan.names)} parties, semi-honest, no cryptography"
    return plan.backend.trust_model(len(plan.names))


def headline(tree: Tree) -> str:
    return (
        f"{counted(tree.cluster_count, 'cluster')} ({leaf_marks(tree)}): {shape(tree)}, "
        f"at min_size {tree.thresholds.min_size} and purity {tree.thresholds.purity:g}."
    )


def shape(tree: Tree) -> str:
    return f"{counted(len(tree), 'node')} on {counted(len(tree.levels), 'level')}"
