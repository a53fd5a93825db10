"""Runs each party as a process of its own on this machine, and reaps them whatever happens.

Jobs and results are pickled between the launcher and its own children, over private pipes.
Nothing that one party sends to another is ever unpickled.
"""

import os
import resource
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any

import cloudpickle

from protocols.errors import Error, InputError, PeerError
from protocols.network.loopback import Relay, connected_pair
from protocols.network.topology import Hubs, neighbours
from protocols.network.worker import Worker

_CAUSE_WAIT = 2.0  # local: seconds to wait for the party whose failure made the others fail
_SPARE_DESCRIPTORS = 256  # local: for whatever else the caller has open


@dataclass(frozen=True)
class Wiring:
    """How the launcher makes each connection between two parties."""

    base_port: int | None = None  # party i is reached on base_port + i; None: on a free port
    relay: Relay | None = None

    def connect(self, party: int) -> tuple[socket.socket, socket.socket]:
        """Both ends of a new connection to this party."""
        port = self.base_port + party if self.base_port else 0
        return self.relay.connected_pair(port) if self.relay else connected_pair(port)


class Parties:
    """The running parties. They move in step: all consult, all get ready, or all are done.

    Whichever method is waiting raises the cause of the first failure.
    """

    def __init__(self, names: Sequence[str], pipes: list[Connection], control: Connection) -> None:
        self._names, self._pipes, self._control = names, pipes, control

    def questions(self, on_report: Callable[..., None] | None = None) -> list[Any]:
        """What each party passed to `Worker.consult`."""
        return self._next_step(on_report)[1]

    def answer(self, reply: Any) -> None:
        """Let every party's `Worker.consult` return this."""
        for pipe in self._pipes:
            with suppress(ConnectionError):  # it has died; the next step says how
                pipe.send(reply)

    def results(self, on_report: Callable[..., None] | None = None) -> list[Any]:
        """What each job returned."""
        while True:
            kind, contents = self._next_step(on_report)
            if kind == "done":
                return contents
            self.answer(None)  # all are ready to connect

    def _next_step(self, on_report: Callable[..., None] | None) -> tuple[str, list[Any]]:
        pending = dict(enumerate(self._pipes))
        arrived: dict[int, Any] = {}
        secondary: PeerError | None = None  # a party's complaint about another, which knows more
        deadline = None
        while pending and (
            ready := wait(pending.values(), deadline and deadline - time.monotonic())
        ):
            for party in [party for party, pipe in pending.items() if pipe in ready]:
                try:
                    kind, content = self._receive(party)
                except PeerError as error:
                    secondary = secondary or error
                    deadline = deadline or time.monotonic() + _CAUSE_WAIT
                    del pending[party]
                    continue
                if kind != "report":
                    arrived[party] = content
                    del pending[party]
                elif on_report:
                    on_report(*content)
        if secondary:
            raise secondary
        return kind, [arrived[party] for party in range(len(self._pipes))]

    def _receive(self, party: int) -> tuple[str, Any]:
        process = f"The process of {self._names[party]}"
        try:
            kind, content = self._pipes[party].recv()
        except EOFError, OSError:
            raise Error(f"{process} {self._ending(party)}. Is memory short?") from None
        if kind == "failed":
            raise content
        if kind == "crashed":
            summary, trace = content
            raise Error(f"{process} failed: {summary}") from RuntimeError(trace)
        return kind, content

    def _ending(self, party: int) -> str:
        try:
            self._control.send(party)
            status = self._control.recv()
        except EOFError, ConnectionError:
            return "could not be started"
        return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"


def launch[Result](
    jobs: Sequence[Callable[[Worker], Result]],
    names: Sequence[str] | None = None,
    *,
    hubs: Hubs = None,
    wiring: Wiring | None = None,
    preload: Sequence[str] = (),
    on_report: Callable[..., None] | None = None,
) -> list[Result]:
    """Run one job a party and return their results, or raise the cause of the first failure."""
    with started(jobs, names, hubs=hubs, wiring=wiring, preload=preload) as parties:
        return parties.results(on_report)


@contextmanager
def started(
    jobs: Sequence[Callable[[Worker], Any]],
    names: Sequence[str] | None = None,
    *,
    hubs: Hubs = None,
    wiring: Wiring | None = None,
    preload: Sequence[str] = (),
) -> Iterator[Parties]:
    """Start a process for each job. None of them outlives the `with` block.

    The modules in `preload` are imported once for all, before the processes are forked. So they
    must not draw a secret or make an event loop when imported, as MPyC does.
    """
    names = tuple(names or (f"party {index}" for index in range(len(jobs))))
    links = [(a, b) for a in range(len(jobs)) for b in neighbours(a, len(jobs), hubs) if a < b]
    _allow_descriptors((4 if wiring and wiring.relay else 2) * len(links) + 3 * len(jobs))
    with ExitStack() as cleanup:
        with ExitStack() as handed_over:
            descriptors: list[dict[int, int]] = [{} for _ in jobs]
            for a, b in links:
                ends = map(handed_over.enter_context, (wiring or Wiring()).connect(b))
                descriptors[b][a], descriptors[a][b] = (end.fileno() for end in ends)
            pairs = [Pipe() for _ in range(len(jobs) + 1)]
            control, *pipes = (cleanup.enter_context(ours) for ours, _ in pairs)
            inherited = [handed_over.enter_context(theirs).fileno() for _, theirs in pairs]
            sockets = [descriptor for own in descriptors for descriptor in own.values()]
            cleanup.enter_context(_start_forker([*inherited, *sockets]))
            cleanup.callback(_send, control, None)
        _send(control, (tuple(preload), names, hubs, inherited[1:], descriptors))
        for name, job, pipe in zip(names, jobs, pipes, strict=True):
            _send(pipe, job, name)
        yield Parties(names, pipes, control)


def _start_forker(descriptors: list[int]) -> subprocess.Popen[bytes]:
    path = os.pathsep.join(map(str, sys.path))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "protocols.network.worker", str(descriptors[0])],
        stdin=subprocess.PIPE,
        pass_fds=descriptors,
        start_new_session=True,  # Ctrl-C goes to the launcher alone, which then stops them all
        env={"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONPATH": path},
    )


def _send(pipe: Connection, content: Any, name: str = "a party") -> None:
    try:
        message = cloudpickle.dumps(content)  # unlike pickle, it takes lambdas
    except Exception as error:  # an object's own way of pickling may raise anything
        raise InputError(
            f"The input of {name} cannot be handed to its process: {error}. "
            "Save the table to a file, and give the path."
        ) from None
    with suppress(ConnectionError):  # it has died; the next step says how
        pipe.send_bytes(message)


def _allow_descriptors(count: int) -> None:
    """Many systems let a process open few files until it asks for more."""
    needed = count + _SPARE_DESCRIPTORS
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= allowed < needed:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (needed, most))
        except ValueError, OSError:
            raise InputError(
                f"So many parties need {needed:,} open files, more than this system allows. "
                "Use fewer parties, or raise the limit with ulimit -n."
            ) from None
