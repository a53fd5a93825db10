"""The two protocols of the first paper's section III, on the public-key schemes that it names."""

from collections.abc import Iterable

from protocols.backends.interface import ALICE
from protocols.network.mesh import Network

MODULUS_BITS = 2048  # security-critical
MODULUS_BYTES = MODULUS_BITS // 8


def send_integers(network: Network, integers: Iterable[int], size: int) -> None:
    network.send(1 - network.me, b"".join(int(x).to_bytes(size, "little") for x in integers))


def receive_integers(network: Network, count: int, size: int) -> list[int]:
    data = network.receive(1 - network.me, count * size)
    return [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]


def receive_modulus(network: Network) -> int:
    (modulus,) = receive_integers(network, 1, MODULUS_BYTES)
    if modulus.bit_length() < MODULUS_BITS:
        raise network.malformed(ALICE, "a key that is too short")
    return modulus
