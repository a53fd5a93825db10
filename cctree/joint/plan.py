"""A joint run's public terms, and what a protocol must say and do to carry them out."""

import pkgutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from cctree.composition.privacy import PrivacyCheck
from cctree.joint import PROTOCOLS
from cctree.joint.method import Method
from cctree.joint.problem import Problem
from cctree.joint.progress import Watch
from cctree.joint.roles import Roles, assign_roles
from cctree.joint.rows import OwnRows
from cctree.joint.work import Outlook
from cctree.schema import Schema
from cctree.spelling import listed
from cctree.tree.tree import Tree
from protocols.arrays import Integers
from protocols.backends import Backend, Task
from protocols.errors import InputError
from protocols.network.mesh import Network

MAX_HOLDERS = 100
MAX_PARTIES = MAX_HOLDERS + 2
EVERYONE = "Every party"
PAPERS_TREE = "the clusters' rules, and which clusters are small and which are uniform"


@dataclass(frozen=True)
class Plan:
    """Everything about a joint run that all parties agree on beforehand."""

    schema: Schema
    method: Method
    max_rows: int
    names: tuple[str, ...]  # of the parties, in order
    owners: tuple[int, ...] = ()  # vertical: the party that holds each attribute
    helpers: int = 0  # the last parties, which hold no data
    computing: tuple[int, ...] = ()  # on a two-party backend, the two; by default helpers first

    def __post_init__(self) -> None:
        object.__setattr__(self, "computing", self._roles.computing)
        self.problem.check()
        holders = set(range(self.holders))
        if self.method.vertical and (
            len(self.owners) != len(self.schema) or not set(self.owners) <= holders
        ):
            raise InputError("In a vertical run, each attribute belongs to one party with data.")
        if not set(self.method.label_receivers) <= holders:
            raise InputError("Labels can go only to parties with data, not to a helper.")
        self.protocol.check(self)

    @property
    def problem(self) -> Problem:
        """The part that a circuit needs."""
        return Problem(self.schema, self.method.thresholds, self.max_rows)

    @property
    def protocol(self) -> Protocol:
        """The one that the method names."""
        return protocol_of(self.method)

    @property
    def backend(self) -> Backend | None:
        """None if the protocol needs no secure computation."""
        return self._roles.backend

    @property
    def holders(self) -> int:
        """How many parties hold data. They come first."""
        return len(self.names) - self.helpers

    @property
    def hubs(self) -> tuple[int, ...]:
        """The parties to which everyone connects. The others connect only to these."""
        return self._roles.hubs

    @property
    def _roles(self) -> Roles:
        return self.protocol.admit(self.method, self.holders, self.helpers, self.computing)

    def attributes_of(self, party: int) -> list[int]:
        """Those of which the party holds a column."""
        if party >= self.holders:
            return []
        return [j for j in range(len(self.schema)) if not self.owners or self.owners[j] == party]

    def named(self, parties: Iterable[int]) -> str:
        """Such as "north, south and west"."""
        *most, last = (self.names[party] for party in parties)
        return f"{', '.join(most)} and {last}" if most else last


class Grown(NamedTuple):
    """What a protocol leaves in one party's hands."""

    tree: Tree
    clusters: Integers | None = None  # vertical: of the matched rows, if this party may know them
    notes: tuple[str, ...] = ()  # for this party's eyes only


class Protocol:
    """A way to grow a tree jointly. It grows each of the partitions that it lists."""

    name: ClassVar[str]
    task: ClassVar[Task | None] = None  # what it asks of a backend
    max_holders: ClassVar[Mapping[str, int]]  # by partition
    options: ClassVar[frozenset[str]]  # the settings that it takes, of those that not all do

    def admit(
        self, method: Method, holders: int, helpers: int, computing: Sequence[int] = ()
    ) -> Roles:
        """Refuse what this protocol cannot do, before any table is read."""
        if method.partition not in self.max_holders:
            raise InputError(
                f"Protocol {self.name} takes no {method.partition} data. Use the default protocol."
            )
        most = self.max_holders[method.partition]
        if not 2 <= holders <= most:
            allowed = "2" if most == 2 else f"2 to {most}"
            raise InputError(
                f"Protocol {self.name} on {method.partition} data takes {allowed} parties with "
                f"data, not {holders}."
            )
        chosen = {
            "n_clusters": method.thresholds.n_clusters,
            "backend": method.backend,
            "helpers": helpers,
            "computing": holders + helpers > 2 and computing,
            "reveal": method.reveal_sizes,
        }
        self.require(setting for setting, value in chosen.items() if value)
        if self.task is None:
            return Roles(None, (), (0,))  # with nothing to compute jointly, party 0 collects
        return assign_roles(self.task, method, holders, helpers, computing)

    def require(self, settings: Iterable[str]) -> None:
        """Refuse any of these that is not among the options."""
        for setting in settings:
            if setting not in self.options:
                raise InputError(
                    f"Protocol {self.name} does not take `{setting}`. "
                    "Leave that out, or choose another protocol."
                )

    def check(self, plan: Plan) -> None:
        """Refuse a plan that passes a limit of this protocol's own."""

    def disclosures(self, plan: Plan) -> Iterator[tuple[str, str]]:
        """Who learns what from the growing itself."""
        raise NotImplementedError

    def outlook(self, plan: Plan, least: int, most: int) -> Outlook:
        """The work that so many joint rows will take."""
        raise NotImplementedError

    def cheaper(self, plan: Plan) -> Iterator[str]:
        """Settings that would take less, the best first."""
        yield "a larger `min_size` or `purity`"

    def grow_horizontal(
        self,
        network: Network,
        plan: Plan,
        own: OwnRows,
        check: PrivacyCheck | None,
        watch: Watch,
    ) -> Grown:
        """Take part with whole rows, of which a helper has none."""
        raise NotImplementedError

    def grow_vertical(self, network: Network, plan: Plan, codes: Integers, watch: Watch) -> Grown:
        """Take part with matched rows, whose codes are 0 where another party holds them."""
        raise NotImplementedError

    def assign(
        self, network: Network, plan: Plan, tree: Tree, codes: Integers, watch: Watch
    ) -> Grown:
        """Label matched vertical rows by a known tree, if `assign` is among the options."""
        raise NotImplementedError


def protocol_of(method: Method) -> Protocol:
    """The registered protocol that a method names."""
    return pkgutil.resolve_name(PROTOCOLS[method.protocol])()


def default_max_rows(rows: int) -> int:
    """The most that takes no more bits than `rows`, for a user who holds all the rows."""
    return (1 << max(rows, 1).bit_length()) - 1


def owners_of(schema: Schema, held: Sequence[Iterable[int]]) -> tuple[int, ...]:
    """From each party's attributes. One that several hold goes to the last of them."""
    owners = {attribute: party for party, own in enumerate(held) for attribute in own}
    if unheld := [name for index, name in enumerate(schema.names) if index not in owners]:
        raise InputError(
            f"No party holds {listed(unheld)}. Remove it from the schema, or add it to a table."
        )
    return tuple(owners[attribute] for attribute in range(len(schema)))
