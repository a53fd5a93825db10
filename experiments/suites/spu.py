"""Backend `ot` beside SecretFlow SPU, on the same rows split the same way."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median_low
from typing import Any

import pandas as pd

from experiments.cases import HORIZONTAL, LOOPBACK, SLOW_LINKS, VERTICAL, Case, Contender, Link
from experiments.charts import plot
from experiments.matching import match_files, summarise_matches, write_ids
from experiments.output import Output
from experiments.runner import Runner, summarise_runs
from experiments.spu import PeerRun, cluster_on_spu, intersect_on_spu, spu_python
from experiments.tasks import LeftOut, Row, Task, spread
from protocols.errors import Error

PARTS = ("ratios",)
OURS = "cctree"
# Cheetah's settings: the fastest, the leanest for the papers' tree, and the leanest for k-means.
_FAST: dict[str, Any] = {"ot_kind": "YACL_Softspoken"}
_LEAN: dict[str, Any] = {"ot_kind": "YACL_Ferret"}
_PACKED: dict[str, Any] = {"ot_kind": "EMP_Ferret", "pack": True}
_AGAIN = 45  # seconds, with compilation: a longer run of SPU is not repeated


def tasks(runner: Runner) -> Iterator[Task]:
    """Each task runs both systems, so that a drift in the machine's speed meets both."""
    plain, sized = Contender(HORIZONTAL), runner.options.sized
    workloads: list[tuple[str, str, Contender, Link, list[dict[str, Any]]]] = [
        ("horizontal", "mushroom", plain, LOOPBACK, [_FAST, _LEAN]),
        ("k-means", "mushroom", runner.clustering(plain), LOOPBACK, [_FAST, _PACKED]),
        ("three parties", "mushroom", Contender(HORIZONTAL, parties=3), LOOPBACK, [{}]),
        ("horizontal", "adult", plain, LOOPBACK, [_FAST, _LEAN]),
        ("vertical", "mushroom", Contender(VERTICAL), LOOPBACK, [_FAST, _LEAN]),
        *((link.name, "mushroom", plain, link, [_FAST]) for link in SLOW_LINKS),
    ]
    count = sized(500_000, 1_000)
    if runner.options.wants("oblivious", "ot"):
        key = {"workload": f"matching {count:,} IDs", "rows": count}
        yield Task(f"{count:,} IDs a side, against SPU", key, partial(_match, runner, count))
    for work, name, contender, link, settings in sized(workloads, workloads[:3]):
        for case in runner.cases(runner.datasets(name)[0], [contender], link):
            key = {**case.describe(), "workload": f"{case.data.name}, {work}"}
            yield Task(f"{case}, against SPU", key, partial(_cluster, runner, case, settings))


def _python() -> Path:
    if not (python := spu_python()):
        raise LeftOut("SPU is not installed; see docs/experiments.md")
    return python


def _cluster(runner: Runner, case: Case, settings: list[dict[str, Any]]) -> list[Row]:
    """SPU compiles for each run, untimed but slowly. So only its fastest setting is repeated."""
    data, parties = case.data, case.contender.parties
    run = partial(cluster_on_spu, _python(), data.schema, case.thresholds, data.codes)
    run = partial(run, vertical=case.plan.method.vertical, parties=parties, relay=case.link.relay())
    rows = [{"system": OURS, **summarise_runs(case, runner.repeat(lambda: runner.run(case), 5))}]
    for setting in settings:
        system = f"Cheetah, {setting['ot_kind']}" if parties == 2 else "ABY3"
        again = _AGAIN if setting is settings[0] else 0
        rows.append(_peer_row(system, runner.repeat(partial(run, **setting), again)))
    return rows


def _match(runner: Runner, count: int) -> list[Row]:
    python, files = _python(), write_ids(runner.scratch, count)
    theirs = runner.repeat(partial(intersect_on_spu, python, files, "id"), again=15)
    if any(run.answer != count // 2 for run in theirs):
        raise Error("RR22 did not find the IDs in common.")
    ours = summarise_matches(runner.repeat(partial(match_files, files), again=15), count)
    return [{"system": OURS, **ours}, _peer_row("RR22", theirs)]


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
