"""What the oblivious protocol takes and discloses, and one party's part in it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cctree.composition.privacy import PrivacyCheck
from cctree.joint.oblivious.budget import Budget, WithinBudget
from cctree.joint.oblivious.estimate import outlook
from cctree.joint.oblivious.labels import reveal_labels
from cctree.joint.oblivious.parts import Data, clusters_for, decider_for, grow_clusters
from cctree.joint.pacing import FixedTimeCounter
from cctree.joint.plan import EVERYONE, MAX_HOLDERS, PAPERS_TREE, Grown, Plan, Protocol
from cctree.joint.progress import Watch
from cctree.joint.rows import OwnRows
from cctree.joint.work import Outlook
from cctree.tree.growth import grow
from cctree.tree.tree import Tree
from protocols.arrays import Integers
from protocols.backends.interface import Circuits
from protocols.columns import Columns
from protocols.network.mesh import Network


class Oblivious(Protocol):
    """Counts stay shared, and only the decisions are opened."""

    name = "oblivious"
    task = "circuits"
    max_holders = {"horizontal": MAX_HOLDERS, "vertical": 8}  # noqa: RUF012
    options = frozenset(
        {"backend", "helpers", "computing", "reveal", "budget_bytes", "assign", "n_clusters"}
    )

    def check(self, plan: Plan) -> None:
        if plan.method.thresholds.n_clusters:
            clusters_for(plan, 0)  # refuses a schema with too many tests

    def disclosures(self, plan: Plan) -> Iterator[tuple[str, str]]:
        thresholds = plan.method.thresholds
        if thresholds.n_clusters:
            yield EVERYONE, "the clusters' rules, with every split, merge and move that led to them"
        else:
            yield EVERYONE, PAPERS_TREE
        if not plan.method.vertical and not thresholds.epsilon:
            yield EVERYONE, f"whether all together hold more than {plan.max_rows:,} rows"

    def outlook(self, plan: Plan, least: int, most: int) -> Outlook:
        return outlook(plan, least, most)

    def cheaper(self, plan: Plan) -> Iterator[str]:
        method = plan.method
        if not plan.computing:
            yield "`backend='ot'`" + ", without helpers" * bool(plan.helpers)
        if method.thresholds.n_clusters:
            yield "fewer columns or values, as the cost grows with their square"
            return
        if method.vertical and not method.reveal_sizes:
            yield "`reveal='sizes'`, if all may know the clusters' sizes"
        yield from super().cheaper(plan)

    def grow_horizontal(
        self, network: Network, plan: Plan, own: OwnRows, check: PrivacyCheck | None, watch: Watch
    ) -> Grown:
        assert plan.backend
        counter = own.counter(plan.schema)
        if plan.backend.private:
            counter = FixedTimeCounter(counter, plan.problem)
        circuits, budget = plan.backend.open_circuits(network), Budget(plan, plan.max_rows, watch)
        return Grown(_grow(circuits, plan, network.me, counter, budget))

    def grow_vertical(self, network: Network, plan: Plan, codes: Integers, watch: Watch) -> Grown:
        return _vertical(network, plan, codes, None, watch)

    def assign(
        self, network: Network, plan: Plan, tree: Tree, codes: Integers, watch: Watch
    ) -> Grown:
        return _vertical(network, plan, codes, tree, watch)


def _vertical(
    network: Network, plan: Plan, codes: Integers, tree: Tree | None, watch: Watch
) -> Grown:
    """Grow the tree unless it is given, and label the rows if the plan says so."""
    assert plan.backend
    columns = Columns(codes, plan.schema.widths, np.array(plan.owners))
    circuits, budget = plan.backend.open_circuits(network), Budget(plan, columns.items, watch)
    if tree is None:
        tree = _grow(circuits, plan, network.me, columns, budget)
    if not (receivers := plan.method.label_receivers):
        return Grown(tree)
    budget.allow_labels(tree)
    return Grown(tree, reveal_labels(circuits, tree, columns, network.me, receivers))


def _grow(circuits: Circuits, plan: Plan, me: int, data: Data, budget: Budget) -> Tree:
    if plan.method.thresholds.n_clusters:
        return grow_clusters(circuits, plan, me, data, budget.allow_cluster_level)
    within = WithinBudget(plan, budget)
    decider = decider_for(circuits, plan, data)
    tree = grow(plan.schema, plan.method.thresholds, within.guard(decider), budget.watch)
    return replace(tree, sizes=decider.reveal_sizes()) if plan.method.reveal_sizes else tree
