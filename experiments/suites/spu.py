"""Suite 8: cctree's `ot` beside SecretFlow SPU's Cheetah, on the same rows split the same way."""

from collections.abc import Iterator
from functools import partial
from statistics import median_low

from experiments.bench import Bench, spread, summarise, title, verdict
from experiments.cases import HORIZONTAL, VERTICAL, Case, Contender
from experiments.spu import OT_KINDS, PeerRun, grow_on_cheetah, spu_python
from experiments.tasks import LeftOut, Row, Task

WORKLOADS = (("mushroom", HORIZONTAL), ("adult", HORIZONTAL), ("mushroom", VERTICAL))
_CLOSE = 1.2  # a setting whose first run takes more than this times the fastest one's is out


def tasks(bench: Bench) -> Iterator[Task]:
    for partition in bench.options.sized((HORIZONTAL, VERTICAL), (HORIZONTAL,)):
        names = [name for name, way in WORKLOADS if way == partition]
        for data in bench.datasets(*names):
            for case in bench.cases(data, [Contender(partition, "oblivious", "ot")]):
                name = f"{title(case)}, against Cheetah"
                yield Task(name, case.describe(), partial(_side_by_side, bench, case))


def _side_by_side(bench: Bench, case: Case) -> list[Row]:
    """The two take turns, so that a drift in the machine's speed meets both.

    SPU compiles anew for each run, so only settings that might be its fastest are repeated.
    """
    if not (python := spu_python()):
        raise LeftOut("SPU is not installed; see docs/experiments.md")
    data, partition = case.data, case.contender.partition
    grow = partial(grow_on_cheetah, python, data.schema, case.thresholds, data.codes, partition)
    kinds: tuple[str, ...] = OT_KINDS
    ours, theirs = [], {kind: list[PeerRun]() for kind in kinds}
    for _ in range(bench.options.repeat_count):
        ours.append(bench.run(case))
        for kind in kinds:
            theirs[kind].append(grow(kind))
        fastest = min(runs[0].seconds for runs in theirs.values())
        kinds = tuple(kind for kind in kinds if theirs[kind][0].seconds <= _CLOSE * fastest)
    row = {
        "system": "cctree",
        **summarise([outcomes[0].cost for outcomes in ours]),
        **verdict(case, [outcome.tree for outcomes in ours for outcome in outcomes]),
    }
    return [row, *(_peer_row(case, kind, runs) for kind, runs in theirs.items())]


def _peer_row(case: Case, kind: str, runs: list[PeerRun]) -> Row:
    return {
        "system": "Cheetah",
        "backend": kind,
        **spread("seconds", [run.seconds for run in runs]),
        "bytes": median_low(run.bytes for run in runs),
        "messages": median_low(run.messages for run in runs),
        "nodes": len(runs[0].tree),
        "equals_central": all(run.tree == case.central for run in runs),
        "must_equal": False,  # its fixed-point logarithm breaks exact ties at random
    }
