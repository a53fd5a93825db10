"""Entropies as the whole numbers that the vertical protocol compares."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from cctree.joint.plan import Plan
from protocols.arrays import Integers


@dataclass(frozen=True)
class Rounding:
    """An attribute's score is its rounded entropy, with its rank as a last digit to break ties.

    A *block* is a stretch of the schema that one party holds. Earlier blocks rank higher, so that
    a tie between the parties goes to the earlier attribute.
    """

    digits: int  # the paper's l
    ranks: Integers  # by attribute
    largest: int  # the paper's N: no score is higher

    @classmethod
    def of(cls, plan: Plan) -> Self:
        """For a vertical plan."""
        assert plan.backend
        digits = plan.backend.digits if plan.method.digits is None else plan.method.digits
        blocks = np.cumsum(np.diff(plan.owners, prepend=-1) != 0)
        ranks = blocks[-1] + 1 - blocks
        if list(plan.owners) == sorted(plan.owners):  # the comparison gives ties to Alice anyway
            ranks[:] = 1
        entropy = math.ceil(math.log2(plan.schema.widths.max()) * 10**digits)
        return cls(digits, ranks, (entropy + 1) * int(ranks[0]))
