"""Telling the other parties something, in the clear."""

import numpy as np

from protocols.arrays import Array, Integers
from protocols.network.mesh import Network


def add_up(network: Network, values: Array) -> Integers:
    """The sum of every party's integers. Each sends its own to all the others."""
    total = values.astype(np.int64)
    for peer in network.peers:
        network.send(peer, total.tobytes())
    for peer in network.peers:
        total += np.frombuffer(network.receive(peer, total.nbytes), np.int64).reshape(total.shape)
    return total
