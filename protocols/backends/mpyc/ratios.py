"""WAP and secure comparison on MPyC. The same lines run with two parties and with more.

Holds:  Alice and Bob, their numbers. Any other party holds nothing.
Learns: all, the fractions, or which number is larger.
Costs:  WAP, a product for each number. Comparison, about two products for each bit of the range.
"""

import numpy as np

from protocols.arrays import Array, Bools, Integers
from protocols.backends.interface import ALICE, BOB
from protocols.backends.mpyc.runtime import STATISTICAL_BITS, start
from protocols.network.mesh import Network
from protocols.rationals import quotients

PRIME = 2**89 - 1  # above twice any numerator times any denominator
ALICE_AND_BOB = [ALICE, BOB]
_AT_ONCE = 1 << 14  # agreed: comparisons in one batch


class MpycRatios:
    def __init__(self, network: Network) -> None:
        self._mpc = start(network)

    def weighted_averages(self, numerators: Integers, denominators: Integers) -> Array:
        mpc = self._mpc
        secfld = mpc.SecFld(PRIME)
        ours = np.vstack((numerators.T, denominators)).astype(object)
        alice, bob = mpc.input(secfld.array(ours), senders=ALICE_AND_BOB)
        masks = mpc.random_numbers(secfld, len(denominators))
        return quotients(mpc.open(masks * (alice + bob)).T, PRIME)

    def at_least(self, numbers: Integers, bound: int) -> Bools:
        mpc = self._mpc
        bits = bound.bit_length() + 1
        roomy = bits + STATISTICAL_BITS + 2 <= PRIME.bit_length()
        secint = mpc.SecInt(bits, PRIME if roomy else 2**107 - 1)
        answers = []
        for batch in np.array_split(numbers.astype(object), -(-len(numbers) // _AT_ONCE)):
            alice, bob = mpc.input(secint.array(batch), senders=ALICE_AND_BOB)
            answers.append(mpc.open(alice >= bob) == 1)
        return np.concatenate(answers)
