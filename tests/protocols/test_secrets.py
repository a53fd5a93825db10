"""Masks and keys that no wrong result would give away. Each test fails if its secret is removed."""

import hashlib
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from nacl import bindings as sodium

from protocols.backends.mpyc import MpycCircuits, MpycRatios, runtime
from protocols.backends.ot import OtCircuits
from protocols.backends.paillier import PaillierRatios
from protocols.errors import PeerError
from protocols.network.launch import launch
from protocols.ot import base, ferret, halftree
from protocols.ot.blocks import CACHE_BLOCKS, Hash, derive, low_bits, random_array, repeated
from protocols.ot.choices import Choices
from protocols.ot.iknp import BASE_TRANSFERS
from protocols.ot.rings import Ring
from protocols.ot.transfers import Transfers
from protocols.publickey import wap, yao
from tests.support import Recording, in_threads


def looks_uniform(data):
    """Half of the bits are set, to within seven deviations, and no eight bytes come twice."""
    bits = np.unpackbits(np.frombuffer(data, np.uint8))
    words = np.frombuffer(data, np.uint64, len(data) // 8)
    return abs(bits.mean() - 0.5) < 3.5 / len(bits) ** 0.5 and np.diff(np.sort(words)).all()


def fills(values, bound):
    """The values differ, and lie all over the range."""
    values = np.ravel(values).tolist()
    return len(set(values)) == len(values) and bound / 16 < np.median(values) < bound


# Hashing


def first_permutation(seed, blocks):
    aes = Cipher(algorithms.AES(hashlib.blake2b(seed, digest_size=16).digest()), modes.ECB())
    return np.frombuffer(aes.encryptor().update(blocks.tobytes()), np.uint64).reshape(-1, 2)


def test_pads_are_the_published_hash_and_so_cannot_be_inverted():
    seed, x, offset = bytes(16), random_array((9, 2)), random_array((2,))
    pads = Hash(seed).pads(x, 3, 5, repeated(offset, CACHE_BLOCKS))
    for choice, position in np.ndindex(2, 3):
        y = x ^ choice * offset ^ 5 + position
        assert (pads[choice, position] == first_permutation(seed, y) ^ y).all()


def test_the_trees_hash_is_the_published_circular_one():
    seed, x = bytes(16), random_array((9, 2))
    mixed = np.column_stack((x[:, 0] ^ x[:, 1], x[:, 0]))
    assert (
        Hash(seed).circular(x, np.empty_like(x)) == first_permutation(seed, mixed) ^ mixed
    ).all()


def test_keys_change_with_use_and_differ_between_forks():
    hash_, x = Hash(bytes(16)), np.zeros((CACHE_BLOCKS, 2), np.uint64)
    firsts = [hash_.pads(x, 1)[0, 0, 0, 0] for _ in range(9)]
    assert len(set(firsts)) == 2
    assert len({firsts[0], *(hash_.fork().pads(x, 1)[0, 0, 0, 0] for _ in range(3))}) == 4


# Setting up transfers


def test_an_offer_outside_the_group_gets_no_answer():
    """Answers would show, by their part of order 2, which of them it was added to."""
    order_two = (2**255 - 20).to_bytes(32, "little")
    offer = sodium.crypto_core_ed25519_add(base._times_generator(base._random_scalar()), order_two)
    sent = []
    network = SimpleNamespace(
        receive=lambda *_: offer,
        send=lambda *message: sent.append(message),
        malformed=lambda _, what: PeerError(what),
    )
    with pytest.raises(PeerError, match="outside the group"):
        base.receive_keys(network, 0, 8)
    assert not sent


@pytest.fixture(scope="module")
def two_runs():
    """By run and party: the transfers, and all that was received to set them up."""
    return [in_threads([lambda n: (Transfers(n), n.received[:])] * 2, Recording) for _ in range(2)]


def test_nothing_of_one_set_up_comes_again(two_runs):
    parties = [party for run in two_runs for party in run]
    for transfers, messages in parties:
        assert 30 < np.bitwise_count(transfers.offset).sum() < 98
        assert all(looks_uniform(message) for message in messages if len(message) > 10_000)
    short = b"".join(m for _, messages in parties for m in messages if len(m) < 10_000)
    assert np.diff(np.sort(np.frombuffer(short, np.uint64))).all()
    for (one, _), (other, _) in combinations(parties, 2):
        assert (one.offset != other.offset).all()
        assert np.mean(one.sender.code(0) == other.sender.code(0)) < 0.001
    block = np.zeros((1, 2), np.uint64)
    assert looks_uniform(b"".join(own.sending.pads(block, 4).tobytes() for own, _ in parties))


def test_two_extensions_of_the_same_base_transfers_share_no_keystream(two_runs):
    """If they did, their messages would differ in every row by the XOR of the secret choices."""
    _, messages = two_runs[0][0]
    few, many = (
        np.frombuffer(message, np.uint64).reshape(BASE_TRANSFERS, -1)[:, :2]
        for count in (BASE_TRANSFERS, ferret.RESERVE)
        for message in messages
        if len(message) == BASE_TRANSFERS * -(-count // 64) * 8
    )
    assert looks_uniform((few ^ many).tobytes())


def test_both_parties_add_to_the_public_seed(two_runs):
    (first, to_first), (second, to_second) = two_runs[0]
    (theirs,), (ours,) = ([m for m in view if len(m) == 16] for view in (to_first, to_second))
    assert first.sender._seed == second.receiver._seed == derive(ours + theirs, "Ferret 0")


def test_a_half_tree_grows_from_a_secret_root():
    transfers, offset = random_array((4, 50, 2)), random_array((2,))
    leaves = np.empty((2, 16, 50, 2), np.uint64)
    for nodes in leaves:
        halftree.grow(Hash(bytes(16)), offset, transfers, nodes)
    assert np.diff(np.sort(leaves[..., 1].ravel())).all()


def test_the_lpn_parameters_are_no_weaker_than_published():
    assert (ferret.OUTPUTS, ferret.DIMENSION, ferret.ROW_WEIGHT) == (870_400, 2**16, 10)
    assert ferret.NOISE_WEIGHT == 2 * 850 == ferret.OUTPUTS >> ferret.DEPTH


def test_the_lpn_code_is_uniform_and_all_of_it_is_used(two_runs):
    generator = two_runs[0][0][0].sender
    codes = np.stack([generator.code(group) for group in range(2)])
    assert codes.shape[1:] == (10, ferret.OUTPUTS // ferret.GROUPS)
    assert looks_uniform(codes.tobytes())
    assert looks_uniform(b"".join(generator.code(g)[0].tobytes() for g in range(ferret.GROUPS)))

    secret, noise = random_array((ferret.DIMENSION, 2)), random_array((2, codes.shape[2], 2))
    outputs = noise.copy()
    list(generator._encode(secret, outputs))
    assert (outputs == noise ^ np.bitwise_xor.reduce(secret[codes], axis=1)).all()


def test_ferret_adds_one_error_a_tree_and_hands_out_nothing_that_it_keeps(monkeypatch):
    reserves, extend = [], ferret.Ferret._extend

    def spy(self, reserve):
        if self._offset is None:
            reserves.append((self, reserve.copy()))
        extend(self, reserve)

    def draw(network):
        transfers = Transfers(network)
        generator = transfers.receiver if network.me else transfers.sender
        return generator, generator.take(ferret.OUTPUTS)

    monkeypatch.setattr(ferret.Ferret, "_extend", spy)
    generator, blocks = in_threads([draw] * 2)[1]
    first, second = (reserve for owner, reserve in reserves if owner is generator)
    assert np.diff(np.sort(np.concatenate((first, second, blocks))[:, 1])).all()
    secret = low_bits(first[: ferret.DIMENSION])
    assert looks_uniform(np.packbits(secret).tobytes())
    code = generator.code(0)
    errors = np.bitwise_xor.reduce(secret[code]) ^ low_bits(blocks[: code.shape[1]])
    by_tree = errors.reshape(1 << ferret.DEPTH, -1)
    assert (by_tree.sum(axis=0) == 1).all()
    assert len(set(by_tree.argmax(axis=0))) > 60  # of 100 trees


# Backend ot

_OPERATIONS = {
    "and": lambda circuits, x: circuits.and_(x[0], x),
    "select": lambda circuits, x: circuits.select(x[0], x, 40),
    "widen": lambda circuits, x: circuits.widen(x[0], 8, 40) >> 9,
    "square": lambda circuits, x: circuits.square(x[0], 8, 40) >> 1,
    "multiply": lambda circuits, x: circuits.multiply(x[0], x[1], 40),
    "running and": lambda circuits, x: circuits.running_and(x),
    "bits": lambda circuits, x: circuits.to_bits(x[0], 17)[1:],
    "short sign": lambda circuits, x: circuits.is_negative(x[0], 5),
    "sign": lambda circuits, x: circuits.is_negative(x[0], 44),
    "look-up": lambda circuits, x: circuits.look_up(x, [np.arange(4096), np.arange(2048)], 40),
}


def test_on_shares_of_zeros_every_message_and_every_result_is_uniform():
    def play(network):
        circuits, seen = OtCircuits(network), {}
        for name, operation in _OPERATIONS.items():
            network.received.clear()
            shares = operation(circuits, np.zeros((12, 2048), np.uint64))
            seen[name] = *network.received, np.packbits(shares & 1).tobytes()
        return seen

    for seen in in_threads([play] * 2, Recording):
        for name, strings in seen.items():
            assert all(map(looks_uniform, strings)), name
            assert looks_uniform(b"".join(strings)), name


def test_one_choice_never_uses_a_pad_twice():
    def play(network):
        transfers = Transfers(network)
        choices = Choices(transfers, 0, np.zeros((1, 64), np.uint8))
        shares = [choices.times(0, Ring(64), np.zeros((n, 64), np.uint64)) for n in (3, 1, 2)]
        transfers.channel.flush()
        return np.vstack(shares).tobytes()

    assert all(map(looks_uniform, in_threads([play] * 2)))


def test_an_opening_sends_nothing_above_its_width():
    def play(network):
        circuits = OtCircuits(network)
        circuits.reveal(np.full(8, 2**64 - 8, np.uint64), 3)
        return network.received[-1]

    assert in_threads([play] * 2, Recording) == [bytes(3)] * 2


# Backends mpyc and paillier


def openings_on_mpyc(worker):
    """What each operation opens when it is given the same numbers many times over."""
    with worker.connect() as network:
        backend, opened, output = MpycRatios(network), [], runtime.Runtime.output

        def spy(self, x, *args, **options):
            result = output(self, x, *args, **{**options, "raw": True})
            opened.append((result.result().value, result.result().field.modulus))
            return result

        runtime.Runtime.output = spy
        same, seen = np.full(48, int(network.me < 2)), {}
        backend.weighted_averages(same[:, None], same)
        seen["WAP"] = opened[-1][0][-1], opened[-1][1]
        backend.at_least(same, 255)
        seen["difference"], seen["product"] = opened[-3:-1]
        if network.size > 2:
            circuits = MpycCircuits(network)
            circuits.is_negative(circuits.total(same), 9)
            seen["sign"] = opened[-1]
        network.finish()
        return seen


@pytest.mark.parametrize("parties", [2, 3])
def test_mpyc_opens_only_masked_numbers(parties):
    seen = launch([openings_on_mpyc] * parties)[0]
    assert fills(*seen["WAP"])
    for masked, prime in (seen[name] for name in ("difference", "sign") if name in seen):
        assert fills(masked, prime // 4 + prime // 32)
        assert len(set(masked % 2**9)) > 30
    # Whether this product is 0 gives the answer, XOR a random bit. Otherwise it is masked.
    products, prime = seen["product"]
    assert 0 < np.count_nonzero(products) < len(products)
    assert min(products[products != 0]) > prime >> 40


def random_bits_with_each_party_at_zero(worker):
    with worker.connect() as network:
        mpc, fresh, counts = runtime.start(network), runtime.random_array, []
        for fixed in range(2):
            runtime.random_array = np.zeros if network.me == fixed else fresh
            counts.append(mpc.open(mpc.np_random_bits(mpc.SecFld(runtime.SMALL_PRIME), 64)).sum())
        network.finish()
        return counts


def test_neither_of_two_parties_knows_a_random_bit():
    assert all(5 < count < 59 for count in launch([random_bits_with_each_party_at_zero] * 2)[0])


def test_alice_decrypts_only_masked_numbers(monkeypatch):
    decrypted, quotients, decrypt = {}, wap.quotients, yao.Alice._decrypt
    monkeypatch.setattr(
        wap, "quotients", lambda *args: quotients(*decrypted.setdefault("WAP", args))
    )
    picks = []
    monkeypatch.setattr(
        yao.Alice, "_decrypt", lambda *args: picks.append(decrypt(*args)) or picks[-1]
    )

    def play(network):
        backend = PaillierRatios(network)
        backend.weighted_averages(np.ones((3, 1), int), np.ones(3, int))
        backend.at_least(np.ones(3, int), 1)

    in_threads([play] * 2)
    masked, modulus = decrypted["WAP"]
    for values in (masked[:, -1].tolist(), picks):
        assert len(set(values)) == len(values)
        assert min(values) > modulus >> 40
