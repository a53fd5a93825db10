"""`SharedColumns` for backend mpyc."""

from typing import Any

import numpy as np

from protocols.arrays import Array, Integers, slices
from protocols.backends.mpyc.runtime import Runtime, Secure, TwoPartyRuntime
from protocols.columns import Columns
from protocols.ot.columns import share_columns

_CELLS_AT_ONCE = 1 << 19  # agreed: bounds memory and the size of a message


def mpyc_columns(mpc: Runtime, field: Any, columns: Columns) -> Any:
    """The `SharedColumns` that suits the number of parties."""
    kind = TwoPartyColumns if isinstance(mpc, TwoPartyRuntime) else ShamirColumns
    return kind(mpc, field, columns)


class ShamirColumns:
    """A set is a field element for each item, and a count is an inner product.

    Holds:  each party, its columns.
    Learns: each party, Shamir shares of every value's indicator, and of the results.
    Costs:  an input for each item and value, once; a product for each item of a narrowed set, and
            for each count.
    From:   de Hoogh, Schoenmakers, Chen and op den Akker, "Practical secure decision tree learning
            in a teletreatment application" (FC 2014), which is MPyC's `id3gini`.
    """

    def __init__(self, mpc: Runtime, field: Any, columns: Columns) -> None:
        self._widths, self._offsets = columns.widths, np.cumsum(columns.widths) - columns.widths
        self.everything = _constant(field, np.ones((1, columns.items), int))
        shared = []
        for column, owner in enumerate(columns.owners.tolist()):
            parts = slices(columns.items, max(1, _CELLS_AT_ONCE // int(self._widths[column])))
            inputs = [
                mpc.input(_constant(field, columns.indicators(column, part)), owner)
                for part in parts or [slice(0)]
            ]
            shared.append(np.concatenate(inputs, axis=1))
        self._indicators: Secure = np.concatenate(shared)

    def narrow(self, sets: Secure, which: Integers, ranges: Integers) -> Secure:
        """See `SharedColumns`."""
        spans, narrowed = (self._offsets[ranges[:, :1]] + ranges[:, 1:]).tolist(), []
        for part in slices(len(which), 1 + _CELLS_AT_ONCE // max(1, sets.shape[1])):
            within = [self._indicators[low:high].sum(axis=0) for low, high in spans[part]]
            narrowed.append(sets[which[part]] * np.stack(within))
        return np.concatenate(narrowed)

    def count(self, sets: Secure, which: Integers, columns: Integers, width: int) -> Secure:
        """See `SharedColumns`."""
        used, lengths = np.unique(columns), self._widths[columns]
        indicators = self._indicators[_runs(self._offsets[used], self._widths[used])]
        starts = (np.cumsum(self._widths[used]) - self._widths[used])[
            np.searchsorted(used, columns)
        ]
        asked, places = np.unique(which, return_inverse=True)
        # All those sets by all those indicators: more than is needed, but in one round.
        counts = np.reshape(sets[asked] @ indicators.T, -1)
        return counts[_runs(places * len(indicators) + starts, lengths)]


class TwoPartyColumns:
    """Backend ot's protocol, with its counts moved into the field, where a product costs more."""

    def __init__(self, mpc: Any, field: Any, columns: Columns) -> None:
        self._mpc, self._field = mpc, field
        self._ot = share_columns(mpc.transfers.network, (0, 1), mpc.transfers, columns)
        self.everything, self.narrow = self._ot.everything, self._ot.narrow

    def count(self, sets: Array, which: Integers, columns: Integers, width: int) -> Secure:
        """Two shares of a number whose top bit is 0 wrap exactly when either's top bit is 1."""
        shares = self._ot.count(sets, which, columns, width + 1) % 2 ** (width + 1)
        first, second = self._mpc.input(_constant(self._field, shares >> width))
        total = sum(self._mpc.input(_constant(self._field, shares)))
        return total - (first + second - first * second) * 2 ** (width + 1)


def _constant(field: Any, values: Array) -> Secure:
    return field.array(values.astype(np.int64).astype(object))


def _runs(starts: Integers, lengths: Integers) -> Integers:
    """That many consecutive numbers from each start."""
    return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
