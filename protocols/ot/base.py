"""Base oblivious transfers on random keys.

Holds:  nothing.
Learns: the sender, two random keys a transfer; the receiver, a random choice and that key.
Costs:  two rounds, and 32 bytes and one scalar multiplication a party for each transfer.
From:   Chou and Orlandi, "The simplest protocol for oblivious transfer" (Latincrypt 2015), in
        libsodium's prime-order Ed25519 group. Each key also hashes the transfer's index.
"""

import hashlib
import os

import numpy as np
from nacl import bindings as sodium
from nacl.exceptions import CryptoError

from protocols.arrays import Array
from protocols.network.mesh import Network
from protocols.ot.blocks import BLOCK_BYTES, Blocks, blocks_from, random_array

_POINT_BYTES = 32
_OUTSIDE = "a point outside the group"  # local
_times = sodium.crypto_scalarmult_ed25519_noclamp  # refuses points outside the group
_times_generator = sodium.crypto_scalarmult_ed25519_base_noclamp


def send_keys(network: Network, peer: int, count: int) -> tuple[Blocks, Blocks]:
    """Both keys of each transfer."""
    secret = _random_scalar()
    offer = _times_generator(secret)
    answers = network.exchange(peer, offer, count * _POINT_BYTES)
    offset = _times(secret, offer)
    zeros, ones = [], []
    try:
        for index in range(count):
            answer = answers[index * _POINT_BYTES : (index + 1) * _POINT_BYTES]
            shared = _times(secret, answer)
            zeros.append(_key(index, offer, answer, shared))
            ones.append(_key(index, offer, answer, sodium.crypto_core_ed25519_sub(shared, offset)))
    except CryptoError:
        raise network.malformed(peer, _OUTSIDE) from None
    return blocks_from(b"".join(zeros)), blocks_from(b"".join(ones))


def receive_keys(network: Network, peer: int, count: int) -> tuple[Array, Blocks]:
    """Random choices, and the key that each chose."""
    choices = random_array((count,), np.uint8) & 1
    secrets = [_random_scalar() for _ in range(count)]
    points = [_times_generator(secret) for secret in secrets]
    offer = network.receive(peer, _POINT_BYTES)
    # An offer with a part of small order would show in the answers that it was added to.
    if not sodium.crypto_core_ed25519_is_valid_point(offer):
        raise network.malformed(peer, _OUTSIDE)
    answers = [
        (point, sodium.crypto_core_ed25519_add(point, offer))[choice]
        for point, choice in zip(points, choices, strict=True)
    ]
    network.send(peer, b"".join(answers))
    keys = [_key(i, offer, answers[i], _times(secrets[i], offer)) for i in range(count)]
    return choices, blocks_from(b"".join(keys))


def _random_scalar() -> bytes:
    return sodium.crypto_core_ed25519_scalar_reduce(os.urandom(64))


def _key(index: int, offer: bytes, answer: bytes, shared: bytes) -> bytes:
    transcript = index.to_bytes(4, "little") + offer + answer + shared
    return hashlib.blake2b(transcript, digest_size=BLOCK_BYTES, person=b"base transfer").digest()
