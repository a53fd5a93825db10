"""What runs in a party's process. Every run starts new processes, so this imports little."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module

from protocols.backends import BACKENDS
from protocols.network.mesh import Network
from protocols.network.topology import Hubs
from protocols.network.worker import Worker

type Job[Result] = Callable[[Network], Result]


@dataclass(frozen=True)
class Needs:
    """What a party imports before it connects, so that no clock counts it, and whom it dials."""

    backend: str = ""
    modules: Sequence[str] = ()
    hubs: Hubs = None

    def load(self, users_modules: Sequence[str] = ()) -> None:
        """The user's come first, as they may register the backend."""
        for module in (*users_modules, *self.modules):
            import_module(module)
        if self.backend:
            BACKENDS[self.backend].preload()


def play[Result](
    job: Job[Result], users_modules: Sequence[str], needs: Needs, worker: Worker
) -> Result:
    """A launched party's whole life."""
    needs.load(users_modules)
    with worker.connect() as network:
        return job(network)
