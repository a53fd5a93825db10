"""Oblivious transfer, WAP and comparison alone; and what the digits l do to cost and tree."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np
import pandas as pd

from cctree.composition.comparison import agreement
from experiments import primitives
from experiments.cases import VERTICAL, Case, Contender
from experiments.charts import plot
from experiments.jobs import Needs
from experiments.output import COSTS, Output
from experiments.runner import Runner, summarise
from experiments.tasks import Row, Task
from protocols.backends import BACKENDS, backends_for
from protocols.network.cost import Cost

PARTS = ("transfers", "batches", "digits", "agreement")
_PAILLIER_WAP, _YAO_STEP = 0.04, 0.001  # rough seconds: for a number, and for a unit of its range
WAP, COMPARISON = "WAP", "comparison"
_BOUND = 50  # a usual min_size, which is the range of Algorithm 3's comparison


def tasks(runner: Runner) -> Iterator[Task]:
    """Every answer is checked."""
    sized = runner.options.sized
    for operation in ("correlated", "random") if runner.options.wants(None, "ot") else ():
        count = sized(50_000_000, 100_000)
        key = {"part": "transfers", "operation": operation, "batch": count}
        measure = partial(_transfer, runner, operation == "random", count)
        yield Task(f"{operation} oblivious transfers", key, measure)
    for backend, parties in _backends(runner):
        for operation in (WAP, COMPARISON) if BACKENDS[backend].ratios else (COMPARISON,):
            for batch in sized((1, 100, 10_000), (3,)):
                yield _batch(runner, backend, parties, operation, batch)
        if parties == 2 and backend in ("mpyc", "paillier"):
            for digits in sized((1, 2, 3, 7), (1,)):
                yield _batch(runner, backend, parties, COMPARISON, 1, digits)
    # The rounding is the protocol's, whatever the backend, so the fastest one serves.
    lineup = [
        Contender(VERTICAL, "paper", "plain", digits=d) for d in sized((0, 1, 2, 3, 7), (0, 7))
    ]
    for data in runner.datasets("votes", "splice", "mushroom"):
        for case in runner.cases(data, lineup):
            name = f"{data.name} vertical at {case.contender.digits} digits"
            yield Task(
                name, {"part": "agreement", **case.describe()}, partial(_agree, runner, case)
            )


def _backends(runner: Runner) -> list[tuple[str, int]]:
    pairs = [(name, 2) for name in backends_for("circuits", 2) | backends_for("ratios", 2)]
    return [pair for pair in [*pairs, ("mpyc", 3)] if runner.options.wants(None, pair[0])]


def _batch(
    runner: Runner,
    backend: str,
    parties: int,
    operation: str,
    batch: int,
    digits: int | None = None,
) -> Task:
    bound = _BOUND if digits is None else 10**digits
    key = {
        "part": "batches" if digits is None else "digits",
        "operation": operation,
        "backend": backend,
        "parties": parties,
        "method": backend + (f", {parties} parties" if parties > 2 else ""),
        "trust_model": BACKENDS[backend].trust_model(parties),
        "batch": batch,
        "bound": bound,
        "digits": digits,
    }
    return Task(
        f"{operation} on {backend}, {parties} parties, batch of {batch:,}, numbers to {bound:,}",
        key,
        partial(_time_batch, runner, backend, parties, operation, batch, bound),
    )


def _time_batch(
    runner: Runner, backend: str, parties: int, operation: str, batch: int, bound: int
) -> list[Row]:
    if backend == "paillier":
        runner.afford_seconds(batch * (_PAILLIER_WAP if operation == WAP else bound * _YAO_STEP))
    numbers = np.random.default_rng(runner.options.seed).integers(bound + 1, size=(parties, batch))
    numbers[2:] = 0
    alice, bob = numbers[:2]
    job, expected = primitives.compare, (alice >= bob).tolist()
    if operation == WAP:
        job, expected = primitives.average, [Fraction(n, 2 * bound) for n in (alice + bob).tolist()]
    right: list[bool] = []

    def run() -> Cost:
        jobs = [partial(job, backend, own, bound) for own in numbers]
        results = runner.hosts.run(jobs, Needs(backend))
        right.extend(answers.tolist() == expected for answers, _ in results)
        return results[0][1]

    costs = runner.repeat(run, again=0)
    return [{**summarise(costs), "fault": None if all(right) else "an answer is wrong"}]


def _agree(runner: Runner, case: Case) -> list[Row]:
    trees = [outcome.tree for outcome in runner.run(case)]
    score = agreement(trees[0], case.central, case.data.codes)
    return [{"repeats": 1, "agreement": score, **case.verdict(trees)}]


def _transfer(runner: Runner, hashed: bool, count: int) -> list[Row]:
    jobs = [partial(primitives.transfer, hashed, count)] * 2
    return [summarise(runner.repeat(lambda: runner.hosts.run(jobs, Needs("ot"))[0], again=0))]


def report(rows: pd.DataFrame, output: Output) -> None:
    """Costs by batch size and by digits, and the tree's agreement by digits."""
    ys, digits = {"seconds": "Time (s)", "megabytes": "Sent (MB)"}, "Decimal digits"
    for part, here in rows.groupby("part", sort=False):
        if part == "transfers":
            here = here.assign(
                rate=here.batch / here.seconds / 1e6, bits=8 * here.bytes / here.batch
            )
            rates = {"rate": "Millions a second", "bits": "Bits each"}
            output.table(here, {"operation": "Oblivious transfers", **rates}, part, show=True)
        elif part == "batches":
            leading = {"method": "Backend", "operation": "Operation", "batch": "Batch"}
            output.table(here, leading | COSTS, part, show=True)
            label = "Operations in the batch"
            output.figure(plot(here, "batch", ys, by="operation", xlabel=label, log="xy"), part)
        elif part == "digits":
            output.table(here, {"method": "Backend", "digits": "Digits", **COSTS}, part)
            output.figure(plot(here, "digits", ys, xlabel=digits, log="y"), part)
        else:
            score = {"agreement": "ARI with the central tree"}
            output.table(here, {"dataset": "Data", "digits": "Digits", **score}, part)
            output.figure(plot(here, "digits", score, series="dataset", xlabel=digits), part)
