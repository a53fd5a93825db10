"""One connection to one peer: frames over a non-blocking socket."""

import select
import socket
import time
from collections import deque
from collections.abc import Collection, Iterable
from contextlib import suppress

from protocols.network.frames import (
    HEADER,
    MAX_PAYLOAD,
    Frame,
    FrameParser,
    Kind,
    MalformedFrame,
    Payload,
)

CHUNK = 1 << 18  # local: bytes handled at a time, few enough to stay in the processor's cache
BEAT_INTERVAL = 2.0  # seconds, or a quarter of the patience if that is less
CLOSED = "closed the connection"
STOPPED = "stopped the run; the reason is on their screen"
_ABORT_WAIT = 0.5  # seconds that a failing party spends on telling the others
_SHORT = 1 << 16  # local: up to here, joining header and payload is cheaper than a second send


class Link:
    """Never blocks and never raises: `fault` says how the connection ended, once it has."""

    overhead = HEADER.size  # what a short frame takes on the wire, beyond its payload

    def __init__(self, connection: socket.socket) -> None:
        connection.setblocking(False)
        with suppress(OSError):  # some systems refuse this once the peer has hung up
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket = connection
        self.fault: str | None = None
        self.notice = b""  # from the peer's STOP frame
        self.bytes_sent = self.bytes_received = 0  # at the socket, so with frame and TLS overhead
        self.last_heard = self.last_spoke = time.monotonic()
        self.inbox: deque[Frame] = deque()
        self.outbox: deque[memoryview] = deque()  # views of the sender's own buffers
        self._unread = 0
        self._parser = FrameParser()
        self._buffer = memoryview(bytearray(CHUNK))

    @property
    def listening(self) -> bool:
        """False once enough lies unread: TCP then holds the peer back."""
        return self._unread < MAX_PAYLOAD

    def put(self, kind: Kind, round_: int = 0, payload: Payload = b"") -> None:
        """Queue a frame. Its payload must stay unchanged until the outbox is empty."""
        header = HEADER.pack(kind, round_, len(payload))
        parts = [header + payload] if len(payload) <= _SHORT else [header, payload]
        self._queue(map(memoryview, parts))
        self.last_spoke = time.monotonic()
        self.write()

    def take(self) -> Frame:
        """The oldest frame in the inbox."""
        frame = self.inbox.popleft()
        self._unread -= HEADER.size + len(frame.payload)
        return frame

    def write(self) -> None:
        """Hand the socket as much of the outbox as it takes."""
        try:
            while self.outbox:
                sent = self.socket.send(self.outbox[0])
                self.bytes_sent += sent
                if rest := self.outbox.popleft()[sent:]:
                    self.outbox.appendleft(rest)
                    return
                self._refill()
        except BlockingIOError:
            pass
        except OSError:
            self.outbox.clear()  # the next read finds out why, after any last frames

    def read(self) -> None:
        """Take what the socket has, up to a chunk."""
        try:
            size = self.socket.recv_into(self._buffer)
        except BlockingIOError:
            return
        except OSError:
            size = 0
        if size:
            self.bytes_received += size
            self.last_heard = time.monotonic()
            self._feed(self._buffer[:size])
        else:
            self.end(CLOSED + " in the middle of a frame" * self._parser.mid_frame)

    def keep_alive(self, now: float, patience: float) -> None:
        """Give a sign of life if one is due, and end the link if the peer's is overdue.

        Take `now` before the last read, so that a pause of ours is not seen as the peer's.
        """
        if self.fault:
            return
        if not self.listening:
            self.last_heard = now
        if now - self.last_heard > patience:
            self.end(f"has been silent for {patience:g} seconds; check their machine and the link")
        elif now - self.last_spoke > min(BEAT_INTERVAL, patience / 4) and not self.outbox:
            self.put(Kind.BEAT)

    def end(self, fault: str) -> None:
        """The first fault stands. Frames that came before it can still be taken."""
        self.fault = self.fault or fault
        if self.fault == CLOSED:
            self.stop_writing()  # the peer waits for this in `disconnect`

    def stop_writing(self) -> None:
        """Close our direction only."""
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_WR)

    def _queue(self, parts: Iterable[memoryview]) -> None:
        self.outbox.extend(parts)

    def _refill(self) -> None:
        """A link that makes its bytes as they are needed adds the next ones to the outbox."""

    def _feed(self, data: Payload) -> None:
        try:
            frames = self._parser.feed(data)
        except MalformedFrame as problem:
            self.end(f"sent {problem}")
            return
        for frame in frames:
            if frame.kind is Kind.STOP and not self.fault:
                self.notice = frame.payload
                self.end(STOPPED)
            elif frame.kind is Kind.DATA:
                self.inbox.append(frame)
                self._unread += HEADER.size + len(frame.payload)


def poll_links(
    links: Iterable[Link], timeout: float, listeners: Iterable[socket.socket] = ()
) -> None:
    """Move what bytes can be moved, waiting at most `timeout` seconds for the first.

    A caller at one of the `listeners` ends the wait too.
    """
    poll, watched = select.poll(), {}
    for link in links:
        wanted = select.POLLIN * link.listening | select.POLLOUT * bool(link.outbox)
        if wanted and not link.fault:
            watched[link.socket.fileno()] = link
            poll.register(link.socket, wanted)
    for listener in listeners:
        poll.register(listener, select.POLLIN)
    for descriptor, ready in poll.poll(max(timeout, 0) * 1000):
        if descriptor in watched:
            if ready & select.POLLOUT:
                watched[descriptor].write()
            if ready & ~select.POLLOUT:
                watched[descriptor].read()


def abort(links: Collection[Link], notice: bytes = b"") -> None:
    """Tell the peers that the run is over, and close. A notice says which others are the cause."""
    for link in links:
        # Our own failure, such as Ctrl-C, may have come between a write and its bookkeeping.
        if link.outbox and not notice:
            link.end("was left in the middle of a frame")
        else:
            link.put(Kind.STOP, 0, notice)
    disconnect(links, _ABORT_WAIT)


def disconnect(links: Collection[Link], timeout: float) -> None:
    """Close once the peers have read all, or after `timeout` seconds.

    Closing at once would answer a peer's next beat with a reset, which drops what is under way.
    """
    deadline = time.monotonic() + timeout
    try:
        while (alive := [link for link in links if not link.fault]) and time.monotonic() < deadline:
            for link in alive:
                if not link.outbox:
                    link.stop_writing()
            poll_links(alive, deadline - time.monotonic())
    finally:
        for link in links:
            link.socket.close()
