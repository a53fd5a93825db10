"""The highest of some shared numbers, and where it stands, in few, wide stages."""

import math

import numpy as np

from protocols import gates
from protocols.arrays import Integers
from protocols.backends.interface import Circuits
from protocols.shared import Numbers, concatenate

MAX_GROUP = 5  # agreed: larger groups save rounds, but compare every pair in a group
SPARE_COMPARISONS = 1000  # agreed: so many more are worth it, to save a stage


def first_highest(
    circuits: Circuits,
    numbers: Numbers,
    width: int,
    tolerance: Numbers | None = None,
    if_negative: Numbers | None = None,
) -> Integers:
    """Open, for each column, the first row within its `tolerance` of the highest.

    A column whose `if_negative` is not negative gets -1 instead. All differences, and those
    numbers, must fit in `width` bits with their sign. What is opened is the answer, in unary.
    """
    count, batch = numbers.shape
    tests = [] if if_negative is None else [if_negative[None]]
    if count == 1 and not tests:
        return np.zeros(batch, int)
    # The wanted row is the first that no later row beats by more than the tolerance. Later rows
    # are taken in groups, by their highest. If no other row is good enough, the last one must be.
    size = _rivals_a_group(count, batch)
    entrants = np.minimum(np.arange(size)[:, None] + np.arange(1, count, size), count - 1)
    rivals = highest(circuits, numbers[entrants].reshape(size, -1), width).reshape(-1, batch)
    if tolerance is not None:
        rivals = rivals - tolerance
    faces = np.arange(len(rivals)) >= np.arange(count - 1)[:, None] // size
    rows, groups = np.nonzero(faces)
    margins = concatenate([numbers[rows] - rivals[groups], *tests])
    negative = circuits.is_negative(margins.reshape(-1), width).reshape(-1, batch)

    passed_over = [negative[len(rows) :]]
    if count > 1:
        # Each row's matches, with its first repeated to fill up.
        matches: Integers = np.cumsum(faces).reshape(faces.shape) - faces
        holds = circuits.complement(negative[matches.T]).reshape(len(rivals), -1)
        passed_over.append(circuits.complement(gates.all_of(circuits, holds)).reshape(-1, batch))
    unary = circuits.running_and(concatenate(passed_over))
    return circuits.reveal(unary, 1).sum(axis=0) - len(tests)


def highest(circuits: Circuits, numbers: Numbers, width: int) -> Numbers:
    """The maximum of each column. Any difference must fit in `width` bits."""
    batch = numbers.shape[1]
    for size in group_sizes(len(numbers)):
        entrants = np.arange(-(-len(numbers) // size) * size) % len(numbers)  # repeats do no harm
        groups = numbers[entrants].reshape(size, -1)
        numbers = _highest_of_group(circuits, groups, width).reshape(-1, batch)
    return numbers[0]


def group_sizes(count: int) -> list[int]:
    """The size of the groups at each stage of `highest`."""
    sizes = []
    while count > 1:
        stages = next(n for n in range(1, count) if MAX_GROUP**n >= count)
        sizes.append(next(size for size in range(2, MAX_GROUP + 1) if size**stages >= count))
        count = math.ceil(count / sizes[-1])
    return sizes


def _rivals_a_group(count: int, batch: int) -> int:
    """The size that needs the fewest comparisons, with a stage counted as many."""

    def price(size: int) -> int:
        groups = math.ceil((count - 1) / size)
        comparisons = groups * (count - 1) - size * math.comb(groups, 2)
        left, stages = size, group_sizes(size)
        for stage in stages:
            left = math.ceil(left / stage)
            comparisons += groups * left * math.comb(stage, 2)
        return batch * comparisons + SPARE_COMPARISONS * len(stages)

    return min(sorted({max(1, -(-(count - 1) // n)) for n in range(1, count + 1)}), key=price)


def _highest_of_group(circuits: Circuits, numbers: Numbers, width: int) -> Numbers:
    """Exactly one row beats all the others, as a tie goes to the earlier."""
    size, batch = numbers.shape
    earlier, later = np.triu_indices(size, 1)
    differences = (numbers[earlier] - numbers[later]).reshape(-1)
    later_wins = circuits.is_negative(differences, width).reshape(-1, batch)
    outcomes = concatenate((circuits.complement(later_wins), later_wins))
    matches = np.argsort(np.concatenate((earlier, later)), kind="stable").reshape(size, -1)
    wins = gates.all_of(circuits, outcomes[matches.T].reshape(size - 1, -1))
    return circuits.select(wins, numbers.reshape(1, -1), width).reshape(size, -1).sum(axis=0)
