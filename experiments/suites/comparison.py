"""The default run: each protocol on a few data sets, in both partitions."""

from collections.abc import Iterator

import pandas as pd

from experiments.cases import HORIZONTAL, Contender, contenders
from experiments.output import Output, say
from experiments.runner import Runner
from experiments.suites import datasets, parties
from experiments.tasks import Task

PARTS = ("parties",)


def tasks(runner: Runner) -> Iterator[Task]:
    """With three parties or more, also the way up to that number."""
    options, tables = runner.options, runner.datasets("zoo", "votes", "car", "mushroom")
    most = options.party_count
    for data in tables:
        lineup = _lineup(runner, most, smallest=data is min(tables, key=len))
        yield from (runner.timed(case, part="") for case in runner.cases(data, lineup))
    if most > 2 and options.index is None:
        for count in sorted({2, 3, (most + 3) // 2, most}):
            pooled = [
                contender
                for contender in _lineup(runner, count, smallest=False)
                if contender.partition == HORIZONTAL and contender.kind.task == "circuits"
            ]
            for case in runner.cases(min(tables, key=len), pooled):
                yield runner.timed(case, "against parties", part="parties")


def _lineup(runner: Runner, count: int, smallest: bool) -> Iterator[Contender]:
    """--clusters and --epsilon each narrow it to one kind of tree."""
    options = runner.options
    for contender in contenders(count):
        if not options.backends and not _usual(contender, smallest):
            continue
        if not (options.clusters or options.epsilon):
            yield contender
        if "n_clusters" in contender.kind.options and (
            options.backends or contender.backend != "mpyc"
        ):
            if not options.epsilon:
                yield runner.clustering(contender)
            if options.epsilon or (not options.clusters and contender.partition == HORIZONTAL):
                yield runner.clustering(contender, noisy=True)


def _usual(contender: Contender, smallest: bool) -> bool:
    """What runs without being named by --backend."""
    if contender.kind.task == "circuits" and contender.backend in ("mpyc", "plain"):
        return contender.backend == "mpyc" and contender.parties > 2
    return contender.backend != "paillier" or smallest


def report(rows: pd.DataFrame, output: Output) -> None:
    """As for all data sets, but printed, and with the reasons why a tree may differ."""
    if len(sweep := rows[rows.part == "parties"]):
        parties.report(sweep, output, "parties")
    if len(rows := rows[rows.part != "parties"]):
        datasets.draw(rows, output, show=True)
    for row in rows.dropna(subset="caveat").drop_duplicates(["method", "caveat"]).itertuples():
        say(f"{row.method}: it {row.caveat}.")
