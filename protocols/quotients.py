"""The last step of WAP: from masked sums modulo some number to the fractions behind them."""

from fractions import Fraction

import numpy as np

from protocols.arrays import Array
from protocols.backends.interface import MAX_DENOMINATOR, MAX_NUMERATOR
from protocols.errors import PeerError
from protocols.stock_mpyc import gmpy


def quotients(masked: Array, modulus: int) -> Array:
    """Each row's entries over its last one. The mask cancels; what is left is a small fraction."""
    rows = []
    try:
        for *numerators, denominator in masked.tolist():
            inverse = pow(denominator, -1, modulus)
            rows.append([_fraction(x * inverse % modulus, modulus) for x in numerators])
    except ValueError:
        raise PeerError(
            "A partner's message is garbled. Check that all run the same cctree."
        ) from None
    return np.array(rows, object)


def _fraction(residue: int, modulus: int) -> Fraction:
    return Fraction(*gmpy.ratrec(residue, modulus, MAX_NUMERATOR, MAX_DENOMINATOR))
