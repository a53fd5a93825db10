"""How to cluster: the choices that need no look at the data."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from cctree.criterion import Thresholds
from cctree.joint import PROTOCOLS
from protocols.errors import InputError

PARTITIONS = ("horizontal", "vertical")
MATCHES = ("same", "intersection")
REVEALS = ("sizes", "labels", "profiles")
MAX_DIGITS = 9
DEFAULT_BUDGET = 4_000_000_000


@dataclass(frozen=True)
class Method:
    """A user's choices, as a study stores them. A `Plan` checks that its protocol takes them."""

    thresholds: Thresholds = field(default_factory=Thresholds)
    partition: str = "horizontal"
    protocol: str = "oblivious"
    backend: str | None = None  # None: the protocol's default for this many parties
    id_column: str | None = None  # unless a party names its own
    match: str = "same"  # vertical: all hold the same IDs, or use those they have in common
    reveal_sizes: bool = False
    label_receivers: tuple[int, ...] = ()  # vertical: the parties told each row's cluster
    digits: int | None = None  # the first paper's l; None: the backend's default
    budget: int = DEFAULT_BUDGET  # bytes that the run may send
    reveal_profiles: bool = False
    exact_ids: bool = False  # otherwise leading zeros, a trailing .0 and letter case do not count

    def __post_init__(self) -> None:
        _require_one_of("partition", self.partition, PARTITIONS)
        _require_one_of("protocol", self.protocol, PROTOCOLS)
        _require_one_of("match", self.match, MATCHES)
        if self.vertical and self.id_column is None:
            raise InputError("Vertical rows are matched by an ID column. Name it with `id_column`.")
        if not self.vertical and (self.intersects or self.label_receivers):
            raise InputError(
                "Matching rows and naming who gets labels are for vertical data. "
                "Leave them out, or add `partition='vertical'`."
            )
        if self.reveal_profiles and not self.thresholds.n_clusters:
            raise InputError("Only a tree of K clusters has profiles. Give `n_clusters` too.")
        if self.label_receivers and self.thresholds.epsilon:
            raise InputError(
                "A vertical row's cluster shows that person's values, which no noise in the tree "
                "hides. Leave out `reveal='labels'` or `epsilon`."
            )
        if self.digits is not None and self.digits not in range(MAX_DIGITS + 1):
            raise InputError(f"`digits` must be from 0 to {MAX_DIGITS}, not {self.digits}.")
        if not isinstance(self.budget, int | float) or not self.budget >= 1:
            raise InputError("The budget must be a positive number of bytes.")

    @classmethod
    def of(
        cls, thresholds: Thresholds, *, reveal: Iterable[str] = (), holders: int = 2, **choices: Any
    ) -> Self:
        """From a user's options, where None stands for a default. Labels go to every holder."""
        reveal = [reveal] if isinstance(reveal, str) else list(reveal)
        for what in reveal:
            _require_one_of("reveal", what, REVEALS)
        given = {name: value for name, value in choices.items() if value is not None}
        method = cls(
            thresholds,
            reveal_sizes="sizes" in reveal,
            reveal_profiles="profiles" in reveal,
            **given,
        )
        wanted = method.vertical and "labels" in reveal
        return replace(method, label_receivers=tuple(range(holders))) if wanted else method

    @property
    def vertical(self) -> bool:
        """Whether the parties hold different columns of the same rows."""
        return self.partition == "vertical"

    @property
    def intersects(self) -> bool:
        """Whether only the rows with IDs in common are used."""
        return self.match == "intersection"


def _require_one_of(setting: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"`{setting}` must be one of {', '.join(choices)}, not {value!r}.")
