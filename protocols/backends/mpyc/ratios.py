"""WAP and secure comparison on MPyC. The same lines run with two parties and with more.

Holds:  each party, its terms of the sums. Only Alice and Bob hold numbers to compare.
Learns: all, the fractions, or which number is larger.
Costs:  WAP, a product for each number. Comparison, about two products for each bit of the range.
"""

import numpy as np

from protocols.arrays import Array, Bools, Integers
from protocols.backends.interface import ALICE, BOB
from protocols.backends.mpyc.runtime import SMALL_PRIME, start
from protocols.network.mesh import Network
from protocols.quotients import quotients

ALICE_AND_BOB = [ALICE, BOB]
_AT_ONCE = 1 << 14  # agreed: comparisons in one batch


class MpycRatios:
    """`Ratios` for any number of parties."""

    def __init__(self, network: Network) -> None:
        self._mpc = start(network)

    def weighted_averages(self, numerators: Integers, denominators: Integers) -> Array:
        mpc = self._mpc
        secfld = mpc.SecFld(SMALL_PRIME)  # above twice any numerator times any denominator
        ours = np.vstack((numerators.T, denominators)).astype(object)
        first, *others = mpc.input(secfld.array(ours))
        masks = mpc.random_numbers(secfld, len(denominators))
        return quotients(mpc.open(masks * sum(others, first)).T, SMALL_PRIME)

    def at_least(self, numbers: Integers, bound: int) -> Bools:
        mpc = self._mpc
        secint = mpc.type_to_compare(bound.bit_length() + 1, len(numbers))
        answers = []
        for batch in np.array_split(numbers.astype(object), -(-len(numbers) // _AT_ONCE)):
            alice, bob = mpc.input(secint.array(batch), senders=ALICE_AND_BOB)
            answers.append(mpc.open(alice >= bob) == 1)
        return np.concatenate(answers)
