"""One party's part in the oblivious protocol, from start to end."""

from dataclasses import replace

from cctree.joint.oblivious.budget import WithinBudget
from cctree.joint.oblivious.decider import HorizontalCounts, ObliviousDecider
from cctree.joint.oblivious.labels import reveal_labels
from cctree.joint.oblivious.shuffled import ShuffledDecider
from cctree.joint.oblivious.vertical import VerticalCounts
from cctree.joint.plan import Plan
from cctree.tree.counting import RowCounter
from cctree.tree.growth import Progress, grow
from cctree.tree.tree import Tree
from protocols.arrays import Integers
from protocols.backends.ot import OtCircuits
from protocols.network.mesh import Network


def grow_horizontal(
    network: Network, plan: Plan, counter: RowCounter, progress: Progress | None = None
) -> Tree:
    assert plan.backend
    circuits = plan.backend.open_circuits(network)
    decider = ObliviousDecider(circuits, plan, HorizontalCounts(circuits, plan, counter))
    return _grow(plan, decider, WithinBudget(plan, 0), progress)


def grow_vertical(
    network: Network, plan: Plan, codes: Integers, progress: Progress | None = None
) -> tuple[Tree, Integers | None]:
    """The tree, and the rows' clusters if this party may know them."""
    assert plan.backend
    budget = WithinBudget(plan, codes.shape[1])
    circuits = plan.backend.open_circuits(network)
    decider: ObliviousDecider | ShuffledDecider
    if plan.shuffles:
        assert isinstance(circuits, OtCircuits)
        decider = ShuffledDecider(circuits, plan, codes)
    else:
        counts = VerticalCounts(circuits, plan, network.me, codes)
        decider = ObliviousDecider(circuits, plan, counts)
    tree = _grow(plan, decider, budget, progress)
    if not plan.method.label_receivers:
        return tree, None
    budget.allow_labels(tree)
    return tree, reveal_labels(network, circuits, plan, tree, codes)


def _grow(
    plan: Plan,
    decider: ObliviousDecider | ShuffledDecider,
    budget: WithinBudget,
    progress: Progress | None,
) -> Tree:
    tree = grow(plan.schema, plan.method.thresholds, budget.guard(decider), progress)
    return replace(tree, sizes=decider.reveal_sizes()) if plan.method.reveal_sizes else tree
