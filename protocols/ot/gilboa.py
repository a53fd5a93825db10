"""Shares of products modulo a Mersenne prime, whose factors the two parties hold.

Holds:  each party, factors x and vectors y.
Learns: each party, a uniform share of x0 * y1 + x1 * y0.
Costs:  one round; modulo 2^q - 1, 2q transfers that each carry a vector.
From:   Gilboa, "Two party RSA key generation" (Crypto 1999): x * y is the sum of x's bits times
        the doublings of y. Modulo a Mersenne prime, doubling is a rotation, and q random bits are
        within 2^-q of uniform.
"""

import numpy as np

from protocols.arrays import Array
from protocols.ot.blocks import Blocks
from protocols.ot.products import cross_terms
from protocols.ot.rings import Ring
from protocols.ot.transfers import Transfers
from protocols.packing import pack, packed_size, unpack

EXPONENTS = (89, 107)  # the Mersenne primes whose halves can be summed q times in an int64
_ELEMENTS_AT_ONCE = 1 << 13  # agreed: bounds memory and the size of a message


class Mersenne(Ring):
    """The integers modulo 2^width - 1. Arrays hold all low halves, then all high halves."""

    @property
    def dtype(self) -> np.dtype[np.integer]:
        return np.dtype(np.int64)

    @property
    def halves(self) -> tuple[int, int]:
        return self.width - self.width // 2, self.width // 2

    def draw(self, pads: Blocks, elements: int) -> Array:
        return self._trim(*np.split(super().draw(pads, elements), 2))

    def packed_size(self, shape: tuple[int, ...]) -> int:
        return sum(packed_size(shape[0] * shape[1] // 2, bits) for bits in self.halves)

    def pack(self, values: Array) -> bytes:
        (low, high), (low_bits, high_bits) = np.split(values, 2), self.halves
        for _ in range(2):  # the second pass carries what the first folded back
            high = high + (low >> low_bits)
            low = (low & (1 << low_bits) - 1) + (high >> high_bits)
            high &= (1 << high_bits) - 1
        return pack(low, low_bits) + pack(high, high_bits)

    def unpack(self, data: memoryview, shape: tuple[int, ...]) -> Array:
        (low_bits, high_bits), half = self.halves, (shape[0] // 2, shape[1])
        cut = packed_size(half[0] * half[1], low_bits)
        halves = unpack(data[:cut], half, low_bits), unpack(data[cut:], half, high_bits)
        return np.concatenate(halves).view(np.int64)

    def split(self, integers: Array) -> tuple[Array, Array]:
        low_bits = self.halves[0]
        low, high = integers & (1 << low_bits) - 1, integers >> low_bits
        return low.astype(np.int64), high.astype(np.int64)

    def bits(self, integers: Array) -> Array:
        halves = zip(self.split(integers), self.halves, strict=True)
        return np.concatenate([half >> np.arange(bits)[:, None] for half, bits in halves]) & 1

    def doublings(self, integers: Array) -> Array:
        """From (elements, n) integers to (2 * elements, width, n) halves."""
        low_bits, high_bits = self.halves
        low, high = (half[:, None] for half in self.split(integers))
        steps = np.arange(high_bits + 1)[:, None]
        runs = []
        for _ in range(2):  # a rotation moves at most one half's bits at once
            runs.append(
                self._trim(
                    low << steps | high >> (high_bits - steps),
                    high << steps | low >> (low_bits - steps),
                )
            )
            low, high = np.split(runs[-1][:, -1:], 2)
        return np.concatenate([runs[0], runs[1][:, 1:]], axis=1)

    def _trim(self, low: Array, high: Array) -> Array:
        low_bits, high_bits = self.halves
        return np.concatenate([low & (1 << low_bits) - 1, high & (1 << high_bits) - 1])


def cross_products(transfers: Transfers, prime: int, factors: Array, vectors: Array) -> Array:
    """`factors` has n and `vectors` (elements, n) Python integers, all below `prime`."""
    ring = Mersenne(prime.bit_length())
    if ring.width not in EXPONENTS or prime & (prime + 1):
        raise ValueError(f"Products need a prime 2^q - 1 with q in {EXPONENTS}.")
    shares = np.empty(vectors.shape, object)
    height = min(len(vectors), _ELEMENTS_AT_ONCE)
    length = _ELEMENTS_AT_ONCE // height
    for top in range(0, len(vectors), height):
        for left in range(0, len(factors), length):
            part = slice(top, top + height), slice(left, left + length)
            doublings = ring.doublings(vectors[part])
            bits = ring.bits(factors[part[1]]).ravel()
            terms = cross_terms(transfers, ring, bits, doublings.reshape(len(doublings), -1))
            low, high = np.split(terms.reshape(doublings.shape).sum(axis=1).astype(object), 2)
            shares[part] = (low + (high << ring.halves[0])) % prime
    return shares
