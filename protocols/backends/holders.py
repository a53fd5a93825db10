"""Circuits for many parties on backend `ot`: all give inputs, and two of them compute.

Holds:  each party, its inputs. The network's two hubs are the computing parties.
Learns: each party, what is revealed to it. So does any coalition without both computing parties.
Costs:  the two-party circuit; for each further holder, `width` bits for each input and each
        opened value; and one round to bring inputs in and one to pass results on.
From:   Corrigan-Gibbs and Boneh, "Prio" (NSDI 2017), without its proofs of valid input. A holder
        splits each input into two additive shares. One computing party expands its shares from a
        seed, and the other is sent the rest. Either alone sees only uniform numbers.

Every party runs the same circuit. A holder does so on zeros, only to keep in step.
"""

import math
import os

import numpy as np

from protocols.arrays import Array, Integers
from protocols.backends.ot import OtCircuits
from protocols.backends.plain import ClearCircuits
from protocols.columns import Columns, SharedColumns
from protocols.errors import InputError
from protocols.network.mesh import Network
from protocols.ot.blocks import BLOCK_BYTES, expand
from protocols.ot.columns import share_columns
from protocols.packing import pack, packed_size, unpack, unsigned


def open_circuits(network: Network) -> OtCircuits | HolderCircuits:
    """This party's side of backend `ot`, for any number of parties."""
    if network.size == 2:
        return OtCircuits(network)
    if len(network.hubs) != 2:
        raise InputError("Backend ot needs a network whose two hubs are the computing parties.")
    return ComputingCircuits(network) if network.me in network.hubs else HolderCircuits(network)


class ComputingCircuits(OtCircuits):
    """One of the two computing parties. Its own inputs are its share of them."""

    def __init__(self, network: Network) -> None:
        super().__init__(network.among(network.hubs))
        self._whole = network
        holders = [party for party in range(network.size) if party not in network.hubs]
        self._served = [party for party in holders if _server(network, party) == network.me]
        self._masks = {
            party: _Masks(network.receive(party, BLOCK_BYTES))
            for party in holders
            if party not in self._served
        }

    def total(self, values: Integers, width: int = 64) -> Array:
        shares = values.astype(np.uint64)
        for masks in self._masks.values():
            shares += masks.draw(values.shape, width)
        for holder in self._served:
            shares += _receive(self._whole, holder, values.shape, width)
        return shares

    def share_columns(self, columns: Columns) -> SharedColumns:
        return share_columns(self._whole, self._whole.hubs, self.transfers, columns)

    def reveal(self, shared: Array, width: int, to: int | None = None) -> Array:
        if to in self._whole.hubs:
            return super().reveal(shared, width, self._whole.hubs.index(to))
        if to is None:
            opened = super().reveal(shared, width)
            message = pack(opened, width)
            for holder in self._served:
                self._whole.send(holder, message)
            return opened
        # For one holder: it is opened to the holder's server, under a mask that the server lacks.
        if to in self._masks:
            shared = shared.astype(np.uint64) + self._masks[to].draw(shared.shape, width)
        masked = super().reveal(shared, width, self._whole.hubs.index(_server(self._whole, to)))
        if to in self._served:
            self._whole.send(to, pack(masked, width))
        return np.zeros(shared.shape, np.int64)


class HolderCircuits(ClearCircuits):
    """A party that does not compute. Its shared arrays have the right shapes, and no meaning."""

    def __init__(self, network: Network) -> None:
        self._whole = network
        self._server = _server(network, network.me)
        (other,) = set(network.hubs) - {self._server}
        seed = os.urandom(BLOCK_BYTES)
        network.send(other, seed)
        self._masks = _Masks(seed)

    def total(self, values: Integers, width: int = 64) -> Array:
        masked = values.astype(np.uint64) - self._masks.draw(values.shape, width)
        self._whole.send(self._server, pack(masked, width))
        return np.zeros(values.shape, np.uint64)

    def share_columns(self, columns: Columns) -> SharedColumns:
        return share_columns(self._whole, self._whole.hubs, None, columns)

    def reveal(self, shared: Array, width: int, to: int | None = None) -> Array:
        if to not in (None, self._whole.me):
            return np.zeros(shared.shape, np.int64)
        opened = _receive(self._whole, self._server, shared.shape, width).astype(np.uint64)
        if to is not None:
            opened -= self._masks.draw(shared.shape, width)
        return (opened & (1 << width) - 1).astype(np.int64)


class _Masks:
    """Uniform numbers from a seed. Two parties that draw the same shapes get the same ones."""

    def __init__(self, seed: bytes) -> None:
        self._seed = seed

    def draw(self, shape: tuple[int, ...], width: int) -> Array:
        self._seed, key = map(bytes, expand(self._seed, (2, BLOCK_BYTES), np.uint8))
        return expand(key, shape, unsigned(width))


def _server(network: Network, holder: int) -> int:
    """The computing party that takes a holder's vectors and sends it results. They take turns."""
    return network.hubs[holder % 2]


def _receive(network: Network, peer: int, shape: tuple[int, ...], width: int) -> Array:
    return unpack(network.receive(peer, packed_size(math.prod(shape), width)), shape, width)
