"""One party's bits times shared values, any number of times, with no further round.

Holds:  the receiver, bits b. Both, shares of vectors y over a ring, which may be earlier results.
Learns: each party, a uniform share of b * y.
Costs:  for each b, a transfer and a bit from the receiver; for each y, its bits from the sender.
From:   Beaver, "Precomputing oblivious transfer" (Crypto 1995), and the correlated transfers of
        Asharov, Lindell, Schneider and Zohner (CCS 2013).

The receiver first says where b differs from its transfer's random choice, so that the pad which it
holds is m_b. For its share y0 the sender sends e = y0 + m0 - m1 and keeps -m0. The receiver takes
m_b + b * (e + y1). The sender's new share depends on no reply, so a whole chain of such products
is one message, as in Mohassel and Sadeghian's switching networks (Eurocrypt 2013).
"""

import numpy as np

from protocols.arrays import Array
from protocols.ot.blocks import low_bits
from protocols.ot.rings import Ring
from protocols.ot.transfers import Transfers
from protocols.packing import pack, packed_size, unpack


class Choices:
    """The low bits of the receiver's (rows, n) array `bits`. The sender's gives the shape.

    The caller flushes the channel after the last product.
    """

    def __init__(self, transfers: Transfers, receiver: int, bits: Array) -> None:
        self._transfers, channel = transfers, transfers.channel
        self.ours = channel.me == receiver
        self._hash = (transfers.receiving if self.ours else transfers.sending).fork()
        self._used = [0] * len(bits)  # how many blocks of each row's pads
        channel.flush()
        if self.ours:
            self._bits = bits.astype(np.uint8) & 1
            blocks = transfers.receiver.take(bits.size)
            channel.write(pack(self._bits.ravel() ^ low_bits(blocks), 1))
        else:
            blocks = transfers.sender.take(bits.size)
            flips = unpack(channel.read(packed_size(bits.size, 1)), (bits.size,), 1)
            transfers.flip(blocks, flips)
        channel.flush()
        self._blocks = blocks.reshape(*bits.shape, 2)

    def times(self, row: int, ring: Ring, shares: Array) -> Array:
        """Shares of a row of the bits times shared (elements, n) values of the ring's type."""
        transfers, elements = self._transfers, len(shares)
        start, length = self._used[row], ring.blocks_for(elements)
        self._used[row] += length
        if self.ours:
            pad = ring.draw(self._hash.pads(self._blocks[row], length, start)[0], elements)
            masked = transfers.channel.read(ring.packed_size(shares.shape))
            chosen = ring.add(ring.unpack(masked, shares.shape), shares)
            chosen *= self._bits[row]
            return ring.add(chosen, pad, out=chosen)
        pads = self._hash.pads(self._blocks[row], length, start, transfers.offsets)
        zero, one = (ring.draw(pad, elements) for pad in pads)
        masked = ring.add(ring.subtract(zero, one, out=one), shares, out=one)
        transfers.channel.write(ring.pack(masked))
        return ring.negative(zero)

    def choose(self, row: int, ring: Ring, if_zero: Array, if_one: Array) -> Array:
        """Shares of one or the other."""
        change = self.times(row, ring, ring.subtract(if_one, if_zero))
        return ring.add(change, if_zero, out=change)
