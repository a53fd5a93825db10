"""Categorical columns that two parties hold between them, seen as rows of bits."""

import numpy as np

from protocols.arrays import Bools, Integers


class Columns:
    """`codes` is columns by items, and 0 in the columns that this party does not own.

    There is an *indicator* for every value but 0 of every column: which items have that value.
    Together they can be far larger than the codes, so they are made when they are needed.
    """

    def __init__(self, codes: Integers, widths: Integers, owners: Integers) -> None:
        self.codes, self.widths = codes, widths
        self.column_of = np.repeat(np.arange(len(widths)), widths - 1)
        self.owner_of = owners[self.column_of]
        firsts = np.cumsum(widths - 1) - (widths - 1)
        self._values = (np.arange(len(self.column_of)) - firsts[self.column_of] + 1).astype(
            codes.dtype
        )

    def indicators_of(self, chosen: Bools) -> Integers:
        return np.flatnonzero(chosen[self.column_of])

    def bits(self, indicators: Integers, items: slice) -> Bools:
        return self.codes[self.column_of[indicators], items] == self._values[indicators, None]
