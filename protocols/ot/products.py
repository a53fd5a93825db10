"""Shares of one party's bits times the other's values.

Holds:  for each product, the receiver a bit b and the sender a vector y over a ring.
Learns: each party, a uniform share of b * y.
Costs:  one round; for each product, one random transfer, one bit, and the bits of y.
From:   Beaver, "Precomputing oblivious transfer" (Crypto 1995), in the correlated form of Asharov,
        Lindell, Schneider and Zohner (CCS 2013). Neither message waits for the other.

The sender has pads m0 and m1, the receiver a random c and mc. They send e = y + m0 - m1, which the
pad that the receiver lacks hides, and d = b ^ c. Then b * y = (b * e + (-1)^d * mc) + (m1 if d else
-m0).
"""

from collections.abc import Callable, Sequence

import numpy as np

from protocols.arrays import Array
from protocols.ot.rings import Ring
from protocols.ot.transfers import Transfers
from protocols.packing import pack, packed_size, unpack


class ProductSender:
    """The sender's side of n products; `values` is (elements, n)."""

    def __init__(self, transfers: Transfers, ring: Ring, values: Array) -> None:
        elements, self._count = values.shape
        pads = transfers.send(self._count, ring.blocks_for(elements))
        self._ring = ring
        self._zero, self._one = (ring.draw(pad, elements) for pad in pads)
        masked = ring.subtract(self._zero, self._one)
        self.message = ring.pack(ring.add(masked, values, out=masked, casting="unsafe"))
        self.expects = packed_size(self._count, 1)

    def share(self, reply: memoryview) -> Array:
        """Our share of the products, given the other side's `message`."""
        ring = self._ring
        share = ring.add(self._zero, self._one, out=self._one)
        share *= unpack(reply, (self._count,), 1)
        return ring.subtract(share, self._zero, out=share)


class ProductReceiver:
    """The receiver's side of n products; only the low bit of each of `bits` counts."""

    def __init__(self, transfers: Transfers, ring: Ring, bits: Array, elements: int) -> None:
        choices, pads = transfers.receive(len(bits), ring.blocks_for(elements))
        self._ring, self._pad = ring, ring.draw(pads, elements)
        self._bits = bits.astype(np.uint8) & 1
        self._flips = self._bits ^ choices
        self.message = pack(self._flips, 1)
        self.expects = ring.packed_size((elements, len(bits)))

    def share(self, reply: memoryview) -> Array:
        """Our share of the products, given the other side's `message`."""
        ring, pad = self._ring, self._pad
        if ring.add is np.add:  # otherwise every element is its own negative
            pad *= 1 - 2 * self._flips.astype(pad.dtype)
        return ring.add(pad, ring.unpack(reply, pad.shape) * self._bits, out=pad)


def post(
    transfers: Transfers,
    senders: Sequence[ProductSender] = (),
    receivers: Sequence[ProductReceiver] = (),
) -> Callable[[], list[Array]]:
    """Write our message. The result reads the peer's, and returns the shares, the senders' first.

    Build all the senders before the receivers. The peer's are the same, in opposite roles.
    """
    channel = transfers.channel
    channel.next_turn()
    sides: list[ProductSender | ProductReceiver] = [*senders, *receivers]
    for side in sides:
        channel.write(side.message)

    def collect() -> list[Array]:
        chosen = [side.share(channel.read(side.expects)) for side in receivers]
        offered = [side.share(channel.read(side.expects)) for side in senders]
        channel.flush()
        return offered + chosen

    return collect


def settle(
    transfers: Transfers,
    senders: Sequence[ProductSender] = (),
    receivers: Sequence[ProductReceiver] = (),
) -> list[Array]:
    """`post`, and wait for the shares."""
    return post(transfers, senders, receivers)()


def cross_terms(transfers: Transfers, ring: Ring, bits: Array, values: Array) -> Array:
    """Shares of our bits times their values, plus their bits times our values."""
    sender = ProductSender(transfers, ring, values)
    offered, chosen = settle(
        transfers, [sender], [ProductReceiver(transfers, ring, bits, len(values))]
    )
    return ring.add(offered, chosen, out=offered)


def one_way(transfers: Transfers, ring: Ring, chooser: int, bits: Array, values: Array) -> Array:
    """Shares of the chooser's bits times the other party's values. The rest is not read."""
    if transfers.network.me == chooser:
        return settle(transfers, receivers=[ProductReceiver(transfers, ring, bits, len(values))])[0]
    return settle(transfers, [ProductSender(transfers, ring, values)])[0]
