"""Vertical pair counts and histograms equal those of the joint table, on every backend."""

from functools import partial

import numpy as np
import pytest

from cctree.joint.oblivious import pairs
from cctree.joint.oblivious.pairs import VerticalPairs
from protocols.backends import BACKENDS
from protocols.columns import Columns
from protocols.network.launch import launch

WIDTHS = np.array([5, 2, 3, 4, 1])
CODES = np.random.default_rng(0).integers(WIDTHS[:, None], size=(5, 128)).astype(np.uint16)
FEATURES = [(0, 0, 1), (0, 0, 3), (0, 4, 5), (1, 0, 1), (2, 0, 1), (2, 1, 2), (2, 2, 3)]
LOW, FIRST = (0, 0, 3), (1, 0, 1)
PATHS = [[], [(LOW, False), (FIRST, True)], [(LOW, True)], [(LOW, False), ((0, 4, 5), False)]]


def has(test):
    attribute, low, high = test
    return (low <= CODES[attribute]) & (CODES[attribute] < high)


def play(backend, columns, worker):
    pairs._CELLS_AT_ONCE = 128 * 8
    with worker.connect() as network:
        circuits = BACKENDS[backend].open_circuits(network)
        counts = VerticalPairs(circuits, columns, 128)
        shared = [counts.pair_counts(PATHS, features) for features in (FEATURES, FEATURES[:1])]
        return [circuits.reveal(each, 9) for each in (*shared, counts.histograms(PATHS))]


@pytest.mark.parametrize(
    ("backend", "parties"), [("ot", 2), ("mpyc", 2), ("mpyc", 3), ("plain", 3)]
)
def test_counts_on_paths(backend, parties):
    owners = np.arange(len(WIDTHS)) % parties
    views = [Columns(CODES * (owners == me)[:, None], WIDTHS, owners) for me in range(parties)]
    on_paths = [np.all([CODES[0] >= 0, *(has(t) == holds for t, holds in p)], 0) for p in PATHS]
    features = np.array([has(feature) for feature in FEATURES], int)
    expected = np.array([(features * rows) @ features.T for rows in on_paths])
    values = np.vstack(
        [np.eye(width, dtype=int)[:, codes] for width, codes in zip(WIDTHS, CODES, strict=True)]
    )
    for every, one, histograms in launch([partial(play, backend, view) for view in views]):
        assert every.tolist() == expected.tolist()
        assert one.tolist() == expected[:, :1, :1].tolist()
        assert histograms.tolist() == (on_paths @ values.T).tolist()
