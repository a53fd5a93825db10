"""Stopping a run before it sends more than was agreed. All parties stop at the same point."""

from typing import Self

from cctree.joint.oblivious.estimate import Forecast
from cctree.joint.plan import Plan
from cctree.tree.growth import Decider, Level
from cctree.tree.tree import Tree
from protocols.arrays import Bools, Integers
from protocols.errors import InputError


class WithinBudget:
    """The tree is not known in advance, so each level is priced just before it is grown."""

    def __init__(self, plan: Plan, rows: int) -> None:
        self._plan = plan
        self._forecast = Forecast(plan, rows)
        self._check("to start")

    def guard(self, decider: Decider) -> Self:
        self._decider = decider
        return self

    def are_small(self, level: Level) -> Bools:
        self._forecast.size_tests(level)
        self._check(f"by level {level.depth}")
        return self._decider.are_small(level)

    def choose(self, level: Level) -> Integers:
        self._forecast.purity_tests(level)
        self._check(f"by level {level.depth}")
        verdicts = self._decider.choose(level)
        self._forecast.splits(level, verdicts)
        return verdicts

    def allow_labels(self, tree: Tree) -> None:
        self._forecast.labels(tree)
        self._check("with its labels")

    def _check(self, when: str) -> None:
        plan, method = self._plan, self._plan.method
        assert plan.backend
        expected = self._forecast.bytes
        if expected <= method.budget:
            return
        cheaper = ["a larger `min_size` or `purity`", "fewer attributes or values"]
        if method.vertical and not method.reveal_sizes:
            cheaper.insert(0, "`reveal='sizes'`, if all may know the clusters' sizes")
        if plan.backend.name != "ot" and len(plan.names) == 2:
            cheaper.insert(0, "`backend='ot'`")
        raise InputError(
            f"This run would send about {expected / 1e6:,.0f} MB {when}, over its budget of "
            f"{method.budget / 1e6:,g} MB. Raise `budget_bytes`, "
            f"or choose what is cheaper: {'; '.join(cheaper)}."
        )
