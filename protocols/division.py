"""Exact division of shared numbers, by a reciprocal from a table.

It is long division with very long digits. Each digit is estimated as remainder times reciprocal,
never too high and at most a few too low, and what it misses stays in the remainder. Comparisons
then settle the last few units. So the result is exact, however a backend rounds on the way.

Costs:  for divisors of up to 14 bits, 11 rounds and about 300 transfers on backend ot. Longer
        divisors take about 4 rounds more, and 4 for every further 10 bits of the quotient.
From:   Wong and Flynn, "Fast division using accurate quotient approximations to reduce the number
        of iterations" (IEEE Transactions on Computers, 1992).
"""

import math
from functools import cache

import numpy as np

from protocols import gates
from protocols.arrays import Integers
from protocols.backends.interface import Circuits
from protocols.shared import Bits, Numbers, concatenate, stack

WINDOW_BITS = 14  # agreed: of a divisor, those that the table is read at


def quotients(
    circuits: Circuits,
    dividends: Numbers,
    divisors: Numbers,
    bits: tuple[int, int, int],
    width: int,
    shift: int = 0,
) -> Numbers:
    """n quotients of a dividend by 2^shift times a divisor, rounded down. 0 / 0 is all ones.

    `bits` says how many a dividend, a divisor and a quotient can have. The first two are as
    `Circuits.widen` takes them.
    """
    held, divisor_bits, quotient_bits = bits
    digit_bits = min(quotient_bits, (61 - divisor_bits) // 2)
    if divisor_bits > WINDOW_BITS:
        digit_bits = min(digit_bits, WINDOW_BITS - 1)
    scale = divisor_bits + digit_bits + 1  # the reciprocal is about 2^scale / divisor
    product_bits = scale + digit_bits + 1
    # A digit is less than this too low: up to 2 for each truncation, and the reciprocal's error.
    shortfall = 5 if divisor_bits <= WINDOW_BITS else 6
    places = [quotient_bits - digit_bits]  # of each digit, in the quotient
    while places[-1]:
        places.append(max(0, math.ceil(math.log2(shortfall)) + places[-1] - digit_bits))
    # After a digit, a remainder is below 2^(its place + below).
    below = (shortfall - 1).bit_length() + divisor_bits + shift
    if held < below + places[0]:
        dividends, held = circuits.widen(dividends, held, below + places[0] + 1), below + places[0]

    in_binary = circuits.to_bits(divisors, divisor_bits)
    reciprocals = _reciprocals(circuits, in_binary, scale, product_bits + 1)
    ones = circuits.constant(np.ones(len(divisors), int))
    remainders, found = dividends, ones * 0
    for place in places:
        top = circuits.truncate(remainders, shift + place, held, product_bits + 1)
        held = below + place
        # The top may have come out as -1, so 1 is added before the truncation and taken off after.
        product = circuits.multiply(top, reciprocals, product_bits + 1) + ones * (1 << scale)
        digits = circuits.truncate(product, scale, product_bits, max(width, below + 1)) - ones
        # The divisor is multiplied by 1 as well, for the comparisons at the end.
        factors = stack((digits, ones)[: 1 if place else 2])
        multiples = gates.times(circuits, in_binary, factors, below - shift + 1)
        remainders -= multiples[0] * (1 << shift + place)
        found += digits * (1 << place)

    missing = np.arange(1, shortfall, dtype=np.uint64)[:, None]
    whole = multiples[1:] * (1 << shift)
    tests = concatenate((remainders - whole * missing, whole - ones))  # the last finds 0 / 0
    negative = circuits.is_negative(tests.reshape(-1), below + 1)
    # Each multiple that is too large takes 1 off the most that the quotient can be.
    found += ones * len(missing)
    changes = concatenate([-ones] * len(missing) + [ones * ((1 << quotient_bits) - 1) - found])
    return found + circuits.select(negative, changes[None], width).reshape(tests.shape).sum(axis=0)


def _reciprocals(circuits: Circuits, divisors: Bits, scale: int, width: int) -> Numbers:
    """2^scale / divisor, a little too low. A long divisor is cut to its top bits, plus 1."""
    if len(divisors) <= WINDOW_BITS:
        return circuits.look_up(divisors, [_table(scale, len(divisors), False)], width)[0]
    window, cut, _ = gates.top_bits(circuits, divisors, WINDOW_BITS)
    entries = circuits.look_up(window, [_table(scale - len(cut), WINDOW_BITS, True)], width)
    # Each bit that was not cut doubles the entry.
    return entries[0] + gates.times(circuits, circuits.complement(cut[::-1]), entries, width)[0]


@cache
def _table(scale: int, bits: int, may_be_cut: bool) -> Integers:
    divisors = np.arange(1 << bits)
    return (1 << scale) // np.maximum(divisors + may_be_cut * (divisors >> bits - 1), 1)
