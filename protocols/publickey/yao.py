"""Secure number comparison (first paper, section III-C): Yao's millionaires' protocol on RSA.

Holds:  Alice a, Bob b, both from 0 to N.
Learns: both, whether a >= b.
Costs:  three rounds; N + 1 RSA decryptions, and 128 bytes for each.
From:   Yao, "Protocols for secure computations" (FOCS 1982). The paper's step 5 omits that Alice
        adds 1 to the entries past her own number.
"""

import secrets
from itertools import pairwise

import gmpy2
import numpy as np
from cryptography.hazmat.primitives.asymmetric import rsa

from protocols.arrays import Bools, Integers
from protocols.backends.interface import ALICE, BOB
from protocols.network.mesh import Network
from protocols.publickey import (
    MODULUS_BITS,
    MODULUS_BYTES,
    receive_integers,
    receive_modulus,
    send_integers,
)

_EXPONENT = 65_537
_PRIME_BITS, _PRIME_BYTES = MODULUS_BITS // 2, MODULUS_BYTES // 2


class Alice:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._key = rsa.generate_private_key(_EXPONENT, MODULUS_BITS).private_numbers()
        send_integers(network, [self._key.public_numbers.n], MODULUS_BYTES)

    def at_least(self, numbers: Integers, bound: int) -> Bools:
        network, prime = self._network, _random_prime()
        starts = receive_integers(network, len(numbers), MODULUS_BYTES)
        for start, ours in zip(starts, numbers.tolist(), strict=True):
            candidates = [self._decrypt(start + u) for u in range(bound + 1)]  # step 3
            while not _spread_out(residues := [y % prime for y in candidates], prime):  # step 4
                prime = _random_prime()
            entries = [(z + (u > ours)) % prime for u, z in enumerate(residues)]
            send_integers(network, [prime, *entries], _PRIME_BYTES)  # step 5
        return np.frombuffer(network.receive(BOB, len(numbers)), np.uint8) == 1

    def _decrypt(self, ciphertext: int) -> int:
        key = self._key
        modulo_p = gmpy2.powmod_sec(ciphertext % key.p, key.dmp1, key.p)
        modulo_q = gmpy2.powmod_sec(ciphertext % key.q, key.dmq1, key.q)
        return modulo_q + (modulo_p - modulo_q) * key.iqmp % key.p * key.q


class Bob:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._modulus = receive_modulus(network)

    def at_least(self, numbers: Integers, bound: int) -> Bools:
        network, modulus = self._network, self._modulus
        picks = [(secrets.randbelow(modulus), ours) for ours in numbers.tolist()]  # step 1
        starts = [(gmpy2.powmod(x, _EXPONENT, modulus) - ours) % modulus for x, ours in picks]
        send_integers(network, starts, MODULUS_BYTES)  # step 2
        answers = []
        for x, ours in picks:  # step 6
            prime, *entries = receive_integers(network, bound + 2, _PRIME_BYTES)
            if prime.bit_length() < _PRIME_BITS:
                raise network.malformed(ALICE)
            answers.append(entries[ours] == x % prime)
        network.send(ALICE, bytes(answers))  # step 7
        return np.array(answers, bool)


def _random_prime() -> int:
    return gmpy2.next_prime(secrets.randbits(_PRIME_BITS - 2) | 1 << _PRIME_BITS - 1)


def _spread_out(residues: list[int], prime: int) -> bool:
    ordered = sorted(residues)
    return all(b - a >= 2 for a, b in pairwise([*ordered, ordered[0] + prime]))
