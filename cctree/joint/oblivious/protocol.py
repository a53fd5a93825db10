"""One party's part in the oblivious protocol, from start to end."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cctree.composition.privacy import PrivacyCheck
from cctree.joint.oblivious.budget import WithinBudget
from cctree.joint.oblivious.clusters import JointClusters
from cctree.joint.oblivious.decider import HorizontalCounts, ObliviousDecider, joint_rows
from cctree.joint.oblivious.estimate import shuffles
from cctree.joint.oblivious.labels import reveal_labels
from cctree.joint.oblivious.shuffled import ShuffledDecider
from cctree.joint.oblivious.vertical import VerticalCounts
from cctree.joint.pacing import FixedTimeCounter
from cctree.joint.plan import EVERYONE, MAX_HOLDERS, PAPERS_TREE, Grown, Plan, Protocol
from cctree.joint.rows import OwnRows
from cctree.tree.growth import Progress, grow
from cctree.tree.tree import Tree
from protocols.arrays import Integers
from protocols.backends.ot import OtCircuits
from protocols.columns import Columns
from protocols.network.mesh import Network


class Oblivious(Protocol):
    """Counts stay shared, and only the decisions are opened."""

    name = "oblivious"
    task = "circuits"
    max_holders = {"horizontal": MAX_HOLDERS, "vertical": 2}  # noqa: RUF012
    options = frozenset(
        {"backend", "helpers", "computing", "reveal", "budget_bytes", "assign", "n_clusters"}
    )

    def check(self, plan: Plan) -> None:
        if plan.method.thresholds.n_clusters:
            _joint_clusters(plan, 0)  # refuses a schema with too many tests

    def disclosures(self, plan: Plan) -> Iterator[tuple[str, str]]:
        thresholds = plan.method.thresholds
        if thresholds.n_clusters:
            yield EVERYONE, "the clusters' rules, with every split and merge that led to them"
        else:
            yield EVERYONE, PAPERS_TREE
        if not plan.method.vertical and not thresholds.epsilon:
            yield EVERYONE, f"whether all together hold more than {plan.max_rows:,} rows"

    def grow_horizontal(
        self,
        network: Network,
        plan: Plan,
        own: OwnRows,
        check: PrivacyCheck | None,
        progress: Progress | None,
    ) -> Grown:
        assert plan.backend
        counter = own.counter(plan.schema)
        if plan.backend.private:
            counter = FixedTimeCounter(counter, plan.problem)
        circuits = plan.backend.open_circuits(network)
        if plan.method.thresholds.n_clusters:
            if not plan.method.thresholds.epsilon:  # noise would not hide this one bit
                joint_rows(circuits, len(counter), plan.max_rows, plan.holders)
            clusters = _joint_clusters(plan, network.me)
            return Grown(clusters.horizontal(circuits, counter, plan.holders, progress))
        decider = ObliviousDecider(circuits, plan, HorizontalCounts(circuits, plan, counter))
        return Grown(_grow(plan, decider, WithinBudget(plan, 0), progress))

    def grow_vertical(
        self, network: Network, plan: Plan, codes: Integers, progress: Progress | None
    ) -> Grown:
        assert plan.backend
        budget = WithinBudget(plan, codes.shape[1])
        circuits = plan.backend.open_circuits(network)
        decider: ObliviousDecider | ShuffledDecider
        if plan.method.thresholds.n_clusters:
            columns = Columns(codes, plan.schema.widths, np.array(plan.owners))
            return Grown(_joint_clusters(plan, network.me).vertical(circuits, columns, progress))
        if shuffles(plan):
            assert isinstance(circuits, OtCircuits)
            decider = ShuffledDecider(circuits, plan, codes)
        else:
            counts = VerticalCounts(circuits, plan, network.me, codes)
            decider = ObliviousDecider(circuits, plan, counts)
        tree = _grow(plan, decider, budget, progress)
        if not plan.method.label_receivers:
            return Grown(tree)
        budget.allow_labels(tree)
        return Grown(tree, reveal_labels(network, circuits, plan, tree, codes))

    def assign(self, network: Network, plan: Plan, tree: Tree, codes: Integers) -> Grown:
        assert plan.backend
        WithinBudget(plan, codes.shape[1]).allow_labels(tree)
        circuits = plan.backend.open_circuits(network)
        return Grown(tree, reveal_labels(network, circuits, plan, tree, codes))


def _joint_clusters(plan: Plan, me: int) -> JointClusters:
    """Noise comes from enough parties that no group which the run holds against knows it all."""
    method, parties = plan.method, len(plan.names)
    noisy = plan.computing or range(max(2, (parties + 1) // 2))
    return JointClusters(
        plan.problem, me, noisy, sizes=method.reveal_sizes, profiles=method.reveal_profiles
    )


def _grow(
    plan: Plan,
    decider: ObliviousDecider | ShuffledDecider,
    budget: WithinBudget,
    progress: Progress | None,
) -> Tree:
    tree = grow(plan.schema, plan.method.thresholds, budget.guard(decider), progress)
    return replace(tree, sizes=decider.reveal_sizes()) if plan.method.reveal_sizes else tree
