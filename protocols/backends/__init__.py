"""The backends. To add one, write its module and register it here."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from protocols.backends.interface import Circuits, Ratios
    from protocols.network.mesh import Network

Task = Literal["ratios", "circuits"]
EXACT_DIGITS = 7  # enough decimals to order entropies that are 1e-6 bits apart


class Traffic(NamedTuple):
    """For the budget: roughly how many times backend ot's bytes a backend's circuits send."""

    gates: float
    overlaps: float


@dataclass(frozen=True)
class Backend:
    """Classes are named as "module:Class" and imported on use; each is built from a `Network`."""

    name: str
    ratios: str | None = None  # implements `interface.Ratios`
    circuits: str | None = None  # implements `interface.Circuits`
    max_parties: int | None = None
    private: bool = True
    digits: int = EXACT_DIGITS  # the decimals to which entropies are compared by default
    largest_compared: int | None = None
    traffic: Callable[[int], Traffic] = lambda parties: Traffic(1, 1)
    two_party: bool = False  # two parties compute, whoever else takes part

    def open_ratios(self, network: "Network") -> "Ratios":
        return _load(self.ratios)(network)

    def open_circuits(self, network: "Network") -> "Circuits":
        return _load(self.circuits)(network)

    def preload(self) -> None:
        """Import the code now, so that a run's clock does not count it."""
        for path in filter(None, (self.ratios, self.circuits)):
            _load(path)

    def trust_model(self, parties: int) -> str:
        if not self.private:
            return "no privacy"
        if parties == 2:
            return "two parties, semi-honest"
        if self.two_party:
            return f"{parties} parties, semi-honest, the two that compute do not collude"
        return f"{parties} parties, semi-honest, honest majority"


BACKENDS: dict[str, Backend] = {}


def register(backend: Backend) -> None:
    BACKENDS[backend.name] = backend


def backends_for(task: Task, parties: int) -> dict[str, Backend]:
    """Those that can do the task with this many parties. The first private one is the default."""
    return {
        name: backend
        for name, backend in BACKENDS.items()
        if getattr(backend, task) and parties <= (backend.max_parties or parties)
    }


def _load(path: str | None) -> Callable[..., Any]:
    assert path is not None
    module, _, name = path.partition(":")
    return getattr(import_module(module, __name__), name)


def _mpyc_traffic(parties: int) -> Traffic:
    pairs = parties * (parties - 1) / 2
    return Traffic(1700 if parties == 2 else 24 * pairs, pairs)


register(Backend("ot", circuits=".holders:open_circuits", two_party=True))
register(
    Backend("mpyc", ".mpyc:MpycRatios", ".mpyc:MpycCircuits", max_parties=16, traffic=_mpyc_traffic)
)
# Yao's comparison takes an RSA decryption for each unit of its range: a minute at this limit.
register(
    Backend(
        "paillier",
        ratios=".paillier:PaillierRatios",
        max_parties=2,
        digits=2,
        largest_compared=100_000,
    )
)
register(
    Backend(
        "plain",
        ".plain:PlainRatios",
        ".plain:PlainCircuits",
        max_parties=64,
        private=False,
        traffic=lambda parties: Traffic(0.01 * parties**2, 0.01),
    )
)
