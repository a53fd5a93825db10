"""What a party learns of its partner's data: from its own view, and with invented rows."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from cctree.criterion import SMALL, Thresholds
from cctree.joint.plan import Plan
from cctree.tree.tree import Tree
from experiments.cases import HORIZONTAL, Case, Contender, both_ways
from experiments.charts import plot
from experiments.datasets import load_sample
from experiments.leaks import Recovery, cells, counts, invented
from experiments.leaks.views import SaysMore, View, observe, tree_in
from experiments.output import Output
from experiments.runner import Runner
from experiments.tasks import LeftOut, Row, Task
from protocols.arrays import Integers

PARTS = ("invented",)
TREE_ALONE = "tree alone"
_TARGETS = {"horizontal": "Horizontal: the partner's counts", "vertical": "Vertical: its cells"}
_SHARES = {"certain": "Deduced (%)", "right": "Deduced or guessed (%)"}


def tasks(runner: Runner) -> Iterator[Task]:
    """Each party of a real run attacks the other. The attacks with invented rows are simulated."""
    yield from _with_invented_rows(runner)
    for data in runner.datasets("votes", "soybean", "car", "mushroom", "nursery"):
        for case in runner.cases(data, both_ways() + both_ways("paper", "mpyc")):
            yield Task(str(case), case.describe(), partial(_measure, runner, case))


def _with_invented_rows(runner: Runner) -> Iterator[Task]:
    options, noisy = runner.options, runner.clustering(Contender(HORIZONTAL), noisy=True)
    clusters, min_size = noisy.n_clusters, options.min_size or Thresholds.min_size
    studies = {
        "exact, the papers' tree": Thresholds(min_size, purity=0),
        f"exact, {clusters} clusters": Thresholds(min_size, n_clusters=clusters),
        f"epsilon {noisy.epsilon:g}, {clusters} clusters": Thresholds(
            min_size, n_clusters=clusters, epsilon=noisy.epsilon
        ),
    }
    find = partial(invented.score_finding, trials=options.sized(100, 6))
    attacks: dict[str, tuple[Callable[..., list[Row]], list[str]]] = {
        "read records": (invented.score_reading, options.sized(["nursery", "car"], ["car"])),
        "find a person": (find, options.sized(["adult", "mushroom"], ["car"])),
    }
    for attack, (score, names) in attacks.items():
        for data in runner.chosen or [load_sample(name, options.seed) for name in names]:
            for study, thresholds in studies.items():
                key = {"attack": attack, "dataset": data.name, "study": study}
                measure = partial(score, data, thresholds)
                yield Task(f"{attack} in {data.name}, {study}", key, measure)


def _measure(runner: Runner, case: Case) -> list[Row]:
    runner.afford(case)
    if case.central.verdicts[0] == SMALL:
        raise LeftOut("the root is small, so nothing is computed")
    plan, holdings = case.plan, [holding for me in (0, 1) if (holding := case.holding(me))]
    views = runner.hosts.run([partial(observe, plan, own) for own in holdings], case.needs)
    checked, rows = case.verdict([view.tree for view in views]), []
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
    if plan.protocol.task == "circuits":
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


def report(rows: pd.DataFrame, output: Output) -> None:
    """The share that each attack recovered."""
    if "attack" in rows:
        _report_invented(rows.dropna(subset="attack"), output)
    if "view" in rows:
        _report_views(rows.dropna(subset="view"), output)


def _report_invented(rows: pd.DataFrame, output: Output) -> None:
    rows = rows.assign(share=100 * rows.right / rows.targets, chance=100 * rows.chance)
    headings = {
        "attack": "Attack",
        "dataset": "Data",
        "study": "Study",
        "invented": "Invented rows",
    }
    headings |= {"targets": "Targets", "share": "Right (%)", "chance": "By chance (%)"}
    output.table(rows, headings, "invented", show=True)
    luck = rows.drop_duplicates(["attack", "dataset"]).assign(study="chance", share=rows.chance)
    rows = pd.concat([rows, luck], ignore_index=True)
    rows = rows.assign(target=rows.attack + "\nin " + rows.dataset)
    output.figure(plot(rows, "target", {"share": "Right (%)"}, series="study"), "invented")


def _report_views(rows: pd.DataFrame, output: Output) -> None:
    # Both protocols' runs have scored the same tree alone.
    attacks = rows.drop_duplicates(["dataset", "partition", "view", "observer"])
    groups = attacks.groupby(["dataset", "partition", "view"], sort=False, as_index=False)
    totals = groups[["targets", *_SHARES]].sum()
    totals = totals.assign(**{name: 100 * totals[name] / totals.targets for name in _SHARES})
    headings = {"dataset": "Data", "partition": "Partition", "view": "View", "targets": "Targets"}
    output.table(totals, headings | _SHARES)
    totals = totals.assign(partition=totals.partition.map(_TARGETS))
    output.figure(plot(totals, "dataset", _SHARES, series="view", by="partition"))
