"""Suite 2: the costs against rows, attributes, `min_size`, `purity` and the number of parties."""

from collections.abc import Iterator
from dataclasses import replace

from experiments.bench import Bench
from experiments.cases import HORIZONTAL, Case, Contender, both_ways
from experiments.datasets import Dataset
from experiments.tasks import Task


def tasks(bench: Bench) -> Iterator[Task]:
    for sweep in (_rows, _attributes, _min_size, _purity, _parties):
        for varied, value, case in sweep(bench):
            detail = "" if varied == "parties" else f"{varied} {value:,g}"  # titles name those
            yield bench.timed(case, detail, varied=varied)


Sweep = Iterator[tuple[str, float, Case]]


def _rows(bench: Bench) -> Sweep:
    data = bench.datasets("adult")[0]
    for rows in _fractions(len(data), bench.options.sized((54, 18, 6, 2), (2,)), least=2):
        for case in _cases(bench, data):  # the thresholds stay those of the whole set
            yield "rows", rows, replace(case, data=data.rows(slice(rows)))


def _attributes(bench: Bench) -> Sweep:
    data = bench.datasets("splice")[0]
    for count in _fractions(len(data.schema), bench.options.sized((8, 4, 2, 1), (2,)), least=2):
        for case in _cases(bench, data.first_attributes(count)):
            yield "attributes", count, case


def _min_size(bench: Bench) -> Sweep:
    data = bench.datasets("mushroom")[0]
    for size in bench.options.sized((20, 50, 200, 1000), (50,)):
        for case in _cases(bench, data):
            yield (
                "min_size",
                size,
                replace(case, thresholds=replace(case.thresholds, min_size=size)),
            )


def _purity(bench: Bench) -> Sweep:
    data = bench.datasets("mushroom")[0]
    for bits in bench.options.sized((0.2, 0.3, 0.5, 0.8), (0.5,)):
        for case in _cases(bench, data):
            yield "purity", bits, replace(case, thresholds=replace(case.thresholds, purity=bits))


def _parties(bench: Bench) -> Sweep:
    """Under `paper`, the parties after the second are helpers."""
    data = bench.datasets("zoo")[0]
    for parties in bench.options.sized((2, 3, 4, 5), (3,)):
        lineup = [
            Contender(HORIZONTAL, protocol, backend, parties)
            for protocol, backend in (("oblivious", "mpyc"), ("paper", "mpyc"), ("compose", ""))
        ]
        for case in bench.cases(data, lineup):
            yield "parties", parties, case


def _cases(bench: Bench, data: Dataset) -> Iterator[Case]:
    return bench.cases(
        data, bench.lineup(both_ways("oblivious", "ot") + both_ways("paper", "mpyc"))
    )


def _fractions(whole: int, divisors: tuple[int, ...], least: int) -> list[int]:
    return sorted({min(max(whole // divisor, least), whole) for divisor in divisors})
