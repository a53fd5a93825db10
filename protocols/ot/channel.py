"""The connection between two computing parties, used so that a layer of a circuit is one round.

A transfer takes two messages: the receiver's, then the sender's. But the sender has its share of
the result as soon as it has answered. If it is the receiver of the next layer, its answer and its
next question travel together. So the parties take turns, and one is always a message ahead.
From Dessouky et al., "Pushing the communication barrier in secure computation using lookup tables"
(NDSS 2017).
"""

from collections.abc import Callable

from protocols.network.mesh import Network


class Channel:
    """Gathers many small payloads into one message. Both parties `flush` at the same points.

    While it waits, it calls `work_ahead` for as long as that finds something to do.
    """

    def __init__(self, network: Network, peer: int, work_ahead: Callable[[], bool]) -> None:
        self.me = network.me
        self._network, self._peer, self._work_ahead = network, peer, work_ahead
        self._unsent: list[bytes] = []
        self._unread = memoryview(b"")
        self.ahead = 1  # the party that is done with setting up first

    def next_turn(self) -> int:
        """Begin a layer. Returns the party that is ahead, which will be behind after it."""
        self.ahead = 1 - self.ahead
        return 1 - self.ahead

    def write(self, payload: bytes) -> None:
        """It is sent with the next `read` or `flush`."""
        self._unsent.append(payload)

    def read(self, size: int) -> memoryview:
        """The next bytes that the peer wrote."""
        self._send()
        if size and not self._unread:
            while not self._network.has_message(self._peer) and self._work_ahead():
                pass
            self._unread = memoryview(self._network.receive(self._peer))
        if size > len(self._unread):
            raise self._network.malformed(self._peer, "a message of the wrong length")
        payload, self._unread = self._unread[:size], self._unread[size:]
        return payload

    def flush(self) -> None:
        """End the message each way. The network may then be used directly."""
        self._send()
        if self._unread:
            raise self._network.malformed(self._peer, "a message of the wrong length")

    def _send(self) -> None:
        if self._unsent and (message := b"".join(self._unsent)):
            self._network.send(self._peer, message)
        self._unsent.clear()
