"""The papers' tree's costs against rows, attributes, `min_size` and `purity`."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from experiments.cases import Case, both_ways
from experiments.charts import MEASURES, plot
from experiments.datasets import Dataset
from experiments.output import COSTS, Output
from experiments.runner import Runner
from experiments.tasks import Task

PARTS = {
    "rows": "Rows",
    "attributes": "Attributes",
    "min_size": "min_size (rows)",
    "purity": "purity (bits)",
}


def tasks(runner: Runner) -> Iterator[Task]:
    """One quantity varies at a time."""
    for varied, value, case in _sweeps(runner):
        yield runner.timed(case, f"{varied} {value:,g}", varied=varied)


def _sweeps(runner: Runner) -> Iterator[tuple[str, float, Case]]:
    sized = runner.options.sized

    def cases(data: Dataset) -> Iterator[Case]:
        return runner.cases(data, runner.lineup(both_ways() + both_ways("paper", "mpyc")))

    data = runner.datasets("adult")[0]
    for rows in _fractions(len(data), sized((36, 6, 1), (2,))):
        for case in cases(data):  # the thresholds stay those of the whole set
            yield "rows", rows, replace(case, data=data.rows(slice(rows)))
    data = runner.datasets("splice")[0]
    for count in _fractions(len(data.schema), sized((9, 3, 1), (2,))):
        for case in cases(data.first_attributes(count)):
            yield "attributes", count, case
    data = runner.datasets("mushroom")[0]
    for size in sized((20, 100, 500), (50,)):
        for case in cases(data):
            thresholds = replace(case.thresholds, min_size=size)
            yield "min_size", size, replace(case, thresholds=thresholds)
    for bits in sized((0.2, 0.5, 0.8), (0.5,)):
        for case in cases(data):
            yield "purity", bits, replace(case, thresholds=replace(case.thresholds, purity=bits))


def _fractions(whole: int, divisors: tuple[int, ...]) -> list[int]:
    return sorted({min(max(whole // divisor, 2), whole) for divisor in divisors})


def report(rows: pd.DataFrame, output: Output) -> None:
    """One figure for each quantity that was varied."""
    for varied, sweep in rows.groupby("varied", sort=False):
        leading = {varied: PARTS[varied], "partition": "Partition", "method": "Protocol"}
        output.table(sweep, {"dataset": "Data", **leading, **COSTS, "tree": "Tree"}, varied)
        label = f"{PARTS[varied]}, on {sweep.dataset.iloc[0]}"
        sweep = sweep.assign(method=sweep.method + ", " + sweep.partition)
        log = "y" if varied == "purity" else "xy"
        output.figure(plot(sweep, varied, MEASURES, xlabel=label, log=log), varied)
