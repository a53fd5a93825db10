"""How well one centre stands for some rows, in integers, so that every backend decides alike.

If c_j of n rows pass test j, their squared distances from their mean add up to

    sum of w_j c_j  -  sum of w_j c_j^2 / n.

The first term is the same however the rows are divided, so k-means maximises the second: the *fit*.
Here it is rounded down to a whole number of quarters, and is exact apart from that.
"""

from dataclasses import dataclass

import numpy as np

from cctree.clusters.counting import cluster_histograms
from cctree.clusters.features import Features
from cctree.schema import Schema
from protocols.arrays import Integers
from protocols.backends.interface import Circuits
from protocols.division import quotients
from protocols.errors import InputError
from protocols.shared import Numbers

QUARTERS = 4  # a fit of 1 is this many


@dataclass(frozen=True)
class Fits:
    """Works out fits for up to `rows` rows. Counts need to be right only in `count_bits` + 1."""

    circuits: Circuits
    features: Features
    rows: int
    longest: int  # no mean of rows has a greater weighted squared length

    def __post_init__(self) -> None:
        if self.square_bits > 63:
            raise InputError(
                f"A tree of K clusters over these columns cannot count up to {self.rows:,} rows. "
                "Lower `max_rows`, or use fewer columns or a higher `epsilon`."
            )

    @property
    def count_bits(self) -> int:
        """Enough for any number of rows."""
        return self.rows.bit_length()

    @property
    def highest(self) -> int:
        """No fit is higher, nor any sum of the fits of a division of the rows."""
        return self.rows * self.longest * QUARTERS // self.features.unit

    @property
    def square_bits(self) -> int:
        """Enough for any weighted sum of squares."""
        return (self.rows**2 * self.longest * QUARTERS).bit_length()

    def squares(self, counts: Numbers) -> Numbers:
        """Wide enough to be weighted and summed."""
        squares = self.circuits.square(counts.reshape(-1), self.count_bits, self.square_bits + 1)
        return squares.reshape(counts.shape)

    def of(self, squares: Numbers, sizes: Numbers, width: int) -> Numbers:
        """From sums of squares, weighted in quarters. An empty node's fit is meaningless."""
        bits = self.square_bits, self.count_bits, self.highest.bit_length()
        shift = self.features.unit.bit_length() - 1
        fits = quotients(self.circuits, squares.reshape(-1), sizes.reshape(-1), bits, width, shift)
        return fits.reshape(sizes.shape)


def explained_variance(schema: Schema, codes: Integers, labels: Integers) -> float:
    """The share of the rows' variance that lies between their clusters: k-means' own measure.

    For categories that is the variance of the one-hot table. `labels` run from 0.
    """
    features, sizes = Features(schema), np.bincount(labels)
    histograms = cluster_histograms(schema, codes, labels, len(sizes))[sizes > 0]
    before = np.cumsum(np.pad(histograms, ((0, 0), (1, 0))), axis=1, dtype=float)
    lows, highs = features.columns
    counts = before[:, highs] - before[:, lows]
    whole, weights = counts.sum(axis=0), features.weights
    undivided = whole**2 @ weights / max(len(labels), 1)
    total = whole @ weights - undivided
    between = (counts**2 @ weights / sizes[sizes > 0]).sum() - undivided
    return float(between / total) if total else 0.0
