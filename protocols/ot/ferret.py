"""An endless supply of correlated oblivious transfers, from a first few.

Holds:  RESERVE correlated transfers, with the sender's offset D.
Learns: the sender, blocks q; the receiver, t = q ^ b * D, whose low bits b are pseudorandom.
Costs:  one message of 136,000 bytes, from the sender, for every 796,364 transfers.
From:   Yang, Weng, Lan, Zhang and Wang, "Ferret" (CCS 2020): primal LPN with regular noise, and
        a fixed public code. The parameters are emp-ot's smallest set for 128-bit security.
"""

from functools import cache

import numpy as np

from protocols.arrays import Array
from protocols.network.mesh import Network
from protocols.ot import halftree
from protocols.ot.blocks import BLOCK_BYTES, Blocks, Hash, blocks_from, expand

# Security-critical: LPN's (n, t, k), and the weight of a row of the code.
OUTPUTS, NOISE_WEIGHT, DIMENSION, ROW_WEIGHT = 870_400, 850, 1 << 16, 10
DEPTH = (OUTPUTS // NOISE_WEIGHT).bit_length() - 1
RESERVE = DIMENSION + NOISE_WEIGHT * DEPTH  # what one extension keeps back to start the next

_GROUPS, _TREES = 17, 50  # agreed: how the NOISE_WEIGHT trees are laid out
_ROWS_AT_ONCE = 2048  # local


class Ferret:
    """The sender passes its `offset`; both then ask for the same counts in the same order."""

    def __init__(
        self, network: Network, peer: int, hash_: Hash, reserve: Blocks, offset: Blocks | None
    ) -> None:
        self._network, self._peer, self._hash, self._offset = network, peer, hash_, offset
        self._noise = np.empty((_GROUPS, 1 << DEPTH, _TREES, 2), np.uint64)
        self._extend(reserve)

    def take(self, count: int) -> Blocks:
        blocks = np.empty((count, 2), np.uint64)
        filled = 0
        while filled < count:
            if self._used == OUTPUTS - RESERVE:
                self._extend(self._encode(np.empty((RESERVE, 2), np.uint64)))
            filled += len(self._encode(blocks[filled:][: OUTPUTS - RESERVE - self._used]))
        return blocks

    def _extend(self, reserve: Blocks) -> None:
        self._secret = reserve[:DIMENSION].view(np.complex128).ravel()  # a block an element
        self._used = 0
        transfers = reserve[DIMENSION:].reshape(_GROUPS, DEPTH, _TREES, 2)
        if self._offset is not None:
            message = halftree.grow(self._hash, self._offset, transfers, self._noise)
            self._network.send(self._peer, message.tobytes())
        else:
            received = self._network.receive(self._peer, NOISE_WEIGHT * DEPTH * BLOCK_BYTES)
            message = blocks_from(received).reshape(transfers.shape)
            halftree.regrow(self._hash, message, transfers, self._noise)

    def _encode(self, blocks: Blocks) -> Blocks:
        """Fill `blocks` with the next rows of code times secret, plus noise."""
        code, noise = _code(), self._noise.reshape(-1, 2)
        for start in range(0, len(blocks), _ROWS_AT_ONCE):
            part = blocks[start : start + _ROWS_AT_ONCE]
            rows = slice(self._used, self._used + len(part))
            terms = self._secret.take(code[:, rows], mode="clip").view(np.uint64)
            np.bitwise_xor.reduce(terms, out=part.reshape(-1))
            part ^= noise[rows]
            self._used = rows.stop
        return blocks


@cache
def _code() -> Array:
    """For each output, the entries of the secret that it adds up. Public, and the same for all."""
    return expand(b"cctree LPN code.", (ROW_WEIGHT, OUTPUTS), np.uint16)
