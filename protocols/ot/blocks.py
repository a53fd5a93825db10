"""128-bit blocks, held as pairs of uint64, and what AES makes of them."""

import hashlib
import math
import os

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from numpy.typing import DTypeLike, NDArray

from protocols.arrays import Array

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


def random_array(shape: tuple[int, ...], dtype: DTypeLike = np.uint64) -> Array:
    return expand(os.urandom(BLOCK_BYTES), shape, dtype)


def blocks_from(data: bytes) -> Blocks:
    return np.frombuffer(data, np.uint64).reshape(-1, 2)


def low_bits(blocks: Blocks) -> Array:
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
        self._key = seed
        self._blocks_left = self._next_tweak = 0
        self._tweaks = np.zeros((CACHE_BLOCKS, 2), np.uint64)
        self._tweaks[:, 0] = np.arange(CACHE_BLOCKS)

    def circular(self, x: Blocks) -> Blocks:
        """p(s(x)) ^ s(x) with s(a, b) = (a ^ b, a): circular correlation robust."""
        self._spend(x.size // 2)
        mixed = np.empty_like(x)
        np.bitwise_xor(x[..., 0], x[..., 1], out=mixed[..., 0])
        mixed[..., 1] = x[..., 0]
        mixed ^= self._permute(mixed)
        return mixed

    def stretch(self, inputs: list[Blocks], outputs: list[Blocks]) -> None:
        """Fill each output, of shape (length, n, 2), with p(p(x) ^ i) ^ p(x) of its n inputs x.

        The tweak i is new for every position of an output, and the same across the outputs.
        """
        length, count = outputs[0].shape[:2]
        tweaks = self._tweaks[:count]
        for position in range(length):
            if self._spend(count) or not position:
                permuted = [self._permute(x) for x in inputs]
            tweaks[:, 1] = self._next_tweak
            self._next_tweak += 1
            for inner, output in zip(permuted, outputs, strict=True):
                np.bitwise_xor(self._permute(inner ^ tweaks), inner, out=output[position])

    def _spend(self, blocks: int) -> bool:
        """Returns whether that took a new key."""
        if renewed := blocks > self._blocks_left:
            self._key = hashlib.blake2b(self._key, digest_size=BLOCK_BYTES).digest()
            self._aes = Cipher(algorithms.AES(self._key), modes.ECB()).encryptor()
            self._blocks_left = _BLOCKS_A_KEY
        self._blocks_left -= blocks
        return renewed

    def _permute(self, x: Blocks) -> Blocks:
        result = np.empty(x.size + 2, np.uint64)  # OpenSSL asks for a block to spare
        self._aes.update_into(x.data.cast("B"), result.data.cast("B"))
        return result[:-2].reshape(x.shape)
