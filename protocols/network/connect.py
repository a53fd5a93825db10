"""Brings parties on different machines together, in whatever order they start.

`topology` says who dials whom. On each connection the two prove their keys by mutual TLS 1.3
and compare hellos. Whatever fails before the proof is dropped, and the wait goes on; after it, a
fault is a known peer's and ends the run. A party keeps telling its peers whom it still waits for,
and starts once neither it nor they wait for anybody.
"""

import socket
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from ssl import SSLContext

from protocols.errors import PeerError
from protocols.network.contact import Address, Contact, check_contacts
from protocols.network.failure import (
    Cause,
    blame,
    diagnose,
    notice_of,
    pack_parties,
    unpack_parties,
)
from protocols.network.frames import Kind
from protocols.network.hello import Hello
from protocols.network.identity import Identity
from protocols.network.link import Link, abort, poll_links
from protocols.network.mesh import DEFAULT_PATIENCE, Network
from protocols.network.tcp import Dialler, listen_on
from protocols.network.tls import TlsLink, pinned_context
from protocols.network.topology import Hubs, dials, neighbours

DEFAULT_WAIT = 600.0  # seconds for all parties to come
_MOST_HANDSHAKES = 128  # local: unfinished connections; one more pushes out the oldest
_TICK = 0.05
_NEWS_INTERVAL = 0.25  # local: seconds, so that a hundred arrivals do not each wake all the others


def connect(
    me: int,
    contacts: Sequence[Contact],
    identity: Identity,
    settings: Mapping[str, object],
    *,
    hubs: Hubs = None,
    packages: Iterable[str] = (),
    listen: Address | None = None,
    wait: float = DEFAULT_WAIT,
    patience: float = DEFAULT_PATIENCE,
    notify: Callable[[str], None] = lambda _: None,
) -> Network:
    """A network, not yet entered, of parties that all hold the same `settings`.

    They must also agree on the constants of the named `packages`, beside those of this one.
    `listen` replaces this party's own address, as behind a router. `notify` hears of progress.
    """
    check_contacts(contacts, hubs)
    contacts[me].check_own(identity)
    names = [contact.name for contact in contacts]
    shared = {
        "names of the parties": names,
        "who connects to whom": list(range(len(names)) if hubs is None else hubs),
        "silence_limit": float(patience),
    }
    connector = _Connector(
        me, contacts, hubs, Hello({**settings, **shared}, packages), patience, notify
    )
    with connector.cleanup:
        connector.listen_and_dial(identity, listen or contacts[me].address)
        try:
            connector.wait_for_all(wait)
        except BaseException as error:
            abort(connector.links.values(), notice_of(error))
            raise
    return Network(me, names, connector.links, patience, hubs)


@dataclass(eq=False)
class _Handshake:
    """A connection whose other end has not yet proved its key and sent its hello."""

    link: TlsLink
    origin: str
    dialled: int | None = None  # the peer, if we made the call
    greeted: bool = False
    began: float = field(default_factory=time.monotonic)


