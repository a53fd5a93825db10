"""A party's view of the network: ordered, blocking messages, the meter, and signs of life."""

import struct
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Self

from protocols.errors import Error, PeerError
from protocols.network.cost import Cost
from protocols.network.failure import Cause, blame, diagnose, notice_of
from protocols.network.frames import MAX_PAYLOAD, Kind, Payload
from protocols.network.link import BEAT_INTERVAL, CLOSED, Link, abort, disconnect, poll_links
from protocols.network.topology import Hubs

DEFAULT_PATIENCE = 60.0  # seconds of silence after which a peer counts as stalled
_GRACE = 5.0  # seconds that a computation may go on in vain, to end with its own message
_LATE = 0.5  # seconds for a message under way, which may explain why another peer stopped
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
        hubs: Hubs = None,
    ) -> None:
        self.me = me
        self.names = tuple(names)
        self.size = len(names)
        self.peers = sorted(links)
        self.hubs = tuple(range(self.size) if hubs is None else hubs)  # all have a link to these
        self.unconfirmed: str | None = None  # for the user, if `finish` did not hear from all
        self._links = links
        self._finished = False
        self._abort_at: float | None = None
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

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self._closed.set()
        self._heartbeat.join()
        if error is None:
            with suppress(KeyboardInterrupt):  # the work is done, and its result must get out
                disconnect(self._links.values(), _LATE if self.unconfirmed else self._patience)
        elif self._interrupted:
            failure = self._failure()
            abort(self._links.values(), notice_of(failure))
            raise failure from None
        else:
            abort(self._links.values(), notice_of(error))

    @property
    def traffic(self) -> int:
        """Bytes sent and received so far on this party's links. Any thread may ask."""
        return sum(link.bytes_sent + link.bytes_received for link in self._links.values())

    def among(self, parties: Sequence[int]) -> Network:
        """The same links, as if only these parties took part, numbered in this order."""
        return _Subnetwork(self, list(parties))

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

    def has_message(self, peer: int) -> bool:
        """Whether `receive` would return or raise at once. It never waits."""
        link = self._links[peer]
        with self._lock:
            if not link.inbox:
                self._poll(0)
            return bool(link.inbox or link.fault)

    def exchange(self, peer: int, payload: Payload, size: int | None = None) -> bytes:
        """Send, then receive. When both sides do so, it is one round."""
        self.send(peer, payload)
        return self.receive(peer, size)

    def malformed(self, peer: int, what: str = "a malformed message") -> PeerError:
        """The error to raise for a message that breaks the protocol."""
        message = f"{self.names[peer]} sent {what}. Check that all run the same cctree."
        return blame(message, Cause.DIFFERENT, [peer])

    def finish(self, *, share_total: bool = True) -> Cost:
        """Add up all meters through the first hub.

        Without `share_total`, the others are told only the bytes of their own link to it. By now
        a party has its result, so no failure is raised: if a tally is lost, or the user does not
        wait for it, the cost is that of the links heard of, and `unconfirmed` says so.
        """
        self._interrupt, self._finished = None, True
        root, total = self.hubs[0], None
        try:
            total = self._add_tallies(share_total) if self.me == root else self._ask_total(root)
        except PeerError as error:
            self._note_unconfirmed(str(error))
        except KeyboardInterrupt:
            self._note_unconfirmed("The wait was interrupted.")
            for link in self._links.values():
                link.end("was not waited for")
        if total is None:
            total = self.traffic
        return Cost(time.perf_counter() - self._started, total, self._round + (self.me == root))

    def _ask_total(self, root: int) -> int:
        tally = _TALLY.pack(self._sent_with_tallies_to([root]))
        return _TALLY.unpack(self.exchange(root, tally, _TALLY.size))[0]

    def _add_tallies(self, share_total: bool) -> int:
        tallies, lost = {}, 0
        for peer in self.peers:
            try:
                (tallies[peer],) = _TALLY.unpack(self.receive(peer, _TALLY.size))
            except PeerError as error:
                self._note_unconfirmed(str(error))
                lost += self._links[peer].bytes_received
        total = (self._sent_with_tallies_to(list(tallies)) + sum(tallies.values()) + lost) % 2**64
        for peer, tally in tallies.items():
            link = self._links[peer]
            own = (tally + link.bytes_sent + link.overhead + _TALLY.size) % 2**64
            with suppress(PeerError):
                self.send(peer, _TALLY.pack(total if share_total else own))
        return total

    def _note_unconfirmed(self, why: str) -> None:
        self.unconfirmed = (
            f"Your result is complete, but not every party confirmed the end of the run. {why} "
            "Ask whether they have theirs. The count of bytes may be too low."
        )

    def _sent_with_tallies_to(self, peers: list[int]) -> int:
        closing = sum(self._links[peer].overhead + _TALLY.size for peer in peers)
        return closing + sum(link.bytes_sent for link in self._links.values())

    def _wait(self, awaited: Link, done: Callable[[], bool]) -> None:
        if time.monotonic() > self._next_check:  # a party that never has to wait must beat too
            self._poll(0)
        while not done():
            if awaited.fault or self._another_failed():
                raise self._failure()
            self._poll(self._tick)

    def _another_failed(self) -> bool:
        if self._finished:
            return False
        # A hub that has merely hung up may be done. If it is not, whoever needs it will stop.
        if self._abort_at is None and any(
            link.fault and (link.fault != CLOSED or peer not in self.hubs)
            for peer, link in self._links.items()
        ):
            self._abort_at = time.monotonic() + _LATE
        return self._abort_at is not None and time.monotonic() > self._abort_at

    def _failure(self) -> PeerError:
        return diagnose(self._links, self.names)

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


class _Subnetwork(Network):
    """Only sends and receives. The whole network keeps the meter, and is the one to finish."""

    def __init__(self, whole: Network, parties: list[int]) -> None:
        self._whole, self._parties = whole, parties
        self.me = parties.index(whole.me)
        self.names = tuple(whole.names[party] for party in parties)
        self.size = len(parties)
        self.peers = [index for index, party in enumerate(parties) if party in whole.peers]
        self.hubs = tuple(parties.index(hub) for hub in whole.hubs if hub in parties)
        self._links = {peer: whole._links[parties[peer]] for peer in self.peers}

    def send(self, peer: int, payload: Payload) -> None:
        self._whole.send(self._parties[peer], payload)

    def receive(self, peer: int, size: int | None = None) -> bytes:
        return self._whole.receive(self._parties[peer], size)

    def has_message(self, peer: int) -> bool:
        return self._whole.has_message(self._parties[peer])

    def malformed(self, peer: int, what: str = "a malformed message") -> PeerError:
        return self._whole.malformed(self._parties[peer], what)
