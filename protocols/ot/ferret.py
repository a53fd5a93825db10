"""An endless supply of correlated oblivious transfers, from a first few.

Holds:  RESERVE correlated transfers, with the sender's offset D.
Learns: the sender, blocks q; the receiver, t = q ^ b * D, whose low bits b are pseudorandom.
Costs:  one message of 244,800 bytes, from the sender, for every 789,564 transfers.
From:   Yang, Weng, Lan, Zhang and Wang, "Ferret" (CCS 2020): primal LPN with regular noise. The
        parameters are emp-ot's smallest set for 128-bit security, with twice its noise as a margin:
        its estimate is for dense codes. The code is public, and both parties seed it for each run.
"""

from collections.abc import Iterable, Iterator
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
_GROUP_ROWS = _TREES << DEPTH
_ROWS_AT_ONCE = 6400  # local
_LEAST_AHEAD = 1 << 17  # local: the first layers of a run are small, and leave most time to spare


class Ferret:
    """The sender passes its `offset`; both then ask for the same counts in the same order.

    `seed` is public, and new for each run and direction.
    """

    def __init__(
        self, network: Network, peer: int, seed: bytes, reserve: Blocks, offset: Blocks | None
    ) -> None:
        self._network, self._peer, self._seed, self._offset = network, peer, seed, offset
        self._hash = Hash(derive(seed, "trees"))
        self._outputs = np.empty((OUTPUTS, 2), np.uint64)
        self._largest = _LEAST_AHEAD  # of the counts asked for
        self._made = self._taken = 0  # of this extension's outputs
        self._extend(reserve)

    @property
    def shortfall(self) -> int:
        """How many more transfers are worth making ahead: enough for the largest count so far."""
        return min(self._taken + self._largest, OUTPUTS) - self._made

    def work_ahead(self) -> None:
        """Make a few of the `shortfall`. It needs no message, and changes no output."""
        self._made = next(self._making)

    def take(self, count: int) -> Blocks:
        """The next `count` transfers."""
        self._largest = max(self._largest, count)
        blocks, filled = np.empty((count, 2), np.uint64), 0
        while filled < count:
            if self._taken == YIELD:
                self._extend(self._up_to(OUTPUTS)[YIELD:].copy())
            start, self._taken = self._taken, min(self._taken + count - filled, YIELD)
            made = self._up_to(self._taken)[start:]
            blocks[filled : filled + len(made)] = made
            filled += len(made)
        return blocks

    def code(self, group: int) -> Array:
        """For each of a group's outputs, the entries of the secret that it adds up."""
        return expand(derive(self._seed, f"code {group}"), (ROW_WEIGHT, _GROUP_ROWS), np.uint16)

    def _extend(self, reserve: Blocks) -> None:
        transfers = reserve[DIMENSION:].reshape(GROUPS, DEPTH, _TREES, 2)
        leaves = self._outputs.reshape(GROUPS, 1 << DEPTH, _TREES, 2)
        noise: Iterable[Blocks] = leaves
        if self._offset is not None:
            grow = partial(halftree.grow, self._hash, self._offset)
            sums = list(map(grow, transfers, leaves, strict=True))
            self._network.send(self._peer, np.stack(sums).tobytes())
        else:  # the receiver regrows a group when it is needed
            message = blocks_from(self._network.receive(self._peer, MESSAGE_BYTES))
            regrow = partial(halftree.regrow, self._hash)
            noise = map(regrow, message.reshape(transfers.shape), transfers, leaves, strict=True)
        self._made = self._taken = 0
        self._making: Iterator[int] = self._encode(reserve[:DIMENSION], noise)

    def _up_to(self, end: int) -> Blocks:
        """Whole groups are made at once, while the secret is in cache."""
        if self._made < end:
            while self._made < end or self._made % _GROUP_ROWS:
                self.work_ahead()
        return self._outputs[:end]

    def _encode(self, secret: Blocks, noise: Iterable[Blocks]) -> Iterator[int]:
        """Add code times secret to the noise, in place. Yields how many outputs are done."""
        for group, leaves in enumerate(noise):
            outputs, code = leaves.reshape(-1, 2), self.code(group)
            for rows in slices(_GROUP_ROWS, _ROWS_AT_ONCE):
                sums = outputs[rows]
                for entries in code[:, rows]:
                    sums ^= secret.take(entries, axis=0, mode="wrap")
                yield group * _GROUP_ROWS + rows.stop
