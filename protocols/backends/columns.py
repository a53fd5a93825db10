"""`SharedColumns` with no privacy at all, for backend plain."""

import numpy as np

from protocols.arrays import Array, Integers
from protocols.clear import add_up
from protocols.columns import Columns
from protocols.network.mesh import Network


class PlainColumns:
    """Every party is sent every column. A set is a packed bit for each item."""

    def __init__(self, network: Network, columns: Columns) -> None:
        self._codes = np.stack([add_up(network, own).astype(np.uint16) for own in columns.codes])
        self._widths = columns.widths
        self.everything = np.packbits(np.ones((1, columns.items), bool), axis=1)

    def narrow(self, sets: Array, which: Integers, ranges: Integers) -> Array:
        """See `SharedColumns`."""
        narrowed = sets[which]
        for members, (column, low, high) in zip(narrowed, ranges.tolist(), strict=True):
            members &= np.packbits((low <= self._codes[column]) & (self._codes[column] < high))
        return narrowed

    def count(self, sets: Array, which: Integers, columns: Integers, width: int) -> Array:
        """See `SharedColumns`."""
        counts = []
        for requests in np.split(np.arange(len(which)), np.flatnonzero(np.diff(which)) + 1):
            members = np.flatnonzero(np.unpackbits(sets[which[requests[0]]]))
            for column in columns[requests]:
                values = self._codes[column].take(members)
                counts.append(np.bincount(values, minlength=self._widths[column]))
        return np.concatenate(counts).astype(np.uint64)
