"""What a run cost, as counted at the connection."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    """The meter's reading at the end of a run."""

    seconds: float  # from connected to done, key generation and OT set-up included
    bytes: int = 0  # sent by all parties together, framing included
    rounds: int = 0  # the longest chain of messages, each of which waited for the one before
