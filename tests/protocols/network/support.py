"""Loopback addresses for parties that listen and dial."""

import socket
import time

from protocols.network.contact import Address


def free_address():
    """A port that nothing else is handed for a while, since a closed connection lingers on it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = Address(*listener.getsockname())
        with socket.create_connection(address):
            listener.accept()[0].close()
    return address


def dial(address):
    """Connect as soon as something listens."""
    deadline = time.monotonic() + 30
    while True:
        try:
            return socket.create_connection(address, timeout=30)
        except ConnectionRefusedError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.01)
