"""Suite 3: WAP and comparison alone, and what the digits l do to Yao's cost and to the tree."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np

from cctree.composition.comparison import agreement
from experiments import primitives
from experiments.bench import Bench, verdict
from experiments.cases import VERTICAL, Case, Contender
from experiments.forecast import PAILLIER_WAP, YAO_STEP
from experiments.jobs import Needs
from experiments.tasks import Row, Task
from protocols.backends import BACKENDS, backends_for
from protocols.network.cost import Cost

WAP, COMPARISON = "WAP", "comparison"
_BOUND = 50  # a usual min_size, which is the range of Algorithm 3's comparison


def tasks(bench: Bench) -> Iterator[Task]:
    sized = bench.options.sized
    for backend, parties in _backends(bench):
        for operation in (WAP, COMPARISON) if BACKENDS[backend].ratios else (COMPARISON,):
            for batch in sized((1, 10, 100, 1000, 10_000), (3,)):
                yield _batch(bench, backend, parties, operation, batch)
        if parties == 2 and backend in ("mpyc", "paillier"):
            for digits in sized((0, 1, 2, 3, 4, 7), (1,)):
                yield _batch(bench, backend, parties, COMPARISON, 1, digits)
    # The rounding is the protocol's, whatever the backend, so the fastest one serves.
    lineup = [
        Contender(VERTICAL, "paper", "plain", digits=d) for d in sized((0, 1, 2, 3, 4, 7), (0, 7))
    ]
    for data in bench.datasets("votes", "soybean", "splice", "mushroom", "adult"):
        for case in bench.cases(data, lineup):
            name = f"{data.name} vertical at {case.contender.digits} digits"
            yield Task(name, {"part": "agreement", **case.describe()}, partial(_agree, bench, case))


def _backends(bench: Bench) -> list[tuple[str, int]]:
    pairs = [(name, 2) for name in backends_for("circuits", 2) | backends_for("ratios", 2)]
    return [pair for pair in [*pairs, ("mpyc", 3)] if bench.options.wants(None, pair[0])]


def _batch(
    bench: Bench, backend: str, parties: int, operation: str, batch: int, digits: int | None = None
) -> Task:
    bound = _BOUND if digits is None else 10**digits
    key = {
        "part": "batch" if digits is None else "range",
        "operation": operation,
        "backend": backend,
        "parties": parties,
        "trust_model": BACKENDS[backend].trust_model(parties),
        "batch": batch,
        "bound": bound,
        "digits": digits,
    }
    on_paillier = batch * (2 * PAILLIER_WAP if operation == WAP else bound * YAO_STEP)
    return Task(
        f"{operation} on {backend}, {parties} parties, batch of {batch:,}, numbers to {bound:,}",
        key,
        partial(_time_batch, bench, backend, parties, operation, batch, bound),
        too_slow=backend == "paillier" and on_paillier > bench.options.limit,
    )


def _time_batch(
    bench: Bench, backend: str, parties: int, operation: str, batch: int, bound: int
) -> list[Row]:
    numbers = np.random.default_rng(bench.options.seed).integers(bound + 1, size=(parties, batch))
    numbers[2:] = 0
    alice, bob = numbers[:2]
    job, expected = primitives.compare, (alice >= bob).tolist()
    if operation == WAP:
        job, expected = primitives.average, [Fraction(n, 2 * bound) for n in (alice + bob).tolist()]
    right: list[bool] = []

    def run() -> Cost:
        jobs = [partial(job, backend, own, bound) for own in numbers]
        results = bench.stage.run(jobs, Needs(backend))
        right.extend(answers.tolist() == expected for answers, _ in results)
        return results[0][1]

    return [{**bench.repeat(run), "fault": None if all(right) else "an answer is wrong"}]


def _agree(bench: Bench, case: Case) -> list[Row]:
    trees = [outcome.tree for outcome in bench.run(case)]
    score = agreement(trees[0], case.central, case.data.codes)
    return [{"repeats": 1, "agreement": score, **verdict(case, trees)}]
