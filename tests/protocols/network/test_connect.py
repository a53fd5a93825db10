import socket
import ssl
import stat
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import datetime
from queue import Queue

import numpy as np
import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
)

from protocols.errors import InputError, PeerError
from protocols.network import hello, identity
from protocols.network.connect import connect
from protocols.network.contact import Address, Contact
from protocols.network.identity import Identity, create_identity, load_certificate, load_identity
from protocols.network.loopback import Relay
from protocols.network.tcp import local_address
from tests.protocols.network.support import dial, free_address


class Group:
    """Parties A, B, ... on loopback, each in a thread."""

    def __init__(self, folder, pool, size):
        self.folder, self.pool = folder, pool
        self.identities = [create_identity(folder / f"{me}.key") for me in range(size)]
        self.contacts = [
            Contact("ABCDE"[me], free_address(), identity.certificate)
            for me, identity in enumerate(self.identities)
        ]
        self.notices = [Queue() for _ in range(size)]

    def start(self, me, job=None, **changes):
        options = {
            "contacts": self.contacts,
            "identity": self.identities[me],
            "settings": {"colour": "red", "size": 3},
            "wait": 10,
            "notify": self.notices[me].put,
        }

        def play():
            with connect(me, **options | changes) as network:
                return (job or greet)(network), network.finish()

        return self.pool.submit(play)

    def impostor(self, me, identity=None):
        identity = identity or create_identity(self.folder / "impostor.key")
        contacts = list(self.contacts)
        contacts[me] = replace(contacts[me], certificate=identity.certificate)
        return self.start(me, identity=identity, contacts=contacts, wait=0.5)

    def await_notice(self, me, words):
        while words not in self.notices[me].get(timeout=10):
            pass


@pytest.fixture
def group(tmp_path):
    with ThreadPoolExecutor(5) as pool:
        yield lambda size=2: Group(tmp_path, pool, size)


def greet(network):
    for peer in network.peers:
        network.send(peer, network.names[network.me].encode())
    return b"".join(network.receive(peer) for peer in network.peers)


def results(*futures):
    return [future.result()[0] for future in futures]


@pytest.mark.parametrize("first", [0, 1])
def test_either_side_may_start_first(group, first):
    pair = group()
    early = pair.start(first)
    pair.await_notice(first, "ing ")
    time.sleep(0.05)
    assert sorted(results(early, pair.start(1 - first))) == [b"A", b"B"]


@pytest.mark.parametrize(("hubs", "heard"), [(None, b"AC"), ([0], b"A")])
def test_those_who_came_early_wait_for_the_last_off_the_clock(group, hubs, heard):
    trio = group(3)
    early = [trio.start(me, hubs=hubs, patience=0.5) for me in (0, 1)]
    time.sleep(0.8)
    assert results(*early, trio.start(2, hubs=hubs, patience=0.5))[:2] == [b"BC", heard]
    assert early[1].result()[1].seconds < 0.7


def test_large_messages_cross_under_tls_and_the_meter_agrees_with_a_relay(group):
    pair, relay, inner = group(), Relay(), free_address()
    message = np.random.default_rng(0).bytes(2**24 + 1)

    def swap(network):
        return network.exchange(1 - network.me, message) == message

    with socket.create_server(pair.contacts[0].address) as router:
        parties = [pair.start(0, swap, listen=inner), pair.start(1, swap)]
        relay.join(router.accept()[0], dial(inner))
    for party in parties:
        intact, cost = party.result()
        assert (intact, cost.bytes, cost.rounds) == (True, relay.bytes_passed, 3)


