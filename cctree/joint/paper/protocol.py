"""What the first paper's protocol takes and discloses."""

from collections.abc import Iterator

from cctree.composition.privacy import PrivacyCheck
from cctree.joint.pacing import FixedTimeCounter
from cctree.joint.paper.horizontal import grow_horizontal
from cctree.joint.paper.rounding import Rounding
from cctree.joint.paper.vertical import grow_vertical
from cctree.joint.plan import EVERYONE, PAPERS_TREE, Grown, Plan, Protocol
from cctree.joint.progress import Watch
from cctree.joint.rows import OwnRows
from cctree.joint.shapes import Layer, large_shape, small_shape
from cctree.joint.work import Outlook, Work
from protocols.arrays import Integers
from protocols.backends import EXACT_DIGITS
from protocols.errors import InputError
from protocols.network.mesh import Network


class Paper(Protocol):
    """Alice and Bob open averages and comparisons, and decide in the clear."""

    name = "paper"
    task = "ratios"
    max_holders = {"horizontal": 2, "vertical": 2}  # noqa: RUF012
    options = frozenset({"backend", "helpers", "reveal", "digits"})

    def check(self, plan: Plan) -> None:
        largest, setting = plan.method.thresholds.min_size, "min_size"
        if plan.method.vertical:
            largest, setting = Rounding.of(plan).largest, "digits"
        if plan.backend and (limit := plan.backend.largest_compared) and largest > limit:
            raise InputError(
                f"This backend compares numbers up to {limit:,}, and the run needs {largest:,}. "
                f"Use `backend='mpyc'`, or lower `{setting}`."
            )

    def disclosures(self, plan: Plan) -> Iterator[tuple[str, str]]:
        holders = plan.named(range(plan.holders))
        yield EVERYONE, PAPERS_TREE
        if plan.method.vertical:
            yield EVERYONE, "the purity of each node that is not small"
            yield (
                holders,
                "each node and which rows are in it, "
                "and so the partner's value of every attribute on a row's path",
            )
        else:
            yield (
                EVERYONE,
                "every joint proportion at every node that is not small, and so its counts",
            )
            yield holders, "the partner's counts there, by subtracting their own"

    def outlook(self, plan: Plan, least: int, most: int) -> Outlook:
        low = _work(plan, least, small_shape(plan.problem, least))
        high = _work(plan, most, large_shape(plan.problem, most))
        return Outlook(low, high, high)

    def cheaper(self, plan: Plan) -> Iterator[str]:
        if plan.backend and plan.backend.largest_compared:
            yield "`backend='mpyc'`"
        yield from super().cheaper(plan)

    def grow_horizontal(
        self,
        network: Network,
        plan: Plan,
        own: OwnRows,
        check: PrivacyCheck | None,
        watch: Watch,
    ) -> Grown:
        assert plan.backend
        counter = own.counter(plan.schema)
        if plan.backend.private:
            counter = FixedTimeCounter(counter, plan.problem)
        ratios = plan.backend.open_ratios(network)
        return Grown(grow_horizontal(ratios, plan, network.me, counter, watch))

    def grow_vertical(self, network: Network, plan: Plan, codes: Integers, watch: Watch) -> Grown:
        assert plan.backend
        ratios = plan.backend.open_ratios(network)
        tree, clusters = grow_vertical(network, ratios, plan, codes, watch)
        if (digits := Rounding.of(plan).digits) >= EXACT_DIGITS:
            return Grown(tree, clusters)
        note = (
            f"Entropies were rounded to {digits} decimal digits, so this tree may differ from the "
            f"central one. Backend mpyc with `digits={EXACT_DIGITS}` orders all that are 1e-6 "
            "bits apart."
        )
        return Grown(tree, clusters, (note,))


def _work(plan: Plan, rows: int, layers: list[Layer]) -> Work:
    assert plan.backend
    bound = Rounding.of(plan).largest if plan.method.vertical else plan.method.thresholds.min_size
    work, average, comparison = plan.backend.ratio_prices(len(plan.names), bound)
    total = Work.of(1, work)
    for layer in layers:
        if plan.method.vertical:  # rows' values, sizes and choices are told in the clear
            total += Work(rows / 2 + 32 * layer.nodes, 3, rows * 1e-7)
            total += Work.of(2 * layer.large, average) + Work.of(layer.large, comparison)
        else:
            total += Work.of(layer.large * plan.schema.columns, average)
            total += Work.of(layer.nodes, comparison)
    return total
