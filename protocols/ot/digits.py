"""Shares of small functions of two private 4-bit digits.

Holds:  each party, n digits. Public: up to eight symmetric functions from two digits to a bit.
Learns: each party, uniform XOR shares of every function of every pair of digits.
Costs:  two rounds; for each pair, four random transfers, four bits, and 16 bits a function.
From:   Naor and Pinkas, "Oblivious transfer and polynomial evaluation" (STOC 1999). One party
        offers a function's values on all 16 digits, each masked by the four pads that its digit
        selects. Pads are long enough to give each value bits of its own, so they need no further
        hashing. Each party offers for half of the pairs.
"""

import numpy as np

from protocols.arrays import Array
from protocols.ot.blocks import random_array
from protocols.ot.rings import Ring
from protocols.ot.transfers import Transfers
from protocols.packing import pack, packed_size, unpack

DIGIT_BITS = 4
_TABLES = Ring(1 << DIGIT_BITS)
_DIGITS_WITH_BIT = np.array([[0xAAAA], [0xCCCC], [0xF0F0], [0xFF00]], np.uint16)
_ALL_DIGITS = np.uint16(0xFFFF)


def digit_bits(digits: Array) -> Array:
    """With a new second-to-last axis for the four bits. Only each entry's low bit counts."""
    return digits[..., None, :] >> np.arange(DIGIT_BITS, dtype=np.uint8)[:, None]


def evaluate(transfers: Transfers, functions: Array, digits: Array) -> Array:
    """Bit b of `functions[f, a]`, a uint16, is function f of the digits a and b."""
    network, peer, height = transfers.network, transfers.peer, len(functions)
    in_order = slice(None, None, -1 if network.me else 1)
    offered, chosen = np.array_split(digits, 2)[in_order]
    zeros, ones = (_draw(pads, height) for pads in transfers.send(DIGIT_BITS * len(offered)))
    choices, pads = transfers.receive(DIGIT_BITS * len(chosen))

    message = pack(digit_bits(chosen).ravel() ^ choices, 1)
    reply = network.exchange(peer, message, packed_size(DIGIT_BITS * len(offered), 1))
    flips = unpack(reply, (DIGIT_BITS, len(offered)), 1)

    masks = zeros ^ ((zeros ^ ones) & (_DIGITS_WITH_BIT ^ flips * _ALL_DIGITS))
    kept = random_array((height, len(offered)), np.uint8) & 1
    tables = functions.take(offered, axis=1) ^ kept * _ALL_DIGITS ^ _combined(masks)
    shape = height, len(chosen)
    reply = network.exchange(peer, _TABLES.pack(tables), _TABLES.packed_size(shape))

    read = (unpack(reply, shape, _TABLES.width) ^ _combined(_draw(pads, height))) >> chosen
    return np.hstack([kept, read.astype(np.uint8) & 1][in_order])


def _draw(pads: Array, height: int) -> Array:
    return _TABLES.draw(pads, height).reshape(height, DIGIT_BITS, pads.shape[1] // DIGIT_BITS)


def _combined(pads: Array) -> Array:
    return np.bitwise_xor.reduce(pads, axis=1)
