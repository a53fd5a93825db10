"""Strings as 128-bit keys, and sorting and finding rows of random bits."""

from typing import NamedTuple

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from protocols.arrays import Array, Integers, slices
from protocols.ot.blocks import BLOCK_BYTES, Blocks

_AT_ONCE = 1 << 15  # local: keeps the working arrays in cache
_FIRST_BYTES = (np.tri(BLOCK_BYTES + 1, BLOCK_BYTES, -1, np.uint8) * 255).view(np.uint64)


class Strings(NamedTuple):
    """String i is `data[offsets[i] : offsets[i + 1]]`, as in Arrow."""

    data: bytes
    offsets: Integers


def encrypt(key: bytes, blocks: Blocks) -> Blocks:
    """AES on each block. Under a public key, it serves as a random permutation."""
    result = np.empty(blocks.size + 2, np.uint64)  # OpenSSL asks for a block to spare
    aes = Cipher(algorithms.AES(key), modes.ECB()).encryptor()
    aes.update_into(blocks.reshape(-1).view(np.uint8).data, result.view(np.uint8).data)
    return result[:-2].reshape(blocks.shape)


def keys_of(strings: Strings, seed: bytes) -> Blocks:
    """Each string's CBC-MAC, with its length as the first block."""
    padded = strings.data + bytes(BLOCK_BYTES)
    block_at = np.ndarray((len(strings.data) + 1,), f"V{BLOCK_BYTES}", padded, strides=(1,))
    keys = np.zeros((len(strings.offsets) - 1, 2), np.uint64)
    for part in slices(len(keys), _AT_ONCE):
        starts, ends, states = strings.offsets[:-1][part], strings.offsets[1:][part], keys[part]
        states[:, 0] = ends - starts
        states[:] = encrypt(seed, states)
        rows, done = np.flatnonzero(ends > starts), 0
        while len(rows):
            left = ends[rows] - starts[rows] - done
            blocks = block_at[starts[rows] + done].view(np.uint64).reshape(-1, 2)
            blocks &= _FIRST_BYTES.take(left, axis=0, mode="clip")
            put_rows(states, rows, encrypt(seed, blocks ^ states.take(rows, axis=0)))
            rows, done = rows[left > BLOCK_BYTES], done + BLOCK_BYTES
    return keys


def put_rows(array: Array, rows: Integers, new: Array) -> None:
    """`array[rows] = new`, which NumPy does far faster if a row is one item."""
    row = f"V{array.shape[1] * array.itemsize}"
    array.view(row)[:, 0][rows] = new.view(row)[:, 0]


def sorting_order(rows: Array) -> Integers:
    """An order that depends only on the rows' bits. The first 64 nearly always decide it."""
    heads = _heads(rows)
    order = np.argsort(heads)
    tied = (np.diff(heads[order]) == 0).any()
    return np.lexsort((*rows.T, heads)) if tied else order


def find(rows: Array, listed: Array) -> Integers:
    """Where each row is in a list that is in `sorting_order`, or -1."""
    heads, listed_heads = _heads(rows), _heads(listed)
    pending = np.argsort(heads)  # searching in order keeps to the cache
    at = np.searchsorted(listed_heads, heads[pending])
    places = np.full(len(rows), -1)
    while len(pending) and len(listed):
        near = (at < len(listed)) & (listed_heads.take(at, mode="clip") == heads[pending])
        pending, at = pending[near], at[near]
        equal = (rows.take(pending, axis=0) == listed.take(at, axis=0)).all(axis=1)
        places[pending[equal]] = at[equal]
        pending, at = pending[~equal], at[~equal] + 1
    return places


def _heads(rows: Array) -> Array:
    return rows.view(np.uint8)[:, :8].view(np.uint64)[:, 0].copy()
