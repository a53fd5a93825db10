"""What one party's process does in a run on this machine."""

from typing import Any

from cctree.composition.privacy import PrivacyCheck
from cctree.joint.outcome import Outcome
from cctree.joint.plan import Plan
from cctree.joint.run import hold, take_part, with_own_labels
from cctree.joint.selection import Selection
from protocols.network.worker import Worker


def play(
    source: Any,
    id_column: str | None,
    selection: Selection,
    check: PrivacyCheck | None,
    worker: Worker,
) -> Outcome:
    """Read the one table, say what it holds, get the plan in return, and take part."""
    table, survey = (None, None) if source is None else selection.read(source, id_column)
    plan: Plan = worker.consult(survey)
    holding = None if table is None else hold(table, plan, worker.me, id_column)
    del table
    if plan.backend:
        plan.backend.preload()
    with worker.connect() as network:
        notify = worker.report if worker.me == plan.hubs[0] else None
        outcome = take_part(network, plan, holding, check=check, notify=notify)
    return with_own_labels(outcome, worker.names[worker.me], holding)
