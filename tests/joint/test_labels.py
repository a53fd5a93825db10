"""Receivers of vertical labels learn each row's cluster, and nobody learns more."""

from functools import partial

import numpy as np
import pytest

from cctree.central import central_tree
from cctree.criterion import Thresholds
from cctree.joint.oblivious import labels
from cctree.joint.oblivious.labels import reveal_labels
from protocols.backends import BACKENDS
from protocols.columns import Columns
from protocols.network.launch import launch
from tests.support import Recording, in_threads, sample

SCHEMA, CODES = sample("car")
KINDS = {"papers": Thresholds(30), "clusters": Thresholds(30, n_clusters=5)}


def label(backend, tree, codes, owners, receivers, network):
    """This party's labels, and everything that was opened to it."""
    circuits, opened = BACKENDS[backend].open_circuits(network), []
    reveal = circuits.reveal
    circuits.reveal = lambda *args, **to: opened.append(reveal(*args, **to)) or opened[-1]
    own = Columns(codes * (owners == network.me)[:, None], SCHEMA.widths, owners)
    return reveal_labels(circuits, tree, own, network.me, receivers), opened


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("holders", "hubs", "receivers"),
    [(2, (0, 1), (1,)), (2, (0, 1), (0, 1)), (3, (0, 1), (2, 0)), (3, (3, 1), (0,))],
)
def test_only_receivers_get_labels(monkeypatch, kind, holders, hubs, receivers):
    monkeypatch.setattr(labels, "_CELLS_AT_ONCE", 3000)
    tree, owners = central_tree(SCHEMA, KINDS[kind], CODES), np.arange(len(SCHEMA)) % holders
    play, expected = partial(label, "ot", tree, CODES, owners, receivers), tree.assign(CODES)
    for me, (clusters, opened) in enumerate(
        in_threads([play] * max(holders, hubs[0] + 1), hubs=hubs)
    ):
        if me not in receivers:
            assert clusters is None
            assert not any(values.any() for values in opened)
            continue
        assert clusters.tolist() == expected.tolist()
        if kind == "clusters":
            assert [values.tolist() for values in opened if values.any()] == [expected.tolist()]


def test_a_receiver_cannot_tell_two_leaves_of_one_cluster_apart():
    tree, owners = central_tree(SCHEMA, KINDS["clusters"], CODES), np.ones(len(SCHEMA), int)
    rows = np.flatnonzero(tree.assign(CODES) == np.bincount(tree.grouping.clusters).argmax())

    def view(row, network):
        label("ot", tree, CODES[:, [row] * 4000], owners, (0,), network)
        return [np.unpackbits(np.frombuffer(m, np.uint8)) for m in network.received]

    one, other = (in_threads([partial(view, row)] * 2, Recording)[0] for row in rows[[0, -1]])
    assert list(map(len, one)) == list(map(len, other))
    assert all(abs(bits.mean() - 0.5) < 0.05 for bits in one + other if len(bits) >= 4000)


def test_labels_on_mpyc_with_three_holders():
    tree, owners = central_tree(SCHEMA, KINDS["clusters"], CODES), np.arange(len(SCHEMA)) % 3
    parts = [CODES[:, ::40] * (owners == me)[:, None] for me in range(3)]
    results = launch([partial(_in_process, "mpyc", tree, own, owners, (2, 1)) for own in parts])
    assert results[0] is None
    assert results[1].tolist() == results[2].tolist() == tree.assign(CODES[:, ::40]).tolist()


def _in_process(*arguments):
    *arguments, worker = arguments
    with worker.connect() as network:
        return label(*arguments, network)[0]
