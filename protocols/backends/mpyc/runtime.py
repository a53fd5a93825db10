"""MPyC's runtime on our own connections. Every use of MPyC's underscore names is in this file.

With three or more parties this is stock MPyC: Shamir sharing, private against any minority. With
two, stock MPyC would share at threshold 0, where a share is the secret itself. `TwoPartyRuntime`
shares at threshold 1 and gets its products from oblivious transfer.

MPyC keeps its runtime in module globals, so a process can be only one party at a time.
"""

import argparse
import asyncio
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any
from unittest import mock

import numpy as np

from protocols.arrays import Array
from protocols.errors import InputError
from protocols.network.mesh import Network
from protocols.ot.blocks import random_array
from protocols.ot.gilboa import cross_products
from protocols.ot.transfers import Transfers
from protocols.stock_mpyc import asyncoro, sectypes
from protocols.stock_mpyc import runtime as stock

# Security-critical. All masks of a run together hide to within 2^-STATISTICAL_BITS.
STATISTICAL_BITS = 40
SMALL_PRIME, TWO_PARTY_PRIME, LARGE_PRIME = 2**89 - 1, 2**107 - 1, 2**152 - 17

Secure = Any  # one of MPyC's secure arrays


@dataclass(frozen=True)
class _Incoming:
    """A message that is read only when needed, so that all parties send before any waits."""

    peer: int


class Runtime(stock.Runtime):
    """Stock MPyC on a `Network`, one operation at a time."""

    primes: tuple[int, ...] = SMALL_PRIME, TWO_PARTY_PRIME, LARGE_PRIME

    def __init__(self, network: Network, threshold: int) -> None:
        if threshold < 1:
            raise InputError("At threshold 0 a share is the secret itself; MPyC needs 1 or more.")
        options = argparse.Namespace(
            threshold=threshold,
            sec_param=STATISTICAL_BITS,  # the least; `type_to_compare` raises it
            mix32_64bit=True,  # arrays travel as plain bytes, never as pickles
            no_async=True,  # one operation at a time, so messages need no labels
            no_prss=True,  # all randomness from the operating system, with no shared seeds
            no_log=True,
        )
        # MPyC's futures want an event loop, though none ever runs. It must not be the host's.
        loop, parties = asyncio.new_event_loop(), list(map(stock.Party, range(network.size)))
        with mock.patch.object(stock, "asyncio", SimpleNamespace(get_event_loop=lambda: loop)):
            super().__init__(network.me, parties, options)
        loop.close()
        self._network = network
        self._message_size = 0
        self._distances = dict.fromkeys(self.primes, 0.0)  # spent so far in each field
        sectypes.runtime = asyncoro.runtime = self

    def open(self, shared: Secure, to: int | None = None) -> Array:
        """Python integers from 0 to below the modulus; zeros for a party that is not told."""
        opened = self.output(shared, receivers=to, raw=True).result()
        return np.zeros(shared.shape, object) if opened is None else opened.value

    def shares(self, shared: Secure) -> Array:
        """This party's own, as Python integers."""
        return asyncoro._get_results(shared).value

    def random_numbers(self, kind: Any, count: int, bound: int | None = None) -> Secure:
        """Below `bound`, as a sum of several parties' numbers; by default, uniform in the field."""
        return self._np_randoms(kind, count, bound)

    def type_to_compare(self, bits: int, count: int) -> Any:
        """Secure integers for the next `count` of MPyC's comparisons, which open masked numbers.

        Masks fill the field, and their distances from uniform add up over the run. Each field may
        use an equal part of 2^-STATISTICAL_BITS; after that the next larger one takes over.
        """
        for prime in self.primes:
            mask_bits = prime.bit_length() - bits - 2
            honest_bits = mask_bits - self.threshold.bit_length()  # one party's part of the mask
            distance = self._distances[prime] + count * 2.0 ** (1 - honest_bits)
            if distance * len(self.primes) <= 2.0**-STATISTICAL_BITS:
                self._distances[prime], self.options.sec_param = distance, mask_bits
                return self.SecInt(bits, prime)
        raise InputError(
            f"So many comparisons of {bits} bits cannot be kept private on this backend. "
            "Lower `digits`, or use the protocol oblivious."
        )

    def np_is_zero_public(self, a: Secure) -> Any:
        """Stock MPyC opens the product's polynomial as it is. Its factors would give `a` away."""
        mask = self.random_numbers(a.sectype, a.size).reshape(a.shape)
        return self.gather(self.open(a * mask) == 0)

    def transfer(self, *_: Any, **__: Any) -> None:
        """Refused."""
        raise NotImplementedError("MPyC's transfer unpickles what it receives.")

    def gather(self, *objects: Any) -> Any:
        """As MPyC's. This is where messages are read."""
        if isinstance(objects[0], list):
            objects = ([self._read(item) for item in objects[0]], *objects[1:])
        return super().gather(*objects)

    def output(self, x: Secure, *args: Any, **options: Any) -> Any:
        """As MPyC's, but a message must have the expected length."""
        self._expect(x)
        return super().output(x, *args, **options)

    def _distribute(self, x: list[Secure], senders: list[int]) -> Any:
        self._expect(x[0])
        return super()._distribute(x, senders)

    def _reshare(self, x: Secure) -> Any:
        self._expect(x)
        return super()._reshare(x)

    def _expect(self, array: Secure) -> None:
        field = array.sectype.field if isinstance(array, self.SecureArray) else array.field
        self._message_size = array.size * field.byte_length

    def _send_message(self, peer: int, data: bytes) -> None:
        self._network.send(peer, data)

    def _receive_message(self, peer: int) -> _Incoming:
        return _Incoming(peer)

    def _read(self, item: Any) -> Any:
        if isinstance(item, _Incoming):
            return self._network.receive(item.peer, self._message_size)
        return item


