"""Which circuits a plan calls for. A run and its estimate both take them from here."""

from cctree.joint.oblivious.clusters import JointClusters
from cctree.joint.oblivious.decider import HorizontalCounts, ObliviousDecider, joint_rows
from cctree.joint.oblivious.shuffled import ShuffledDecider
from cctree.joint.oblivious.vertical import VerticalCounts
from cctree.joint.plan import Plan
from cctree.tree.counting import RowCounter
from cctree.tree.growth import Progress
from cctree.tree.tree import Tree
from protocols.backends.interface import Circuits
from protocols.columns import Columns

Data = RowCounter | Columns  # a party's whole rows, or its columns of the matched rows


def shuffles(plan: Plan) -> bool:
    """Whether vertical rows are shuffled once, which is cheap but reveals sizes."""
    method, backend = plan.method, plan.backend
    wanted = method.vertical and method.reveal_sizes and not method.thresholds.n_clusters
    return wanted and bool(backend and backend.shuffles)


def decider_for(circuits: Circuits, plan: Plan, data: Data) -> ObliviousDecider | ShuffledDecider:
    """For the papers' tree."""
    problem = plan.problem
    if not isinstance(data, Columns):
        counts = HorizontalCounts(circuits, problem, data, plan.holders)
        return ObliviousDecider(circuits, problem, counts)
    if shuffles(plan):
        return ShuffledDecider(circuits, problem, data)
    return ObliviousDecider(circuits, problem, VerticalCounts(circuits, data, plan.max_rows))


def clusters_for(plan: Plan, me: int) -> JointClusters:
    """Noise comes from so many parties that no group which the run holds against knows it all."""
    method = plan.method
    noisy = plan.computing or range(max(2, (len(plan.names) + 1) // 2))
    return JointClusters(
        plan.problem, me, noisy, sizes=method.reveal_sizes, profiles=method.reveal_profiles
    )


def grow_clusters(circuits: Circuits, plan: Plan, me: int, data: Data, progress: Progress) -> Tree:
    """A tree of K clusters."""
    clusters = clusters_for(plan, me)
    if isinstance(data, Columns):
        return clusters.vertical(circuits, data, progress)
    if not plan.method.thresholds.epsilon:  # noise would not hide this one bit
        joint_rows(circuits, len(data), plan.max_rows, plan.holders)
    return clusters.horizontal(circuits, data, plan.holders, progress)
