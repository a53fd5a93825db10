"""The default run: each protocol on a few data sets, in both partitions."""

from collections.abc import Iterator

import pandas as pd

from experiments.cases import Contender, contenders
from experiments.output import Output, say
from experiments.runner import Runner
from experiments.suites import datasets
from experiments.tasks import Task


def tasks(runner: Runner) -> Iterator[Task]:
    """Slow backends run only on the smallest table, unless --backend names them."""
    options, tables = runner.options, runner.datasets("zoo", "votes", "car", "mushroom")
    lineup = list(contenders(options.party_count))
    for data in tables:
        smallest = data is min(tables, key=len)
        chosen = [each for each in lineup if options.backends or _usual(each, smallest)]
        yield from map(runner.timed, runner.cases(data, chosen))


def _usual(contender: Contender, smallest: bool) -> bool:
    if contender.kind.task == "circuits" and contender.backend in ("mpyc", "plain"):
        return contender.backend == "mpyc" and contender.parties > 2
    return contender.backend != "paillier" or smallest


def report(rows: pd.DataFrame, output: Output) -> None:
    """As for all data sets, but printed, and with the reasons why a tree may differ."""
    datasets.report(rows, output, show=True)
    for row in rows.dropna(subset="caveat").drop_duplicates(["method", "caveat"]).itertuples():
        say(f"{row.method} {row.caveat}.")
