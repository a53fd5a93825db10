"""MPyC's runtime on our own connections. Every use of MPyC's underscore names is in this file.

With three or more parties this is stock MPyC: Shamir sharing, private against any minority. With
two, stock MPyC would share at threshold 0, where a share is the secret itself. `TwoPartyRuntime`
shares at threshold 1 and gets its products from oblivious transfer.

MPyC keeps its runtime in module globals, so a process can be only one party at a time.
"""

import argparse
import os
from dataclasses import dataclass
from typing import Any
from unittest import mock

import numpy as np

from protocols.arrays import Array
from protocols.errors import InputError
from protocols.network.mesh import Network
from protocols.ot.blocks import random_array
from protocols.ot.gilboa import cross_products
from protocols.ot.transfers import Transfers

# Importing MPyC parses sys.argv and may start processes, unless it thinks that its docs are being
# built. Even then it sets up logging.
with mock.patch.dict(os.environ, READTHEDOCS="True"), mock.patch("logging.basicConfig"):
    from mpyc import asyncoro, sectypes
    from mpyc import runtime as stock

STATISTICAL_BITS = 48  # security-critical: up to 8 parties add to a mask, which leaves each 45

Secure = Any  # one of MPyC's secure arrays


@dataclass(frozen=True)
class _Incoming:
    """A message that is read only when needed, so that all parties send before any waits."""

    peer: int


class Runtime(stock.Runtime):
    def __init__(self, network: Network, threshold: int) -> None:
        if threshold < 1:
            raise InputError("At threshold 0 a share is the secret itself; MPyC needs 1 or more.")
        options = argparse.Namespace(
            threshold=threshold,
            sec_param=STATISTICAL_BITS,
            mix32_64bit=True,  # arrays travel as plain bytes, never as pickles
            no_async=True,  # one operation at a time, so messages need no labels
            no_prss=True,  # all randomness from the operating system, with no shared seeds
            no_log=True,
        )
        super().__init__(network.me, [stock.Party(pid) for pid in range(network.size)], options)
        self._network = network
        self._message_size = 0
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

    def np_is_zero_public(self, a: Secure) -> Any:
        """Stock MPyC opens the product's polynomial as it is. Its factors would give `a` away."""
        mask = self.random_numbers(a.sectype, a.size).reshape(a.shape)
        return self.gather(self.open(a * mask) == 0)

    def transfer(self, *_: Any, **__: Any) -> None:
        raise NotImplementedError("MPyC's transfer unpickles what it receives.")

    def gather(self, *objects: Any) -> Any:
        if isinstance(objects[0], list):
            objects = ([self._read(item) for item in objects[0]], *objects[1:])
        return super().gather(*objects)

    def output(self, x: Secure, *args: Any, **options: Any) -> Any:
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

    def __init__(self, network: Network) -> None:
        super().__init__(network, threshold=1)
        self.transfers = Transfers(network)

    def np_multiply(self, a: Secure, b: Any) -> Secure:
        if not isinstance(b, self.SecureObject):
            return super().np_multiply(a, b)
        if a.size > b.size:
            a, b = b, a
        shape, prime = np.broadcast_shapes(a.shape, b.shape), a.sectype.field.modulus
        x, y = ((2, -1)[self.pid] * self.shares(factor) % prime for factor in (a, b))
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
        if threshold not in (None, 1):
            raise NotImplementedError("Two parties cannot open a sharing of degree 2.")
        return super().output(x, *args, **options)

    def _reshare(self, x: Secure) -> Any:
        raise NotImplementedError("Two parties cannot reduce a sharing of degree 2.")


def start(network: Network) -> Runtime:
    return (
        TwoPartyRuntime(network) if network.size == 2 else Runtime(network, (network.size - 1) // 2)
    )
