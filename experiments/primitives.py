"""One party's part in a batch of transfers, WAPs or comparisons, with the backend's set-up."""

import numpy as np

from protocols.arrays import Array, Integers
from protocols.backends import BACKENDS
from protocols.network.cost import Cost
from protocols.network.mesh import Network
from protocols.ot.transfers import Transfers

_BATCH = 100_000


def transfer(hashed: bool, count: int, network: Network) -> Cost:
    """From party 0 to party 1: random transfers if `hashed`, and otherwise correlated ones."""
    transfers = Transfers(network)
    for _ in range(count // _BATCH):
        if hashed:
            (transfers.send, transfers.receive)[network.me](_BATCH, 1)
        else:
            (transfers.sender, transfers.receiver)[network.me].take(_BATCH)
    return network.finish()


def average(backend: str, numbers: Integers, bound: int, network: Network) -> tuple[Array, Cost]:
    """Each number is a numerator with a denominator of its own, `bound`."""
    ratios = BACKENDS[backend].open_ratios(network)
    denominators = np.full(len(numbers), bound if network.me < 2 else 0)
    return ratios.weighted_averages(numbers[:, None], denominators)[:, 0], network.finish()


def compare(backend: str, numbers: Integers, bound: int, network: Network) -> tuple[Array, Cost]:
    """Where Alice's number is at least Bob's. A backend without SNC opens a difference's sign."""
    if BACKENDS[backend].ratios:
        return BACKENDS[backend].open_ratios(network).at_least(numbers, bound), network.finish()
    circuits = BACKENDS[backend].open_circuits(network)
    differences = circuits.total(-numbers if network.me else numbers)
    below = circuits.reveal(circuits.is_negative(differences, bound.bit_length() + 1), 1)
    return below == 0, network.finish()
