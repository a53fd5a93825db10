"""`criterion.xlogx` on shared numbers, equal to it to the last bit."""

import numpy as np

from cctree.criterion import LOG2, LOG2_E, ONE, WINDOW_BITS
from protocols import gates
from protocols.backends.interface import Circuits
from protocols.shared import Bits, Numbers, concatenate


def xlogx(circuits: Circuits, counts: Numbers, bits: int, width: int) -> Numbers:
    """For n counts from 0 to below 2^bits, which need to be right only modulo 2^(bits + 1)."""
    return _from_bits(circuits, circuits.to_bits(counts, bits), width)


def _from_bits(circuits: Circuits, bits: Bits, width: int) -> Numbers:
    """From the bits of x. With x0 as x cut to its top 12 bits, that is x log2 x0 + (x - x0) log2 e.

    Each bit of x adds its place value times log2 x0, and times log2 e as well if it was cut.
    """
    count = bits.shape[1]
    if len(bits) <= WINDOW_BITS:
        log = circuits.look_up(bits, LOG2[: 1 << len(bits)], width)
        factors = log[None][np.zeros(len(bits), int)]
    else:
        # Bit i is cut if x has a bit from 12 + i up. Each cut slides the window up by one.
        cut = gates.running_or(circuits, bits[WINDOW_BITS:][::-1])[::-1]
        windows = bits[np.add.outer(np.arange(WINDOW_BITS), np.arange(len(cut) + 1))]
        slides = (windows[:, 1:] - windows[:, :-1]).reshape(WINDOW_BITS, -1)
        made = circuits.and_(cut.reshape(-1), slides).reshape(WINDOW_BITS, -1, count)
        window = sum((made[:, step] for step in range(len(cut))), windows[:, 0])
        cuts = gates.to_numbers(circuits, cut, width)
        log = circuits.look_up(window, LOG2, width) + cuts.sum(axis=0) * ONE
        factors = concatenate((log + cuts * LOG2_E, log[None][np.zeros(WINDOW_BITS, int)]))
    terms = circuits.select(bits.reshape(-1), factors.reshape(1, -1), width)
    return gates.place_values(terms.reshape(bits.shape))