def test_a_changed_bit_ends_the_run(group):
    pair, inner = group(), free_address()

    def forward(source, sink):
        with suppress(OSError):
            while data := bytearray(source.recv(1 << 16)):
                data[len(data) // 2] ^= len(data) > 5000
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    with socket.create_server(pair.contacts[0].address) as router:
        reader = pair.start(0, lambda network: network.receive(1), listen=inner)
        pair.start(1, lambda network: network.send(0, bytes(10_000)))
        with router.accept()[0] as outer, dial(inner) as behind:
            threading.Thread(target=forward, args=(outer, behind), daemon=True).start()
            forward(behind, outer)
    with pytest.raises(PeerError, match="B sent something that is not valid TLS"):
        reader.result()


def anonymous_client(version):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.maximum_version = version
    return context


def test_strays_neither_end_nor_block_the_wait(group):
    pair = group()
    listener, address = pair.start(0), pair.contacts[0].address
    with ExitStack() as strays:
        dial(address).close()
        strays.enter_context(dial(address)).sendall(b"GET / HTTP/1.1\r\n\r\n")
        pair.await_notice(0, "not valid TLS")
        with pytest.raises(ssl.SSLError):
            anonymous_client(ssl.TLSVersion.TLSv1_2).wrap_socket(dial(address))
        with anonymous_client(ssl.TLSVersion.TLSv1_3).wrap_socket(dial(address)) as anonymous:
            pair.await_notice(0, "showed no certificate")
            with pytest.raises(OSError):
                anonymous.recv(1)
        for _ in range(135):
            strays.enter_context(dial(address))
            time.sleep(0.001)
        pair.await_notice(0, "too many")
        assert results(listener, pair.start(1)) == [b"B", b"A"]


def test_a_silent_stray_is_dropped(group):
    pair = group()
    listener = pair.start(0, patience=0.4)
    with dial(pair.contacts[0].address) as stray:
        assert stray.recv(1) == b""
    assert results(listener, pair.start(1, patience=0.4)) == [b"B", b"A"]


@pytest.mark.parametrize("honest", [0, 1])
def test_a_wrong_certificate_is_dropped_and_the_right_one_still_gets_in(group, honest):
    pair = group()
    waiting = pair.start(honest)
    with pytest.raises(PeerError, match=r"did not come .* did not accept our certificate"):
        pair.impostor(1 - honest).result()
    pair.await_notice(honest, "not the agreed one")
    assert sorted(results(waiting, pair.start(1 - honest))) == [b"A", b"B"]


def test_a_certificate_signed_by_a_pinned_one_is_not_the_pinned_one(group, tmp_path):
    keys = {name: Ed25519PrivateKey.generate() for name in ("pinned", "other")}

    def signed_by_pinned(name):
        model = x509.load_der_x509_certificate(pair.contacts[0].certificate)
        certificate = (
            x509.CertificateBuilder(
                x509.Name.from_rfc4514_string("CN=pinned"),
                x509.Name.from_rfc4514_string(f"CN={name}"),
                keys[name].public_key(),
                x509.random_serial_number(),
                model.not_valid_before_utc.replace(tzinfo=None),
                model.not_valid_after_utc.replace(tzinfo=None),
            )
            .add_extension(x509.BasicConstraints(name == "pinned", None), critical=True)
            .sign(keys["pinned"], None)
        )
        key = keys[name].private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        (tmp_path / name).write_bytes(key + certificate.public_bytes(Encoding.PEM))
        return Identity(tmp_path / name, certificate.public_bytes(Encoding.DER))

    pair = group()
    pair.identities[1] = signed_by_pinned("pinned")
    pair.contacts[1] = replace(pair.contacts[1], certificate=pair.identities[1].certificate)
    listener = pair.start(0)
    with pytest.raises(PeerError, match="did not come"):
        pair.impostor(1, signed_by_pinned("other")).result()
    assert results(listener, pair.start(1)) == [b"B", b"A"]


@pytest.mark.parametrize(
    ("change", "named"),
    [({"settings": {"colour": "red", "size": 4}}, "size"), ({"patience": 9}, "silence_limit")],
)
def test_a_mismatch_names_the_setting_on_both_sides(group, change, named):
    pair = group()
    for party in [pair.start(0), pair.start(1, **change)]:
        with pytest.raises(PeerError, match=rf"disagrees with us on: {named}\. "):
            party.result()


@pytest.mark.parametrize(
    ("theirs", "message"),
    [
        (b"\xe7\x03\0\0", "B speaks wire version 999"),
        (b"\1", "malformed hello"),
        (hello.Hello({"size": 3, "more": 1}).message, "a setting that we lack"),
    ],
)
def test_other_hellos_are_explained(theirs, message):
    with pytest.raises(PeerError, match=message):
        hello.Hello({"size": 3}).compare(theirs, "B")


@pytest.mark.parametrize(("me", "message"), [(0, "B did not come"), (1, "A did not .* refused")])
def test_the_wait_has_a_limit(group, me, message):
    with pytest.raises(PeerError, match=message):
        group().start(me, wait=0.2).result()


def test_parties_that_only_dial_have_no_address_and_open_no_port(group):
    four = group(4)
    for me in (0, 2, 3):
        four.contacts[me] = replace(four.contacts[me], address=None)
    with pytest.raises(InputError, match="D needs an address"):
        four.start(0, hubs=(3, 1)).result()
    four.contacts[3] = replace(four.contacts[3], address=free_address())
    parties = [four.start(me, hubs=(3, 1)) for me in range(4)]
    assert results(*parties) == [b"BD", b"ACD", b"BD", b"ABC"]
    assert len({party.result()[1].bytes for party in parties}) == 1
    listened = [any("Listening" in notice for notice in own.queue) for own in four.notices]
    assert listened == [False, True, False, True]


@pytest.mark.parametrize("impatient", [0, 2])
def test_a_holder_that_never_comes_is_named_to_all(group, impatient):
    five = group(5)
    parties = {me: five.start(me, hubs=(0, 1)) for me in range(4) if me != impatient}
    parties[impatient] = five.start(impatient, hubs=(0, 1), wait=2)
    for party in parties.values():
        assert str(party.exception()).startswith("E did not come")


def test_a_holder_that_reaches_only_one_hub_is_named_with_the_other(group):
    trio = group(3)
    hubs = [trio.start(me, hubs=(0, 1)) for me in (0, 1)]
    trio.await_notice(0, "Connected to B")
    astray = [trio.contacts[0], replace(trio.contacts[1], address=free_address()), trio.contacts[2]]
    trio.start(2, hubs=(0, 1), contacts=astray, wait=0.6)
    for hub in hubs:
        assert str(hub.exception()).startswith("B, C could not connect to each other")


def test_a_holder_with_other_settings_is_named_to_all(group):
    trio = group(3)
    hub, holder = trio.start(0, hubs=[0]), trio.start(1, hubs=[0])
    trio.await_notice(0, "Connected to B")
    trio.start(2, hubs=[0], settings={"colour": "blue", "size": 3})
    assert "C disagrees with us on: colour" in str(hub.exception())
    assert str(holder.exception()).startswith("C cannot run with the others")


def test_a_pinned_certificate_does_not_expire(group, monkeypatch):
    monkeypatch.setattr(identity, "_VALID_UNTIL", datetime(2001, 1, 1))
    pair = group()
    assert results(pair.start(0), pair.start(1)) == [b"B", b"A"]


@pytest.mark.parametrize(
    ("host", "resolved", "listened"),
    [
        ("clinic.example", "127.0.1.1", "0.0.0.0"),
        ("clinic.example", "192.0.2.1", "192.0.2.1"),
        ("localhost", "127.0.0.1", "127.0.0.1"),
        ("127.0.1.1", "127.0.1.1", "127.0.1.1"),
    ],
)
def test_only_a_loopback_address_listens_on_loopback(monkeypatch, host, resolved, listened):
    entry = socket.AF_INET, socket.SOCK_STREAM, 0, "", (resolved, 7400)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: [entry])
    assert local_address(Address(host, 7400)) == (listened, 7400)


