"""Costs against the number of parties, all of which hold data."""

from collections.abc import Iterator

import pandas as pd

from experiments.cases import HORIZONTAL, VERTICAL, Contender
from experiments.charts import MEASURES, plot
from experiments.output import COSTS, Output
from experiments.runner import Runner
from experiments.tasks import Task


def tasks(runner: Runner) -> Iterator[Task]:
    """Backend `ot` with both kinds of tree; and beside `mpyc`, on a table that it can bear."""
    sized = runner.options.sized
    small, large = runner.datasets("votes")[0], runner.datasets("mushroom")[0]
    for partition, counts in ((HORIZONTAL, (2, 3, 20, 100)), (VERTICAL, (2, 3, 8))):
        lineup = [Contender(partition, parties=count) for count in sized(counts, (2, 3))]
        lineup += [runner.clustering(contender) for contender in lineup[:-1]]
        yield from map(runner.timed, runner.cases(large, lineup))
    lineup = [Contender(HORIZONTAL, backend="mpyc", parties=n) for n in sized((3, 5), (3,))]
    if small.name != large.name:
        lineup += [Contender(HORIZONTAL, parties=count) for count in (2, 3, 5, 20)]
    yield from map(runner.timed, runner.cases(small, lineup))


def report(rows: pd.DataFrame, output: Output, part: str = "") -> None:
    """With each run's bytes over those of two parties."""
    rows = rows.assign(work=rows.dataset + ", " + rows.partition)
    rows = rows.sort_values(["work", "method", "parties"])
    of_two = rows.bytes.where(rows.parties == 2).groupby([rows.work, rows.method]).transform("max")
    leading = {"work": "Data", "method": "Protocol", "parties": "Parties"}
    headings = {**leading, **COSTS, "ratio": "Bytes / two parties'", "tree": "Tree"}
    output.table(rows.assign(ratio=rows.bytes / of_two), headings, part)
    by = "work" if rows.work.nunique() > 1 else None
    label = "Parties" if by else f"Parties, on {rows.dataset.iloc[0]}"
    output.figure(plot(rows, "parties", MEASURES, by=by, xlabel=label, log="xy"), part)
