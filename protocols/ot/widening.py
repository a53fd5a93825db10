"""Shares of a narrow number, or of its square, in a wider ring; and of any product.

Holds:  each party, shares modulo L = 2^(bits + 1) of numbers x from 0 to below 2^bits.
Learns: each party, shares of x or x^2 modulo 2^width.
Costs:  one round; one transfer to widen, and bits + 2 to square, each of less than `width` bits.
From:   Rathee et al., "SIRNN" (S&P 2021). Read the shares as signed numbers s0 and s1, with sign
        bits t0 and t1. As x's top bit is 0, x = s0 + s1 + L t0 t1. The product s0 s1 is Gilboa's.

Each party chooses for half of the numbers, so that both have as much to do.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from protocols.arrays import Array, slices
from protocols.ot.products import ProductReceiver, ProductSender, settle
from protocols.ot.rings import Ring
from protocols.ot.transfers import Transfers

_TRANSFERS_A_MESSAGE = 1 << 22  # agreed: bounds memory
_NUMBERS_AT_ONCE = 1 << 14  # agreed: keeps the working arrays in cache

# Products that are to be added to a result, by the power of two that multiplies each. A term
# may have several rows.
_Terms = list[tuple[int, Array]]
# From our signed shares, and whether we are their main chooser: our bits, and our values.
_Factors = Callable[[Array, bool], tuple[_Terms, _Terms]]


def widen(transfers: Transfers, shares: Array, bits: int, width: int, shift: int = 0) -> Array:
    """Shares of x >> shift, or of 1 less where the bits shifted out would have made a carry."""

    def factors(ours: Array, chooses: bool) -> tuple[_Terms, _Terms]:
        sign = [(bits + 1 - shift, ours >> 63)]
        return (sign, []) if chooses else ([], sign)

    signed = _signed(shares, bits)
    shifted = (signed.view(np.int64) >> shift).view(np.uint64)
    return shifted + _cross_terms(transfers, signed, factors, 1, width)


def square(transfers: Transfers, shares: Array, bits: int, width: int) -> Array:
    """Shares of x^2 = s0^2 + s1^2 + 2 s0 s1 + t0 t1 (2 L s0 + 2 L s1 + L^2)."""
    signed = _signed(shares, bits)
    factors = partial(_square_factors, bits)
    return signed * signed + _cross_terms(transfers, signed, factors, bits + 2, width)


def multiply(transfers: Transfers, x: Array, y: Array, width: int) -> Array:
    """Shares of x * y, from shares that are right in all of `width`, for 2 * width transfers."""

    def factors(ours: Array, _: bool) -> tuple[_Terms, _Terms]:
        places = np.arange(width, dtype=np.uint64)[:, None]
        bytes_ = slices(width, 8)  # one term for eight bits of x, as each term has an overhead
        bits = [(byte.start, ours[:, 0] >> places[byte]) for byte in bytes_]
        return bits, [(byte.start, ours[:, 1] << places[byte] % 8) for byte in bytes_]

    return x * y + _cross_terms(transfers, np.column_stack((x, y)), factors, 2 * width, width)


def _square_factors(bits: int, ours: Array, chooses: bool) -> tuple[_Terms, _Terms]:
    sign = ours >> 63
    if chooses:
        return [(i + 1, ours >> i) for i in range(bits + 1)], [(bits + 2, sign * ours)]
    # The chooser's top bit is t0. It counts as negative, and also carries t1 (2 L s1 + L^2).
    top = sign * (2 * ours + (2 << bits)) - ours
    return [(bits + 2, sign)], [*((i + 1, ours) for i in range(bits)), (bits + 1, top)]


def _signed(shares: Array, bits: int) -> Array:
    return ((shares << 63 - bits).view(np.int64) >> 63 - bits).view(np.uint64)


def _cross_terms(
    transfers: Transfers, signed: Array, factors: _Factors, each: int, width: int
) -> Array:
    """The sum of all products of one party's bits and the other's values, `each` for a number."""
    total = np.zeros(len(signed), np.uint64)
    for batch in slices(len(signed), _TRANSFERS_A_MESSAGE // each):
        count, chosen, offered = batch.stop - batch.start, [], []
        for turn, part in enumerate(slices(count, min(_NUMBERS_AT_ONCE, (count + 1) // 2))):
            bits, values = factors(signed[batch][part], turn % 2 == transfers.channel.me)
            chosen += [(part, shift, bit) for shift, bit in bits if shift < width]
            offered += [(part, shift, value) for shift, value in values if shift < width]
        senders = [
            ProductSender(transfers, Ring(width - s), y.reshape(1, -1)) for _, s, y in offered
        ]
        receivers = [
            ProductReceiver(transfers, Ring(width - s), b.ravel(), 1) for _, s, b in chosen
        ]
        shares = settle(transfers, senders, receivers)
        for (part, shift, _), share in zip(offered + chosen, shares, strict=True):
            for row in share.reshape(-1, part.stop - part.start):
                total[batch][part] += row.astype(np.uint64) << shift
    return total
