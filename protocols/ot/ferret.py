"""An endless supply of correlated oblivious transfers, from a first few.

Holds:  RESERVE correlated transfers, with the sender's offset D.
Learns: the sender, blocks q; the receiver, t = q ^ b * D, whose low bits b are pseudorandom.
Costs:  one message of 136,000 bytes, from the sender, for every 796,364 transfers.
From:   Yang, Weng, Lan, Zhang and Wang, "Ferret" (CCS 2020): primal LPN with regular noise, and
        a fixed public code. The parameters are emp-ot's smallest set for 128-bit security.
"""

from collections.abc import Iterable
from functools import cache, partial

import numpy as np

from protocols.arrays import Array
from protocols.network.mesh import Network
from protocols.ot import halftree
from protocols.ot.blocks import BLOCK_BYTES, Blocks, Hash, blocks_from, expand

# Security-critical: LPN's (n, t, k), and the weight of a row of the code.
OUTPUTS, NOISE_WEIGHT, DIMENSION, ROW_WEIGHT = 870_400, 850, 1 << 16, 10
DEPTH = (OUTPUTS // NOISE_WEIGHT).bit_length() - 1
RESERVE = DIMENSION + NOISE_WEIGHT * DEPTH  # what one extension keeps back to start the next

_GROUPS, _TREES = 17, 50  # agreed: the NOISE_WEIGHT trees, in groups that fit in cache
_ROWS_AT_ONCE = 2048  # local


class Ferret:
    """The sender passes its `offset`; both then ask for the same counts in the same order."""

    _left: int  # outputs of this extension that may still be handed out
    _noise: Blocks  # with `_code`, the unused rows of the current group
    _code: Array

    def __init__(
        self, network: Network, peer: int, hash_: Hash, reserve: Blocks, offset: Blocks | None
    ) -> None:
        self._network, self._peer, self._hash, self._offset = network, peer, hash_, offset
        groups = 1 if offset is None else _GROUPS  # the receiver regrows a group when it is needed
        self._leaves = np.empty((groups, 1 << DEPTH, _TREES, 2), np.uint64)
        self._extend(reserve)

    def take(self, count: int) -> Blocks:
        blocks = np.empty((count, 2), np.uint64)
        filled = 0
        while filled < count:
            if not self._left:
                self._extend(self._encode(np.empty((RESERVE, 2), np.uint64)))
            done = len(self._encode(blocks[filled:][: self._left]))
            filled, self._left = filled + done, self._left - done
        return blocks

    def _extend(self, reserve: Blocks) -> None:
        self._secret = reserve[:DIMENSION].view(np.complex128).ravel()  # a block an element
        transfers = reserve[DIMENSION:].reshape(_GROUPS, DEPTH, _TREES, 2)
        noise: Iterable[Blocks] = self._leaves
        if self._offset is not None:
            grow = partial(halftree.grow, self._hash, self._offset)
            message = np.stack(list(map(grow, transfers, self._leaves)))
            self._network.send(self._peer, message.tobytes())
        else:
            received = self._network.receive(self._peer, NOISE_WEIGHT * DEPTH * BLOCK_BYTES)
            regrow = partial(halftree.regrow, self._hash, nodes=self._leaves[0])
            noise = map(regrow, blocks_from(received).reshape(transfers.shape), transfers)
        self._groups = enumerate(noise)
        self._noise, self._left = reserve[:0], OUTPUTS - RESERVE

    def _encode(self, blocks: Blocks) -> Blocks:
        """Fill `blocks` with the next rows of code times secret, plus noise."""
        rest = blocks
        while len(rest):
            if not len(self._noise):
                group, leaves = next(self._groups)
                self._code, self._noise = code(group), leaves.reshape(-1, 2)
            count = min(len(rest), len(self._noise), _ROWS_AT_ONCE)
            terms = self._secret.take(self._code[:, :count], mode="clip").view(np.uint64)
            np.bitwise_xor.reduce(terms, out=rest[:count].reshape(-1))
            rest[:count] ^= self._noise[:count]
            rest, self._code, self._noise = rest[count:], self._code[:, count:], self._noise[count:]
        return blocks


@cache
def code(group: int) -> Array:
    """For each of a group's outputs, the entries of the secret that it adds up. It is public."""
    return expand(b"cctree LPN code" + bytes([group]), (ROW_WEIGHT, _TREES << DEPTH), np.uint16)
