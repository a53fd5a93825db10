"""Shares of D times a vector that is 1 at one random place in every 2^depth, and 0 elsewhere.

Holds:  `depth` correlated transfers a tree, with the sender's offset D.
Learns: the sender, all leaves v; the receiver, the same but for one leaf a tree, which is v ^ D.
Costs:  one message, of a block for each level of each tree.
From:   Guo, Yang, Wang, Zhang, Xie, Zhang and Liu, "Half-tree" (Eurocrypt 2023), section 4.1.
        A node x has children x ^ H(x) and H(x), so every level of a tree adds up to D.

Many trees grow side by side. Their leaves are (2^depth, trees, 2), and their transfers and messages
(depth, trees, 2).
"""

import numpy as np

from protocols.ot.blocks import Blocks, Hash, low_bits, random_array, repeated

_xor = np.bitwise_xor.reduce
_WITHOUT_LOW_BIT = np.array([2**64 - 2, 2**64 - 1], np.uint64)


def grow(hash_: Hash, offset: Blocks, transfers: Blocks, nodes: Blocks) -> Blocks:
    """Fill `nodes` with the sender's leaves. The message is each level's left half, masked."""
    nodes[0] = random_array(nodes[0].shape)
    nodes[1] = nodes[0] ^ offset
    message = transfers.copy()
    for level, left_sum in enumerate(message):
        if level:
            _branch(hash_, nodes, level)
        left_sum ^= _xor(nodes[: 1 << level])
    _clear_low_bits(nodes)
    return message


def regrow(hash_: Hash, message: Blocks, transfers: Blocks, nodes: Blocks) -> Blocks:
    """Fill `nodes` with the receiver's leaves. A transfer's choice says which half it unmasks.

    On each level one node is off by D, so its children come out wrong by the same amount, but for
    that D. The unmasked sum corrects both, and leaves D on the side that was not chosen.
    """
    sums, trees = message ^ transfers, np.arange(nodes.shape[1])
    unchosen = 1 - low_bits(transfers).astype(np.intp)
    nodes[:2], off = sums[0], unchosen[0]
    for level in range(1, len(sums)):
        _branch(hash_, nodes, level)
        halves = nodes[: 2 << level].reshape(2, 1 << level, -1, 2)
        halves[:, off, trees] ^= sums[level] ^ _xor(halves[0])
        off += unchosen[level] << level
    _clear_low_bits(nodes)
    nodes[off, trees, 0] |= 1
    return nodes


def _branch(hash_: Hash, nodes: Blocks, level: int) -> None:
    parents = nodes[: 1 << level]
    parents ^= hash_.circular(parents, out=nodes[1 << level : 2 << level])


def _clear_low_bits(nodes: Blocks) -> None:
    nodes &= repeated(_WITHOUT_LOW_BIT, nodes.shape[1])
