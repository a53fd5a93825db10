"""Random oblivious transfers of any length, in both directions.

Holds:  nothing.
Learns: the sender, two random pads a transfer; the receiver, a random choice and that pad.
Costs:  3.1 MB and five rounds to set up, then 2.5 bits a transfer.
From:   hashing Ferret's correlated transfers, which breaks the correlation.
"""

import os

import numpy as np

from protocols.arrays import Array
from protocols.network.mesh import Network
from protocols.ot import base, iknp
from protocols.ot.blocks import (
    BLOCK_BYTES,
    CACHE_BLOCKS,
    Blocks,
    Hash,
    blocks_from,
    derive,
    low_bits,
    repeated,
)
from protocols.ot.channel import Channel
from protocols.ot.ferret import MESSAGE_BYTES, RESERVE, Ferret
from protocols.ot.iknp import BASE_TRANSFERS

SET_UP_BYTES = 2 * (BASE_TRANSFERS * RESERVE // 8 + MESSAGE_BYTES)  # but for the base transfers
SET_UP_ROUNDS = 5


class Transfers:
    """One party's `send` pairs with the other's `receive`. To do both at once, send first."""

    def __init__(self, network: Network) -> None:
        self.network = network
        (self.peer,) = network.peers
        self.channel = Channel(network, self.peer, self._work_ahead)
        # Having freed one large block, glibc reuses memory instead of mapping it for each array.
        np.empty(30 << 20, np.uint8)
        sent, received = self._start_first() if network.me == 0 else self._start_second()
        ours, theirs = (derive(self._seed, f"Ferret {p}") for p in (network.me, self.peer))
        self.sender = Ferret(network, self.peer, ours, sent, self.offset)
        self.receiver = Ferret(network, self.peer, theirs, received, None)

    def send(self, count: int, length: int = 1) -> tuple[Blocks, Blocks]:
        """Both pads of `count` transfers, each as (length, count) blocks."""
        zeros, ones = self.sending.pads(self.sender.take(count), length, offsets=self.offsets)
        return zeros, ones

    def receive(self, count: int, length: int = 1) -> tuple[Array, Blocks]:
        """The choices, and the chosen pads."""
        blocks = self.receiver.take(count)
        return low_bits(blocks), self.receiving.pads(blocks, length)[0]

    def flip(self, blocks: Blocks, flips: Array) -> None:
        """Where `flips` is 1, turn one of the sender's blocks into that of the other choice."""
        blocks ^= np.stack((0 * self.offset, self.offset)).take(flips, 0, mode="wrap")

    def _work_ahead(self) -> bool:
        neediest = max(self.sender, self.receiver, key=lambda ferret: ferret.shortfall)
        if needed := neediest.shortfall > 0:
            neediest.work_ahead()
        return needed

    def _start_first(self) -> tuple[Blocks, Blocks]:
        """Only one direction needs public-key operations: a few of its transfers seed the other.

        Those few go ahead, so that the two long messages are under way at the same time.
        """
        link = self.network, self.peer
        choices, keys = base.receive_keys(*link, BASE_TRANSFERS)
        self._agree_on_seed()
        few = self._send_correlated(choices, _keys_for("few", keys), BASE_TRANSFERS)
        zeros, ones = self.sending.pads(few, 1, offsets=self.offsets)[:, 0]
        received = iknp.receive_correlated(*link, zeros, ones, RESERVE)
        return self._send_correlated(choices, _keys_for("many", keys), RESERVE), received

    def _start_second(self) -> tuple[Blocks, Blocks]:
        link = self.network, self.peer
        zeros, ones = base.send_keys(*link, BASE_TRANSFERS)
        self._agree_on_seed()
        few, received = (
            iknp.receive_correlated(*link, _keys_for(use, zeros), _keys_for(use, ones), count)
            for use, count in [("few", BASE_TRANSFERS), ("many", RESERVE)]
        )
        keys = self.receiving.pads(few, 1)[0, 0]
        return self._send_correlated(low_bits(few), keys, RESERVE), received

    def _agree_on_seed(self) -> None:
        """A public seed for the hashes and the code, to which both parties add."""
        me, mine = self.network.me, os.urandom(BLOCK_BYTES)
        theirs = self.network.exchange(self.peer, mine, BLOCK_BYTES)
        self._seed = theirs + mine if me else mine + theirs
        self.sending = Hash(derive(self._seed, f"pads {me}"))
        self.receiving = Hash(derive(self._seed, f"pads {self.peer}"))

    def _send_correlated(self, choices: Array, keys: Blocks, count: int) -> Blocks:
        self.offset, sent = iknp.send_correlated(self.network, self.peer, choices, keys, count)
        self.offsets = repeated(self.offset, CACHE_BLOCKS)
        return sent


def _keys_for(purpose: str, keys: Blocks) -> Blocks:
    return blocks_from(b"".join(derive(key.tobytes(), purpose) for key in keys))
