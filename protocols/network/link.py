"""One connection to one peer: frames over a non-blocking socket, with or without TLS."""

import selectors
import socket
import ssl
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress

from protocols.network.frames import HEADER, MAX_PAYLOAD, Frame, FrameParser, Kind, MalformedFrame

_READ_SIZE = 1 << 18


class Link:
    """Never blocks and never raises: `fault` says how the connection ended, once it has."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setblocking(False)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket = connection
        self.fault: str | None = None
        self.bytes_sent = 0  # as the socket took them, so with frame and TLS overhead
        self.last_heard = self.last_spoke = time.monotonic()
        self.inbox: deque[Frame] = deque()
        self.outbox: deque[memoryview] = deque()
        self._unread = 0
        self._parser = FrameParser()

    @property
    def listening(self) -> bool:
        """False once enough lies unread: TCP then holds the peer back."""
        return self._unread < MAX_PAYLOAD

    def put(self, kind: Kind, round_: int = 0, payload: bytes = b"") -> None:
        self._queue(HEADER.pack(kind, round_, len(payload)) + payload)
        self.last_spoke = time.monotonic()
        self.write()

    def take(self) -> Frame:
        frame = self.inbox.popleft()
        self._unread -= HEADER.size + len(frame.payload)
        return frame

    def write(self) -> None:
        try:
            while self.outbox:
                sent = self.socket.send(self.outbox[0])
                self.bytes_sent += sent
                if rest := self.outbox.popleft()[sent:]:
                    self.outbox.appendleft(rest)
        except BlockingIOError:
            pass
        except OSError:
            self.outbox.clear()  # the next read finds out why, after any last frames

    def read(self) -> None:
        try:
            data = self.socket.recv(_READ_SIZE)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            cut_short = self._parser.mid_frame
            self.fault = "closed the connection" + (" in the middle of a frame" * cut_short)
            return
        self.last_heard = time.monotonic()
        try:
            frames = self._parser.feed(self._plaintext(data))
        except MalformedFrame as problem:
            self.fault = f"sent {problem}"
            return
        for frame in frames:
            if frame.kind is Kind.STOP:
                self.fault = "stopped the run; the reason is on their screen"
            elif frame.kind is Kind.DATA:
                self.inbox.append(frame)
                self._unread += HEADER.size + len(frame.payload)

    def _queue(self, data: bytes) -> None:
        self.outbox.append(memoryview(data))

    def _plaintext(self, data: bytes) -> bytes:
        return data


class TlsLink(Link):
    """OpenSSL works on memory buffers here, so that its bytes pass the same meter."""

    def __init__(self, connection: socket.socket, context: ssl.SSLContext) -> None:
        super().__init__(connection)
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        server_side = context.protocol == ssl.PROTOCOL_TLS_SERVER
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_side)
        self.certificate: bytes | None = None  # the peer's, in DER, once it has proved its key
        self._plaintext(b"")

    def _queue(self, data: bytes) -> None:
        with suppress(ssl.SSLError):  # only after a fault, which `read` has recorded
            self._tls.write(data)
        super()._queue(self._outgoing.read())

    def _plaintext(self, data: bytes) -> bytes:
        self._incoming.write(data)
        pieces = []
        try:
            if self.certificate is None:
                self._tls.do_handshake()
                self.certificate = self._tls.getpeercert(binary_form=True)
            while piece := self._tls.read(_READ_SIZE):
                pieces.append(piece)
        except ssl.SSLWantReadError:
            pass
        except ssl.SSLCertVerificationError as error:
            self.fault = f"showed a certificate that is not the agreed one ({error.verify_message})"
        except ssl.SSLError as error:
            refused = any(word in str(error.reason) for word in ("CERTIFICATE", "UNKNOWN_CA"))
            self.fault = "did not accept our certificate" if refused else "broke the TLS protocol"
        if self._outgoing.pending:
            super()._queue(self._outgoing.read())
            self.write()
        return b"".join(pieces)


def pump(links: Iterable[Link], timeout: float) -> None:
    """Move what bytes can be moved, waiting at most `timeout` seconds for the first."""
    with selectors.DefaultSelector() as selector:
        for link in links:
            wanted = selectors.EVENT_READ * link.listening
            wanted |= selectors.EVENT_WRITE * bool(link.outbox)
            if wanted and not link.fault:
                selector.register(link.socket, wanted, link)
        for key, ready in selector.select(timeout):
            if ready & selectors.EVENT_WRITE:
                key.data.write()
            if ready & selectors.EVENT_READ:
                key.data.read()
