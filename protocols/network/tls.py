"""A link under mutual TLS 1.3, which trusts the pinned certificates and nothing else."""

import socket
import ssl
from collections import deque
from collections.abc import Collection, Iterable
from contextlib import suppress

from protocols.errors import InputError
from protocols.network.frames import Payload
from protocols.network.identity import Identity
from protocols.network.link import CHUNK, Link

WRONG_CERTIFICATE = "showed a certificate that is not the agreed one"
_RECORD_OVERHEAD = 5 + 1 + 16  # header, content type and tag (RFC 8446, 5.2)
_RECORD_SIZE = 1 << 14
_NO_CHECK_TIME = 0x200000  # OpenSSL's X509_V_FLAG_NO_CHECK_TIME, which `ssl` does not name


def pinned_context(identity: Identity, pins: Collection[bytes], *, server: bool) -> ssl.SSLContext:
    """TLS settings under which we show our certificate, and the peer must show a pinned one."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER if server else ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.check_hostname = False  # a peer is known by its certificate, wherever it is
    context.verify_mode = ssl.CERT_REQUIRED
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # a pin needs no issuer
    context.verify_flags |= _NO_CHECK_TIME  # trust comes from the pin, and ends with it
    if server:
        context.num_tickets = 0  # no resumption: every connection proves its key
    try:
        context.load_cert_chain(identity.key_file)
        context.load_verify_locations(cadata=b"".join(pins))
    except ssl.SSLError:
        raise InputError(
            "TLS cannot use one of the keys or certificates; make them with `cctree keys`."
        ) from None
    return context


class TlsLink(Link):
    """OpenSSL works on memory buffers here, so that its bytes pass the same meter."""

    overhead = Link.overhead + _RECORD_OVERHEAD

    def __init__(
        self, connection: socket.socket, context: ssl.SSLContext, pins: Collection[bytes]
    ) -> None:
        super().__init__(connection)
        self.certificate: bytes | None = None  # the peer's, once it has proved its key
        self._pins = pins
        self._plaintext: deque[memoryview] = deque()
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        server_side = context.protocol == ssl.PROTOCOL_TLS_SERVER
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_side)
        self._feed(b"")  # a client speaks first

    def _queue(self, parts: Iterable[memoryview]) -> None:
        self._plaintext.extend(parts)
        self._refill()

    def _refill(self) -> None:
        """Encrypt a chunk at a time, so that a large message is never held twice."""
        if self._plaintext and not self.outbox:
            part = self._plaintext.popleft()
            if len(part) > CHUNK:
                self._plaintext.appendleft(part[CHUNK:])
            with suppress(ssl.SSLError):  # only after a fault, which `_feed` has recorded
                self._tls.write(part[:CHUNK])
            self.outbox.append(memoryview(self._outgoing.read()))

    def _feed(self, data: Payload) -> None:
        self._incoming.write(data)
        try:
            if self.certificate is None:
                self._shake_hands()
            while not self.fault and (record := self._tls.read(_RECORD_SIZE)):
                super()._feed(record)
        except ssl.SSLWantReadError:
            pass
        except ssl.SSLError as error:
            self.end(_explain(error))
        if self._outgoing.pending:
            self.outbox.append(memoryview(self._outgoing.read()))
            self.write()

    def _shake_hands(self) -> None:
        self._tls.do_handshake()
        shown = self._tls.getpeercert(binary_form=True)
        if shown in self._pins:  # OpenSSL alone would also accept one that a pin has signed
            self.certificate = shown
        else:
            self.end(WRONG_CERTIFICATE)


def _explain(error: ssl.SSLError) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return WRONG_CERTIFICATE
    if error.reason == "PEER_DID_NOT_RETURN_A_CERTIFICATE":
        return "showed no certificate"
    if any(alert in str(error.reason) for alert in ("CERTIFICATE", "UNKNOWN_CA")):
        return "did not accept our certificate"
    return "sent something that is not valid TLS 1.3"
