"""Who a party is: a private key, and a self-signed certificate that its peers pin.

Certificates are passed around in DER. A key file holds the key and its certificate, in PEM.
"""

import hashlib
import os
import secrets
import stat
import textwrap
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from shlex import quote

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_pem_private_key,
)

from protocols.errors import InputError

# Trust comes from the pin and ends with it, so no party's clock matters (RFC 5280, 4.1.2.5).
_VALID_FROM = datetime(2000, 1, 1, tzinfo=UTC)
_VALID_UNTIL = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC)
_LONGEST_PEM = 1 << 16


@dataclass(frozen=True)
class Identity:
    """A key file, and the certificate in it."""

    key_file: Path
    certificate: bytes


def create_identity(key_file: Path) -> Identity:
    """Write a new key file, which at no moment anyone but its owner can read."""
    key = Ed25519PrivateKey.generate()
    # Whoever connects sees the subject, so it names nobody. OpenSSL needs it to be distinct.
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, secrets.token_hex(16))])
    certificate = (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(_VALID_FROM)
        .not_valid_after(_VALID_UNTIL)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .sign(key, None)
    )
    with os.fdopen(os.open(key_file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
        file.write(certificate.public_bytes(Encoding.PEM))
    return Identity(key_file, certificate.public_bytes(Encoding.DER))


def load_identity(key_file: Path) -> Identity:
    """Read a key file, and refuse one that others can read too."""
    pem = _read_pem(key_file)
    try:
        key, certificate = load_pem_private_key(pem, None), x509.load_pem_x509_certificate(pem)
        if key.public_key() != certificate.public_key():
            raise ValueError
    except ValueError, TypeError, UnsupportedAlgorithm, x509.InvalidVersion:
        raise InputError(
            f"{key_file} is not a key file; give the .key file that `cctree keys` wrote."
        ) from None
    if key_file.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        raise InputError(
            f"Other users have access to the private key {key_file}. "
            f"Run: chmod 600 {quote(str(key_file))}"
        )
    return Identity(key_file, certificate.public_bytes(Encoding.DER))


def load_certificate(path: Path) -> bytes:
    """The DER of a certificate file."""
    pem = _read_pem(path)
    if b"PRIVATE KEY" in pem:
        raise InputError(f"{path} holds a private key, which is never shared; give the .crt file.")
    try:
        return x509.load_pem_x509_certificate(pem).public_bytes(Encoding.DER)
    except ValueError, x509.InvalidVersion:
        raise InputError(
            f"{path} is not a certificate; give the .crt file that `cctree keys` wrote."
        ) from None


def is_certificate(der: bytes) -> bool:
    """Whether these bytes parse as a certificate."""
    try:
        x509.load_der_x509_certificate(der)
    except ValueError, x509.InvalidVersion:
        return False
    return True


def fingerprint(content: bytes) -> str:
    """SHA-256, in groups for reading aloud."""
    return " ".join(textwrap.wrap(hashlib.sha256(content).hexdigest(), 4))


def _read_pem(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_LONGEST_PEM)
