"""Playing a party honestly, and keeping what the protocol tells it."""

from collections import deque
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cctree.criterion import PURE
from cctree.joint.oblivious.circuit import batches
from cctree.joint.paper.vertical import VerticalDecider
from cctree.joint.plan import Plan
from cctree.joint.rows import OwnRows
from cctree.joint.run import take_part
from cctree.tree.growth import Level, grow
from cctree.tree.tree import Tree
from protocols.arrays import Array, Bools, Integers
from protocols.backends import Backend, register
from protocols.backends.interface import Circuits, Ratios
from protocols.errors import Error
from protocols.network.mesh import Network


@dataclass(frozen=True)
class View:
    """`told` is what `reveal` or `weighted_averages` returned, or `VerticalDecider.known`."""

    tree: Tree
    told: list[Array]


def observe(plan: Plan, holding: OwnRows, network: Network) -> View:
    """Take part, and keep the view."""
    assert plan.backend
    assert holding.codes is not None
    if plan.protocol.task == "ratios" and plan.method.vertical:
        decider = VerticalDecider(network, plan.backend.open_ratios(network), plan, holding.codes)
        tree = grow(plan.schema, plan.method.thresholds, decider)
        network.finish()
        return View(tree, [decider.known])
    register(backend := _Recorded(**vars(plan.backend)))  # the process ends with this run
    return View(take_part(network, plan, holding).tree, backend.told)


@dataclass(frozen=True)
class _Recorded(Backend):
    told: list[Array] = field(default_factory=list)

    def open_ratios(self, network: Network) -> Ratios:
        return self._recording(super().open_ratios(network), "weighted_averages")

    def open_circuits(self, network: Network) -> Circuits:
        return self._recording(super().open_circuits(network), "reveal")

    def _recording(self, engine: Any, name: str) -> Any:
        method = getattr(engine, name)

        def recorded(*arguments: Any, **options: Any) -> Array:
            result = method(*arguments, **options)
            self.told.append(result.copy())
            return result

        setattr(engine, name, recorded)
        return engine


def tree_in(opened: list[Array], plan: Plan) -> Tree:
    """Read all that `oblivious` opened. It must spell out a tree, and have no bit to spare."""
    reader = _Reader(opened)
    if not plan.method.vertical:
        reader.expect(not reader.take(1).any())  # "the rows are within max_rows", as agreed
    tree = grow(plan.schema, plan.method.thresholds, reader)
    reader.expect(not reader.unread)
    return tree


class SaysMore(Error):
    """The protocol opened something that is not in its output."""

    def __init__(self) -> None:
        super().__init__("the opened values are not just the tree")


class _Reader:
    """A decider that takes each verdict from the opened bits."""

    def __init__(self, opened: list[Array]) -> None:
        self.unread = deque(np.concatenate([values.ravel() for values in opened]).tolist())
        self.expect(set(self.unread) <= {0, 1})

    def are_small(self, level: Level) -> Bools:
        return self.take(len(level))

    def choose(self, level: Level) -> Integers:
        verdicts = np.full(len(level), PURE)
        candidates = level.candidates
        count = candidates.shape[1]
        for nodes in batches(np.arange(len(level)), count):
            unary = self.take(count * len(nodes)).reshape(count, len(nodes))
            self.expect(bool((unary[:-1] >= unary[1:]).all()))
            ranks = unary.sum(axis=0) - 1
            verdicts[nodes] = np.where(ranks < 0, PURE, candidates[nodes, ranks])
        return verdicts

    def take(self, count: int) -> Bools:
        self.expect(count <= len(self.unread))
        return np.array([self.unread.popleft() for _ in range(count)], bool)

    @staticmethod
    def expect(condition: bool) -> None:
        if not condition:
            raise SaysMore
