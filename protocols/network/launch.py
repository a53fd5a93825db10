"""Runs each party as a process of its own on this machine, and reaps them whatever happens.

Jobs and results are pickled between the launcher and its own children, over private pipes.
Nothing that one party sends to another is ever unpickled.
"""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, TypeVar

from protocols.errors import Error, PeerError
from protocols.network.loopback import Relay, connected_pair
from protocols.network.mesh import neighbours
from protocols.network.worker import Worker

Result = TypeVar("Result")
_CAUSE_WAIT = 2.0  # seconds to wait for the party whose failure made the others fail


@dataclass(frozen=True)
class Wiring:
    base_port: int | None = None  # party i is reached on base_port + i; None: on a free port
    relay: Relay | None = None

    def connect(self, party: int) -> tuple[socket.socket, socket.socket]:
        port = self.base_port + party if self.base_port else 0
        return self.relay.connected_pair(port) if self.relay else connected_pair(port)


@dataclass(frozen=True)
class _Party:
    name: str
    process: subprocess.Popen[bytes]
    pipe: Connection


def launch(
    jobs: Sequence[Callable[[Worker], Result]],
    names: Sequence[str] | None = None,
    *,
    star: bool = False,
    wiring: Wiring | None = None,
    answer: Callable[[list[Any]], Any] = list,
    on_report: Callable[..., None] | None = None,
) -> list[Result]:
    """Run one job a party and return their results, or raise the cause of the first failure.

    A job must be importable, like a module's function or a `partial` of one.
    """
    names = tuple(names or (f"party {index}" for index in range(len(jobs))))
    with ExitStack() as cleanup:
        ends: list[dict[int, socket.socket]] = [{} for _ in jobs]
        parties, descriptors = [], []
        for me, name in enumerate(names):
            for peer in neighbours(me, len(jobs), star):
                if peer > me:
                    pair = (wiring or Wiring()).connect(peer)
                    ends[peer][me], ends[me][peer] = map(cleanup.enter_context, pair)
            descriptors.append({peer: end.fileno() for peer, end in ends[me].items()})
            parties.append(_start(name, list(ends[me].values()), cleanup))
        for me, party in enumerate(parties):
            with suppress(ConnectionError):  # it died at once; `_supervise` says how
                party.pipe.send((jobs[me], me, names, descriptors[me]))
        return _supervise(parties, answer, on_report)


def _start(name: str, connections: list[socket.socket], cleanup: ExitStack) -> _Party:
    ours, theirs = Pipe()
    cleanup.callback(ours.close)
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "protocols.network.worker", str(theirs.fileno())],
        stdin=subprocess.PIPE,
        pass_fds=[theirs.fileno(), *(connection.fileno() for connection in connections)],
        start_new_session=True,  # Ctrl-C goes to the launcher alone, which then stops them all
        env={"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
    )
    cleanup.enter_context(process)
    cleanup.callback(process.kill)
    theirs.close()
    for connection in connections:
        connection.close()
    return _Party(name, process, ours)


def _supervise(
    parties: list[_Party],
    answer: Callable[[list[Any]], Any],
    on_report: Callable[..., None] | None,
) -> list[Any]:
    """Parties move in step: all consult, all get ready, or all are done."""
    while True:
        kind, contents = _next_step(parties, on_report)
        if kind == "done":
            return contents
        reply = answer(contents) if kind == "consult" else None
        for party in parties:
            with suppress(ConnectionError):
                party.pipe.send(reply)


def _next_step(
    parties: list[_Party], on_report: Callable[..., None] | None
) -> tuple[str, list[Any]]:
    pending = {party.pipe: party for party in parties}
    arrived: dict[Connection, tuple[str, Any]] = {}
    secondary: PeerError | None = None
    deadline = None
    while pending and (ready := wait(list(pending), deadline and deadline - time.monotonic())):
        for pipe in filter(ready.__contains__, list(pending)):
            try:
                kind, content = _receive(pending[pipe])
            except PeerError as error:
                secondary, deadline = secondary or error, deadline or time.monotonic() + _CAUSE_WAIT
                del pending[pipe]
                continue
            if kind != "report":
                arrived[pending.pop(pipe).pipe] = kind, content
            elif on_report:
                on_report(*content)
    if secondary:
        raise secondary
    return kind, [arrived[party.pipe][1] for party in parties]


def _receive(party: _Party) -> tuple[str, Any]:
    try:
        kind, content = party.pipe.recv()
    except (EOFError, ConnectionError):
        status = party.process.wait()
        ending = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        raise Error(f"The process of {party.name} {ending}. Is memory short?") from None
    if kind == "failed":
        raise content
    if kind == "crashed":
        summary, trace = content
        raise Error(f"The process of {party.name} failed: {summary}") from RuntimeError(trace)
    return kind, content
