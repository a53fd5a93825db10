"""Ports on this machine, for programs that make their own connections."""

import socket
import threading
from contextlib import ExitStack, suppress

from protocols.network.loopback import Relay


def relayed_port(relay: Relay | None, cleanup: ExitStack) -> tuple[int, int]:
    """A free port to listen on, and the one to dial so that the call goes through the relay."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        own = free.getsockname()[1]
        if relay is None:
            return own, own
        listener = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
    cleanup.callback(_stop, listener)
    threading.Thread(target=_forward, args=(listener, own, relay), daemon=True).start()
    return own, listener.getsockname()[1]


def _stop(listener: socket.socket) -> None:
    with suppress(OSError):  # only Linux lets a listener be shut down, and only it needs that
        listener.shutdown(socket.SHUT_RDWR)


def _forward(listener: socket.socket, port: int, relay: Relay) -> None:
    with suppress(OSError):
        while caller := listener.accept()[0]:
            try:
                ends = caller, socket.create_connection(("127.0.0.1", port))
                threading.Thread(target=relay.join, args=ends, daemon=True).start()
            except ConnectionRefusedError:  # that party is not up yet; the caller tries again
                caller.close()
