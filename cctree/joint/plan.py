"""Everything about a joint run that is public, and that all parties agree on beforehand."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from cctree.criterion import Thresholds, score_bits
from cctree.schema import Schema
from cctree.spelling import listed
from protocols.arrays import Integers
from protocols.backends import Backend, backends_for
from protocols.errors import InputError

PARTITIONS = ("horizontal", "vertical")
PROTOCOLS = ("oblivious", "paper", "compose")
MATCHES = ("same", "intersection")
REVEALS = ("sizes", "labels")
MAX_PARTIES = 64
MAX_DIGITS = 9
DEFAULT_BUDGET = 4_000_000_000


@dataclass(frozen=True)
class Method:
    """The choices that need no look at the data."""

    thresholds: Thresholds = field(default_factory=Thresholds)
    partition: str = "horizontal"
    protocol: str = "oblivious"
    backend: str | None = None  # None: the protocol's default for this many parties
    id_column: str | None = None
    match: str = "same"  # vertical: both hold the same IDs, or use those they have in common
    reveal_sizes: bool = False
    label_receivers: tuple[int, ...] = ()  # vertical: the parties told each row's cluster
    digits: int | None = None  # the first paper's l; None: the backend's default
    budget: int = DEFAULT_BUDGET  # bytes that the run may send

    def __post_init__(self) -> None:
        _require_one_of("partition", self.partition, PARTITIONS)
        _require_one_of("protocol", self.protocol, PROTOCOLS)
        _require_one_of("match", self.match, MATCHES)
        if self.vertical and self.protocol == "compose":
            raise InputError("Protocol compose is for horizontal data; use oblivious for vertical.")
        if self.vertical and self.id_column is None:
            raise InputError("Vertical rows are matched by an ID column; name it with --id.")
        if self.protocol == "compose" and (self.backend or self.reveal_sizes):
            raise InputError("Protocol compose takes no backend and cannot reveal sizes.")
        if self.match != "same" and not self.vertical:
            raise InputError("Only vertical rows are matched; add --partition vertical.")
        if self.digits is not None and not 0 <= self.digits <= MAX_DIGITS:
            raise InputError(f"digits must be from 0 to {MAX_DIGITS}, not {self.digits}.")
        if self.budget < 1:
            raise InputError("The budget must be a positive number of bytes.")

    @property
    def vertical(self) -> bool:
        return self.partition == "vertical"

    @classmethod
    def of(cls, thresholds: Thresholds, *, reveal: Iterable[str] = (), **choices: Any) -> Self:
        """From a user's options, where None stands for a default. Labels go to both parties."""
        reveal = [reveal] if isinstance(reveal, str) else list(reveal)
        for what in reveal:
            _require_one_of("reveal", what, REVEALS)
        given = {name: value for name, value in choices.items() if value is not None}
        method = cls(thresholds, reveal_sizes="sizes" in reveal, **given)
        wanted = method.vertical and "labels" in reveal
        return replace(method, label_receivers=(0, 1)) if wanted else method

    def backend_for(self, parties: int) -> Backend | None:
        if self.protocol == "compose":
            return None
        able = backends_for("circuits" if self.protocol == "oblivious" else "ratios", parties)
        if self.backend is None:
            if private := [backend for backend in able.values() if backend.private]:
                return private[0]
            raise InputError(
                f"No private backend serves {parties} parties. Use fewer, or --protocol compose."
            )
        if self.backend not in able:
            raise InputError(
                f"Backend {self.backend!r} cannot run protocol {self.protocol} "
                f"with {parties} parties. Choose from: {', '.join(able)}."
            )
        return able[self.backend]


@dataclass(frozen=True)
class Plan:
    schema: Schema
    method: Method
    max_rows: int
    names: tuple[str, ...]  # of the parties, in order; those with data come first
    owners: tuple[int, ...] = ()  # vertical: the party that holds each attribute

    def __post_init__(self) -> None:
        if not 2 <= len(self.names) <= MAX_PARTIES:
            raise InputError(f"A joint run takes 2 to {MAX_PARTIES} parties.")
        if type(self.max_rows) is not int or self.max_rows < 1:
            raise InputError(f"max_rows must be a whole number, 1 or more, not {self.max_rows!r}.")
        score_bits(self.schema, self.max_rows)
        if self.method.vertical and (
            len(self.owners) != len(self.schema) or not set(self.owners) <= {0, 1}
        ):
            raise InputError("In a vertical run, each attribute belongs to one of two parties.")
        limit = self.backend and self.backend.largest_compared
        if limit and self.method.protocol == "paper" and self.largest_compared > limit:
            raise InputError(
                f"This backend compares numbers up to {limit:,}, and the run needs "
                f"{self.largest_compared:,}. Use backend mpyc, or lower "
                f"{'--digits' if self.method.vertical else '--min-size'}."
            )

    @property
    def backend(self) -> Backend | None:
        """None for `compose`, which needs no secure computation."""
        return self.method.backend_for(len(self.names))

    @property
    def digits(self) -> int:
        assert self.backend
        return self.backend.digits if self.method.digits is None else self.method.digits

    @property
    def ranks(self) -> Integers:
        """By attribute: how many runs of one party's attributes end at it or after it."""
        if list(self.owners) == sorted(self.owners):  # ties go to the first party anyway
            return np.ones(len(self.owners), int)
        runs = np.cumsum(np.diff(self.owners, prepend=-1) != 0)
        return runs[-1] + 1 - runs

    @property
    def largest_compared(self) -> int:
        """The first paper's N: the bound on the numbers in its comparisons."""
        if not self.method.vertical:
            return self.method.thresholds.min_size
        entropy = math.ceil(math.log2(self.schema.widths.max()) * 10**self.digits)
        return (entropy + 1) * int(self.ranks[0])

    @property
    def shuffles(self) -> bool:
        """Whether vertical rows are shuffled once, which is cheap but reveals sizes."""
        method, backend = self.method, self.backend
        return method.vertical and method.reveal_sizes and bool(backend and backend.name == "ot")

    @property
    def holders(self) -> int:
        """How many parties may hold data. The others only help to compute."""
        return 2 if self.method.vertical or self.method.protocol == "paper" else len(self.names)

    def attributes_of(self, party: int) -> list[int]:
        if party >= self.holders:
            return []
        return [j for j in range(len(self.schema)) if not self.owners or self.owners[j] == party]


def default_max_rows(rows: int) -> int:
    """The next power of two, for a user who holds all the rows."""
    return 1 << max(rows - 1, 0).bit_length()


def owners_of(schema: Schema, held: Sequence[Iterable[int]]) -> tuple[int, ...]:
    """From each party's attributes. One that both hold goes to the second."""
    owners = {attribute: party for party, own in enumerate(held) for attribute in own}
    if unheld := [name for index, name in enumerate(schema.names) if index not in owners]:
        raise InputError(
            f"No party holds {listed(unheld)}. Remove it from the schema, or add it to a table."
        )
    return tuple(owners[attribute] for attribute in range(len(schema)))


def _require_one_of(setting: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{setting} must be one of {', '.join(choices)}, not {value!r}.")
