import re
import socket
import threading
import time

import numpy as np
import pytest

from protocols.errors import Error, InputError, PeerError
from protocols.network.frames import HEADER, MAX_PAYLOAD, Kind
from protocols.network.link import Link
from protocols.network.loopback import Relay, connected_pair
from protocols.network.mesh import Network
from tests.protocols.network.support import run_parties
from tests.support import in_threads


def test_messages_arrive_whole_and_in_order():
    messages = [np.random.default_rng(n).bytes(n) for n in (0, 1, 9, 65536, 65537, 10**6, 0)]
    _, received = in_threads(
        [
            lambda network: [network.send(1, message) for message in messages],
            lambda network: [network.receive(0) for _ in messages],
        ]
    )
    assert received == messages
    assert {type(message) for message in received} == {bytes}


def test_any_buffer_can_be_sent_and_reused_at_once():
    grid = np.arange(600_000, dtype=np.uint64).reshape(-1, 3)
    arrays = [grid[:0], grid[:2], grid.T, grid[::2], grid > 7, grid.astype(">u2"), grid]
    expected = [array.tobytes() for array in arrays]

    def send(network):
        for array in arrays:
            network.send(1, memoryview(array))
        grid[:] = 0

    _, received = in_threads([send, lambda network: [network.receive(0) for _ in arrays]])
    assert received == expected


def test_large_simultaneous_sends_do_not_deadlock():
    def all_to_all(network):
        for peer in network.peers:
            network.send(peer, bytes([network.me]) * 2**24)
        return [network.receive(peer) == bytes([peer]) * 2**24 for peer in network.peers]

    assert in_threads([all_to_all] * 3) == [[True, True]] * 3


