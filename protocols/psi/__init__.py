"""Private set intersection, among two or more parties.

Holds:  each party, a set of byte strings.
Learns: each party, the strings that all hold, and the sizes of its neighbours' sets. So does any
        coalition without all the network's hubs: it learns of no string that only some hold.
Costs:  seven rounds and 95 bytes a string for two parties. Each further party adds 200 bytes a
        string if there are two hubs.
From:   Kolesnikov, Matania, Pinkas, Rosulek and Trieu, "Practical multi-party private set
        intersection from symmetric-key techniques" (CCS 2017), with only the hubs dealing.

First the parties get a share for each of their strings. The shares of a string that all hold XOR
to zero, and any others are independent. The first hub then learns, for each of its own strings,
only whether the shares do. With two parties that is the usual intersection from an oblivious PRF.

    keys   strings as 128-bit keys, and sorting and finding them
    okvs   a table that gives a value for each key, and hides the keys
    oprf   a pseudorandom function that one party learns only at its own keys
"""

import hashlib
import os

import numpy as np

from protocols.arrays import Array, Bools, Integers
from protocols.network.mesh import Network
from protocols.ot.blocks import BLOCK_BYTES, Blocks, blocks_from
from protocols.psi import oprf
from protocols.psi.keys import Strings, find, keys_of, sorting_order
from protocols.psi.okvs import Okvs, table_rows
from protocols.psi.oprf import MAX_ITEMS, VALUE_BYTES, VALUE_WORDS

__all__ = ["BYTES_AN_ITEM", "MAX_ITEMS", "Strings", "align", "intersect"]

BYTES_AN_ITEM = 48  # of each of two parties, on average


def intersect(network: Network, strings: Strings) -> Integers:
    """The positions of our strings that every party holds, in an order that all share."""
    keys = keys_of(strings, _common_seed(network))
    common = np.flatnonzero(_held_by_all(network, keys))
    return common[sorting_order(keys[common])]


def align(network: Network, strings: Strings) -> Integers | None:
    """If all hold the same set, an order of it that all share. Otherwise no message says more.

    What is intersected is one digest of each set. Unlike the digest, that gives no means to try
    guesses.
    """
    keys = keys_of(strings, _common_seed(network))
    order = sorting_order(keys)
    digest = hashlib.sha256(keys.take(order, axis=0).tobytes()).digest()[:BLOCK_BYTES]
    return order if _held_by_all(network, blocks_from(digest))[0] else None


def _common_seed(network: Network) -> bytes:
    """Public, and new in each run, so that nobody can have chosen strings whose keys collide."""
    if network.me != network.hubs[0]:
        return network.receive(network.hubs[0], BLOCK_BYTES)
    seed = os.urandom(BLOCK_BYTES)
    for peer in network.peers:
        network.send(peer, seed)
    return seed


def _held_by_all(network: Network, keys: Blocks) -> Bools:
    first, second = network.hubs[:2]
    if network.me == first:
        return _collect(network, keys)
    masked = _shares(network, keys)
    masked ^= oprf.as_sender(network, first, keys)
    if network.me == second:
        return _offer_list(network, masked)
    return _offer_table(network, keys, masked)


def _shares(network: Network, keys: Blocks) -> Array:
    """Each hub but the first shares a PRF with every party but the first, so each counts twice.

    A party cannot compute its share of a key that it lacks. That is why it cannot help the first
    hub to find what only the others hold.
    """
    first, *dealers = network.hubs
    shares = np.zeros((len(keys), VALUE_WORDS), np.uint32)
    for dealer in dealers:
        if network.me != dealer:
            shares ^= oprf.as_receiver(network, dealer, keys)
            continue
        for peer in network.peers:
            if peer != first:
                shares ^= oprf.as_sender(network, peer, keys)
    return shares


def _collect(network: Network, keys: Blocks) -> Bools:
    """The first hub unmasks the others' shares at its own keys. All but one's come in tables."""
    second = network.hubs[1]
    others = [peer for peer in network.peers if peer != second]
    sums = np.zeros((len(keys), VALUE_WORDS), np.uint32)
    for peer in others:
        sums ^= oprf.as_receiver(network, peer, keys)
        size = oprf.receive_count(network, peer)
        table = _values(network.receive(peer, table_rows(size) * VALUE_BYTES))
        sums ^= Okvs(keys, size).decode(table)
    sums ^= oprf.as_receiver(network, second, keys)
    if len(message := network.receive(second)) % VALUE_BYTES:
        raise network.malformed(second)
    places = find(sums, _values(message))
    common = places >= 0
    matched = np.zeros(len(message) // VALUE_BYTES, bool)
    matched[places[common]] = True
    network.send(second, np.packbits(matched).tobytes())
    if others:
        common_keys = keys[common]
        announcement = common_keys[sorting_order(common_keys)].tobytes()
        for peer in others:
            network.send(peer, announcement)
    return common


def _offer_list(network: Network, masked: Array) -> Bools:
    """The second hub sends its masked shares, and hears which of them matched."""
    order = sorting_order(masked)  # or a match would show where in our table its row is
    reply = network.exchange(network.hubs[0], masked.take(order, axis=0).data, -(-len(order) // 8))
    common = np.empty(len(order), bool)
    common[order] = np.unpackbits(np.frombuffer(reply, np.uint8), count=len(order))
    return common


def _offer_table(network: Network, keys: Blocks, masked: Array) -> Bools:
    """Any other party sends its masked shares in a table, and hears the keys that all hold."""
    first = network.hubs[0]
    oprf.send_count(network, first, len(keys))
    table = Okvs(keys, len(keys)).encode(lambda rows: masked[rows])
    if len(reply := network.exchange(first, table.data)) % BLOCK_BYTES:
        raise network.malformed(first)
    return find(keys, blocks_from(reply)) >= 0


def _values(message: bytes) -> Array:
    return np.frombuffer(message, np.uint32).reshape(-1, VALUE_WORDS)
