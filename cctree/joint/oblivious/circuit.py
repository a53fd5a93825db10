"""From shared counts to a level's verdicts: `criterion.judge`, with only the verdicts opened."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from cctree.criterion import PURE, TOLERANCE, entropy_allowance, score_bits
from cctree.joint.oblivious.xlogx import xlogx
from cctree.joint.plan import Plan
from cctree.schema import Schema
from cctree.tree.growth import Level
from protocols import gates
from protocols.arrays import Bools, Integers
from protocols.backends.interface import Circuits
from protocols.highest import first_highest
from protocols.shared import Numbers, concatenate

COUNTS_AT_ONCE = 1 << 15  # agreed: bounds memory, at the price of rounds on very wide levels


@dataclass(frozen=True)
class Widths:
    """Bits that are enough for every input within the plan's limits, so nothing wraps."""

    count: int  # a number of rows
    entropy: int  # with a sign: n times a difference of two entropies
    score: int  # with a sign: n times a difference of summed entropies

    @classmethod
    def of(cls, plan: Plan) -> Self:
        schema, rows = plan.schema, plan.max_rows
        widest = Schema((schema[int(schema.widths.argmax())],))
        return cls(rows.bit_length(), score_bits(widest, rows), score_bits(schema, rows))


class DecisionCircuit:
    """Counts need to be right only modulo 2^(widths.count + 1)."""

    def __init__(self, circuits: Circuits, plan: Plan) -> None:
        self._circuits = circuits
        self.widths = Widths.of(plan)
        self._min_size = min(plan.method.thresholds.min_size, plan.max_rows + 1)
        self._allowance = entropy_allowance(plan.schema, plan.method.thresholds.purity)

    def are_small(self, sizes: Numbers) -> Bools:
        shortfall = sizes - self._circuits.constant(np.full(len(sizes), self._min_size))
        return self._open_negative(shortfall, self.widths.count + 1)

    def choose(self, level: Level, sizes: Numbers, histograms: Numbers) -> Integers:
        verdicts = np.full(len(level), PURE)
        sizes, entropies = self._entropies(level, sizes, histograms)
        slack = sizes * self._allowance - entropies.sum(axis=0)
        mixed = np.flatnonzero(self._open_negative(slack, self.widths.score))
        for nodes in batches(mixed, len(entropies)):
            tolerance = sizes[nodes] * TOLERANCE
            ranks = first_highest(
                self._circuits, entropies[:, nodes], self.widths.entropy, tolerance
            )
            verdicts[nodes] = level.candidates[nodes, ranks]
        return verdicts

    def _entropies(
        self, level: Level, sizes: Numbers, histograms: Numbers
    ) -> tuple[Numbers, Numbers]:
        """The sizes in full width, and n * H = f(n) - sum of f(count), as attributes by nodes."""
        circuits, nodes = self._circuits, len(level)
        counts = concatenate((sizes, histograms))
        bits, width = self.widths.count, self.widths.score
        parts = batches(np.arange(len(counts)))
        f = concatenate([xlogx(circuits, counts[part], bits, width) for part in parts])
        sums = gates.segment_sums(f[nodes:], level.lengths.ravel())
        return circuits.widen(sizes, bits, width), f[:nodes] - sums.reshape(nodes, -1).T

    def _open_negative(self, numbers: Numbers, width: int) -> Bools:
        circuits, parts = self._circuits, batches(np.arange(len(numbers)))
        signs = [circuits.is_negative(numbers[part], width) for part in parts]
        return circuits.reveal(concatenate(signs), 1) == 1


def shared_sums(circuits: Circuits, own: Integers) -> Numbers:
    return concatenate([circuits.total(batch) for batch in batches(own)])


def batches(items: Integers, weight: int = 1) -> list[Integers]:
    count = min(len(items), -(-len(items) * weight // COUNTS_AT_ONCE))
    return np.array_split(items, count) if count else []
