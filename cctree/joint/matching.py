"""Lining up the holders' rows by their IDs, without showing anybody's list."""

import numpy as np
import pyarrow as pa

from protocols import psi
from protocols.arrays import Integers
from protocols.errors import InputError
from protocols.network.mesh import Network


def matched_rows(network: Network, match: str, ids: pa.Array) -> Integers:
    """The positions of the rows to use, in an order that all parties of the network share.

    No party's `ids` may repeat.
    """
    if match == "intersection":
        return psi.intersect(network, _strings(ids))
    if (order := psi.align(network, _strings(ids))) is None:
        raise InputError(
            "The parties do not hold the same IDs. Correct the files. "
            "Or use the IDs in common, with `match='intersection'`."
        )
    return order


def _strings(ids: pa.Array) -> psi.Strings:
    ids = ids.cast(pa.large_binary())
    _, offsets, data = ids.buffers()
    return psi.Strings(bytes(data), np.frombuffer(offsets, np.int64)[ids.offset :][: len(ids) + 1])
