"""An oblivious pseudorandom function, from OT extension.

Holds:  each party, distinct random 128-bit keys.
Learns: the sender, a random function F, of which it keeps the values at its own keys, and how many
        keys the receiver has; the receiver, F at its own keys and nowhere else.
Costs:  four rounds, and 83 bytes for each of the receiver's keys.
From:   Kolesnikov, Kumaresan, Rosulek and Trieu, "Efficient batched oblivious PRF with
        applications to private set intersection" (CCS 2016), with its pseudorandom code C. A
        linear table takes the place of cuckoo bins, as in Pinkas, Rosulek, Trieu and Yanai, "PSI
        from PaXoS" (Eurocrypt 2020), so that a key has one value and not three.

The receiver encodes C(x) at each of its keys x, in a table D. OT extension gives it a random table
T, and gives the sender Q = T ^ (D & s) for a secret s. With F(x) = H(x, Q[x] ^ (C(x) & s)), that is
H(x, T[x]) at the receiver's keys. At any other, D[x] ^ C(x) is uniform, so F(x) hangs on at least
128 bits of s, but for a chance of 2^-102.
"""

import hashlib
import struct
from collections.abc import Callable

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from protocols.arrays import Array, slices
from protocols.network.mesh import Network
from protocols.ot import base, iknp
from protocols.ot.blocks import BLOCK_BYTES, Blocks, low_bits
from protocols.psi.keys import encrypt
from protocols.psi.okvs import Okvs, table_rows

# Security-critical. Two lists of MAX_ITEMS values share one by chance with probability 2^-48.
MAX_ITEMS, VALUE_BYTES, CODE_BITS = 1 << 24, 12, 512
VALUE_WORDS = VALUE_BYTES // 4  # a value is a row of uint32
_CODE_WORDS = CODE_BITS // 64  # a code word is a row of uint64
_ROWS_A_MESSAGE = 1 << 16
_HASHED_AT_ONCE = 1 << 13  # local
_COUNT = struct.Struct("<I")


def as_receiver(network: Network, peer: int, keys: Blocks) -> Array:
    """F at our keys, as rows of `VALUE_WORDS`."""
    zeros, ones = _send_seeds(network, peer)
    send_count(network, peer, len(keys))
    store = Okvs(keys, len(keys))
    table = store.encode(lambda rows: _code(keys.take(rows, axis=0)))
    for part in slices(len(table), _ROWS_A_MESSAGE):
        pads = zeros.next_rows(part.stop - part.start)
        network.send(peer, (table[part] ^ pads ^ ones.next_rows(len(pads))).data)
        table[part] = pads  # D turns into T, so that only one table is ever held
    return _hashes(keys, lambda part: store.decode(table, part))


def as_sender(network: Network, peer: int, keys: Blocks) -> Array:
    """F at our keys, as rows of `VALUE_WORDS`."""
    secret, chosen = _receive_seeds(network, peer)
    size = receive_count(network, peer)
    store = Okvs(keys, size)
    table = np.empty((table_rows(size), _CODE_WORDS), np.uint64)
    parts = slices(len(table), _ROWS_A_MESSAGE)
    for part in parts:  # meanwhile the receiver is encoding
        table[part] = chosen.next_rows(part.stop - part.start)
    secrets = np.tile(secret, (min(max(len(table), len(keys)), _ROWS_A_MESSAGE), 1))
    for part in parts:
        rows = table[part]
        received = np.frombuffer(network.receive(peer, rows.nbytes), np.uint64)
        rows ^= received.reshape(rows.shape) & secrets[: len(rows)]

    def inner(part: slice) -> Array:
        return store.decode(table, part) ^ _code(keys[part]) & secrets[: part.stop - part.start]

    return _hashes(keys, inner)


def send_count(network: Network, peer: int, count: int) -> None:
    """Tell a peer how many keys we have."""
    network.send(peer, _COUNT.pack(count))


def receive_count(network: Network, peer: int) -> int:
    """How many keys the peer has."""
    (count,) = _COUNT.unpack(network.receive(peer, _COUNT.size))
    if count > MAX_ITEMS:
        raise network.malformed(peer, "an impossible number of rows")
    return count


class _Columns:
    """An endless matrix of bits, whose column j is the keystream of seed j."""

    def __init__(self, seeds: Blocks) -> None:
        self._streams = [
            Cipher(algorithms.AES(_seed(index, block)), modes.CTR(bytes(BLOCK_BYTES))).encryptor()
            for index, block in enumerate(seeds)
        ]

    def next_rows(self, count: int) -> Array:
        zeros = bytes(8 * -(-count // 64))
        rows = np.empty((count, _CODE_WORDS), np.uint64)
        for group in slices(CODE_BITS, 128):
            columns = bytearray().join([stream.update(zeros) for stream in self._streams[group]])
            blocks = iknp.transpose(np.frombuffer(columns, np.uint64).reshape(128, -1))
            rows.view(np.complex128)[:, group.start // 128] = blocks.view(np.complex128)[:count, 0]
        return rows


def _send_seeds(network: Network, peer: int) -> tuple[_Columns, _Columns]:
    """Both seeds of a random transfer for each column. A small IKNP saves public-key work."""
    choices, seeds = base.receive_keys(network, peer, iknp.BASE_TRANSFERS)
    offset, blocks = iknp.send_correlated(network, peer, choices, seeds, CODE_BITS)
    return _Columns(blocks), _Columns(blocks ^ offset)


def _receive_seeds(network: Network, peer: int) -> tuple[Array, _Columns]:
    """The secret s, and the seeds that its bits chose."""
    zeros, ones = base.send_keys(network, peer, iknp.BASE_TRANSFERS)
    blocks = iknp.receive_correlated(network, peer, zeros, ones, CODE_BITS)
    return np.packbits(low_bits(blocks), bitorder="little").view(np.uint64), _Columns(blocks)


def _seed(index: int, block: Blocks) -> bytes:
    content = _COUNT.pack(index) + block.tobytes()
    return hashlib.blake2b(content, digest_size=BLOCK_BYTES, person=b"column seed").digest()


def _code(keys: Blocks) -> Array:
    """C(x): AES of x with each of four counters. Keys are random, so no two inputs coincide."""
    inputs = np.repeat(keys.view(np.complex128), _CODE_WORDS // 2, axis=1).view(np.uint64)
    for counter in range(1, _CODE_WORDS // 2):
        inputs[:, 2 * counter] ^= counter
    return encrypt(b"cctree OPRF code", inputs)


def _hashes(keys: Blocks, inner: Callable[[slice], Array]) -> Array:
    """H is BLAKE2b: the secret bits are spread too thinly for a hash of one AES block at a time."""
    values = np.empty((len(keys), VALUE_WORDS), np.uint32)
    for part in slices(len(keys), _HASHED_AT_ONCE):
        rows = np.hstack((keys[part], inner(part)))
        inputs = rows.view(f"V{rows[0].nbytes}").ravel().tolist()
        digests = b"".join([hashlib.blake2b(content).digest() for content in inputs])
        values[part] = np.frombuffer(digests, np.uint32).reshape(len(rows), -1)[:, :VALUE_WORDS]
    return values
