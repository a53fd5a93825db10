"""Whole runs through a relay on loopback that delays and limits the rate."""

from collections.abc import Iterator

import pandas as pd

from experiments.cases import HORIZONTAL, SLOW_LINKS, Contender, Link, both_ways
from experiments.charts import plot
from experiments.output import COSTS, Output
from experiments.runner import Runner
from experiments.tasks import Task

LAN = Link("LAN", 0.0005, 1e9)


def tasks(runner: Runner) -> Iterator[Task]:
    """Each protocol on each link."""
    data = runner.datasets("mushroom")[0]
    usual = [*both_ways(), *both_ways("paper", "mpyc"), Contender(HORIZONTAL, "compose", "")]
    usual.append(runner.clustering(Contender(HORIZONTAL)))
    for link in runner.options.sized([LAN, *SLOW_LINKS], [LAN]):
        yield from map(runner.timed, runner.cases(data, runner.lineup(usual), link))


def report(rows: pd.DataFrame, output: Output) -> None:
    """Time by network."""
    leading = {"network": "Network", "partition": "Partition", "method": "Protocol"}
    output.table(rows, {"dataset": "Data", **leading, **COSTS, "tree": "Tree"})
    output.figure(plot(rows, "network", {"seconds": "Time (s)"}, by="partition", log="y"))
