"""Work that a run is expected to do. A cost that is reported is always counted instead."""

from dataclasses import dataclass
from typing import NamedTuple

from protocols.backends import Price


@dataclass(frozen=True)
class Work:
    """Bytes that all parties send, rounds, and the seconds that it takes on one machine."""

    bytes: float = 0.0
    rounds: float = 0.0
    seconds: float = 0.0

    @classmethod
    def of(cls, count: float, price: Price) -> Work:
        """So many operations side by side."""
        return cls(count * price.bytes, price.rounds, count * price.seconds)

    def __add__(self, other: Work) -> Work:
        return Work(
            self.bytes + other.bytes, self.rounds + other.rounds, self.seconds + other.seconds
        )

    def __sub__(self, other: Work) -> Work:
        return self + Work(-other.bytes, -other.rounds, -other.seconds)

    def widened(self, factor: float) -> Work:
        """The same steps on a batch that is so many times as large."""
        return Work(self.bytes * factor, self.rounds, self.seconds * factor)


class Outlook(NamedTuple):
    """The work of a run whose tree is not known yet."""

    low: Work
    high: Work
    ceiling: Work  # no data can make it more
