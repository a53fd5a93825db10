"""The first paper's own constructions, between Alice (party 0) and Bob (party 1)."""

from protocols.arrays import Array, Bools, Integers
from protocols.network.mesh import Network
from protocols.publickey import wap, yao


class PaillierRatios:
    def __init__(self, network: Network) -> None:
        self._wap = (wap.Alice, wap.Bob)[network.me](network)
        self._yao = (yao.Alice, yao.Bob)[network.me](network)

    def weighted_averages(self, numerators: Integers, denominators: Integers) -> Array:
        return self._wap.weighted_averages(numerators, denominators)

    def at_least(self, numbers: Integers, bound: int) -> Bools:
        return self._yao.at_least(numbers, bound)
