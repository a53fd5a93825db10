"""Connections within this machine, direct or through a relay that imitates a slower link."""

import socket
import threading
import time
from contextlib import suppress
from queue import Queue

from protocols.errors import InputError

Chunk = tuple[float, bytes]  # when it is due, and its bytes


def connected_pair(port: int = 0) -> tuple[socket.socket, socket.socket]:
    """Both ends of a new TCP connection. Nothing is left listening, so no stranger can join."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on port {port} ({error}); choose another.") from None
    with listener:
        dialler = socket.create_connection(listener.getsockname())
        while True:
            accepted, origin = listener.accept()
            if origin == dialler.getsockname():
                return accepted, dialler
            accepted.close()


class Relay:
    """Forwards connections with a delay and a rate limit each way, and counts what passes."""

    def __init__(self, round_trip: float = 0.0, bits_per_second: float = float("inf")) -> None:
        self._delay = round_trip / 2
        self._rate = bits_per_second / 8
        self._counts: list[int] = []

    @property
    def bytes_passed(self) -> int:
        """In both directions, over all connections."""
        return sum(self._counts)

    def connected_pair(self, port: int = 0) -> tuple[socket.socket, socket.socket]:
        """Both ends of a new connection that goes through this relay."""
        (first, near), (far, second) = connected_pair(port), connected_pair()
        threading.Thread(target=self.join, args=(near, far), daemon=True).start()
        return first, second

    def join(self, one: socket.socket, other: socket.socket) -> None:
        """Relay between two connections until both have ended."""
        with one, other:
            workers = []
            for source, sink in ((one, other), (other, one)):
                sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                in_flight: Queue[Chunk] = Queue(maxsize=1024)
                for work, end in ((self._admit, source), (self._deliver, sink)):
                    workers.append(
                        threading.Thread(target=work, args=(end, in_flight), daemon=True)
                    )
                    workers[-1].start()
            for worker in workers:
                worker.join()

    def _admit(self, source: socket.socket, in_flight: Queue[Chunk]) -> None:
        line_free = 0.0
        chunk_size = int(min(1 << 16, max(1, self._rate / 100)))  # a slow line trickles
        with suppress(OSError):
            while data := source.recv(chunk_size):
                self._counts.append(len(data))
                line_free = max(line_free, time.monotonic()) + len(data) / self._rate
                in_flight.put((line_free + self._delay, data))
        in_flight.put((0.0, b""))

    @staticmethod
    def _deliver(sink: socket.socket, in_flight: Queue[Chunk]) -> None:
        for due, data in iter(in_flight.get, (0.0, b"")):
            time.sleep(max(0.0, due - time.monotonic()))
            with suppress(OSError):
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_WR)
