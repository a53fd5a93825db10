"""What the user asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from protocols.errors import InputError

COMPARISON = "comparison"  # the default run
# Modules of `experiments.suites`.
SUITES = (
    *("datasets", "scale", "spu", "networks", "leaks", "joining"),
    *("interfaces", "scaling", "primitives", "composition", "compose"),
)

Size = TypeVar("Size")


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
        """Where the results go."""
        return self.out or Path("results/quick" if self.quick else "results")

    def sized(self, full: Size, quick: Size) -> Size:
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
