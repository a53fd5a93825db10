"""Getting every party's columns to the two parties that compute.

Holds:  each party, its columns.
Learns: each computing party, a uniform share modulo 256 of the indicators of every column that
        neither of the two owns. A column that one of them owns stays where it is.
Costs:  one round; for such a column, a byte for each item and value.
From:   additive sharing with one share sent as a seed, as in Corrigan-Gibbs and Boneh, "Prio"
        (NSDI 2017).
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from protocols.arrays import Array, Bools, slices
from protocols.columns import Columns
from protocols.network.mesh import Network
from protocols.ot.blocks import BLOCK_BYTES, expand

_BYTES_A_MESSAGE = 1 << 24  # agreed


@dataclass(frozen=True)
class ColumnShares:
    """One computing party's additive shares of the columns' indicators."""

    columns: Columns
    side: int  # 0 for the first computing party, and 1 for the second
    held: Bools  # see `held_by`
    dealt: dict[int, Array]  # the shares of the other parties' columns

    def indicators(self, column: int, items: slice) -> Array:
        """Values by items, in bytes."""
        if column in self.dealt:
            return self.dealt[column][:, items]
        return (self.columns.indicators(column, items) & self.held[self.side, column]).view("u1")


def held_by(columns: Columns, computing: Sequence[int]) -> Bools:
    """By side and column: whether that side has a share of it that need not be 0."""
    return np.stack([columns.owners != other for other in reversed(computing)])


def deal(network: Network, computing: Sequence[int], columns: Columns) -> dict[int, Array]:
    """A computing party's shares of the other parties' columns. Those parties get nothing."""
    (first, second), me = computing, network.me
    dealt = {}
    for column in np.flatnonzero(held_by(columns, computing).all(axis=0)).tolist():
        owner, width = int(columns.owners[column]), int(columns.widths[column])
        if me in computing:
            dealt[column] = np.empty((width, columns.items), np.uint8)
        for items in slices(columns.items, _BYTES_A_MESSAGE // width):
            shape = width, items.stop - items.start
            if me == owner:
                seed = os.urandom(BLOCK_BYTES)
                network.send(first, seed)
                masked: Array = columns.indicators(column, items) - expand(seed, shape, np.uint8)
                network.send(second, masked.tobytes())
            elif me == first:
                seed = network.receive(owner, BLOCK_BYTES)
                dealt[column][:, items] = expand(seed, shape, np.uint8)
            elif me == second:
                message = network.receive(owner, shape[0] * shape[1])
                dealt[column][:, items] = np.frombuffer(message, np.uint8).reshape(shape)
    return dealt
