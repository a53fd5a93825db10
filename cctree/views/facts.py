"""What several views say about a tree or a run."""

from pathlib import PurePath

import numpy as np

from cctree.joint.outcome import Outcome
from cctree.joint.plan import Plan
from cctree.tree.nodes import LEAF_MARKS
from cctree.tree.tree import Tree
from cctree.views.wording import byte_size, counted, duration, series, visible


def headline(tree: Tree) -> str:
    """The tree's clusters, shape and settings, in the papers' terms."""
    thresholds, clusters = tree.thresholds, counted(tree.cluster_count, "cluster")
    shape = f"{counted(len(tree), 'node')} on {counted(len(tree.levels), 'level')}"
    settings = f"min_size {thresholds.min_size}"
    if thresholds.epsilon is not None:
        settings = f"epsilon {thresholds.epsilon:g}"
    if tree.grouping:
        return f"{clusters}: {shape}, at {settings}."
    counts = {mark: np.count_nonzero(tree.verdicts == key) for key, mark in LEAF_MARKS.items()}
    marks = ", ".join(f"{counts[mark]:,} {mark}" for mark in sorted(counts) if counts[mark])
    return f"{clusters} ({marks}): {shape}, at {settings} and purity {thresholds.purity:g}."


def withheld(tree: Tree) -> str:
    """What was done to make its sizes fit to pass on."""
    return (
        f"Sizes under {tree.thresholds.min_size:,} are withheld, "
        "and a sum that holds any is rounded down and marked +."
    )


def columns(tree: Tree) -> str:
    """Which the clusters were found from, and which only describe them."""
    used, described = (
        [visible(a.name) for a in tree.schema if a.described == kind] for kind in (False, True)
    )
    found = f"Clustered on {series(used, most=4)}{' columns' * (len(used) > 5)}"
    return f"{found}, and described by {series(described, most=4)}." if described else f"{found}."


def origin(outcome: Outcome) -> str:
    """Which data were clustered."""
    plan = outcome.plan
    files = series([PurePath(name).name for name in dict.fromkeys(outcome.data)], most=4)
    if plan is None:
        return f"Data: {files or 'one table'}."
    holders = series(plan.names[: plan.holders], most=4)
    held = "columns about the same rows" if plan.method.vertical else "rows"
    if len(outcome.data) >= plan.holders and len(set(outcome.data)) > 1:
        return f"Data: {files}, which hold different {held}."
    yours = f" Yours is {files}." if len(outcome.data) == 1 else ""
    return f"Data: the tables of {holders}, which hold different {held}.{yours}"


def setting(plan: Plan | None) -> str:
    """Such as "Protocol oblivious, backend ot, on horizontal data"."""
    if plan is None:
        return "One table, clustered directly"
    backend = f", backend {plan.backend.name}" if plan.backend else ""
    return f"Protocol {plan.protocol.name}{backend}, on {plan.method.partition} data"


def cost(outcome: Outcome) -> str:
    """Such as "1.50 s, 2.34 MB, 77 rounds"."""
    spent = outcome.cost
    sent = f", {byte_size(spent.bytes)}, {counted(spent.rounds, 'round')}" if outcome.plan else ""
    return duration(spent.seconds) + sent
