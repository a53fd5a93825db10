"""All parties sign one statement, with the keys of their pinned certificates.

Holds: each party its key, and everybody's certificates.
Learns: the others' signatures.
Costs: two messages between one party and each other one.
From: Ed25519 (RFC 8032), which `cctree keys` makes. Other keys sign by RSA-PSS or ECDSA.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec
from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from protocols.errors import PeerError
from protocols.network.identity import Identity
from protocols.network.mesh import Network

# The same key signs TLS handshakes, whose messages start with 64 spaces, and so never like this.
_CONTEXT = b"cctree statement\0"


class Signer:
    """Reads the key at once, so that nothing can go wrong with its file after a run."""

    def __init__(self, identity: Identity) -> None:
        self._key: Any = load_pem_private_key(identity.key_file.read_bytes(), None)

    def sign(self, statement: bytes) -> bytes:
        """A signature that `is_signed` accepts with this party's certificate."""
        return self._key.sign(_CONTEXT + statement, *_scheme(self._key.public_key()))


def is_signed(statement: bytes, signature: bytes, certificate: bytes) -> bool:
    """Whether the owner of the certificate, in DER, signed this statement."""
    try:
        key: Any = x509.load_der_x509_certificate(certificate).public_key()
        key.verify(signature, _CONTEXT + statement, *_scheme(key))
    except InvalidSignature, UnsupportedAlgorithm, ValueError:
        return False
    return True


def exchange_signatures(network: Network, hub: int, own: bytes) -> Sequence[bytes]:
    """Every party's signature, unchecked, by way of `hub`. One that was lost is empty."""
    signatures = [b""] * network.size
    if network.me != hub:
        with suppress(PeerError, msgspec.DecodeError):
            gathered = msgspec.msgpack.decode(network.exchange(hub, own), type=list[bytes])
            signatures = (gathered + signatures)[: network.size]
        signatures[network.me] = own
        return signatures
    signatures[hub] = own
    for peer in network.peers:
        with suppress(PeerError):
            signatures[peer] = network.receive(peer)
    for peer in network.peers:
        with suppress(PeerError):
            network.send(peer, msgspec.msgpack.encode(signatures))
    return signatures


def _scheme(key: object) -> tuple[object, ...]:
    if isinstance(key, rsa.RSAPublicKey):
        return padding.PSS(padding.MGF1(SHA256()), padding.PSS.DIGEST_LENGTH), SHA256()
    return (ec.ECDSA(SHA256()),) if isinstance(key, ec.EllipticCurvePublicKey) else ()