class TwoPartyRuntime(Runtime):
    """On a line through (1, s0) and (2, s1) the secret is 2 * s0 - s1: an additive sharing.

    Input, output and linear operations work as they are. A product's cross terms are Gilboa's.
    """

    primes = SMALL_PRIME, TWO_PARTY_PRIME  # those in which Gilboa's products work

    def __init__(self, network: Network) -> None:
        super().__init__(network, threshold=1)
        self.transfers = Transfers(network)

    def additive_shares(self, shared: Secure) -> Array:
        """This party's terms of sums, modulo the prime."""
        return (2, -1)[self.pid] * self.shares(shared) % shared.sectype.field.modulus

    def np_multiply(self, a: Secure, b: Any) -> Secure:
        """Each party's own terms, and the cross terms by oblivious transfer."""
        if not isinstance(b, self.SecureObject):
            return super().np_multiply(a, b)
        if a.size > b.size:
            a, b = b, a
        shape, prime = np.broadcast_shapes(a.shape, b.shape), a.sectype.field.modulus
        x, y = self.additive_shares(a), self.additive_shares(b)
        # One factor for several rows costs the transfers of only one product.
        if x.shape != shape[len(shape) - x.ndim :]:
            x = np.broadcast_to(x, shape)
        x, y = x.reshape(-1), np.broadcast_to(y, shape).reshape(-1, x.size)
        product = (x * y + cross_products(self.transfers, prime, x, y)).reshape(shape)
        return type(a)(a.sectype.field.array(product * (pow(2, -1, prime), -1)[self.pid]))

    def np_random_bits(self, kind: Any, count: int) -> Any:
        """The XOR of a bit from each party."""
        secure = kind if issubclass(kind, self.SecureObject) else self.SecFld(kind.order)
        ours = (random_array((count,), np.uint8) & 1).astype(object)
        first, second = self.input(secure.array(secure.field.array(ours)))
        bits = first + second - 2 * (first * second)
        return bits if secure is kind else self.gather(bits)

    def output(self, x: Secure, *args: Any, threshold: int | None = None, **options: Any) -> Any:
        """Only of sharings of degree 1."""
        if threshold not in (None, 1):
            raise NotImplementedError("Two parties cannot open a sharing of degree 2.")
        return super().output(x, *args, **options)

    def _reshare(self, x: Secure) -> Any:
        raise NotImplementedError("Two parties cannot reduce a sharing of degree 2.")


def start(network: Network) -> Runtime:
    """This party's runtime, at the highest threshold that the number of parties allows."""
    return (
        TwoPartyRuntime(network) if network.size == 2 else Runtime(network, (network.size - 1) // 2)
    )