def test_a_busy_port_and_another_partys_key_are_local_errors(group):
    pair = group()
    with socket.create_server(pair.contacts[0].address), pytest.raises(InputError, match="in use"):
        pair.start(0).result()
    with pytest.raises(InputError, match="agreed certificate of A"):
        pair.start(0, identity=pair.identities[1]).result()


def test_a_key_file_is_its_owners_alone(tmp_path):
    key_file = tmp_path / "a.key"
    assert create_identity(key_file) == load_identity(key_file)
    assert stat.S_IMODE(key_file.stat().st_mode) == 0o600
    with pytest.raises(FileExistsError):
        create_identity(key_file)
    with pytest.raises(InputError, match="holds a private key"):
        load_certificate(key_file)
    key_file.chmod(0o640)
    with pytest.raises(InputError, match="chmod 600"):
        load_identity(key_file)


@pytest.mark.parametrize("text", ["a.example:1", "192.0.2.1:65535", "[::1]:7400"])
def test_addresses_round_trip(text):
    assert str(Address.parse(text)) == text


@pytest.mark.parametrize(
    "text",
    ["", "a", ":1", "a:0", "a:65536", "::1:7", "http://a:1", "u@a:1", "a:1/b", "a..b:1", "a b:1"],
)
def test_other_text_is_no_address(text):
    with pytest.raises(InputError, match="HOST:PORT"):
        Address.parse(text)
