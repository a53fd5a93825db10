"""A case is one joint run: a data set, how it is split, and the protocol that clusters it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from cctree.central import central_tree
from cctree.criterion import Thresholds
from cctree.joint import PROTOCOLS
from cctree.joint.method import Method
from cctree.joint.paper.rounding import Rounding
from cctree.joint.plan import Plan, Protocol, default_max_rows, protocol_of
from cctree.joint.rows import OwnRows
from cctree.tree.tree import Tree
from experiments.datasets import Dataset
from experiments.jobs import Needs
from experiments.tasks import Row
from protocols.backends import EXACT_DIGITS, backends_for
from protocols.errors import InputError
from protocols.network.loopback import Relay

HORIZONTAL, VERTICAL = "horizontal", "vertical"
_NO_BUDGET = 1 << 60


@dataclass(frozen=True)
class Link:
    """A network to imitate."""

    name: str
    round_trip: float = 0.0  # seconds
    bits_per_second: float = math.inf  # each way

    def relay(self) -> Relay | None:
        """None if there is nothing to slow down."""
        return Relay(self.round_trip, self.bits_per_second) if self.round_trip else None


LOOPBACK = Link("loopback")
SLOW_LINKS = (Link("40 ms, 100 Mbit/s", 0.04, 100e6), Link("150 ms, 20 Mbit/s", 0.15, 20e6))


@dataclass(frozen=True)
class Contender:
    """A way to run. Parties beyond those that its protocol lets hold data are helpers."""

    partition: str
    protocol: str = "oblivious"
    backend: str = "ot"  # empty if the protocol needs none
    parties: int = 2
    reveal_sizes: bool = False
    digits: int | None = None
    n_clusters: int | None = None
    epsilon: float | None = None

    def __str__(self) -> str:
        parts = [
            self.protocol + (f" on {self.backend}" if self.backend else ""),
            f"{self.n_clusters} clusters" if self.n_clusters else "",
            f"epsilon {self.epsilon:g}" if self.epsilon else "",
            "sizes revealed" if self.reveal_sizes else "",
        ]
        return ", ".join(filter(None, parts))

    @property
    def kind(self) -> Protocol:
        """What the protocol says about itself."""
        return protocol_of(Method(protocol=self.protocol))


def both_ways(protocol: str = "oblivious", backend: str = "ot") -> list[Contender]:
    """Two parties, in each partition."""
    return [Contender(partition, protocol, backend) for partition in (HORIZONTAL, VERTICAL)]


def contenders(parties: int) -> Iterator[Contender]:
    """Every protocol on every registered backend that can serve this many parties."""
    for partition in (HORIZONTAL, VERTICAL):
        for name in PROTOCOLS:
            protocol = protocol_of(Method(protocol=name))
            if partition in protocol.max_holders:
                for backend in backends_for(protocol.task, parties) if protocol.task else [""]:
                    yield Contender(partition, name, backend, parties)


@dataclass(frozen=True)
class Case:
    """The holders get even shares of the rows or of the attributes, in order."""

    data: Dataset
    contender: Contender
    thresholds: Thresholds
    link: Link = LOOPBACK

    def __str__(self) -> str:
        contender = self.contender
        parts = [
            f"{self.data.name} {contender.partition}, {contender}",
            f"{contender.parties} parties" if contender.parties > 2 else "",
            "" if self.link == LOOPBACK else self.link.name,
        ]
        return ", ".join(filter(None, parts))

    @cached_property
    def plan(self) -> Plan:
        """What the parties agree on."""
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
        holders = min(len(names), contender.kind.max_holders[contender.partition])
        if vertical and holders > len(schema):
            raise InputError(f"{self.data.name} has too few attributes for {holders} parties.")
        owners = tuple(j * holders // len(schema) for j in range(len(schema)) if vertical)
        max_rows = default_max_rows(len(self.data))
        return Plan(schema, method, max_rows, names, owners, helpers=len(names) - holders)

    @cached_property
    def central(self) -> Tree:
        """The tree of the whole table in the clear."""
        return central_tree(self.data.schema, self.thresholds, self.data.codes)

    @property
    def digits(self) -> int | None:
        """The decimals to which entropies are rounded, if they are."""
        rounds = self.plan.method.vertical and "digits" in self.plan.protocol.options
        return Rounding.of(self.plan).digits if rounds else None

    @property
    def caveat(self) -> str | None:
        """Why the central tree is not promised, if it is not."""
        if self.plan.backend is None:
            return "merges the parties' own trees, so it does not promise the central one"
        if self.thresholds.epsilon:
            return "adds noise, so each run has a tree of its own"
        if self.digits is not None and self.digits < EXACT_DIGITS:
            return f"rounds vertical entropies to {self.digits} digits, so its tree may differ"
        return None

    @property
    def needs(self) -> Needs:
        """Arrow would import pandas on first touching the IDs."""
        modules = ["cctree.joint.run", self.plan.protocol.__module__]
        modules += ["pandas"] if self.plan.method.vertical else []
        return Needs(self.contender.backend, modules, self.plan.hubs)

    def holding(self, party: int) -> OwnRows | None:
        """None for a helper."""
        plan, codes, rows = self.plan, self.data.codes, len(self.data)
        if party >= plan.holders:
            return None
        if not plan.method.vertical:
            start, stop = (rows * edge // plan.holders for edge in (party, party + 1))
            return OwnRows(np.ascontiguousarray(codes[:, start:stop]))
        held = np.array(plan.owners) == party
        return OwnRows(codes * held[:, None], pa.array(np.arange(rows)).cast(pa.string()))

    def describe(self) -> Row:
        """The columns that say what was run."""
        contender, backend = self.contender, self.plan.backend
        trust = backend.trust_model(contender.parties) if backend else "master sees each tree"
        return {
            **describe_tree(self.data, self.thresholds),
            **vars(contender),
            "method": str(contender),
            "trust_model": trust,
            "digits": self.digits,
            "network": self.link.name,
        }

    def verdict(self, trees: Sequence[Tree]) -> Row:
        """On the trees that all parties got, in all repeats."""
        equal = all(tree == self.central for tree in trees)
        wrong = not equal and not self.caveat
        return {
            "nodes": len(trees[0]),
            "equals_central": equal,
            "must_equal": not self.caveat,
            "tree": "WRONG" if wrong else "central" if equal else "differs",
            "caveat": self.caveat,
            "fault": "the tree is not the central one" if wrong else None,
        }


def describe_tree(data: Dataset, thresholds: Thresholds) -> Row:
    """The columns that say which tree was grown."""
    shape = {"dataset": data.name, "rows": len(data), "attributes": len(data.schema)}
    return {**shape, **vars(thresholds)}
