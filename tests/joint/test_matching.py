"""Checking and intersecting IDs."""

import hashlib
from functools import partial

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nacl import bindings as sodium

from cctree.joint.matching import matched_rows
from protocols import psi
from protocols.errors import InputError, PeerError
from tests.support import Recording, in_threads

id_lists = st.lists(st.text("07é", min_size=1, max_size=3), unique=True, max_size=12)


def match(how, *lists):
    sides = [partial(matched_rows, match=how, ids=pa.array(ids, pa.string())) for ids in lists]
    return [[ids[row] for row in rows] for ids, rows in zip(lists, in_threads(sides), strict=True)]


@given(id_lists, id_lists)
def test_intersection_lines_up_the_common_ids(ours, theirs):
    assert match("intersection", ours, theirs) == [sorted(set(ours) & set(theirs))] * 2


@given(id_lists)
def test_the_same_ids_line_up_in_any_order(ids):
    assert match("same", ids, ids[::-1]) == [sorted(ids)] * 2


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(["007"], ["7"]), (["a", "bc"], ["ab", "c"]), (["a"], []), (["a"], ["a", "b"])],
)
def test_different_ids_are_refused(ours, theirs):
    with pytest.raises(InputError, match="do not hold the same IDs"):
        match("same", ours, theirs)


def test_nothing_sent_repeats_between_runs_or_shows_an_id():
    items = [f"patient-{number}".encode() for number in range(20)]

    def view(network):
        psi.intersect(network, 1 - network.me, items)
        return b"".join(network.received)

    first, second = (in_threads([view] * 2, Recording)[0] for _ in range(2))
    assert not set(psi._cut(first, 16)) & set(psi._cut(second, 16))
    assert not any(item in first or psi._hash_to_curve(item) in first for item in items)


def test_the_map_to_the_curve_agrees_with_libsodium():
    digest = hashlib.blake2b(b"007", digest_size=32, person=b"intersection").digest()
    point = sodium.crypto_core_ed25519_from_uniform(digest)
    assert psi._hash_to_curve(b"007") == sodium.crypto_sign_ed25519_pk_to_curve25519(point)


@pytest.mark.parametrize("message", [bytes(32), b"short"])
def test_malformed_points_are_refused(message):
    def garble(network):
        network.exchange(0, message)

    with pytest.raises(PeerError, match="sent a"):
        in_threads([lambda network: psi.intersect(network, 1, [b"a"]), garble])
