"""The backends. To add one, write its module and register it here."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from protocols.backends.interface import Circuits, Ratios
    from protocols.network.mesh import Network

Task = Literal["ratios", "circuits"]
EXACT_DIGITS = 7  # enough decimals to order entropies that are 1e-6 bits apart


class Multiples(NamedTuple):
    """For forecasts: roughly how many times backend ot's costs a backend's circuits have."""

    gates: float = 1  # bytes
    columns: float = 1  # bytes of counting in vertical columns
    rounds: float = 1
    seconds: float = 1
    set_up: float = 1  # bytes


class Price(NamedTuple):
    """For forecasts: the bytes and seconds of one operation, and the rounds of a batch of them."""

    bytes: float = 0
    rounds: float = 0
    seconds: float = 0


RatioPrices = tuple[Price, Price, Price]  # of starting, of an average's number, of a comparison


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
    multiples: Callable[[int], Multiples] = lambda parties: Multiples()
    ratio_prices: Callable[[int, int], RatioPrices] = lambda parties, bound: (
        Price(1e3, 2),
        Price(16, 1, 1e-6),
        Price(16, 1, 1e-6),
    )
    two_party: bool = False  # two parties compute, whoever else takes part
    shuffles: bool = False  # its shared columns can be shuffled

    def open_ratios(self, network: Network) -> Ratios:
        """This party's side of the first paper's building blocks."""
        return _load(self.ratios)(network)

    def open_circuits(self, network: Network) -> Circuits:
        """This party's side of computing on shares."""
        return _load(self.circuits)(network)

    def preload(self) -> None:
        """Import the code now, so that a run's clock does not count it."""
        for path in filter(None, (self.ratios, self.circuits)):
            _load(path)

    def trust_model(self, parties: int) -> str:
        """Whom it holds against."""
        if not self.private:
            return "no privacy"
        if parties == 2:
            return "two parties, semi-honest"
        if self.two_party:
            return f"{parties} parties, semi-honest, the two that compute do not collude"
        return f"{parties} parties, semi-honest, honest majority"


BACKENDS: dict[str, Backend] = {}


def register(backend: Backend) -> None:
    """Make a backend known by its name."""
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


def _mpyc_multiples(parties: int) -> Multiples:
    if parties == 2:  # its products are made by oblivious transfer
        return Multiples(gates=2000, columns=1, rounds=3.3, seconds=1000)
    pairs = math.comb(parties, 2)
    return Multiples(38 * pairs, 8 * pairs, rounds=3, seconds=70 * pairs, set_up=0)


def _mpyc_prices(parties: int, bound: int) -> RatioPrices:
    bits, pairs = bound.bit_length(), math.comb(parties, 2)
    if parties == 2:
        return Price(3e6, 6, 0.05), Price(2300, 6, 3e-5), Price(4500 * bits, 10, 5e-5 * bits)
    return Price(), Price(50 * pairs, 6, 7e-6 * pairs), Price(110 * pairs * bits, 10, 5e-5 * bits)


def _paillier_prices(parties: int, bound: int) -> RatioPrices:
    return Price(2e3, 2, 0.4), Price(1200, 2, 0.02), Price(128 * bound, 2, 1e-3 * bound)


register(Backend("ot", circuits=".holders:open_circuits", two_party=True, shuffles=True))
register(
    Backend(
        "mpyc",
        ".mpyc:MpycRatios",
        ".mpyc:MpycCircuits",
        max_parties=16,
        multiples=_mpyc_multiples,
        ratio_prices=_mpyc_prices,
    )
)
# Yao's comparison takes an RSA decryption for each unit of its range: a minute at this limit.
register(
    Backend(
        "paillier",
        ratios=".paillier:PaillierRatios",
        max_parties=2,
        digits=2,
        ratio_prices=_paillier_prices,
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
        multiples=lambda parties: Multiples(0.027 * math.comb(parties, 2), 0.12, 0.15, 0.1, 0),
    )
)
