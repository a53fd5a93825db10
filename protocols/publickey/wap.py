"""The weighted average protocol (first paper, section III-B) on Paillier encryption.

Holds:  Alice (a1, a2), Bob (b1, b2).
Learns: both, the fraction (a1 + b1) / (a2 + b2).
Costs:  three rounds; for each number, 1 kB and three exponentiations modulo a 4096-bit square.
From:   Jha, Kruger and McDaniel, "Privacy preserving clustering" (ESORICS 2005). The paper's step 2
        omits that Bob raises Alice's ciphertexts to his mask. Fractions with one denominator share
        a mask, and go as one message so that Bob works while Alice encrypts the next.
"""

import secrets
from fractions import Fraction

import gmpy2
import numpy as np
from phe import paillier

from protocols.arrays import Array, Integers
from protocols.backends.interface import ALICE, BOB
from protocols.network.mesh import Network
from protocols.publickey import (
    MODULUS_BITS,
    MODULUS_BYTES,
    receive_integers,
    receive_modulus,
    send_integers,
)
from protocols.quotients import quotients

_CIPHERTEXT_BYTES = 2 * MODULUS_BYTES


class Alice:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._public, self._private = paillier.generate_paillier_keypair(n_length=MODULUS_BITS)
        send_integers(network, [self._public.n], MODULUS_BYTES)

    def weighted_averages(self, numerators: Integers, denominators: Integers) -> Array:
        network, rows = self._network, np.column_stack((numerators, denominators)).tolist()
        for row in rows:  # step 1
            send_integers(network, map(self._public.raw_encrypt, row), _CIPHERTEXT_BYTES)
        masked = []
        for row in rows:  # step 3
            ciphertexts = receive_integers(network, len(row), _CIPHERTEXT_BYTES)
            masked.append(list(map(self._private.raw_decrypt, ciphertexts)))
        averages = quotients(np.array(masked, object), self._public.n)
        network.send(BOB, np.array([f.as_integer_ratio() for f in averages.flat]).tobytes())
        return averages


class Bob:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._public = paillier.PaillierPublicKey(receive_modulus(network))

    def weighted_averages(self, numerators: Integers, denominators: Integers) -> Array:
        network, key = self._network, self._public
        for row in np.column_stack((numerators, denominators)).tolist():  # step 2
            mask = 1 + secrets.randbelow(key.n - 1)
            theirs = receive_integers(network, len(row), _CIPHERTEXT_BYTES)
            answers = [
                gmpy2.powmod(a, mask, key.nsquare) * key.raw_encrypt(mask * b % key.n) % key.nsquare
                for a, b in zip(theirs, row, strict=True)
            ]
            send_integers(network, answers, _CIPHERTEXT_BYTES)
        pairs = np.frombuffer(network.receive(ALICE, 16 * numerators.size), np.int64).reshape(-1, 2)
        if (pairs[:, 1] < 1).any():
            raise network.malformed(ALICE)
        return np.array([Fraction(*pair) for pair in pairs.tolist()]).reshape(numerators.shape)
