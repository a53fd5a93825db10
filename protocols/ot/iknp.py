"""Correlated oblivious transfers from 127 base transfers in the opposite direction.

Holds:  the sender, one key of each base transfer; the receiver, both.
Learns: the sender, an offset D and blocks q; the receiver, t = q ^ b * D for random bits b.
Costs:  one message, of 127 bits a transfer.
From:   Ishai, Kilian, Nissim and Petrank, "Extending oblivious transfers efficiently" (Crypto
        2003). As is usual for Ferret, D's low bit is 1 and q's is 0, so t's low bit is b.
"""

import numpy as np

from protocols.arrays import Array
from protocols.network.mesh import Network
from protocols.ot.blocks import Blocks, expand, random_array

BASE_TRANSFERS = 127


def send_correlated(
    network: Network, peer: int, choices: Array, keys: Blocks, count: int
) -> tuple[Blocks, Blocks]:
    """The offset D, and `count` blocks q."""
    words = -(-count // 64)
    rows = _keystreams(keys, words)
    message = network.receive(peer, BASE_TRANSFERS * words * 8)
    rows[1:] ^= np.frombuffer(message, np.uint64).reshape(-1, words) * choices[:, None]
    offset = np.packbits(np.insert(choices, 0, 1), bitorder="little").view(np.uint64)
    return offset, transpose(rows)[:count]


def receive_correlated(
    network: Network, peer: int, zeros: Blocks, ones: Blocks, count: int
) -> Blocks:
    words = -(-count // 64)
    rows = _keystreams(zeros, words)
    rows[0] = random_array((words,))
    network.send(peer, (rows[1:] ^ _keystreams(ones, words)[1:] ^ rows[0]).tobytes())
    return transpose(rows)[:count]


def _keystreams(keys: Blocks, words: int) -> Array:
    """A row of zeros, then a row for each key."""
    streams = [expand(key.tobytes(), (words,)) for key in keys]
    return np.stack([np.zeros(words, np.uint64), *streams])


def transpose(rows: Array) -> Blocks:
    """The columns of 128 rows of bits, by swapping ever smaller squares across the diagonal."""
    words = rows.shape[1]
    for span in (32, 16, 8, 4, 2, 1):
        pairs = rows.reshape(-1, 2, span, words)
        upper, lower = pairs[:, 0], pairs[:, 1]
        moving = ((upper >> span) ^ lower) & ((2**64 - 1) // (2**span + 1))
        lower ^= moving
        upper ^= moving << span
    return np.stack([rows[:64].ravel(), rows[64:].ravel()], axis=1)
