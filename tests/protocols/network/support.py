"""Loopback addresses for parties that listen and dial, and parties on any topology."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor

from protocols.network.contact import Address
from protocols.network.link import Link
from protocols.network.loopback import connected_pair
from protocols.network.mesh import Network
from protocols.network.topology import neighbours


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


def run_parties(functions, hubs=None, network_type=Network, connect=connected_pair, **options):
    """Each party's function(network) in a thread. It hangs up when that returns, unfinished."""
    links = [{} for _ in functions]
    for me in range(len(functions)):
        for peer in set(range(me)) & set(neighbours(me, len(functions), hubs)):
            links[me][peer], links[peer][me] = map(Link, connect())

    def play(me):
        names = "ABCDEFGH"[: len(functions)]
        with network_type(me, names, links[me], hubs=hubs, **options) as network:
            return functions[me](network)

    with ThreadPoolExecutor(len(functions)) as pool:
        return list(pool.map(play, range(len(functions))))
