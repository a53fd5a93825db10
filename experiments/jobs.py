"""What runs in a party's process. Every run starts new processes, so this imports little."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TypeVar

from protocols.backends import BACKENDS
from protocols.network.mesh import Network
from protocols.network.worker import Worker

Result = TypeVar("Result")
Job = Callable[[Network], Result]  # importable, like a module's function or a `partial` of one


@dataclass(frozen=True)
class Needs:
    """What a party imports before it connects, so that no clock counts it."""

    backend: str  # without one, the parties compose their trees and meet in a star
    modules: tuple[str, ...] = ()

    def load(self) -> None:
        for module in self.modules:
            import_module(module)
        if self.backend:
            BACKENDS[self.backend].preload()


def play(job: Job[Result], users_modules: Sequence[str], needs: Needs, worker: Worker) -> Result:
    for module in users_modules:
        import_module(module)
    needs.load()
    with worker.connect() as network:
        return job(network)
