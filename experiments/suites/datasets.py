"""Suite 1: seconds, bytes and rounds on all eight sets, with three parties beside two."""

from collections.abc import Iterator

from cctree.samples import SAMPLES
from experiments.bench import Bench
from experiments.cases import SHUFFLED, contenders
from experiments.tasks import Task


def tasks(bench: Bench) -> Iterator[Task]:
    lineup = [*contenders(2), SHUFFLED, *contenders(3)]
    if not bench.options.backends:  # one floor is enough
        lineup = [
            contender
            for contender in lineup
            if contender.backend != "plain"
            or (contender.protocol, contender.parties) == ("paper", 2)
        ]
    for data in bench.datasets(*SAMPLES):
        yield from map(bench.timed, bench.cases(data, lineup))
