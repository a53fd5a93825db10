"""A case is one joint run: a data set, how it is split, and the protocol that clusters it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from cctree.central import central_tree
from cctree.criterion import Thresholds
from cctree.joint.plan import Method, Plan, default_max_rows
from cctree.joint.run import OwnRows
from cctree.tree.tree import Tree
from experiments.datasets import Dataset
from experiments.jobs import Needs
from protocols.backends import EXACT_DIGITS, backends_for

HORIZONTAL, VERTICAL = "horizontal", "vertical"
_NO_BUDGET = 1 << 60


@dataclass(frozen=True)
class Line:
    """A network to imitate."""

    name: str
    round_trip: float = 0.0  # seconds
    bits_per_second: float = math.inf  # each way


LOOPBACK = Line("loopback")


@dataclass(frozen=True)
class Contender:
    partition: str
    protocol: str
    backend: str = ""  # none for `compose`
    parties: int = 2
    reveal_sizes: bool = False
    digits: int | None = None


SHUFFLED = Contender(VERTICAL, "oblivious", "ot", reveal_sizes=True)


def both_ways(protocol: str, backend: str) -> list[Contender]:
    return [Contender(partition, protocol, backend) for partition in (HORIZONTAL, VERTICAL)]


def contenders(parties: int) -> Iterator[Contender]:
    """Every protocol on every registered backend that can serve this many parties."""
    for partition in (HORIZONTAL, VERTICAL):
        for backend in backends_for("circuits", parties):
            yield Contender(partition, "oblivious", backend, parties)
        for backend in backends_for("ratios", parties):
            yield Contender(partition, "paper", backend, parties)
        if partition == HORIZONTAL:
            yield Contender(partition, "compose", parties=parties)


@dataclass(frozen=True)
class Case:
    data: Dataset
    contender: Contender
    thresholds: Thresholds
    line: Line = LOOPBACK

    @cached_property
    def plan(self) -> Plan:
        """In a vertical run, the first party holds the first half of the attributes."""
        contender, schema = self.contender, self.data.schema
        vertical = contender.partition == VERTICAL
        method = Method(
            self.thresholds,
            contender.partition,
            contender.protocol,
            contender.backend or None,
            id_column="id" if vertical else None,
            reveal_sizes=contender.reveal_sizes,
            digits=contender.digits,
            budget=_NO_BUDGET,
        )
        names = tuple(f"party {index}" for index in range(contender.parties))
        owners = tuple(int(j >= len(schema) // 2) for j in range(len(schema)) if vertical)
        return Plan(schema, method, default_max_rows(len(self.data)), names, owners)

    @cached_property
    def central(self) -> Tree:
        return central_tree(self.data.schema, self.thresholds, self.data.codes)

    @property
    def rounds_entropies(self) -> bool:
        return self.contender.protocol == "paper" and self.plan.method.vertical

    @property
    def must_equal(self) -> bool:
        """Whether the central tree is promised."""
        if self.rounds_entropies:
            return self.plan.digits >= EXACT_DIGITS
        return self.contender.protocol != "compose"

    @property
    def needs(self) -> Needs:
        """Arrow would import pandas on first touching the IDs."""
        return Needs(self.contender.backend, ("pandas",) if self.plan.method.vertical else ())

    def holding(self, party: int) -> OwnRows | None:
        """An even share of the rows or the attributes; None for a helper."""
        plan, codes, rows = self.plan, self.data.codes, len(self.data)
        if party >= plan.holders:
            return None
        if not plan.method.vertical:
            start, stop = (rows * edge // plan.holders for edge in (party, party + 1))
            return OwnRows(np.ascontiguousarray(codes[:, start:stop]))
        held = np.array(plan.owners) == party
        return OwnRows(codes * held[:, None], pa.array(np.arange(rows)).cast(pa.string()))

    def describe(self) -> dict[str, Any]:
        contender, backend = self.contender, self.plan.backend
        trust = backend.trust_model(contender.parties) if backend else "master sees each tree"
        return {
            **describe_tree(self.data, self.thresholds),
            "partition": contender.partition,
            "protocol": contender.protocol,
            "backend": contender.backend,
            "parties": contender.parties,
            "trust_model": trust,
            "reveal_sizes": contender.reveal_sizes,
            "digits": self.plan.digits if self.rounds_entropies else None,
            "network": self.line.name,
        }


def describe_tree(data: Dataset, thresholds: Thresholds) -> dict[str, Any]:
    return {
        "dataset": data.name,
        "rows": len(data),
        "attributes": len(data.schema),
        "min_size": thresholds.min_size,
        "purity": thresholds.purity,
    }
