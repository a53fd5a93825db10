"""Naming the party that ended a run, also to those who have no link to it.

A party that stops sends a STOP frame. If others are the cause, the frame says who, and which of a
few fixed things they did. It never carries text, since the reason for a failure can be private.
"""

from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum

from protocols.errors import PeerError
from protocols.network.link import STOPPED, Link


class Cause(IntEnum):
    """What a party did, as far as all may know."""

    STOPPED = 0
    LOST = 1
    ABSENT = 2
    DIFFERENT = 3
    APART = 4


_WORDS: dict[int, str] = {
    Cause.STOPPED: STOPPED,
    Cause.LOST: "dropped out of the run; check their machine and the link",
    Cause.ABSENT: "did not come in time; check that all have started and can connect",
    Cause.DIFFERENT: "cannot run with the others; check that all have the same settings and cctree",
    Cause.APART: "could not connect to each other; check their firewalls",
}


class PeerFailure(PeerError):
    """A failure that others caused. Its `notice` goes into our own STOP frames."""

    notice = b""


def blame(message: str, cause: Cause, parties: Iterable[int]) -> PeerFailure:
    """An error with `message` for our own user, and only the cause and the parties for peers."""
    failure = PeerFailure(message)
    failure.notice = bytes([cause]) + pack_parties(parties)
    return failure


def notice_of(error: BaseException | None) -> bytes:
    """What peers may be told of an error: nothing, unless others caused it."""
    return error.notice if isinstance(error, PeerFailure) else b""


def diagnose(links: Mapping[int, Link], names: Sequence[str]) -> PeerFailure:
    """The error for the links that have ended. A peer that only passed word on is not named."""
    seen: dict[int, tuple[int, str]] = {}
    heard: dict[int, tuple[int, str]] = {}
    for peer, link in sorted(links.items()):
        blamed = unpack_parties(link.notice[1:], len(names))
        if blamed and (cause := link.notice[0]) in _WORDS:
            heard |= dict.fromkeys(blamed, (cause, _WORDS[cause]))
        elif link.fault:
            seen[peer] = Cause.STOPPED if link.fault == STOPPED else Cause.LOST, link.fault
    groups: dict[tuple[int, str], list[int]] = {}
    for party, finding in (heard | seen).items():
        groups.setdefault(finding, []).append(party)
    message = " ".join(
        f"{', '.join(names[party] for party in parties)} {fault}."
        for (_, fault), parties in groups.items()
    )
    (cause, _), parties = next(iter(groups.items()))
    return blame(message, Cause(cause), parties)


def pack_parties(parties: Iterable[int]) -> bytes:
    """A set of parties, as a bit for each."""
    bits = sum(1 << party for party in set(parties))
    return bits.to_bytes(-(-bits.bit_length() // 8), "little")


def unpack_parties(packed: bytes, count: int) -> list[int]:
    """Those of the first `count` parties that are in a packed set."""
    bits = int.from_bytes(packed, "little")
    return [party for party in range(count) if bits >> party & 1]
