"""What a run leaves in a party's hands."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from cctree.joint.plan import Plan
from cctree.tree.tree import Tree
from protocols.arrays import Integers
from protocols.network.cost import Cost


@dataclass(frozen=True)
class Labels:
    """The clusters of one party's rows, in the order of its table."""

    clusters: Integers  # NO_CLUSTER for a row outside the intersection
    ids: Sequence[str] | None = None  # if the run named an ID column
    id_column: str | None = None  # that column's name in this party's table
    # Clusters by the schema's columns: how many of these rows hold each value. None where the
    # tree has profiles or is too large to chart; 0 for the attributes that another party holds.
    counts: Integers | None = None


@dataclass(frozen=True)
class Outcome:
    """The tree, and whatever else this user may know."""

    tree: Tree  # with sizes only if they were revealed, or there was one table
    cost: Cost
    labels: dict[str, Labels]  # by party name: only those whose rows this user may label
    plan: Plan | None = None  # None if one table was clustered directly
    notes: tuple[str, ...] = ()  # what the user should know, such as who withdrew
    data: tuple[str, ...] = ()  # where this user's tables came from
    finished: datetime = field(default_factory=lambda: datetime.now().astimezone())
    record: str | None = None  # of a study: the text of the signed record.json
