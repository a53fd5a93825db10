"""`criterion.xlogx` on shared numbers, equal to it to the last bit.

Cut s low bits off x, so that x = 2^s w + r with a window w of 12 bits. The criterion's tangent is

    x (log2 w + s) + r log2 e  =  2^s (w log2 w)  +  s x  +  r (log2 w + log2 e).

Both brackets come from a table. So only the bits that may be cut cost a product.
"""

import numpy as np

from cctree import criterion
from cctree.criterion import LOG2, LOG2_E, ONE, WINDOW_BITS
from protocols import gates
from protocols.backends.interface import Circuits
from protocols.shared import Bits, Numbers, concatenate

MAX_BOUND = len(LOG2) // 2  # once a bit is cut, the window is at least this
_WHOLE = criterion.xlogx(np.arange(len(LOG2)))
_SLOPE = LOG2[MAX_BOUND:] + LOG2_E


def xlogx(
    circuits: Circuits, counts: Numbers, bits: int, width: int, bound: int
) -> tuple[Numbers, Bits]:
    """For n counts from 0 to below 2^bits, whose shares are right in all of `width`.

    Also, for next to nothing, which counts are below a `bound` of up to MAX_BOUND.
    """
    x, below = circuits.to_bits(counts, bits), np.arange(1 << min(bits, WINDOW_BITS)) < bound
    if bits <= WINDOW_BITS:
        entries = circuits.look_up(x, [_WHOLE[: 1 << bits], below], width)
        return entries[0], circuits.as_bits(entries[1])

    window, cut, rest = gates.top_bits(circuits, x, WINDOW_BITS)
    entries = circuits.look_up(window, [_WHOLE, _SLOPE, below], width)
    whole, slope = entries[0], entries[1]
    places = gates.places(len(cut))  # 2^s is 1 plus those of the cuts
    factors = concatenate((whole * places + counts * ONE, slope * places))
    terms = circuits.select(concatenate((cut, rest)).reshape(-1), factors.reshape(1, -1), width)
    return whole + terms.reshape(factors.shape).sum(axis=0), circuits.as_bits(entries[2])
