"""Brings parties on different machines together, in whatever order they start.

The higher index dials the lower. On each connection the two prove their keys by mutual TLS 1.3
and compare hellos. Whatever fails before the proof is dropped, and the wait goes on; after it, a
fault is a known peer's and ends the run. A party that has met all its peers says that it is
ready, and starts once they have said so too.
"""

import socket
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from ssl import SSLContext

from protocols.errors import PeerError
from protocols.network.contact import Address, Contact, check_distinct
from protocols.network.frames import Kind
from protocols.network.hello import Hello
from protocols.network.identity import Identity
from protocols.network.link import Link, abort, poll_links
from protocols.network.mesh import DEFAULT_PATIENCE, Network, neighbours
from protocols.network.tcp import Dialler, listen_on
from protocols.network.tls import TlsLink, pinned_context

DEFAULT_WAIT = 600.0  # seconds for all parties to come
_MOST_HANDSHAKES = 128  # local: unfinished connections; one more pushes out the oldest
_TICK = 0.05


def connect(
    me: int,
    contacts: Sequence[Contact],
    identity: Identity,
    settings: Mapping[str, object],
    *,
    star: bool = False,
    listen: Address | None = None,
    wait: float = DEFAULT_WAIT,
    patience: float = DEFAULT_PATIENCE,
    notify: Callable[[str], None] = lambda _: None,
) -> Network:
    """A network, not yet entered, of parties that all hold the same `settings`.

    `listen` replaces this party's own address, as behind a router. `notify` hears of progress.
    """
    check_distinct(contacts)
    contacts[me].check_own(identity)
    names = [contact.name for contact in contacts]
    hello = Hello({**settings, "names of the parties": names, "silence_limit": float(patience)})
    peers = neighbours(me, len(contacts), star)
    connector = _Connector(me, {peer: contacts[peer] for peer in peers}, hello, patience, notify)
    with connector.cleanup:
        connector.listen_and_dial(identity, listen or contacts[me].address)
        try:
            connector.wait_for_all(wait)
        except BaseException:
            abort(connector.links.values())
            raise
    return Network(me, names, connector.links, patience)


@dataclass(eq=False)
class _Handshake:
    link: TlsLink
    origin: str
    dialled: int | None = None  # the peer, if we made the call
    greeted: bool = False
    began: float = field(default_factory=time.monotonic)


class _Connector:
    def __init__(
        self,
        me: int,
        peers: dict[int, Contact],
        hello: Hello,
        patience: float,
        notify: Callable[[str], None],
    ) -> None:
        self.links: dict[int, Link] = {}
        self.cleanup = ExitStack()
        self._me, self._peers, self._hello = me, peers, hello
        self._patience, self._notify = patience, notify
        self._callers = [contact.certificate for peer, contact in peers.items() if peer > me]
        self._contexts: dict[int | None, SSLContext] = {}  # by peer dialled; None: for callers
        self._listeners: list[socket.socket] = []
        self._dialler = self.cleanup.enter_context(closing(Dialler()))
        self._handshakes: list[_Handshake] = []
        self._dropped: dict[str, str] = {}  # by fault, the first connection that had it
        self.cleanup.callback(self._close_handshakes)

    def listen_and_dial(self, identity: Identity, address: Address) -> None:
        if self._callers:
            self._contexts[None] = pinned_context(identity, self._callers, server=True)
            self._listeners.append(self.cleanup.enter_context(listen_on(address)))
            self._notify(f"Listening on {Address(*self._listeners[0].getsockname()[:2])}.")
        for peer, contact in self._peers.items():
            if peer < self._me:
                self._contexts[peer] = pinned_context(identity, [contact.certificate], server=False)
                self._dialler.dial(peer, contact.address)
                self._notify(f"Dialling {contact.name} at {contact.address}.")

    def wait_for_all(self, wait: float) -> None:
        deadline = time.monotonic() + wait
        while absent := [peer for peer in self._peers if peer not in self.links]:
            if time.monotonic() > deadline:
                raise self._absence(absent, wait)
            self._accept()
            self._poll()
            for handshake in list(self._handshakes):
                self._advance(handshake)
        self.cleanup.close()
        for link in self.links.values():
            link.put(Kind.DATA)  # "ready"
        while unready := [peer for peer, link in self.links.items() if not link.inbox]:
            if time.monotonic() > deadline:
                raise PeerError(
                    f"After {wait:g} seconds, not everyone has reached {self._names(unready)}. "
                    "Check that all parties have started."
                )
            self._poll()
        for link in self.links.values():
            link.take()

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
        for peer, link in self.links.items():
            if link.fault:
                raise PeerError(f"{self._peers[peer].name} {link.fault}.")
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
        self._hello.compare(link.take().payload, name)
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
            self._dialler.dial(
                handshake.dialled, self._peers[handshake.dialled].address, again=True
            )

    def _close_handshakes(self) -> None:
        self._listeners.clear()
        while self._handshakes:
            self._handshakes.pop().link.socket.close()

    def _absence(self, absent: list[int], wait: float) -> PeerError:
        unreached = [self._dialler.problems.get(peer) for peer in absent]
        clues = [f"Could not reach {problem}." for problem in unreached if problem]
        return PeerError(
            " ".join(
                [
                    f"{self._names(absent)} did not come within {wait:g} seconds.",
                    *clues,
                    *self._dropped.values(),
                    "Check that all have started, with the same addresses and certificates, "
                    "and that no firewall is in the way.",
                ]
            )
        )

    def _names(self, peers: list[int]) -> str:
        return ", ".join(self._peers[peer].name for peer in peers)
