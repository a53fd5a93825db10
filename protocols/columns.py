"""Categorical columns that parties hold between them, and what a backend can count in them."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from protocols.arrays import Bools, Integers
from protocols.shared import Numbers, Shared


@dataclass(frozen=True)
class Columns:
    """One party's view of columns over the same items. Only `codes` is private."""

    codes: Integers  # columns by items; 0 in the columns that this party does not own
    widths: Integers  # by column: its number of values
    owners: Integers  # by column: the party that holds it

    @classmethod
    def blank(cls, widths: Integers, owners: Integers, items: int) -> Self:
        """The view of a party that holds nothing. It takes no memory."""
        return cls(np.broadcast_to(np.uint16(0), (len(widths), items)), widths, owners)

    @property
    def items(self) -> int:
        """How many items there are."""
        return int(self.codes.shape[1])

    def indicators(self, column: int, items: slice) -> Bools:
        """Values by items: whether the item has that value."""
        values = np.arange(self.widths[column], dtype=self.codes.dtype)
        return self.codes[column, items] == values[:, None]


class Sets(Shared):
    """Secret sets of items, along the first axis. A set minus a subset of it is a set."""


class SharedColumns(Protocol):
    """Secret sets of items, and their histograms. Nothing is opened.

    Both operations take a batch of requests, at least one. Request i is about `sets[which[i]]`.
    """

    @property
    def everything(self) -> Sets:
        """One set, of all the items."""

    def narrow(self, sets: Sets, which: Integers, ranges: Integers) -> Sets:
        """For each row (column, low, high) of `ranges`, the members with low <= value < high."""

    def count(self, sets: Sets, which: Integers, columns: Integers, width: int) -> Numbers:
        """How many members have each value of the column: flat, and right modulo 2^width."""
