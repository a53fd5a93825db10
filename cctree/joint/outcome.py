"""What a run leaves in a party's hands."""

from collections.abc import Sequence
from dataclasses import dataclass

from cctree.joint.plan import Plan
from cctree.tree.tree import Tree
from protocols.arrays import Integers
from protocols.network.cost import Cost


@dataclass(frozen=True)
class Labels:
    """The clusters of one party's rows, in the order of its table."""

    clusters: Integers  # NO_CLUSTER for a row outside the intersection
    ids: Sequence[str] | None = None  # if the run named an ID column


@dataclass(frozen=True)
class Outcome:
    tree: Tree  # with sizes only if they were revealed, or there was one table
    cost: Cost
    labels: dict[str, Labels]  # by party name: only those whose rows this user may label
    plan: Plan | None = None  # None if one table was clustered directly
    notes: tuple[str, ...] = ()  # what the user should know, such as who withdrew
