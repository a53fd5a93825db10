"""From shared counts to a level's verdicts: `criterion.judge`, with only the verdicts opened."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from cctree.criterion import PURE, TOLERANCE, entropy_allowance, score_bits
from cctree.joint.oblivious.xlogx import MAX_BOUND, xlogx
from cctree.joint.problem import Problem
from cctree.tree.growth import Level
from protocols import gates
from protocols.arrays import Bools, Integers
from protocols.backends.interface import Circuits
from protocols.highest import first_highest
from protocols.shared import Bits, Numbers, concatenate

COUNTS_AT_ONCE = 1 << 15  # agreed: bounds memory, at the price of rounds on very wide levels


@dataclass(frozen=True)
class Widths:
    """Bits that are enough for every input within the problem's limits, so nothing wraps."""

    count: int  # a number of rows
    score: int  # with a sign: n times a difference of summed entropies

    @classmethod
    def of(cls, problem: Problem) -> Self:
        """The least that serve."""
        return cls(problem.max_rows.bit_length(), score_bits(problem.schema, problem.max_rows))


class DecisionCircuit:
    """Counts need to be right only modulo 2^(widths.count + 1).

    If they are `wide`, which is right modulo 2^widths.score, a level takes a round less.
    """

    def __init__(self, circuits: Circuits, problem: Problem, wide: bool = False) -> None:
        self._circuits, self._wide = circuits, wide
        self.widths = Widths.of(problem)
        self._min_size = min(problem.thresholds.min_size, problem.max_rows + 1)
        self._allowance = entropy_allowance(problem.schema, problem.thresholds.purity)
        self._small: Bits | None = None  # which counts of the last histograms are below min_size

    def are_small(self, sizes: Numbers) -> Bools:
        """Open which sizes are below `min_size`."""
        circuits, width = self._circuits, self.widths.count + 1
        shortfalls = sizes - circuits.constant(np.full(len(sizes), self._min_size))
        parts = batches(np.arange(len(sizes)))
        signs = [circuits.is_negative(shortfalls[part], width) for part in parts]
        return circuits.reveal(concatenate(signs), 1) == 1

    def are_small_children(self, entries: Integers, sizes: Numbers) -> Bools:
        """As `are_small`, in one round, for sizes that were `entries` of the last histograms."""
        if self._small is None or self._min_size > MAX_BOUND:
            return self.are_small(sizes)
        return self._circuits.reveal(self._small[entries], 1) == 1

    def choose(self, level: Level, sizes: Numbers, histograms: Numbers) -> Integers:
        """Open each node's verdict. A pure node's best attribute is worked out, but not opened."""
        circuits, width = self._circuits, self.widths.score
        counts = concatenate((sizes, histograms))
        if not self._wide:
            counts = circuits.widen(counts, self.widths.count, width)
        sizes, entropies = counts[: len(level)], self._entropies(level, counts)
        slack = sizes * self._allowance - entropies.sum(axis=0)
        verdicts = np.empty(len(level), int)
        for nodes in batches(np.arange(len(level)), len(entropies)):
            tolerance = sizes[nodes] * TOLERANCE
            ranks = first_highest(circuits, entropies[:, nodes], width, tolerance, slack[nodes])
            verdicts[nodes] = np.where(ranks < 0, PURE, level.candidates[nodes, ranks])
        return verdicts

    def _entropies(self, level: Level, counts: Numbers) -> Numbers:
        """n * H = f(n) - sum of f(count), as attributes by nodes. The sizes n come first."""
        nodes, public = len(level), (self.widths.count, self.widths.score, self._min_size)
        parts = [xlogx(self._circuits, counts[p], *public) for p in batches(np.arange(len(counts)))]
        f = concatenate([terms for terms, _ in parts])
        self._small = concatenate([small for _, small in parts])[nodes:]
        sums = gates.segment_sums(f[nodes:], level.lengths.ravel())
        return f[:nodes] - sums.reshape(nodes, -1).T


def batches(items: Integers, weight: int = 1) -> list[Integers]:
    """Equal parts, in which the items' weights add up to about COUNTS_AT_ONCE at most."""
    count = min(len(items), -(-len(items) * weight // COUNTS_AT_ONCE))
    return np.array_split(items, count) if count else []
