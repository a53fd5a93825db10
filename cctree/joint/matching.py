"""Lining up two parties' rows by their IDs, without showing either list."""

import hashlib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from protocols import psi
from protocols.arrays import Integers
from protocols.errors import InputError
from protocols.network.mesh import Network


def matched_rows(network: Network, match: str, ids: pa.Array) -> Integers:
    """The positions of the rows to use, in an order that both parties share: by ID."""
    peer = 1 - network.me
    order = pc.sort_indices(ids).to_numpy().astype(np.intp)
    ordered = ids.take(order).cast(pa.large_binary())
    if match == "intersection":
        return order[psi.intersect(network, peer, ordered.to_pylist())]
    if not psi.equal(network, peer, _digest(ordered)):
        raise InputError(
            "The two parties do not hold the same IDs. IDs are text, so 007 is not 7. Correct "
            "the files, or give `cctree fit` or `cctree study` --match intersection to use the "
            "IDs in common."
        )
    return order


def _digest(ids: pa.Array) -> bytes:
    """The lengths come first, so that no two lists run together into the same bytes."""
    lengths = pc.binary_length(ids).to_numpy().astype("<u8")
    digest = hashlib.sha256(len(ids).to_bytes(8, "little") + lengths.tobytes())
    if len(ids):
        digest.update(ids.buffers()[2][: int(lengths.sum())])
    return digest.digest()
