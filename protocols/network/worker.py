"""The party's end of a local run. `launch` starts this module as each party's process."""

import os
import socket
import sys
import threading
import traceback
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from protocols.errors import Error
from protocols.network.link import Link
from protocols.network.mesh import Network


@dataclass
class Worker:
    me: int
    names: tuple[str, ...]
    descriptors: dict[int, int]  # by peer, the connection that the launcher made
    launcher: Connection

    def consult(self, question: Any) -> Any:
        """Wait until every party has asked, and return the launcher's one answer to them all."""
        self.launcher.send(("consult", question))
        return self.launcher.recv()

    def report(self, *event: Any) -> None:
        self.launcher.send(("report", event))

    def connect(self) -> Network:
        """Wait until every party is ready, so that no clock counts another's start-up."""
        links = {peer: Link(socket.socket(fileno=fd)) for peer, fd in self.descriptors.items()}
        self.launcher.send(("ready", None))
        self.launcher.recv()
        return Network(self.me, self.names, links)


def serve(launcher: Connection) -> None:
    threading.Thread(target=_die_with_launcher, daemon=True).start()
    try:
        job, me, names, descriptors = launcher.recv()
        launcher.send(("done", job(Worker(me, names, descriptors, launcher))))
    except (Error, OSError) as error:
        launcher.send(("failed", error))
    except Exception as error:
        launcher.send(("crashed", (repr(error), traceback.format_exc())))


def _die_with_launcher() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns only when the launcher's end closes
    os._exit(1)


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])))
