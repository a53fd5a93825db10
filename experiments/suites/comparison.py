"""The default run: each protocol on a few data sets, in both partitions."""

from collections.abc import Iterator

from experiments.bench import Bench
from experiments.cases import Contender, contenders
from experiments.tasks import Task
from protocols.backends import backends_for


def tasks(bench: Bench) -> Iterator[Task]:
    datasets = bench.datasets("zoo", "votes", "car", "mushroom")
    for data in datasets:
        lineup = [
            contender
            for contender in contenders(bench.options.party_count)
            if bench.options.backends or _usual(contender, data is min(datasets, key=len))
        ]
        yield from map(bench.timed, bench.cases(data, lineup))


def _usual(contender: Contender, smallest: bool) -> bool:
    """What runs without being named by --backend."""
    if contender.protocol == "oblivious" and contender.backend in ("mpyc", "plain"):
        return contender.backend == next(iter(backends_for("circuits", contender.parties)))
    return contender.backend != "paillier" or smallest
