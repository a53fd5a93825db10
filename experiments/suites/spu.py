"""Backend `ot` beside SecretFlow SPU, on the same rows split the same way."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median_low

import pandas as pd

from experiments.cases import HORIZONTAL, VERTICAL, Case, Contender
from experiments.charts import plot
from experiments.output import Output
from experiments.runner import Runner, summarise_runs
from experiments.spu import PeerRun, cluster_on_spu, spu_python
from experiments.tasks import LeftOut, Row, Task, spread

PARTS = ("ratios",)
OURS = "cctree"
# Of Cheetah's three kinds of oblivious transfer, the fastest and the leanest.
_FAST, _LEAN = "YACL_Softspoken", "YACL_Ferret"


def tasks(runner: Runner) -> Iterator[Task]:
    """Each task runs both systems, so that a drift in the machine's speed meets both."""
    workloads = [("mushroom", HORIZONTAL), ("adult", HORIZONTAL), ("mushroom", VERTICAL)]
    for name, partition in runner.options.sized(workloads, workloads[:1]):
        for case in runner.cases(runner.datasets(name)[0], [Contender(partition)]):
            key = {**case.describe(), "workload": f"{case.data.name}, {partition}"}
            yield Task(f"{case}, against SPU", key, partial(_cluster, runner, case, _FAST, _LEAN))


def _python() -> Path:
    if not (python := spu_python()):
        raise LeftOut("SPU is not installed; see docs/experiments.md")
    return python


def _cluster(runner: Runner, case: Case, *kinds: str) -> list[Row]:
    """SPU compiles anew for each run, which is not timed but takes long. So it runs once."""
    data, vertical = case.data, case.plan.method.vertical
    run = partial(cluster_on_spu, _python(), data.schema, case.thresholds, data.codes)
    rows = [{"system": OURS, **summarise_runs(case, runner.repeat(lambda: runner.run(case), 5))}]
    for kind in kinds:
        runs = runner.repeat(partial(run, vertical=vertical, ot_kind=kind), again=0)
        rows.append(_peer_row(f"Cheetah, {kind}", runs))
    return rows


def _peer_row(system: str, runs: list[PeerRun]) -> Row:
    return {
        "system": system,
        **spread("seconds", [run.seconds for run in runs]),
        "bytes": median_low(run.bytes or 0 for run in runs) or None,
        "messages": median_low(run.messages or 0 for run in runs) or None,
    }


def report(rows: pd.DataFrame, output: Output) -> None:
    """Time against SPU's fastest setting, and bytes against its leanest."""
    headings = {"workload": "Work", "system": "System", "repeats": "Runs", "seconds": "Seconds"}
    output.table(rows, {**headings, "megabytes": "MB"}, show=True)
    rows = rows.assign(system=rows.system.where(rows.system == OURS, "SPU at its best"))
    best = rows.groupby(["system", "workload"], sort=False)[["seconds", "megabytes"]].min()
    ratios = (best.loc["SPU at its best"] / best.loc[OURS]).reset_index()
    times = {"seconds": "SPU's time / cctree's", "megabytes": "SPU's bytes / cctree's"}
    output.table(ratios, {"workload": "Work", **times}, "ratios", show=True)
    ys = {"seconds": "Time (s)", "megabytes": "Sent (MB)"}
    output.figure(plot(best.reset_index(), "workload", ys, series="system", log="y"))
