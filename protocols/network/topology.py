"""Who is connected to whom.

Every party is linked to each of the `hubs`, and to nobody else. With None, all parties are hubs.
"""

from collections.abc import Sequence

Hubs = Sequence[int] | None


def neighbours(me: int, parties: int, hubs: Hubs) -> list[int]:
    """The parties that this one has a link to."""
    return [p for p in range(parties) if p != me and (hubs is None or me in hubs or p in hubs)]


def dials(me: int, peer: int, hubs: Hubs) -> bool:
    """Whether it is `me` who opens their link. Hubs are dialled; of two, the later dials."""
    both_hubs = hubs is None or (me in hubs and peer in hubs)
    return me > peer if both_hubs else peer in (hubs or ())


def listeners(parties: int, hubs: Hubs) -> list[int]:
    """The parties that somebody dials. Only they open a port and need an address."""
    return [
        party
        for party in range(parties)
        if any(dials(peer, party, hubs) for peer in neighbours(party, parties, hubs))
    ]
