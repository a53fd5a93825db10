"""Shares of the sender's truth tables, read at the receiver's 4-bit digit.

Holds:  the receiver, a digit; the sender, up to eight tables of 16 bits.
Learns: each party, a uniform XOR share of every table's entry at that digit.
Costs:  two rounds; four random transfers, four bits, and 16 bits a table.
From:   Naor and Pinkas, "Oblivious transfer and polynomial evaluation" (STOC 1999): an entry is
        masked by the four pads that its index selects. Pads are long enough to give each entry
        bits of its own, so they need no further hashing.
"""

import numpy as np

from protocols.arrays import Array
from protocols.ot.blocks import random_array
from protocols.ot.rings import Ring
from protocols.ot.transfers import Transfers
from protocols.packing import pack, packed_size, unpack

DIGIT_BITS = 4
_TABLES = Ring(1 << DIGIT_BITS)
_ENTRIES_WITH_BIT = np.array([[0xAAAA], [0xCCCC], [0xF0F0], [0xFF00]], np.uint16)
_ALL_ENTRIES = np.uint16(0xFFFF)


def offer_tables(transfers: Transfers, tables: Array) -> Array:
    """`tables` is (tables of a digit, digits), in uint16 with entry j in bit j."""
    network, (height, count) = transfers.network, tables.shape
    zeros, ones = (_draw(pad, height) for pad in transfers.send(DIGIT_BITS * count))
    received = network.receive(transfers.peer, packed_size(DIGIT_BITS * count, 1))
    flips = unpack(received, (DIGIT_BITS, count), 1)
    pads = zeros ^ ((zeros ^ ones) & (_ENTRIES_WITH_BIT ^ flips * _ALL_ENTRIES))
    share = random_array(tables.shape, np.uint8) & 1
    masked = tables ^ share * _ALL_ENTRIES ^ np.bitwise_xor.reduce(pads, axis=1)
    network.send(transfers.peer, _TABLES.pack(masked))
    return share


def read_tables(transfers: Transfers, digits: Array, height: int) -> Array:
    network, shape = transfers.network, (height, len(digits))
    choices, pads = transfers.receive(DIGIT_BITS * len(digits))
    bits = digits >> np.arange(DIGIT_BITS, dtype=np.uint8)[:, None]
    network.send(transfers.peer, pack(bits.ravel() ^ choices, 1))
    pad = np.bitwise_xor.reduce(_draw(pads, height), axis=1)
    masked = unpack(network.receive(transfers.peer, _TABLES.packed_size(shape)), shape, 16)
    return ((masked ^ pad) >> digits).astype(np.uint8) & 1


def _draw(pads: Array, height: int) -> Array:
    return _TABLES.draw(pads, height).reshape(height, DIGIT_BITS, -1)
