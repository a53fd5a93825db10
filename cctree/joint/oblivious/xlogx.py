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
from protocols.shared import Numbers, concatenate

_WHOLE = criterion.xlogx(np.arange(len(LOG2)))
_SLOPE = LOG2[len(LOG2) // 2 :] + LOG2_E  # once a bit is cut, the window's top bit is 1


def xlogx(circuits: Circuits, counts: Numbers, bits: int, width: int) -> Numbers:
    """For n counts from 0 to below 2^bits, which need to be right only modulo 2^(bits + 1)."""
    if bits > WINDOW_BITS:
        counts = circuits.widen(counts, bits, width)
    return xlogx_of_wide(circuits, counts, bits, width)


def xlogx_of_wide(circuits: Circuits, counts: Numbers, bits: int, width: int) -> Numbers:
    """A round less, for counts that are right in all of `width`."""
    x = circuits.to_bits(counts, bits)
    if bits <= WINDOW_BITS:
        return circuits.look_up(x, [_WHOLE[: 1 << bits]], width)[0]

    window, cut, rest = gates.top_bits(circuits, x, WINDOW_BITS)
    entries = circuits.look_up(window, [_WHOLE, _SLOPE], width)
    whole, slope = entries[0], entries[1]
    places = 1 << np.arange(len(cut), dtype=np.uint64)[:, None]  # 2^s is 1 plus those of the cuts
    factors = concatenate((whole * places + counts * ONE, slope * places))
    terms = circuits.select(concatenate((cut, rest)).reshape(-1), factors.reshape(1, -1), width)
    return whole + terms.reshape(factors.shape).sum(axis=0)
