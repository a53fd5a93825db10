"""The parties' end of a local run.

`launch` starts this module as one process, which imports what all parties need and then forks
one for each. It never sees a job, so a party's process holds no other's data.
"""

import os
import signal
import socket
import sys
import threading
import traceback
import warnings
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any, NoReturn

from protocols.errors import Error
from protocols.network.link import Link
from protocols.network.mesh import Network
from protocols.network.topology import Hubs


@dataclass
class Worker:
    """What a job is given: its place among the parties, and its line to the launcher."""

    me: int
    names: tuple[str, ...]
    hubs: Hubs
    descriptors: dict[int, int]  # by peer, the connection that the launcher made
    launcher: Connection

    def consult(self, question: Any) -> Any:
        """Wait until every party has asked, and return the launcher's one answer to them all."""
        self.launcher.send(("consult", question))
        return self.launcher.recv()

    def report(self, *event: Any) -> None:
        """Pass an event to the launcher's `on_report`, without waiting."""
        self.launcher.send(("report", event))

    def connect(self) -> Network:
        """Wait until every party is ready, so that no clock counts another's start-up."""
        links = {peer: Link(socket.socket(fileno=fd)) for peer, fd in self.descriptors.items()}
        self.launcher.send(("ready", None))
        self.launcher.recv()
        return Network(self.me, self.names, links, hubs=self.hubs)


def _fork_parties(control: Connection) -> None:
    """Start the parties, tell the launcher on request how one ended, and at last reap them all."""
    preload, names, hubs, pipes, descriptors = control.recv()
    for module in preload:
        import_module(module)
    # Arrow's allocator has a thread from its import on, and takes care of it at a fork.
    warnings.filterwarnings("ignore", ".*multi-threaded", DeprecationWarning)
    own = [[pipe, *links.values()] for pipe, links in zip(pipes, descriptors, strict=True)]
    running: dict[int, int] = {}
    try:
        for me in range(len(names)):
            if not (pid := os.fork()):
                others = [descriptor for later in own[me + 1 :] for descriptor in later]
                worker = Worker(me, names, hubs, descriptors[me], Connection(pipes[me]))
                _serve(worker, [control.fileno(), *others])
            running[me] = pid
            for descriptor in own[me]:
                os.close(descriptor)
        while (party := control.recv()) is not None:
            control.send(os.waitstatus_to_exitcode(os.waitpid(running.pop(party), 0)[1]))
    finally:
        for pid in running.values():
            os.kill(pid, signal.SIGKILL)
        for pid in running.values():
            os.waitpid(pid, 0)


def _serve(worker: Worker, foreign: list[int]) -> NoReturn:
    launcher = worker.launcher
    try:
        for descriptor in foreign:
            os.close(descriptor)
        if "numpy.random" in sys.modules:  # or a job that draws from it would draw as all others do
            sys.modules["numpy.random"].seed()
        threading.Thread(target=_die_with_launcher, daemon=True).start()
        result = launcher.recv()(worker)
        sys.stdout.flush()
        launcher.send(("done", result))
    except (Error, OSError) as error:
        launcher.send(("failed", error))
    except BaseException as error:
        launcher.send(("crashed", (repr(error), traceback.format_exc())))
    finally:
        os._exit(0)


def _die_with_launcher() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns only when the launcher's end closes
    os._exit(1)


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):  # the launcher is gone
        _fork_parties(Connection(int(sys.argv[1])))
    os._exit(0)  # unloading the imports would only keep the launcher waiting
