"""A party's view of the network: ordered, blocking messages, the meter, and signs of life."""

import struct
import threading
import time
from collections.abc import Callable, Sequence
from typing import Self

from protocols.errors import Error, PeerError
from protocols.network.cost import Cost
from protocols.network.frames import MAX_PAYLOAD, Kind, Payload
from protocols.network.link import BEAT_INTERVAL, CLOSED, Link, abort, disconnect, poll_links

DEFAULT_PATIENCE = 60.0  # seconds of silence after which a peer counts as stalled
_GRACE = 5.0  # seconds that a computation may go on in vain, to end with its own message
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
        self._tick = min(BEAT_INTERVAL, patience / 4) / 4
        self._round = 0
        self._next_check = 0.0
        self._interrupt: Callable[[], None] | None = None
        self._interrupted = False
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._heartbeat = threading.Thread(target=self._beat_while_computing, daemon=True)

    def __enter__(self) -> Self:
        self._started = time.perf_counter()
        for link in self._links.values():
            link.last_heard = link.last_spoke = time.monotonic()
        self._heartbeat.start()
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._closed.set()
        self._heartbeat.join()
        if failure:
            cause = self._failure()
            abort(self._links.values())
            if self._interrupted:
                raise cause from None
        else:
            disconnect(self._links.values(), self._patience)

    def interrupt_when_lost(self, interrupt: Callable[[], None]) -> None:
        """Do not compute on for long once a peer is lost, until `finish`.

        Another thread calls `interrupt`, which must make the computing thread raise. That
        exception then leaves the `with` block as the peer's fault.
        """
        self._interrupt = interrupt

    def send(self, peer: int, payload: Payload) -> None:
        """Send any bytes-like object. On return, the operating system has taken its bytes."""
        view = memoryview(payload)
        if view.nbytes > MAX_PAYLOAD:
            raise Error(f"A message would pass the limit of {MAX_PAYLOAD >> 20} MiB.")
        flat = view.cast("B") if view.nbytes and view.c_contiguous else view.tobytes()
        link = self._links[peer]
        with self._lock:
            if link.fault:
                raise self._failure()
            link.put(Kind.DATA, self._round + 1, flat)
            self._wait(link, lambda: not link.outbox)

    def receive(self, peer: int, size: int | None = None) -> bytes:
        """The peer's next message, which must have `size` bytes if that is given."""
        link = self._links[peer]
        with self._lock:
            self._wait(link, lambda: bool(link.inbox))
            frame = link.take()
        if size is not None and len(frame.payload) != size:
            raise self.malformed(peer, "a message of the wrong length")
        self._round = max(self._round, frame.round)
        return frame.payload

    def exchange(self, peer: int, payload: Payload, size: int | None = None) -> bytes:
        self.send(peer, payload)
        return self.receive(peer, size)

    def malformed(self, peer: int, what: str = "a malformed message") -> PeerError:
        return PeerError(f"{self.names[peer]} sent {what}. Check that all run the same cctree.")

    def finish(self, *, share_total: bool = True) -> Cost:
        """Add up all meters through party 0. If this returns, every party got to the end.

        Without `share_total`, the others are told only the bytes of their own link to party 0.
        """
        self._interrupt = None
        if self.me:
            tally = _TALLY.pack(self._sent_with_tallies_to([0]))
            (total,) = _TALLY.unpack(self.exchange(0, tally, _TALLY.size))
            return Cost(time.perf_counter() - self._started, total, self._round)
        tallies = [_TALLY.unpack(self.receive(peer, _TALLY.size))[0] for peer in self.peers]
        total = (self._sent_with_tallies_to(self.peers) + sum(tallies)) % 2**64
        for peer, tally in zip(self.peers, tallies, strict=True):
            link = self._links[peer]
            own = (tally + link.bytes_sent + link.overhead + _TALLY.size) % 2**64
            self.send(peer, _TALLY.pack(total if share_total else own))
        return Cost(time.perf_counter() - self._started, total, self._round + 1)

    def _sent_with_tallies_to(self, peers: list[int]) -> int:
        closing = sum(self._links[peer].overhead + _TALLY.size for peer in peers)
        return closing + sum(link.bytes_sent for link in self._links.values())

    def _wait(self, awaited: Link, done: Callable[[], bool]) -> None:
        if time.monotonic() > self._next_check:  # a party that never has to wait must beat too
            self._poll(0)
        while not done():
            # Another peer that has merely hung up may be done. If not, whoever needs it will stop.
            if awaited.fault or any(
                link.fault not in (None, CLOSED) for link in self._links.values()
            ):
                raise self._failure()
            self._poll(self._tick)

    def _failure(self) -> PeerError:
        faults = [(self.names[peer], self._links[peer].fault) for peer in self.peers]
        return PeerError(" ".join(f"{name} {fault}." for name, fault in faults if fault))

    def _beat_while_computing(self) -> None:
        last_whole = time.monotonic()
        while not self._closed.wait(self._tick):
            if self._lock.acquire(blocking=False):  # otherwise `_wait` is tending the links
                try:
                    self._poll(0)
                finally:
                    self._lock.release()
            if not any(link.fault for link in self._links.values()):
                last_whole = time.monotonic()
            overdue = time.monotonic() - last_whole > min(_GRACE, self._patience)
            if overdue and (interrupt := self._interrupt):
                self._interrupt, self._interrupted = None, True
                interrupt()

    def _poll(self, timeout: float) -> None:
        """Move bytes and, now and then, give a sign of life and look for the peers'."""
        now = time.monotonic()
        poll_links(self._links.values(), timeout)
        if now >= self._next_check:
            self._next_check = now + self._tick
            for link in self._links.values():
                link.keep_alive(now, self._patience)


def neighbours(me: int, parties: int, star: bool) -> list[int]:
    """Whom a party connects to: everyone, or in a star only party 0."""
    return [peer for peer in range(parties) if peer != me and not (star and me and peer)]
