"""An endless supply of correlated oblivious transfers, from a first few.

Holds:  RESERVE correlated transfers, with the sender's offset D.
Learns: the sender, blocks q; the receiver, t = q ^ b * D, whose low bits b are pseudorandom.
Costs:  one message of 244,800 bytes, from the sender, for every 789,564 transfers.
From:   Yang, Weng, Lan, Zhang and Wang, "Ferret" (CCS 2020): primal LPN with regular noise. The
        parameters are emp-ot's smallest set for 128-bit security, with twice its noise as a margin:
        its estimate is for dense codes. The code is public, and both parties seed it for each run.
"""

from collections.abc import Iterable
from functools import partial

import numpy as np

from protocols.arrays import Array, slices
from protocols.network.mesh import Network
from protocols.ot import halftree
from protocols.ot.blocks import BLOCK_BYTES, Blocks, Hash, blocks_from, derive, expand

# Security-critical: LPN's (n, t, k), and the weight of a row of the code.
OUTPUTS, NOISE_WEIGHT, DIMENSION, ROW_WEIGHT = 870_400, 1700, 1 << 16, 10
DEPTH = (OUTPUTS // NOISE_WEIGHT).bit_length() - 1
RESERVE = DIMENSION + NOISE_WEIGHT * DEPTH  # what one extension keeps back to start the next
YIELD = OUTPUTS - RESERVE
MESSAGE_BYTES = NOISE_WEIGHT * DEPTH * BLOCK_BYTES

GROUPS, _TREES = 17, 100  # agreed: the NOISE_WEIGHT trees, in groups that fit in cache
_ROWS_AT_ONCE = 8192  # local


class Ferret:
    """The sender passes its `offset`; both then ask for the same counts in the same order.

    `seed` is public, and new for each run and direction.
    """

    _left: int  # outputs of this extension that may still be handed out
    _ready: Blocks  # the unused outputs of the current group

    def __init__(
        self, network: Network, peer: int, seed: bytes, reserve: Blocks, offset: Blocks | None
    ) -> None:
        self._network, self._peer, self._seed, self._offset = network, peer, seed, offset
        self._hash = Hash(derive(seed, "trees"))
        groups = 1 if offset is None else GROUPS  # the receiver regrows a group when it is needed
        self._leaves = np.empty((groups, 1 << DEPTH, _TREES, 2), np.uint64)
        self._extend(reserve)

    def take(self, count: int) -> Blocks:
        """The next `count` transfers."""
        blocks = np.empty((count, 2), np.uint64)
        filled = 0
        while filled < count:
            if not self._left:
                self._extend(self._fill(np.empty((RESERVE, 2), np.uint64)))
            done = len(self._fill(blocks[filled:][: self._left]))
            filled, self._left = filled + done, self._left - done
        return blocks

    def code(self, group: int) -> Array:
        """For each of a group's outputs, the entries of the secret that it adds up."""
        return expand(derive(self._seed, f"code {group}"), (ROW_WEIGHT, _TREES << DEPTH), np.uint16)

    def _extend(self, reserve: Blocks) -> None:
        self._secret = reserve[:DIMENSION]
        transfers = reserve[DIMENSION:].reshape(GROUPS, DEPTH, _TREES, 2)
        noise: Iterable[Blocks] = self._leaves
        if self._offset is not None:
            grow = partial(halftree.grow, self._hash, self._offset)
            message = np.stack(list(map(grow, transfers, self._leaves)))
            self._network.send(self._peer, message.tobytes())
        else:
            received = self._network.receive(self._peer, MESSAGE_BYTES)
            regrow = partial(halftree.regrow, self._hash, nodes=self._leaves[0])
            noise = map(regrow, blocks_from(received).reshape(transfers.shape), transfers)
        self._groups = map(self._encode, range(GROUPS), noise)
        self._ready, self._left = reserve[:0], YIELD

    def _fill(self, blocks: Blocks) -> Blocks:
        rest = blocks
        while len(rest):
            if not len(self._ready):
                self._ready = next(self._groups)
            count = min(len(rest), len(self._ready))
            rest[:count] = self._ready[:count]
            rest, self._ready = rest[count:], self._ready[count:]
        return blocks

    def _encode(self, group: int, noise: Blocks) -> Blocks:
        """Add code times secret to the noise: a whole group at once, while the secret is cached."""
        outputs, code = noise.reshape(-1, 2), self.code(group)
        for rows in slices(len(outputs), _ROWS_AT_ONCE):
            sums = outputs[rows]
            for entries in code[:, rows]:
                sums ^= self._secret.take(entries, axis=0, mode="wrap")
        return outputs
