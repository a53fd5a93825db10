"""What runs in a party's process. Every run starts new processes, so this imports little."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TypeVar

from protocols.backends import BACKENDS
from protocols.network.mesh import Network
from protocols.network.seat import Seat

Result = TypeVar("Result")
Job = Callable[[Network], Result]  # importable, like a module's function or a `partial` of one


def play(job: Job[Result], modules: Sequence[str], backend: str, seat: Seat) -> Result:
    for module in modules:
        import_module(module)
    preload(backend)
    with seat.connect() as network:
        return job(network)


def preload(backend: str) -> None:
    """So that no clock counts the import."""
    if backend:
        BACKENDS[backend].preload()
