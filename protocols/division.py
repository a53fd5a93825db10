"""Exact division of shared numbers, as it is done on paper, a few bits at a time.

Each step compares the remainder with every multiple of the divisor that a digit allows. Nothing is
opened, and nothing is rounded at random.
"""

import numpy as np

from protocols import gates
from protocols.backends.interface import Circuits
from protocols.shared import Bits, Numbers, stack

# Agreed: wider digits save rounds and cost comparisons, so small batches take them.
DIGIT_BITS, COMPARISONS_AT_ONCE = range(2, 7), 1 << 13


def divide(
    circuits: Circuits,
    dividends: Bits,
    divisors: Numbers,
    bits: int,
    quotient_bits: int,
    width: int,
) -> Numbers:
    """n quotients, rounded down, of dividends given as rows of bits, lowest first.

    The divisors are as `Circuits.widen` takes them, and each quotient is below 2^quotient_bits.
    A divisor of 0 gives some number below that.
    """
    count, quotient_bits = len(divisors), min(quotient_bits, len(dividends))
    digit_bits = max(
        n for n in DIGIT_BITS if n == DIGIT_BITS[0] or count << n <= COMPARISONS_AT_ONCE
    )
    inner = bits + digit_bits + 1  # holds a remainder less any multiple, with its sign
    divisors = circuits.widen(divisors, bits, inner)
    places = gates.to_numbers(circuits, dividends, inner)
    quotients = remainders = divisors * 0
    if len(places) > quotient_bits:
        remainders = gates.place_values(places[quotient_bits:])
    ones = circuits.constant(np.ones(count, int))
    for digit in np.array_split(np.arange(quotient_bits)[::-1], -(-quotient_bits // digit_bits)):
        radix = 1 << len(digit)
        remainders = remainders * radix + gates.place_values(places[digit[::-1]])
        multiples = divisors.reshape(1, -1) * np.arange(1, radix, dtype=np.uint64)[:, None]
        too_large = circuits.is_negative((remainders - multiples).reshape(-1), inner)
        steps = stack((divisors, ones))[:, np.tile(np.arange(count), radix - 1)]
        taken = circuits.select(circuits.complement(too_large), steps, max(inner, width))
        taken = taken.reshape(2, radix - 1, count).sum(axis=1)
        remainders, quotients = remainders - taken[0], quotients * radix + taken[1]
    return quotients