class _Connector:
    """One party's connections while they are being made."""

    def __init__(
        self,
        me: int,
        contacts: Sequence[Contact],
        hubs: Hubs,
        hello: Hello,
        patience: float,
        notify: Callable[[str], None],
    ) -> None:
        self.links: dict[int, Link] = {}
        self.cleanup = ExitStack()
        self._me, self._hubs = me, range(len(contacts)) if hubs is None else hubs
        self._names, self._hello = [contact.name for contact in contacts], hello
        self._peers = peers = {peer: contacts[peer] for peer in neighbours(me, len(contacts), hubs)}
        self._dialled = {
            peer: address
            for peer in peers
            if dials(me, peer, hubs) and (address := contacts[peer].address)
        }
        self._awaited_by: dict[int, list[int]] = {}  # by peer, whom it last said that it waits for
        self._patience, self._notify = patience, notify
        self._callers = [peers[peer].certificate for peer in peers if peer not in self._dialled]
        self._contexts: dict[int | None, SSLContext] = {}  # by peer dialled; None: for callers
        self._listeners: list[socket.socket] = []
        self._dialler = self.cleanup.enter_context(closing(Dialler()))
        self._handshakes: list[_Handshake] = []
        self._dropped: dict[str, str] = {}  # by fault, the first connection that had it
        self.cleanup.callback(self._close_handshakes)

    def listen_and_dial(self, identity: Identity, address: Address | None) -> None:
        if self._callers and address:
            self._contexts[None] = pinned_context(identity, self._callers, server=True)
            self._listeners.append(self.cleanup.enter_context(listen_on(address)))
            self._notify(f"Listening on {Address(*self._listeners[0].getsockname()[:2])}.")
        for peer, target in self._dialled.items():
            contact = self._peers[peer]
            self._contexts[peer] = pinned_context(identity, [contact.certificate], server=False)
            self._dialler.dial(peer, target)
            self._notify(f"Dialling {contact.name} at {target}.")

    def wait_for_all(self, wait: float) -> None:
        deadline = time.monotonic() + wait
        absent = told = list(self._peers)
        next_news = 0.0
        while absent or any(self._awaited_by.get(peer) != [] for peer in self._peers):
            if time.monotonic() > deadline:
                raise self._absence(absent, wait)
            self._accept()
            self._poll()
            for handshake in list(self._handshakes):
                self._advance(handshake)
            absent = [peer for peer in absent if peer not in self.links]
            if absent != told and (not absent or time.monotonic() > next_news):
                told, next_news = absent, time.monotonic() + _NEWS_INTERVAL
                for link in self.links.values():
                    link.put(Kind.DATA, 0, pack_parties(absent))
                if not absent:
                    self.cleanup.close()
            for peer, link in self.links.items():
                while link.inbox and self._awaited_by.get(peer) != []:
                    self._awaited_by[peer] = unpack_parties(link.take().payload, len(self._names))

    def _accept(self) -> None:
        for peer, connection in self._dialler.answered():
            contact = self._peers[peer]
            link = TlsLink(connection, self._contexts[peer], [contact.certificate])
            self._handshakes.append(_Handshake(link, f"to {contact.address}", peer))
        for listener in self._listeners:
            with suppress(BlockingIOError, ConnectionError):
                connection, (host, *_) = listener.accept()
                link = TlsLink(connection, self._contexts[None], self._callers)
                self._handshakes.append(_Handshake(link, f"from {host}"))
        if len(self._handshakes) > _MOST_HANDSHAKES:
            oldest = min(self._handshakes, key=lambda handshake: handshake.greeted)
            oldest.link.end("was too slow among too many")

    def _poll(self) -> None:
        if any(link.fault for link in self.links.values()):
            raise diagnose(self.links, self._names)
        now = time.monotonic()
        unfinished = [handshake.link for handshake in self._handshakes]
        poll_links([*self.links.values(), *unfinished], _TICK, self._listeners)
        for link in self.links.values():
            link.keep_alive(now, self._patience)

    def _advance(self, handshake: _Handshake) -> None:
        link = handshake.link
        if link.certificate and not handshake.greeted:
            link.put(Kind.DATA, 0, self._hello.message)
            handshake.greeted = True
        if time.monotonic() - handshake.began > self._patience:
            link.end(f"did not introduce itself within {self._patience:g} seconds")
        if link.inbox:
            self._establish(handshake)
        elif link.fault:
            self._drop(handshake)

    def _establish(self, handshake: _Handshake) -> None:
        link = handshake.link
        peer = next(p for p, known in self._peers.items() if known.certificate == link.certificate)
        name = self._peers[peer].name
        if peer in self.links:
            link.end(f"came from a second process of {name}")
            self._drop(handshake)
            return
        self._handshakes.remove(handshake)
        self.links[peer] = link
        try:
            self._hello.compare(link.take().payload, name)
        except PeerError as error:
            raise blame(str(error), Cause.DIFFERENT, [peer]) from None
        self._notify(f"Connected to {name}.")

    def _drop(self, handshake: _Handshake) -> None:
        self._handshakes.remove(handshake)
        handshake.link.socket.close()
        fault = str(handshake.link.fault)
        if fault not in self._dropped:  # once each, so that a port scan cannot flood the screen
            self._dropped[fault] = (
                f"Dropped a connection {handshake.origin}: the other end {fault}."
            )
            self._notify(f"{self._dropped[fault]} Still waiting.")
        if handshake.dialled is not None:
            self._dialler.dial(handshake.dialled, self._dialled[handshake.dialled], again=True)

    def _close_handshakes(self) -> None:
        self._listeners.clear()
        while self._handshakes:
            self._handshakes.pop().link.socket.close()

    def _absence(self, absent: list[int], wait: float) -> PeerError:
        unreached = [self._dialler.problems.get(peer) for peer in absent]
        clues = [f"Could not reach {problem}." for problem in unreached if problem]
        # If another peer has reached a hub that we have not, then that hub did come.
        apart = [
            peer
            for peer in absent
            if peer in self._hubs
            and any(peer not in theirs for theirs in self._awaited_by.values())
        ]
        absent = absent or sorted(set().union(*self._awaited_by.values())) or list(self._peers)
        names = ", ".join(self._names[peer] for peer in absent)
        sentences = [
            f"{names} did not come within {wait:g} seconds.",
            *clues,
            *self._dropped.values(),
            "Check that all have started, with the same addresses and certificates, "
            "and that no firewall is in the way.",
        ]
        cause, parties = (Cause.APART, [self._me, *apart]) if apart else (Cause.ABSENT, absent)
        return blame(" ".join(sentences), cause, parties)
