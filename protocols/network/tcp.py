"""Where connections come from: a listening socket, or dialling until somebody answers."""

import socket
import threading
from collections.abc import Iterator
from ipaddress import ip_address
from queue import SimpleQueue

from protocols.errors import InputError
from protocols.network.contact import Address

_REDIAL_PAUSE = 0.25
_DIAL_LIMIT = 10.0


def local_address(address: Address) -> Address:
    """The IP address to listen on, so that others reach us at `address`.

    Debian resolves a machine's own name to 127.0.1.1, where no other machine could reach it. Such
    a name stands for all interfaces. Only `localhost` or a loopback address means loopback.
    """
    found = socket.getaddrinfo(*address, type=socket.SOCK_STREAM)
    family, *_, where = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    host, name = str(where[0]), address.host.rstrip(".")
    literal = ":" in name or name.replace(".", "").isdigit()
    if ip_address(host).is_loopback and not literal and "localhost" not in name.split("."):
        host = "0.0.0.0" if family == socket.AF_INET else "::"
    return Address(host, address.port)


def listen_on(address: Address) -> socket.socket:
    """A non-blocking socket that accepts those who dial `address`."""
    try:
        where = local_address(address)
        family = socket.AF_INET6 if ":" in where.host else socket.AF_INET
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
        """The connections made since the last call, by peer."""
        while not self._answered.empty():
            yield self._answered.get()

    def close(self) -> None:
        """Stop dialling."""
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
