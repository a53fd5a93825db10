"""Figures that are fit to pass on: no count under `min_size` can be worked out from them.

Blanking the small counts is not enough, since a node's size less its other children's gives them
back; and blanking more, as the counts require, tells about them by where the blanks fall. So the
figures around a small count are made coarse instead, whatever that count is.
"""

import numpy as np

from cctree.tree.tree import Tree
from protocols.arrays import Bools, Floats, Integers

FEWEST_PARTS = 4  # local
_PARTS = (200, 100, 50, 20, 10, 5, FEWEST_PARTS)  # local: how finely shares may be told


def lower_bounds(tree: Tree, sizes: Integers) -> tuple[Integers, Bools]:
    """For each node, a size that it has at least; and whether that is its very size.

    The rows of small leaves are counted in whole multiples of `min_size`, rounded down. So
    whatever subtraction leaves for some small leaves is such a multiple, and any one of them may
    as well hold `min_size` - 1 rows.
    """
    step = tree.thresholds.min_size
    small = (tree.verdicts < 0) & (sizes < step)
    withheld = tree.sum_below(np.where(small, sizes, 0))
    told = np.zeros(len(tree), np.int64)
    most = np.where(small, step - 1, 0)  # the most that a reader knows `withheld` can be
    for level in reversed(tree.levels):
        # To tell that a node has the most that its children allow would give each child away.
        told[level] = np.minimum(withheld[level], most[level] - 1).clip(0) // step * step
        most[level] = np.where(
            told[level] + step < most[level], told[level] + step - 1, most[level]
        )
        if level.start:
            np.add.at(most, tree.parents[level], most[level].copy())
    return sizes - withheld + told, tree.sum_below(small) == 0


def share_ranges(shares: Floats, sizes: Integers, min_size: int) -> tuple[Floats, Floats]:
    """For each cluster's shares, the ends of a range that is at least `min_size` of its rows wide.

    The ranges lie on a grid that follows from the size alone, and only the first holds its lower
    end. So lower ends never add up to the whole, which would leave no rows for any other value.
    """
    parts = np.array([next((n for n in _PARTS if n * min_size <= size), 1) for size in sizes])
    upper = np.ceil((shares * parts[:, None]).round(6)).clip(1, parts[:, None])
    return (upper - 1) / parts[:, None], upper / parts[:, None]
