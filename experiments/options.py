"""What the user asked for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from experiments.tasks import short_digest
from protocols.errors import InputError

COMPARISON = "comparison"  # the default run
# Modules of `experiments.suites`.
SUITES = (
    *("datasets", "parties", "quality", "scale", "studies", "spu", "leaks", "audit", "joining"),
    *("interfaces", "networks", "scaling", "primitives", "composition", "compose"),
)
# The library's settings that have a flag here. Advice on any other is not passed on.
SETTINGS = {"min_size", "purity", "n_clusters", "epsilon", "protocol", "backend", "ignore"}
USUAL_CLUSTERS, USUAL_EPSILON = 6, 1.0
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Options:
    """One field for each flag of `experiments.cli`."""

    parties: int | None = None
    index: int | None = None
    addresses: Sequence[str] = ()
    base_port: int | None = None
    no_log: bool = False
    key: Path | None = None
    certificates: Sequence[Path] = ()
    full: bool = False
    suites: Sequence[str] = ()
    quick: bool = False
    protocols: Sequence[str] = ()
    backends: Sequence[str] = ()
    datasets: Sequence[str] = ()
    ignore: Sequence[str] = ()
    label: str | None = None
    imports: Sequence[str] = ()
    min_size: int | None = None
    purity: float = 0.3
    clusters: int | None = None
    epsilon: float | None = None
    seed: int = 0
    repeats: int | None = None
    limit: float = 10.0
    out: Path | None = None
    overwrite: bool = False
    plots_only: bool = False

    def __post_init__(self) -> None:
        require_among("--suite", self.suites, SUITES)
        if self.party_count < 2:
            raise InputError("A joint run needs two parties or more; give -M2.")
        if self.addresses and len(self.addresses) != self.party_count:
            raise InputError(f"Give one -P for each of the {self.party_count} parties.")
        if self.index is None and (self.addresses or self.key or self.certificates):
            raise InputError("Say with -I which party this machine plays, counted from 0.")
        if self.index is not None and not 0 <= self.index < self.party_count:
            raise InputError(f"-I must be from 0 to {self.party_count - 1}, not {self.index}.")
        if self.chosen != [COMPARISON] and (self.party_count != 2 or self.index is not None):
            raise InputError("The suites choose their own parties, on this machine; give only -M2.")
        if self.base_port is not None and not 0 < self.base_port <= 2**16 - self.party_count:
            raise InputError("-B must leave each party a port from 1 to 65535.")
        if self.seed < 0:
            raise InputError("--seed must be 0 or more.")
        if (self.repeats is not None and self.repeats < 1) or not self.limit > 0:
            raise InputError("--repeats and --limit must be above 0.")

    @property
    def party_count(self) -> int:
        """From -M, or else from -P."""
        return (len(self.addresses) or 2) if self.parties is None else self.parties

    @property
    def chosen(self) -> list[str]:
        """The suites to run."""
        return list(dict.fromkeys(self.suites or (SUITES if self.full else [COMPARISON])))

    @property
    def seeds(self) -> range:
        """For what is repeated with other random choices."""
        return range(self.seed, self.seed + (self.repeats or self.sized(3, 1)))

    @property
    def folder(self) -> Path:
        """--out, or else one that is named after the settings, so that each has its own."""
        named = {
            "quick": self.quick or None,
            "M": self.party_count if self.party_count > 2 else None,
            "I": self.index,
            "clusters-": self.clusters,
            "epsilon-": self.epsilon,
            "min-size-": self.min_size,
            "purity-": None if self.purity == Options.purity else self.purity,
            "seed-": self.seed or None,
            "repeats-": self.repeats,
            "limit-": self.comparison_limit,
            "label-": self.label,
        }
        words = [k if v is True else f"{k}{v}" for k, v in named.items() if v is not None]
        words += [*self.protocols, *self.backends, *(f"no-{column}" for column in self.ignore)]
        words += [Path(given).name for given in (*self.datasets, *self.imports)]
        name = re.sub(r"[^\w.-]+", "-", "_".join(words)).lstrip(".")
        if len(name) > _LONGEST_NAME:
            name = f"{name[:_LONGEST_NAME]}_{short_digest(name)}"
        return self.out or Path("results", name)

    @property
    def comparison_limit(self) -> float | None:
        """A suite resumes under another --limit. For the default run it is a setting."""
        return self.limit if self.chosen == [COMPARISON] and self.limit != Options.limit else None

    def sized[Size](self, full: Size, quick: Size) -> Size:
        """One or the other, by --quick."""
        return quick if self.quick else full

    def wants(self, protocol: str | None, backend: str) -> bool:
        """Whether --protocol and --backend allow it."""
        by_protocol = not self.protocols or protocol is None or protocol in self.protocols
        return by_protocol and (not self.backends or backend in self.backends)


def require_among(flag: str, names: Sequence[str], choices: Sequence[str]) -> None:
    """Refuse a flag's unknown values."""
    for name in names:
        if name not in choices:
            raise InputError(f"{flag} takes {', '.join(choices)}, not {name!r}.")
