"""What the suites work with: the options, the data sets, and a way to time a joint run."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median, median_low

from cctree.criterion import Thresholds
from cctree.joint.outcome import Outcome
from cctree.joint.run import take_part
from cctree.tree.tree import Tree
from experiments.cases import HORIZONTAL, LOOPBACK, Case, Contender, Line, contenders
from experiments.datasets import Dataset, load_sample
from experiments.forecast import forecast
from experiments.options import Options
from experiments.stages import Stage
from experiments.tasks import Row, Task
from protocols.network.cost import Cost

LONG_RUN = 2.5  # seconds; such a run is made once, unless --repeats is given
_LARGE_TABLE = 5_000  # rows


@dataclass(frozen=True)
class Bench:
    options: Options
    chosen: Sequence[Dataset]  # by --datasets
    stage: Stage

    def datasets(self, *usual: str) -> list[Dataset]:
        """The user's choice, or else the suite's."""
        names = self.options.sized(usual, ("zoo",))
        return list(self.chosen) or [load_sample(name, self.options.seed) for name in names]

    def thresholds(self, data: Dataset) -> Thresholds:
        min_size = self.options.min_size
        if min_size is None:
            min_size = 20 if len(data) < _LARGE_TABLE else 50
        return Thresholds(min_size, self.options.purity)

    def lineup(self, usual: Sequence[Contender]) -> Sequence[Contender]:
        """A backend that --backend names takes part even where it usually does not."""
        return list(contenders(2)) if self.options.backends else usual

    def cases(
        self, data: Dataset, lineup: Iterable[Contender], line: Line | None = None
    ) -> Iterator[Case]:
        """For those contenders that the user wants and that the data allow."""
        for contender in lineup:
            possible = contender.partition == HORIZONTAL or len(data.schema) > 1
            if possible and self.options.wants(contender.protocol, contender.backend):
                yield Case(data, contender, self.thresholds(data), line or self.stage.line)

    def timed(
        self, case: Case, detail: str = "", *, patience: float = 1, **columns: object
    ) -> Task:
        """`patience` multiplies --limit, for a run that a suite cannot do without."""
        return Task(
            title(case, detail),
            {**case.describe(), **columns},
            lambda: [self.measure(case)],
            too_slow=forecast(case) > self.options.limit * patience,
        )

    def measure(self, case: Case) -> Row:
        outcomes: list[Outcome] = []

        def run() -> Cost:
            outcomes.extend(latest := self.run(case))
            return latest[0].cost

        return {**self.repeat(run), **verdict(case, [outcome.tree for outcome in outcomes])}

    def run(self, case: Case) -> list[Outcome]:
        jobs = [
            partial(take_part, plan=case.plan, holding=case.holding(party))
            for party in range(case.contender.parties)
        ]
        return self.stage.run(jobs, case.needs, case.line)

    def repeat(self, run: Callable[[], Cost]) -> Row:
        costs = [run()]
        if costs[0].seconds < LONG_RUN or self.options.repeats:
            costs += [run() for _ in range(self.options.repeat_count - 1)]
        return summarise(costs)


def summarise(costs: Sequence[Cost]) -> Row:
    return {
        **spread("seconds", [cost.seconds for cost in costs]),
        "bytes": median_low(cost.bytes for cost in costs),
        "rounds": median_low(cost.rounds for cost in costs),
    }


def spread(name: str, values: Sequence[float]) -> Row:
    figures = {name: median(values), f"{name}_min": min(values), f"{name}_max": max(values)}
    return {"repeats": len(values), **figures}


def verdict(case: Case, trees: Sequence[Tree]) -> Row:
    """On the trees that all parties got, in all repeats."""
    equal = all(tree == case.central for tree in trees)
    return {
        "nodes": len(trees[0]),
        "equals_central": equal,
        "must_equal": case.must_equal,
        "fault": "the tree is not the central one" if case.must_equal and not equal else None,
    }


def title(case: Case, detail: str = "") -> str:
    contender = case.contender
    parts = [
        f"{case.data.name} {contender.partition}",
        contender.protocol + (f" on {contender.backend}" if contender.backend else ""),
        f"{contender.parties} parties" if contender.parties > 2 else "",
        "sizes revealed" if contender.reveal_sizes else "",
        "" if case.line == LOOPBACK else case.line.name,
        detail,
    ]
    return ", ".join(filter(None, parts))
