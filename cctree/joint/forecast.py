"""What a run will cost, told before it starts. It follows from the plan and a number of rows."""

import math
from dataclasses import dataclass

from cctree.joint.plan import Plan
from cctree.joint.progress import rough, rough_time
from cctree.joint.work import Work
from protocols import psi

ROUND_TRIP, BITS_A_SECOND = 0.04, 100e6  # local: a usual link between two organisations
_BYTES_A_ROUND = 3e6  # local: a large level goes in batches, which take rounds of their own
_WORTH_SAVING = Work(bytes=50e6, seconds=10)  # local


@dataclass(frozen=True)
class Forecast:
    """A likely range. The tree is not known yet, so an unusual table can fall outside it."""

    low: Work
    high: Work
    enough: int  # bytes: a budget that no table of these rows can pass
    rows: tuple[int, int]  # the least and the most that it is for
    budget: int | None  # None if the protocol has none
    cheaper: tuple[str, ...]  # settings, the best first

    def __str__(self) -> str:
        low, high = self.low, self.high
        rows = " to ".join(dict.fromkeys(f"{count:,}" for count in self.rows))
        rows += " rows" if self.rows[1] > 1 else " row"
        text = (
            f"Forecast for {rows}: {_megabytes(low.bytes, high.bytes)} in "
            f"{_span(rough(int(low.rounds)), rough(math.ceil(high.rounds)))} rounds. That takes "
            f"{_span(rough_time(low.seconds), rough_time(high.seconds))} on one machine, and "
            f"{_span(rough_time(_between_sites(low)), rough_time(_between_sites(high)))} at "
            f"{ROUND_TRIP * 1e3:g} ms and {BITS_A_SECOND / 1e6:g} Mbit/s."
        )
        if self.budget and high.bytes > self.budget:
            how = "will probably" if low.bytes > self.budget else "may"
            text += (
                f" The budget of {self.budget / 1e6:,g} MB {how} stop it. {_enough(self.enough)}"
            )
        if high.bytes > _WORTH_SAVING.bytes or high.seconds > _WORTH_SAVING.seconds:
            text += _cheaper(self.cheaper)
        return text


def forecast(plan: Plan, rows: int | None = None, *, joint: bool = False) -> Forecast:
    """`rows` are those of the user's own table or, if `joint`, of all the tables together."""
    method, held = plan.method, rows or plan.max_rows
    most = min(held, plan.max_rows) if joint or method.vertical else plan.max_rows
    least = min(held, most)
    if rows is None or method.intersects:
        least = max(most // 2, 1)
    low, high, ceiling = (
        work + matching_work(plan, held) for work in plan.protocol.outlook(plan, least, most)
    )
    # Only backend ot's prices are counted, and those on a sample. Machines differ more.
    spread = 1.15 if plan.computing else 2
    # The rounds that merge leaves into K clusters go by how the leaves happen to pair up.
    merging = 1.3 if method.thresholds.n_clusters else 1
    low = Work(low.bytes / spread, low.rounds / spread / merging, low.seconds / spread)
    rounds = 1.15 * merging * high.rounds + high.bytes / _BYTES_A_ROUND
    high = Work(spread * high.bytes, rounds, 2 * spread * high.seconds + 0.2)
    budget = method.budget if "budget_bytes" in plan.protocol.options else None
    enough = _rounded_up(max(spread * ceiling.bytes, high.bytes))
    return Forecast(low, high, enough, (least, most), budget, tuple(plan.protocol.cheaper(plan)))


def matching_work(plan: Plan, rows: int) -> Work:
    """Of finding the IDs in common, if each holder has so many."""
    sent = rows * psi.BYTES_AN_ITEM * (2 * plan.holders - 3)
    return Work(sent, 7, sent * 15e-9) if plan.method.intersects else Work()


def advice(whole: Forecast, at_least: float) -> str:
    """For a run that its budget has stopped, when it was about to pass `at_least` bytes."""
    low, high = max(whole.low.bytes, at_least), max(whole.high.bytes, 1.5 * at_least)
    return (
        f"The whole run will probably take {_megabytes(low, high)}. "
        f"{_enough(max(whole.enough, _rounded_up(high)))}{_cheaper(whole.cheaper)}"
    )


def _enough(budget: int) -> str:
    return (
        f"Whatever the data, {budget / 1e6:,.0f} MB is enough: "
        f"give the fit or the study `budget_bytes={budget}`."
    )


def _cheaper(settings: tuple[str, ...]) -> str:
    return f" Cheaper: {'; '.join(settings)}." if settings else ""


def _between_sites(work: Work) -> float:
    """Both directions carry half of the bytes, though seldom at once."""
    return work.seconds + work.rounds * ROUND_TRIP / 2 + 0.75 * work.bytes * 8 / BITS_A_SECOND


def _rounded_up(sent: float) -> int:
    """To two digits, and whole megabytes."""
    step = 10 ** max(len(str(int(sent))) - 2, 6)
    return math.ceil(sent / step) * step


def _megabytes(low: float, high: float) -> str:
    if high < 1e5:
        return "under 0.1 MB"
    return f"{_span(rough(max(low, 1e3) / 1e6), rough(high / 1e6))} MB"


def _span(low: str, high: str) -> str:
    return f"about {low}" if low == high else f"{low} to {high}"
