"""Where connections come from: a party listens for later parties, and dials the earlier ones."""

import socket
import threading
from collections.abc import Iterator
from queue import SimpleQueue

from protocols.errors import InputError
from protocols.network.contact import Address

_REDIAL_PAUSE = 0.25
_DIAL_LIMIT = 10.0


def listen_on(address: Address) -> socket.socket:
    try:
        found = socket.getaddrinfo(*address, type=socket.SOCK_STREAM)
        family, *_, where = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        listener = socket.create_server(where, family=family)
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {address}: {reason}. Free the port or, if the others reach this "
            "machine through a router, give its own address as `listen`."
        ) from None
    listener.setblocking(False)
    return listener


class Dialler:
    """Dials in the background, since looking up a name or reaching a host can take long."""

    def __init__(self) -> None:
        self.problems: dict[int, str] = {}  # by peer, why the last attempt failed
        self._answered: SimpleQueue[tuple[int, socket.socket]] = SimpleQueue()
        self._closed = threading.Event()

    def dial(self, peer: int, address: Address, *, again: bool = False) -> None:
        """Keep trying until the address answers."""
        threading.Thread(target=self._keep_trying, args=(peer, address, again), daemon=True).start()

    def answered(self) -> Iterator[tuple[int, socket.socket]]:
        while not self._answered.empty():
            yield self._answered.get()

    def close(self) -> None:
        self._closed.set()
        for _, connection in self.answered():
            connection.close()

    def _keep_trying(self, peer: int, address: Address, again: bool) -> None:
        while not self._closed.wait(_REDIAL_PAUSE * again):
            try:
                self._answered.put((peer, socket.create_connection(address, _DIAL_LIMIT)))
                self.problems.pop(peer, None)
                return
            except OSError as error:
                self.problems[peer], again = f"{address}: {error.strerror or error}", True
