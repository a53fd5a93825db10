"""Suite 5: how much of its partner's data a party can rebuild from its own view."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from cctree.criterion import SMALL
from cctree.joint.plan import Plan
from cctree.samples import SAMPLES
from cctree.tree.tree import Tree
from experiments.bench import Bench, title, verdict
from experiments.cases import Case, both_ways
from experiments.forecast import forecast
from experiments.leaks import Recovery, cells, counts
from experiments.leaks.views import SaysMore, View, observe, tree_in
from experiments.tasks import LeftOut, Row, Task
from protocols.arrays import Integers

TREE_ALONE = "tree alone"


def tasks(bench: Bench) -> Iterator[Task]:
    for data in bench.datasets(*SAMPLES):
        for case in bench.cases(data, both_ways("oblivious", "ot") + both_ways("paper", "mpyc")):
            too_slow = forecast(case) > bench.options.limit
            yield Task(title(case), case.describe(), partial(_measure, bench, case), too_slow)


def _measure(bench: Bench, case: Case) -> list[Row]:
    if case.central.verdicts[0] == SMALL:
        raise LeftOut("the root is small, so nothing is computed")
    plan, holdings = case.plan, [holding for me in (0, 1) if (holding := case.holding(me))]
    views = bench.stage.run([partial(observe, plan, own) for own in holdings], case.needs)
    checked, rows = verdict(case, [view.tree for view in views]), []
    for me, view in enumerate(views):
        own, theirs = holdings[me].codes, holdings[1 - me].codes
        assert own is not None
        assert theirs is not None
        try:
            recoveries = {
                plan.method.protocol: _from_view(plan, me, own, view),
                TREE_ALONE: _from_tree(plan, me, own, view.tree),
            }
        except SaysMore as fault:
            return [{**checked, "fault": str(fault)}]
        for name, recovery in recoveries.items():
            score = _score(plan, me, view.tree, recovery, theirs)
            rows.append({"view": name, "observer": me, "repeats": 1, **checked, **score})
    return rows


def _from_view(plan: Plan, me: int, own: Integers, view: View) -> Recovery:
    if plan.method.protocol == "oblivious":
        return _from_tree(plan, me, own, tree_in(view.told, plan))
    if plan.method.vertical:
        return cells.from_known(view.tree, view.told[0])
    return counts.from_averages(plan, view.tree, counts.histograms(view.tree, own), view.told)


def _from_tree(plan: Plan, me: int, own: Integers, tree: Tree) -> Recovery:
    if plan.method.vertical:
        return cells.from_tree(tree, own, np.array(plan.owners) == me)
    return counts.from_tree(plan, tree, counts.histograms(tree, own))


def _score(plan: Plan, me: int, tree: Tree, recovery: Recovery, theirs: Integers) -> Row:
    """Only this sees the partner's data."""
    if plan.method.vertical:
        truth, wanted = theirs, (np.array(plan.owners) != me) & (plan.schema.widths > 1)
    else:
        truth, wanted = counts.histograms(tree, theirs), counts.targets(tree)
    right, certain = (recovery.guesses == truth)[wanted], recovery.certain[wanted]
    score = {"targets": right.size, "right": int(right.sum()), "certain": int(certain.sum())}
    return score if right[certain].all() else {**score, "fault": "a deduction was wrong"}
