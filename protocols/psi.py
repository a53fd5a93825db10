"""Private set intersection.

Holds:  each party, a set of byte strings.
Learns: each party, which of its own strings the other holds too, and how many the other has.
Costs:  two rounds; for each string, 48 bytes and a scalar multiplication on each side.
From:   Meadows (S&P 1986) and Huberman, Franklin and Hogg (EC 1999): H(x)^ab = H(x)^ba, on X25519.
        H is libsodium's Elligator 2 map. A bare hash would land on the curve or on its twist,
        and which of the two would show through the mask.
"""

import hashlib
import os
from collections.abc import Sequence

import gmpy2
import numpy as np
from nacl import bindings as sodium
from nacl.exceptions import CryptoError

from protocols.arrays import Bools
from protocols.network.frames import MAX_PAYLOAD
from protocols.network.mesh import Network

_POINT_BYTES, _TAG_BYTES = 32, 16
_FIELD = 2**255 - 19
MAX_ITEMS = MAX_PAYLOAD // _POINT_BYTES
BYTES_AN_ITEM = _POINT_BYTES + _TAG_BYTES


def intersect(network: Network, peer: int, items: Sequence[bytes]) -> Bools:
    secret = os.urandom(32)
    masked = [sodium.crypto_scalarmult(secret, _hash_to_curve(item)) for item in items]
    order = sorted(range(len(items)), key=masked.__getitem__)  # hides the order of our own list
    received = network.exchange(peer, b"".join(masked[index] for index in order))
    if len(received) % _POINT_BYTES:
        raise network.malformed(peer)
    try:
        theirs = [
            _tag(sodium.crypto_scalarmult(secret, point)) for point in _cut(received, _POINT_BYTES)
        ]
    except CryptoError:
        raise network.malformed(peer, "a point outside the group") from None
    ours = network.exchange(peer, b"".join(theirs), len(items) * _TAG_BYTES)
    held = set(theirs)
    common = np.zeros(len(items), bool)
    common[order] = [tag in held for tag in _cut(ours, _TAG_BYTES)]
    return common


def equal(network: Network, peer: int, digest: bytes) -> bool:
    """Whether both hold the same string. Unlike a hash, it gives no means to try guesses."""
    return bool(intersect(network, peer, [digest])[0])


def _hash_to_curve(item: bytes) -> bytes:
    digest = hashlib.blake2b(item, digest_size=32, person=b"intersection").digest()
    y = int.from_bytes(sodium.crypto_core_ed25519_from_uniform(digest), "little") % 2**255
    return int(gmpy2.divm(1 + y, 1 - y, _FIELD)).to_bytes(_POINT_BYTES, "little")  # RFC 7748, 4.1


def _tag(point: bytes) -> bytes:
    return hashlib.blake2b(point, digest_size=_TAG_BYTES).digest()


def _cut(data: bytes, size: int) -> list[bytes]:
    return [data[start : start + size] for start in range(0, len(data), size)]
