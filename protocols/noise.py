"""Whole-number noise for differential privacy, from the operating system's randomness.

From: Dwork, Kenthapadi, McSherry, Mironov and Naor, "Our data, ourselves" (Eurocrypt 2006), section
      4. The bits of a geometric variable are independent, so each is one biased coin. A draw
      takes the same time whatever it gives, and is within 2^-90 of the true distribution.
"""

import math
import os
from decimal import Context
from fractions import Fraction
from functools import cache

import numpy as np

from protocols.arrays import Array, Integers

TAIL_SCALES = 64  # security-critical: a draw would pass this many scales with a chance of e^-64
_DECIMALS = Context(prec=60)  # its exp is correctly rounded


def geometric(scale: Fraction, shape: tuple[int, ...]) -> Integers:
    """Numbers z from 0 up, with a chance proportional to exp(-z / scale)."""
    count, draws = math.prod(shape), np.zeros(shape, np.int64)
    for place, (high, low) in enumerate(_coins(scale)):
        first, second = np.frombuffer(os.urandom(16 * count), np.uint64).reshape(2, *shape)
        draws += ((first < high) | ((first == high) & (second < low))).astype(np.int64) << place
    return draws


def discrete_laplace(scale: Fraction, shape: tuple[int, ...]) -> Integers:
    """Numbers z of either sign, with a chance proportional to exp(-|z| / scale)."""
    return geometric(scale, shape) - geometric(scale, shape)


def geometric_bound(scale: Fraction) -> int:
    """Every draw of either kind is smaller than this in size."""
    return 1 << math.ceil(TAIL_SCALES * scale).bit_length()


@cache
def _coins(scale: Fraction) -> Array:
    """For each bit i, its chance 1 / (1 + exp(2^i / scale)) in 128 binary places, as two words."""
    chances = []
    for place in range(geometric_bound(scale).bit_length() - 1):
        odds = _DECIMALS.exp(_DECIMALS.divide(-scale.denominator << place, scale.numerator))
        chances.append(divmod(int(Fraction(odds) / (1 + Fraction(odds)) * 2**128), 2**64))
    return np.array(chances, np.uint64)
