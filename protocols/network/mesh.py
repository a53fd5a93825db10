"""A party's view of the network: ordered, blocking messages, the meter, and signs of life."""

import struct
import threading
import time
from collections.abc import Callable, Sequence
from typing import Self

from protocols.errors import Error, PeerError
from protocols.network.cost import Cost
from protocols.network.frames import HEADER, MAX_PAYLOAD, Kind
from protocols.network.link import Link, pump

DEFAULT_PATIENCE = 60.0  # seconds of silence after which a peer counts as stalled
_BEAT_INTERVAL = 2.0
_TALLY = struct.Struct("<Q")


class Network:
    """Use it as a context manager, and call `finish` once the protocol is done.

    Rounds are counted by a Lamport clock: a message carries one more than the highest round
    that its sender had received.
    """

    def __init__(
        self,
        me: int,
        names: Sequence[str],
        links: dict[int, Link],
        patience: float = DEFAULT_PATIENCE,
    ) -> None:
        self.me = me
        self.names = tuple(names)
        self.size = len(names)
        self.peers = sorted(links)
        self._links = links
        self._patience = patience
        self._beat_interval = min(_BEAT_INTERVAL, patience / 4)
        self._round = 0
        self._finishing = False
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._heart = threading.Thread(target=self._beat_while_computing, daemon=True)

    def __enter__(self) -> Self:
        self._started = time.perf_counter()
        for link in self._links.values():
            link.last_heard = link.last_spoke = time.monotonic()
        self._heart.start()
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._closed.set()
        self._heart.join()
        for link in self._links.values():
            if failure:
                link.put(Kind.STOP)
            link.socket.close()

    def send(self, peer: int, payload: bytes) -> None:
        """Returns once the operating system has taken the bytes."""
        if len(payload) > MAX_PAYLOAD:
            raise Error(f"A message would pass the limit of {MAX_PAYLOAD >> 20} MiB.")
        link = self._links[peer]
        with self._lock:
            link.put(Kind.DATA, self._round + 1, payload)
            self._wait(peer, lambda: not link.outbox)

    def receive(self, peer: int, size: int | None = None) -> bytes:
        """The peer's next message, which must have `size` bytes if that is given."""
        link = self._links[peer]
        with self._lock:
            self._wait(peer, lambda: bool(link.inbox))
            frame = link.take()
        if size is not None and len(frame.payload) != size:
            raise self.malformed(peer, "a message of the wrong length")
        if frame.round >= 1 << 31:
            raise self.malformed(peer, "a malformed frame")
        self._round = max(self._round, frame.round)
        return frame.payload

    def exchange(self, peer: int, payload: bytes, size: int | None = None) -> bytes:
        self.send(peer, payload)
        return self.receive(peer, size)

    def malformed(self, peer: int, what: str = "a malformed message") -> PeerError:
        return PeerError(f"{self.names[peer]} sent {what}. Check that all run the same cctree.")

    def finish(self) -> Cost:
        """Add up all meters through party 0. If this returns, every party got to the end."""
        self._finishing = True
        closing = HEADER.size + _TALLY.size
        sent = sum(link.bytes_sent for link in self._links.values())
        if self.me:
            (total,) = _TALLY.unpack(self.exchange(0, _TALLY.pack(sent + closing), _TALLY.size))
            return Cost(time.perf_counter() - self._started, total, self._round)
        tallies = [_TALLY.unpack(self.receive(peer, _TALLY.size))[0] for peer in self.peers]
        total = (sent + sum(tallies) + closing * len(self.peers)) % 2**64
        for peer in self.peers:
            self.send(peer, _TALLY.pack(total))
        return Cost(time.perf_counter() - self._started, total, self._round + 1)

    def _wait(self, peer: int, done: Callable[[], bool]) -> None:
        while not done():
            # At the end, parties that have their total hang up while others still wait for it.
            for watched in [peer] if self._finishing else self.peers:
                if fault := self._links[watched].fault:
                    raise PeerError(f"{self.names[watched]} {fault}.")
            self._tend(self._beat_interval / 4)

    def _beat_while_computing(self) -> None:
        while not self._closed.wait(self._beat_interval / 4):
            if self._lock.acquire(blocking=False):  # otherwise `_wait` is tending the links
                try:
                    self._tend(0)
                finally:
                    self._lock.release()

    def _tend(self, timeout: float) -> None:
        pump(self._links.values(), timeout)
        now = time.monotonic()
        for link in self._links.values():
            if link.fault:
                continue
            if not link.listening:
                link.last_heard = now
            if now - link.last_heard > self._patience:
                link.fault = f"has been silent for {self._patience:g} seconds; check the connection"
            elif now - link.last_spoke > self._beat_interval and not link.outbox:
                link.put(Kind.BEAT)


def neighbours(me: int, parties: int, star: bool) -> list[int]:
    """Whom a party connects to: everyone, or in a star only party 0."""
    return [peer for peer in range(parties) if peer != me and not (star and me and peer)]
