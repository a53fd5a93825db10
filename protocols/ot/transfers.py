"""Random oblivious transfers of any length, in both directions.

Holds:  nothing.
Learns: the sender, two random pads a transfer; the receiver, a random choice and that pad.
Costs:  2.5 MB and five rounds to set up, then 1.4 bits a transfer.
From:   hashing Ferret's correlated transfers, which breaks the correlation.
"""

import os

import numpy as np

from protocols.arrays import Array, slices
from protocols.network.mesh import Network
from protocols.ot import base, iknp
from protocols.ot.blocks import BLOCK_BYTES, CACHE_BLOCKS, Blocks, Hash, low_bits, repeated
from protocols.ot.ferret import RESERVE, Ferret
from protocols.ot.iknp import BASE_TRANSFERS


class Transfers:
    """One party's `send` pairs with the other's `receive`. To do both at once, send first."""

    def __init__(self, network: Network) -> None:
        self.network = network
        (self.peer,) = network.peers
        # Having freed one large block, glibc reuses memory instead of mapping it for each array.
        np.empty(30 << 20, np.uint8)
        # Public seeds for the hashes, new for each run, direction and use.
        mine = os.urandom(2 * BLOCK_BYTES)
        theirs = network.exchange(self.peer, mine, len(mine))
        self._sending, self._receiving = Hash(mine[:BLOCK_BYTES]), Hash(theirs[:BLOCK_BYTES])
        sent, received = self._start_first() if network.me == 0 else self._start_second()
        self.sender = Ferret(network, self.peer, Hash(mine[BLOCK_BYTES:]), sent, self.offset)
        self.receiver = Ferret(network, self.peer, Hash(theirs[BLOCK_BYTES:]), received, None)

    def send(self, count: int, length: int = 1) -> tuple[Blocks, Blocks]:
        """Both pads of `count` transfers, each as (length, count) blocks."""
        return self._hash_sent(self.sender.take(count), length)

    def receive(self, count: int, length: int = 1) -> tuple[Array, Blocks]:
        """The choices, and the chosen pads."""
        return self._hash_received(self.receiver.take(count), length)

    def _start_first(self) -> tuple[Blocks, Blocks]:
        """Only one direction needs public-key operations: its first transfers seed the other."""
        link = self.network, self.peer
        choices, keys = base.receive_keys(*link, BASE_TRANSFERS)
        self.offset, sent = iknp.send_correlated(*link, choices, keys, RESERVE + BASE_TRANSFERS)
        zeros, ones = self._hash_sent(sent[RESERVE:], 1)
        return sent[:RESERVE], iknp.receive_correlated(*link, zeros[0], ones[0], RESERVE)

    def _start_second(self) -> tuple[Blocks, Blocks]:
        link = self.network, self.peer
        zeros, ones = base.send_keys(*link, BASE_TRANSFERS)
        received = iknp.receive_correlated(*link, zeros, ones, RESERVE + BASE_TRANSFERS)
        choices, keys = self._hash_received(received[RESERVE:], 1)
        self.offset, sent = iknp.send_correlated(*link, choices, keys[0], RESERVE)
        return sent, received[:RESERVE]

    def _hash_sent(self, blocks: Blocks, length: int) -> tuple[Blocks, Blocks]:
        zeros, ones = np.empty((2, length, len(blocks), 2), np.uint64)
        offsets = repeated(self.offset, min(len(blocks), CACHE_BLOCKS))
        for part in slices(len(blocks), CACHE_BLOCKS):
            inputs = [blocks[part], blocks[part] ^ offsets[: part.stop - part.start]]
            self._sending.stretch(inputs, [zeros[:, part], ones[:, part]])
        return zeros, ones

    def _hash_received(self, blocks: Blocks, length: int) -> tuple[Array, Blocks]:
        pads = np.empty((length, len(blocks), 2), np.uint64)
        for part in slices(len(blocks), CACHE_BLOCKS):
            self._receiving.stretch([blocks[part]], [pads[:, part]])
        return low_bits(blocks), pads