def test_an_oversized_message_is_refused_by_its_sender():
    huge = memoryview(np.empty(MAX_PAYLOAD // 8 + 1, np.uint64))
    with pytest.raises(Error, match="would pass the limit"):
        in_threads([lambda network: network.send(1, huge), lambda network: network.receive(0)])


def test_a_peer_that_is_done_and_gone_fails_nobody():
    def slow(network):
        time.sleep(0.2)
        network.send(2, b"late")

    def reader(network):
        return network.receive(1), network.receive(0)

    results = run_parties([lambda network: network.send(2, b"early"), slow, reader])
    assert results[2] == (b"late", b"early")


def test_waiting_for_a_peer_that_is_gone_fails():
    with pytest.raises(PeerError, match="A closed the connection"):
        run_parties([lambda _: None, lambda network: network.receive(0)])


def test_a_failure_stops_everyone_and_its_reason_stays_private():
    def fail(_):
        raise InputError("row 7 holds 'secret'")

    def wait_for_a_busy_peer(network):
        try:
            network.receive(2)
        except PeerError as error:
            heard.append(str(error))
            stopped.set()
            raise

    heard, stopped = [], threading.Event()
    with pytest.raises(InputError, match="secret"):
        in_threads([fail, wait_for_a_busy_peer, lambda _: stopped.wait(5)])
    assert heard == ["party 0 stopped the run; the reason is on their screen."]


@pytest.mark.parametrize(
    ("sent", "then_close", "message"),
    [
        (b"", True, "closed the connection"),
        (b"", False, "silent for 0.2 seconds"),
        (HEADER.pack(Kind.DATA, 1, 4) + b"ab", True, "in the middle of a frame"),
        (HEADER.pack(Kind.DATA, 1, 4) + b"ab", False, "silent for 0.2 seconds"),
        (HEADER.pack(Kind.DATA, 1, MAX_PAYLOAD + 1), False, "over the limit"),
        (HEADER.pack(9, 1, 0), False, "a malformed frame"),
        (HEADER.pack(Kind.DATA, 2**32 - 1, 4) + b"abcd", False, "a malformed frame"),
        (HEADER.pack(Kind.DATA, 1, 2) + b"ab", True, "wrong length"),
    ],
)
def test_a_faulty_peer_is_named_with_its_fault(sent, then_close, message):
    ours, theirs = connected_pair()
    with theirs, pytest.raises(PeerError, match=f"^B .*{message}"):
        theirs.sendall(sent)
        if then_close:
            theirs.close()
        with Network(0, "AB", {1: Link(ours)}, patience=0.2) as network:
            network.receive(1, 4)


def cut(network):
    for link in network._links.values():
        link.socket.shutdown(socket.SHUT_RDWR)


def refuse(_):
    raise InputError("row 7 holds 'secret'")


@pytest.mark.parametrize(("fail", "told"), [(refuse, "D stopped the run"), (cut, "D ")])
def test_a_holder_that_fails_is_named_to_all_while_the_hubs_are_busy(fail, told):
    def play(network):
        try:
            while network.me < 2:
                network.exchange(1 - network.me, b"busy")
                time.sleep(0.01)
            network.receive(0)
        except PeerError as error:
            heard.append(str(error))
            raise

    heard = []
    with pytest.raises(PeerError):
        run_parties([play, play, play, fail, play], hubs=(0, 1))
    assert len(heard) == 4
    assert all(message.startswith(told) for message in heard)
    assert not re.search(r"\b[ABCE]\b|secret", " ".join(heard))


@pytest.mark.parametrize("lost", [0, 1])
@pytest.mark.parametrize("how", [cut, lambda _: None])
def test_a_lost_tally_costs_nobody_the_result(lost, how):
    def play(network):
        result = network.exchange(1 - network.me, b"tree")
        if network.me == lost:
            return how(network)
        return result, network.finish().bytes, network.unconfirmed

    result, counted, note = run_parties([play] * 2)[1 - lost]
    assert result == b"tree"
    assert counted >= 2 * (HEADER.size + 4)
    assert f"{'AB'[lost]} closed the connection" in note


def test_ctrl_c_while_waiting_for_the_tally_keeps_the_result():
    class Impatient(Network):
        def receive(self, peer, size=None):
            raise KeyboardInterrupt

    ours, theirs = connected_pair()
    with theirs, Impatient(0, "AB", {1: Link(ours)}) as network:
        network.finish()
    assert "interrupted" in network.unconfirmed


def test_a_party_can_ask_whether_a_message_has_come():
    def ask(network):
        pair = network.among([1, 0])
        assert not pair.has_message(0)
        pair.send(0, b"ping")
        while not pair.has_message(0):
            time.sleep(0.001)
        return pair.receive(0)

    assert in_threads([ask, lambda network: network.send(0, network.receive(0))])[0] == b"ping"


def test_a_subnetwork_renumbers_its_parties():
    def play(network):
        pair = network.among([2, 0])
        return pair.me, pair.names, pair.hubs, pair.exchange(*pair.peers, bytes([network.me]))

    first, _, last = run_parties([play, lambda _: None, play])
    assert first == (1, ("C", "A"), (1, 0), b"\2")
    assert last == (0, ("C", "A"), (1, 0), b"\0")


def test_sending_to_a_stalled_peer_ends():
    ours, theirs = connected_pair()
    network = Network(0, "AB", {1: Link(ours)}, patience=0.2)
    with theirs, pytest.raises(PeerError, match="silent"), network:
        network.send(1, bytes(2**26))


def test_a_long_computation_is_not_a_stall():
    def compute(network):
        until = time.monotonic() + 1.2
        while time.monotonic() < until:
            pass
        return network.exchange(1, b"done")

    results = in_threads([compute, lambda network: network.exchange(0, b"hi")], patience=0.5)
    assert results == [b"hi", b"done"]


def test_a_slow_link_is_not_a_stall():
    results = in_threads(
        [lambda network: network.send(1, bytes(12_000)), lambda network: len(network.receive(0))],
        connect=Relay(round_trip=0.1, bits_per_second=80_000).connected_pair,
        patience=0.5,
    )
    assert results[1] == 12_000


@pytest.mark.parametrize("parties", [2, 3])
def test_reported_bytes_equal_a_relays_count(parties):
    def chat(network):
        for size in (0, 5, 300_000):
            for peer in network.peers:
                network.send(peer, bytes(size + network.me))
            for peer in network.peers:
                network.receive(peer)
        return network.finish()

    relay = Relay()
    costs = run_parties([chat] * parties, connect=relay.connected_pair)
    assert {(cost.bytes, cost.rounds) for cost in costs} == {(relay.bytes_passed, 3 + 2)}


def taking_turns(network):
    for _ in range(2):
        if network.me == 0:
            network.exchange(1, b"ping")
        else:
            network.send(0, network.receive(0))
    return network.finish()


def both_at_once(network):
    for _ in range(3):
        network.exchange(1 - network.me, b"x")
    return network.finish()


@pytest.mark.parametrize("protocol", [taking_turns, both_at_once])
def test_reported_rounds_agree_with_the_time_that_a_delay_adds(protocol):
    one_way = 0.2
    _, last = run_parties([protocol] * 2, connect=Relay(round_trip=2 * one_way).connected_pair)
    assert last.rounds == 5
    assert last.seconds / one_way == pytest.approx(last.rounds, abs=0.9)
