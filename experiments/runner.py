"""What the suites work with: the options, the data sets, and a way to time a joint run."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import median_low

from cctree.criterion import Thresholds
from cctree.joint.forecast import forecast
from cctree.joint.outcome import Outcome
from cctree.joint.run import take_part
from experiments.cases import Case, Contender, Link, contenders
from experiments.datasets import Dataset, load_sample
from experiments.hosts import Hosts
from experiments.options import USUAL_CLUSTERS, USUAL_EPSILON, Options
from experiments.tasks import LeftOut, Row, Task, spread
from protocols.errors import InputError
from protocols.network.cost import Cost

_LARGE_TABLE = 5_000  # rows


@dataclass(frozen=True)
class Runner:
    """A suite's `tasks` gets one."""

    options: Options
    chosen: Sequence[Dataset]  # by --datasets
    hosts: Hosts
    scratch: Path  # an empty folder, which is removed at the end

    def datasets(self, *usual: str) -> list[Dataset]:
        """The user's choice, or else the suite's."""
        names = self.options.sized(usual, ("zoo",))
        return list(self.chosen) or [load_sample(name, self.options.seed) for name in names]

    def thresholds(self, data: Dataset) -> Thresholds:
        """The user's, or else those that suit the table's size."""
        min_size = self.options.min_size or (20 if len(data) < _LARGE_TABLE else 50)
        return Thresholds(min_size, self.options.purity)

    def clustering(self, contender: Contender, *, noisy: bool = False) -> Contender:
        """The same, but with a tree of K clusters."""
        epsilon = (self.options.epsilon or USUAL_EPSILON) if noisy else None
        clusters = self.options.clusters or USUAL_CLUSTERS
        return replace(contender, n_clusters=clusters, epsilon=epsilon)

    def lineup(self, usual: Sequence[Contender]) -> Sequence[Contender]:
        """A backend that --backend names takes part even where it usually does not."""
        return list(contenders(2)) if self.options.backends else usual

    def cases(
        self, data: Dataset, lineup: Iterable[Contender], link: Link | None = None
    ) -> Iterator[Case]:
        """For those contenders that the user wants, and that the library can plan."""
        for contender in lineup:
            if self.options.wants(contender.protocol, contender.backend):
                thresholds = replace(
                    self.thresholds(data),
                    n_clusters=contender.n_clusters,
                    epsilon=contender.epsilon,
                )
                case = Case(data, contender, thresholds, link or self.hosts.link)
                with suppress(InputError):
                    if case.plan:
                        yield case

    def timed(self, case: Case, detail: str = "", *, again: float = 0, **columns: object) -> Task:
        """The task of timing and checking a case. `again` is as in `repeat`."""

        def measure() -> list[Row]:
            self.afford(case)
            return [summarise_runs(case, self.repeat(partial(self.run, case), again))]

        title = f"{case}, {detail}" if detail else str(case)
        return Task(title, {**case.describe(), **columns}, measure)

    def afford(self, case: Case) -> None:
        """Leave the case out if the middle of its forecast is over --limit."""
        likely = forecast(case.plan, len(case.data), joint=True)
        self.afford_seconds(math.sqrt(likely.low.seconds * likely.high.seconds))

    def afford_seconds(self, seconds: float) -> None:
        """Leave out what would take longer than --limit."""
        if seconds > self.options.limit:
            raise LeftOut(f"too slow for --limit {self.options.limit:g}")

    def run(self, case: Case) -> list[Outcome]:
        """Once. It returns the outcomes of the parties on this host."""
        jobs = [
            partial(take_part, plan=case.plan, holding=case.holding(party))
            for party in range(case.contender.parties)
        ]
        return self.hosts.run(jobs, case.needs, case.link)

    def repeat[Result](self, run: Callable[[], Result], again: float) -> list[Result]:
        """--repeats times. Without it, three times if the first takes under `again` seconds."""
        started, results = time.perf_counter(), [run()]
        short = not self.options.quick and time.perf_counter() - started < again
        return results + [run() for _ in range(1, self.options.repeats or (3 if short else 1))]


def summarise_runs(case: Case, runs: Sequence[Sequence[Outcome]]) -> Row:
    """The costs of a case's repeats, and whether every tree was right."""
    trees = [outcome.tree for outcomes in runs for outcome in outcomes]
    row = summarise([outcomes[0].cost for outcomes in runs]) | case.verdict(trees)
    agreed = all(outcome.tree == outcomes[0].tree for outcomes in runs for outcome in outcomes)
    return row if agreed else row | {"fault": "the parties got different trees"}


def summarise(costs: Sequence[Cost]) -> Row:
    """The medians."""
    return {
        **spread("seconds", [cost.seconds for cost in costs]),
        "bytes": median_low(cost.bytes for cost in costs),
        "rounds": median_low(cost.rounds for cost in costs),
    }
