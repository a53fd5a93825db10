"""Seconds, bytes and rounds of both kinds of tree on all eight tables, and what noise adds."""

from collections.abc import Iterator

import pandas as pd

from cctree.samples import SAMPLES
from experiments.cases import HORIZONTAL, VERTICAL, Contender, both_ways, contenders
from experiments.charts import MEASURES, plot
from experiments.output import COSTS, Output
from experiments.runner import Runner
from experiments.tasks import Task

PARTS = ("noise",)
_CLOSELY = ("mushroom", "adult")  # these also get noise, and their short runs are repeated
_SLOW = ("mpyc", "circuits"), ("paillier", "ratios")  # only on the smallest table


def tasks(runner: Runner) -> Iterator[Task]:
    """Two parties. Backend `plain` has no privacy, and runs only if it is named."""
    tables = runner.datasets(*SAMPLES)
    for data in tables:
        closely = data.name in _CLOSELY or len(tables) == 1
        lineup = [
            contender
            for contender in contenders(2)
            if runner.options.backends or _usual(contender, data is min(tables, key=len))
        ]
        clustering = [each for each in lineup if "n_clusters" in each.kind.options]
        if not runner.options.backends:
            clustering = both_ways()
        lineup += map(runner.clustering, clustering)
        if closely:
            lineup += [runner.clustering(each, noisy=True) for each in clustering]
            lineup.append(Contender(VERTICAL, reveal_sizes=True))
        for case in runner.cases(data, lineup):
            repeated = closely and case.contender.backend == "ot"
            again = repeated * (5 if case.contender.partition == HORIZONTAL else 2)
            yield runner.timed(case, again=again)


def _usual(contender: Contender, smallest: bool) -> bool:
    slow = (contender.backend, contender.kind.task) in _SLOW
    return contender.backend != "plain" and (smallest or not slow)


def report(rows: pd.DataFrame, output: Output) -> None:
    """Costs by data set, and each noisy run's over the exact one's."""
    draw(rows, output)
    keys, costs = ["dataset", "partition", "backend"], list(COSTS)
    clusters = rows.dropna(subset="n_clusters").set_index(keys)
    noisy = clusters.epsilon.notna()
    if len(ratios := (clusters[noisy][costs] / clusters[~noisy][costs]).dropna()):
        headings = {name: f"{heading}, noisy / exact" for name, heading in COSTS.items()}
        leading = {"dataset": "Data", "partition": "Partition", "backend": "Backend"}
        output.table(ratios.reset_index(), leading | headings, "noise")


def draw(rows: pd.DataFrame, output: Output, show: bool = False) -> None:
    """Costs by data set."""
    leading = {"dataset": "Data", "partition": "Partition", "method": "Protocol"}
    output.table(rows, {**leading, **COSTS, "tree": "Tree"}, show=show)
    output.figure(plot(rows, "dataset", MEASURES, by="partition", log="y"))
