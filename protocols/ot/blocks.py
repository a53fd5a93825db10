"""128-bit blocks, held as pairs of uint64, and what AES makes of them."""

import hashlib
import math
import os

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from numpy.typing import DTypeLike, NDArray

from protocols.arrays import Array, slices

Blocks = NDArray[np.uint64]  # the last axis has length 2
BLOCK_BYTES = 16
CACHE_BLOCKS = 1 << 13  # agreed: this many blocks at a time keep the working arrays in cache
_BLOCKS_A_KEY = 1 << 16  # agreed
_ZEROS = memoryview(bytes(CACHE_BLOCKS * BLOCK_BYTES))


def expand(seed: bytes, shape: tuple[int, ...], dtype: DTypeLike = np.uint64) -> Array:
    """The AES-CTR keystream of a 16-byte seed. No seed is expanded for two purposes."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    stream = np.empty(size + BLOCK_BYTES, np.uint8)
    aes = Cipher(algorithms.AES(seed), modes.CTR(bytes(BLOCK_BYTES))).encryptor()
    for start in range(0, size, len(_ZEROS)):
        aes.update_into(_ZEROS[: size - start], stream.data[start:])
    return stream[:size].view(dtype).reshape(shape)


def derive(seed: bytes, purpose: str) -> bytes:
    """A seed of its own for each purpose."""
    return hashlib.blake2b(purpose.encode(), digest_size=BLOCK_BYTES, key=seed).digest()


def random_array(shape: tuple[int, ...], dtype: DTypeLike = np.uint64) -> Array:
    """Secret, uniform integers: a keystream whose seed comes from the operating system."""
    return expand(os.urandom(BLOCK_BYTES), shape, dtype)


def blocks_from(data: bytes) -> Blocks:
    """A read-only view of the bytes."""
    return np.frombuffer(data, np.uint64).reshape(-1, 2)


def low_bits(blocks: Blocks) -> Array:
    """The lowest bit of each block, which for a receiver is its choice."""
    return blocks[..., 0].astype(np.uint8) & 1


def repeated(block: Blocks, times: int) -> Blocks:
    """NumPy broadcasts slowly over an axis of length 2, so constants are written out."""
    return np.full(times, block.view(np.complex128)[0]).view(np.uint64).reshape(-1, 2)


class Hash:
    """Hashes from AES under a public key, modelled as a random permutation p.

    Both are from Guo, Katz, Wang and Yu, "Efficient and secure multiparty computation from
    fixed-key block ciphers" (S&P 2020). A search for the sender's offset gains from every block
    hashed under one key (Guo, Katz, Wang, Weng and Yu, Crypto 2020), so the key keeps changing.
    Both parties therefore have to hash the same shapes in the same order.
    """

    def __init__(self, seed: bytes) -> None:
        self._seed = self._key = seed
        self._blocks_left = self._forks = 0

    def circular(self, x: Blocks, out: Blocks) -> Blocks:
        """p(s(x)) ^ s(x) with s(a, b) = (a ^ b, a): circular correlation robust."""
        self._spend(x.size // 2)
        np.bitwise_xor(x[..., 0], x[..., 1], out=out[..., 0])
        out[..., 1] = x[..., 0]
        out ^= self._permute(out)
        return out

    def pads(self, x: Blocks, length: int, start: int = 0, offsets: Blocks | None = None) -> Blocks:
        """The (1, length, n) pads of n pseudorandom blocks x, from their position `start` on.

        With `offsets`, which is D repeated CACHE_BLOCKS times, those of x ^ D follow as a second
        row. Position i is p(y) ^ y with y = x ^ (i, i). That is correlation robust, which is
        enough as long as no y comes twice: no position of an x may be used again.
        """
        pads = np.empty((1 if offsets is None else 2, length, len(x), 2), np.uint64)
        for part in slices(len(x), CACHE_BLOCKS):
            for position in range(length):
                y = x[part] ^ np.uint64(start + position) if start + position else x[part]
                self._spend(len(y))
                np.bitwise_xor(self._permute(y), y, out=pads[0, position, part])
                if offsets is not None:
                    y = y ^ offsets[: len(y)]
                    np.bitwise_xor(self._permute(y), y, out=pads[1, position, part])
        return pads

    def fork(self) -> Hash:
        """Another hash with keys of its own, to use between ours in any order."""
        self._forks += 1
        return Hash(derive(self._seed, f"fork {self._forks}"))

    def _spend(self, blocks: int) -> None:
        if blocks > self._blocks_left:
            self._key = hashlib.blake2b(self._key, digest_size=BLOCK_BYTES).digest()
            self._aes = Cipher(algorithms.AES(self._key), modes.ECB()).encryptor()
            self._blocks_left = _BLOCKS_A_KEY
        self._blocks_left -= blocks

    def _permute(self, x: Blocks) -> Blocks:
        result = np.empty(x.size + 2, np.uint64)  # OpenSSL asks for a block to spare
        self._aes.update_into(x.data.cast("B"), result.data.cast("B"))
        return result[:-2].reshape(x.shape)
