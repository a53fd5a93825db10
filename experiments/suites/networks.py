"""Suite 4: whole runs through a relay on loopback that delays and limits the rate."""

from collections.abc import Iterator

from experiments.bench import Bench
from experiments.cases import HORIZONTAL, Contender, Line, both_ways
from experiments.tasks import Task

LINES = (
    Line("LAN", 0.0005, 1e9),
    Line("40 ms, 100 Mbit/s", 0.04, 100e6),
    Line("150 ms, 20 Mbit/s", 0.15, 20e6),
)
_PATIENCE = 6  # waiting is what this suite is about
_USUAL = [
    *both_ways("oblivious", "ot"),
    *both_ways("paper", "mpyc"),
    *both_ways("paper", "plain"),
    Contender(HORIZONTAL, "compose"),
]


def tasks(bench: Bench) -> Iterator[Task]:
    data = bench.datasets("mushroom")[0]
    for line in bench.options.sized(LINES, LINES[:1]):
        for case in bench.cases(data, bench.lineup(_USUAL), line):
            yield bench.timed(case, patience=_PATIENCE)
