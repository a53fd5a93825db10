"""Stopping a run before it sends more than was agreed.

Each level is priced just before it is grown, from the tree so far. That is public, so all parties
stop at the same point, and stopping shows nothing that the tree would not.
"""

from collections.abc import Callable
from functools import cached_property

from cctree.criterion import exact_depth
from cctree.joint.forecast import advice, forecast, matching_work
from cctree.joint.oblivious.estimate import Counting, cluster_work
from cctree.joint.oblivious.parts import decider_for
from cctree.joint.plan import Plan
from cctree.joint.progress import Watch
from cctree.tree.growth import Decider, Level
from cctree.tree.tree import Tree
from protocols.arrays import Bools, Integers
from protocols.errors import InputError

_MOST_TO_START, _MOST_A_COUNT = 10e6, 4_000  # agreed: generous bounds, in bytes on backend ot
_SMALL = 500e6  # agreed


class Budget:
    """`rows` is the public number of vertical rows, or `max_rows`."""

    def __init__(self, plan: Plan, rows: int, watch: Watch) -> None:
        self._plan, self.rows, self.watch = plan, rows, watch
        self._expected = 0.0
        self._nodes: list[int] = []

    def allow(self, expected: float, when: str, reserve: float = 0) -> None:
        """Go on until the run has sent this many bytes in all, if `reserve` fits as well."""
        plan, budget = self._plan, self._plan.method.budget
        if (needed := matching_work(plan, self.rows).bytes + expected + reserve) > budget:
            whole = forecast(plan, self.rows if plan.method.vertical else None)
            raise InputError(
                f"This run would send about {needed / 1e6:,.0f} MB {when}, over its budget of "
                f"{budget / 1e6:,g} MB. {advice(whole, at_least=needed)}"
            )
        self.watch.expect(expected - self._expected)
        self._expected = expected

    def allow_cluster_level(self, depth: int, nodes: int) -> None:
        """A `Progress` for a tree of K clusters."""
        self.watch(depth, nodes)
        self._nodes.append(nodes)
        leaves = 2 ** exact_depth(self._plan.method.thresholds.n_clusters or 0)
        columns = self._plan.schema.columns
        # A pair of tests costs a tenth of a count at most; a test or a pair of leaves, two counts.
        if _surely_small(self._plan, 2 * leaves * (columns**2 / 10 + 2 * columns + leaves)):
            return
        growing, grouping = cluster_work(self._plan, self.rows, self._nodes)
        if growing.bytes > self._expected:
            self.allow(growing.bytes, f"by level {depth}", reserve=grouping.bytes)
        else:  # this level is not split
            self.watch.begin("Grouping the leaves")
            self.allow(growing.bytes + grouping.bytes, "with its grouping")

    def allow_labels(self, tree: Tree) -> None:
        """Before vertical rows are labelled."""
        self.watch.begin("Labelling the rows")
        labels = Counting(self._plan, self.rows).labels(tree)
        self.allow(self._expected + labels.bytes, "with its labels")


class WithinBudget:
    """A `Decider` for the papers' tree. It counts each step before the real decider takes it."""

    def __init__(self, plan: Plan, budget: Budget) -> None:
        self._plan, self._budget = plan, budget
        self._uncounted: list[Callable[[Decider], object]] = []
        self._counts = 0
        self._allow(0, "to start")

    def guard(self, decider: Decider) -> Decider:
        """Take the real decider, whose making may be costly itself."""
        self._decider = decider
        return self

    def are_small(self, level: Level) -> Bools:
        """See `Decider`."""
        self._uncounted.append(lambda decider: decider.are_small(level))
        self._allow(len(level), f"by level {level.depth}")
        return self._decider.are_small(level)

    def choose(self, level: Level) -> Integers:
        """See `Decider`."""
        self._uncounted.append(lambda decider: decider.choose(level))
        self._allow(int(level.lengths.sum()), f"by level {level.depth}")
        return self._decider.choose(level)

    def _allow(self, counts: int, when: str) -> None:
        self._counts += counts
        if _surely_small(self._plan, self._counts):
            return
        counting, decider = self._counted
        while self._uncounted:
            self._uncounted.pop(0)(decider)
        self._budget.allow(counting.work.bytes, when)

    @cached_property
    def _counted(self) -> tuple[Counting, Decider]:
        counting = Counting(self._plan, self._budget.rows)
        return counting, decider_for(counting.circuits, self._plan, counting.data)


def _surely_small(plan: Plan, counts: float) -> bool:
    """Whether the circuits for so many counts are not worth pricing, which takes 0.05 s or so."""
    quick = plan.computing and not plan.method.vertical
    return bool(quick) and _MOST_TO_START + counts * _MOST_A_COUNT < min(plan.method.budget, _SMALL)
