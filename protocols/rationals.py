"""The last step of WAP: from masked sums modulo some number to the fractions behind them."""

from fractions import Fraction

import numpy as np

from protocols.arrays import Array
from protocols.backends.interface import MAX_DENOMINATOR, MAX_NUMERATOR
from protocols.errors import PeerError


def quotients(masked: Array, modulus: int) -> Array:
    """Each row's entries over its last one. The mask cancels; what is left is a small fraction."""
    rows = []
    try:
        for *numerators, denominator in masked.tolist():
            inverse = pow(denominator, -1, modulus)
            rows.append([_reconstruct(x * inverse % modulus, modulus) for x in numerators])
    except ValueError:
        raise PeerError(
            "A partner's message is garbled. Check that all run the same cctree."
        ) from None
    return np.array(rows, object)


def _reconstruct(residue: int, modulus: int) -> Fraction:
    """Wang's rational reconstruction: Euclid's algorithm, stopped at the first small remainder."""
    (above, above_factor), (numerator, denominator) = (modulus, 0), (residue, 1)
    while numerator > MAX_NUMERATOR:
        times, remainder = divmod(above, numerator)
        above, numerator = numerator, remainder
        above_factor, denominator = denominator, above_factor - times * denominator
    if not 0 < denominator <= MAX_DENOMINATOR:
        raise ValueError
    return Fraction(numerator, denominator)
