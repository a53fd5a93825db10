"""Seconds, bytes and rounds on all eight tables."""

from collections.abc import Iterator

import pandas as pd

from cctree.samples import SAMPLES
from experiments.cases import VERTICAL, Contender, contenders
from experiments.charts import MEASURES, plot
from experiments.output import COSTS, Output
from experiments.runner import Runner
from experiments.tasks import Task


def tasks(runner: Runner) -> Iterator[Task]:
    """Every contender of two parties. One floor without privacy is enough."""
    lineup = [
        contender
        for contender in [*contenders(2), Contender(VERTICAL, reveal_sizes=True)]
        if runner.options.backends
        or (contender.backend, contender.kind.task) != ("plain", "ratios")
    ]
    for data in runner.datasets(*SAMPLES):
        yield from map(runner.timed, runner.cases(data, lineup))


def report(rows: pd.DataFrame, output: Output, show: bool = False) -> None:
    """Costs by data set."""
    leading = {"dataset": "Data", "partition": "Partition", "method": "Protocol"}
    output.table(rows, {**leading, **COSTS, "tree": "Tree"}, show=show)
    output.figure(plot(rows, "dataset", MEASURES, by="partition", log="y"))
