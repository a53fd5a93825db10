"""Keys that two parties have in common for every value of an item but the one that it has.

Holds:  each party, XOR shares of one-hot vectors. If one party knows them, the other's share is 0.
Learns: each party, a key for every entry. The two parties' keys are equal where the entry is 0.
        Where it is 1, a party that holds a share knows nothing of the other's key.
Costs:  one round; for each entry and each party that holds a share, one transfer and one bit.
From:   a punctured pseudorandom function, as in Boyle et al., "Efficient two-round OT extension and
        silent non-interactive secure computation" (CCS 2019). A column has few values, so each
        key comes from a transfer of its own and not from a tree. The receiver chooses by its
        share, and the sender takes the key that its own share would have chosen.
"""

import os
from collections.abc import Sequence

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from protocols.arrays import Array, Bools
from protocols.ot.blocks import BLOCK_BYTES, Blocks
from protocols.ot.transfers import Transfers
from protocols.packing import pack, packed_size, unpack


def punctured_keys(transfers: Transfers, shares: Sequence[Array], held: Bools) -> list[Blocks]:
    """The keys for several flat arrays of shares. `held` is by party and array."""
    me = transfers.network.me
    offered, chosen = (np.flatnonzero(held[party]).tolist() for party in (1 - me, me))
    offers = [transfers.sender.take(len(shares[index])) for index in offered]
    keys, message = {}, []
    for index in chosen:
        choices, pads = transfers.receive(len(shares[index]))
        keys[index] = pads[0]
        message.append(pack(shares[index] ^ choices, 1))
    size = sum(packed_size(len(shares[index]), 1) for index in offered)
    reply = memoryview(transfers.network.exchange(transfers.peer, b"".join(message), size))
    for index, blocks in zip(offered, offers, strict=True):
        count = len(shares[index])
        flips, reply = reply[: packed_size(count, 1)], reply[packed_size(count, 1) :]
        transfers.flip(blocks, (unpack(flips, (count,), 1) ^ shares[index]) & 1)
        blocks[:] = transfers.sending.pads(blocks, 1)[0, 0]
        if index in keys:
            blocks ^= keys[index]
        keys[index] = blocks
    return [keys[index] for index in range(len(shares))]


class Pads:
    """Stretches keys into pads: AES(key) ^ key, under a public AES key that is new for each call.

    That is the hash of Guo, Katz, Wang, Weng and Yu, "Better concrete security for half-gates
    garbling" (Crypto 2020). Both parties make the same calls, so equal keys give equal pads.
    """

    def __init__(self, transfers: Transfers) -> None:
        ours = os.urandom(BLOCK_BYTES)
        theirs = transfers.network.exchange(transfers.peer, ours, BLOCK_BYTES)
        seed = bytes(one ^ other for one, other in zip(ours, theirs, strict=True))
        self._tweaks = Cipher(algorithms.AES(seed), modes.CTR(bytes(BLOCK_BYTES))).encryptor()

    def draw(self, keys: Blocks) -> Array:
        """Sixteen new bytes for each key."""
        tweak = self._tweaks.update(bytes(BLOCK_BYTES))
        output = np.empty((len(keys) + 1, 2), np.uint64)  # OpenSSL asks for a block to spare
        aes = Cipher(algorithms.AES(tweak), modes.ECB()).encryptor()
        aes.update_into(keys.data.cast("B"), output.data.cast("B"))
        pads = output[:-1]
        pads ^= keys
        return pads.view(np.uint8)
