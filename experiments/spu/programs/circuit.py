"""From shared histograms to verdicts: the rule of `cctree.criterion` in SPU's fixed point.

SPU rounds each product up or down at random, so an exact tie may go to the later attribute.
"""

import jax
import jax.numpy as jnp
import numpy as np

from .machine import FRACTION_BITS, Array, Secret

SMALL, PURE = -1, -2
ONE = 1 << FRACTION_BITS
TOLERANCE = ONE >> 21  # entropies this close are a tie, as in cctree


class Circuit:
    def __init__(self, widths: Array, rows: int, min_size: int, purity: float) -> None:
        self._columns = [slice(e - w, e) for e, w in zip(widths.cumsum(), widths, strict=True)]
        self._bits = rows.bit_length()
        self._min_size = min_size
        most = min(purity * len(widths), np.log2(widths).sum())
        self._allowance = round(most * ONE) + len(widths) * TOLERANCE

    def root_is_small(self, histograms: Secret) -> Secret:
        return histograms[0, self._columns[0]].sum() < self._min_size

    def are_small(self, histograms: Secret, splits: list[tuple[int, int]]) -> Secret:
        """A child's size is an entry of its parent's histogram."""
        sizes = jnp.concatenate([histograms[node, self._columns[j]] for node, j in splits])
        return sizes < self._min_size

    def choose(self, histograms: Secret, unused: Array) -> Secret:
        sizes = histograms[:, self._columns[0]].sum(axis=1)
        scores = self._scores(histograms, sizes, unused)
        pure = scores.sum(axis=0) <= sizes * self._allowance
        return jnp.where(pure, PURE, earliest_best(scores, sizes * TOLERANCE))

    def _scores(self, histograms: Secret, sizes: Secret, unused: Array) -> Secret:
        """Size times entropy, attributes by nodes. Attributes on a node's path cost nothing."""
        # Public 0/1 matrices pick the nodes, since SPU turns a gather into a slow loop.
        picks = [np.eye(len(unused), dtype=np.int64)[nodes] for nodes in unused.T]
        blocks = [pick @ histograms[:, c] for pick, c in zip(picks, self._columns, strict=True)]
        cells = [sizes, *(block.ravel() for block in blocks)]
        ends = np.cumsum([len(part) for part in cells])
        whole, *terms = jnp.split(xlogx(jnp.concatenate(cells), self._bits), ends[:-1])
        return jnp.stack(
            [
                (pick @ whole - term.reshape(block.shape).sum(axis=1)) @ pick
                for pick, block, term in zip(picks, blocks, terms, strict=True)
            ]
        )


def xlogx(x: Secret, bits: int) -> Secret:
    """x log2 x in units of 1 / ONE, for integers below 2 ** bits.

    `jnp.log` takes all 64 bits of its argument apart. Knowing the bound, a few comparisons
    scale x into [1/4, 1) * 2 ** bits, where one polynomial serves.
    """
    scaled, shift = x, 0
    for step in (1 << i for i in range((bits - 1).bit_length() - 1, 0, -1)):
        low = scaled < 1 << (bits - step)
        extra = low * jnp.stack([scaled * ((1 << step) - 1), jnp.full_like(x, step)])
        scaled, shift = scaled + extra[0], shift + extra[1]
    centred = (scaled << (FRACTION_BITS + 1 - bits)) - ONE * 5 // 4
    fit = np.polynomial.Chebyshev.interpolate(lambda t: np.log2(t + 1.25), 12, (-0.75, 0.75))
    coefficients = fit.convert(kind=np.polynomial.Polynomial).coef
    log = polynomial(jax.lax.bitcast_convert_type(centred, jnp.float64), coefficients)
    return x * (jax.lax.bitcast_convert_type(log, jnp.int64) + (bits - 1 - shift) * ONE)


def polynomial(t: Secret, coefficients: Array) -> Secret:
    """Degree 12 in five secret products (Paterson and Stockmeyer)."""
    square = t * t
    cube, fourth = square * jnp.stack([t, square])
    low, middle, high = coefficients[1:].reshape(3, 4) @ jnp.stack([t, square, cube, fourth])
    return coefficients[0] + low + fourth * (middle + fourth * high)


def earliest_best(scores: Secret, tolerance: Secret) -> Secret:
    """A tournament over the first axis, in which the later entry must win by `tolerance`."""
    entries = jnp.stack([scores, jnp.indices(scores.shape)[0]])
    while (remaining := entries.shape[1]) > 1:
        earlier, later = entries[:, 0 : remaining - 1 : 2], entries[:, 1::2]
        winners = earlier + (later[0] > earlier[0] + tolerance) * (later - earlier)
        entries = jnp.hstack([winners, entries[:, remaining - remaining % 2 :]])
    return entries[1, 0]
