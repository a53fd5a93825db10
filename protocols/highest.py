"""The highest of some shared numbers, by a tournament of few, wide stages."""

import math

import numpy as np

from protocols import gates
from protocols.arrays import Integers
from protocols.backends.interface import Circuits
from protocols.shared import Numbers, concatenate

MAX_GROUP = 5  # agreed: larger groups save rounds, but compare every pair in a group


def group_sizes(count: int) -> list[int]:
    """The size of the groups at each stage."""
    sizes = []
    while count > 1:
        stages = next(n for n in range(1, count) if MAX_GROUP**n >= count)
        sizes.append(next(size for size in range(2, MAX_GROUP + 1) if size**stages >= count))
        count = math.ceil(count / sizes[-1])
    return sizes


def first_highest(
    circuits: Circuits, numbers: Numbers, width: int, tolerance: Numbers | None = None
) -> Integers:
    """Open, for each column, the first row within its `tolerance` of the highest.

    Any difference, with the tolerance, must fit in `width` bits with its sign.
    """
    if len(numbers) == 1:
        return np.zeros(numbers.shape[1], int)
    enough = highest(circuits, numbers, width)
    # If no earlier row is good enough, the last one must be.
    margins = numbers[:-1] - (enough if tolerance is None else enough - tolerance)
    too_low = circuits.is_negative(margins.reshape(-1), width).reshape(margins.shape)
    return circuits.reveal(gates.running_and(circuits, too_low), 1).sum(axis=0)


def highest(circuits: Circuits, numbers: Numbers, width: int) -> Numbers:
    """The maximum of each column. Any difference must fit in `width` bits."""
    batch = numbers.shape[1]
    for size in group_sizes(len(numbers)):
        entrants = np.arange(-(-len(numbers) // size) * size) % len(numbers)  # repeats do no harm
        groups = numbers[entrants].reshape(size, -1)
        numbers = _highest_of_group(circuits, groups, width).reshape(-1, batch)
    return numbers[0]


def _highest_of_group(circuits: Circuits, numbers: Numbers, width: int) -> Numbers:
    """Exactly one row beats all the others, as a tie goes to the earlier."""
    size, batch = numbers.shape
    earlier, later = np.triu_indices(size, 1)
    differences = (numbers[earlier] - numbers[later]).reshape(-1)
    later_wins = circuits.is_negative(differences, width).reshape(-1, batch)
    outcomes = concatenate((circuits.complement(later_wins), later_wins))
    matches = np.argsort(np.concatenate((earlier, later)), kind="stable").reshape(size, -1)
    wins = gates.running_and(circuits, outcomes[matches.T].reshape(size - 1, -1))[-1]
    return circuits.select(wins, numbers.reshape(1, -1), width).reshape(size, -1).sum(axis=0)
