"""What the oblivious protocol sends, worked out from public sizes alone.

The formulas are backend ot's, and a test holds them to its meter. Other backends' bytes are rough
multiples. They serve forecasts only: a reported cost is always counted.
"""

import math

import numpy as np

from cctree.criterion import WINDOW_BITS
from cctree.joint.oblivious.circuit import COUNTS_AT_ONCE, Widths
from cctree.joint.oblivious.shuffled import conversions, share_width
from cctree.joint.oblivious.vertical import Workload
from cctree.joint.plan import Plan
from cctree.tree.growth import Level, replay
from cctree.tree.tree import Tree
from protocols.arrays import Integers
from protocols.backends.ot import ONE_HOT_BITS
from protocols.highest import group_sizes
from protocols.network.cost import Cost
from protocols.ot.overlaps import BLOCK_ITEMS, MESSAGE_BYTES
from protocols.ot.shuffle import wires_for
from protocols.psi import BYTES_AN_ITEM

_SET_UP_BYTES, _SET_UP_ROUNDS = 2_500_000, 12
_TRANSFER = 2.4  # bits: Ferret's part, and the one that sets the choice


def shuffles(plan: Plan) -> bool:
    """Whether vertical rows are shuffled once, which is cheap but reveals sizes."""
    method, backend = plan.method, plan.backend
    return method.vertical and method.reveal_sizes and bool(backend and backend.name == "ot")


class Forecast:
    """Adds up a run, level by level."""

    def __init__(self, plan: Plan, rows: int) -> None:
        self._plan, self._rows, self._widths = plan, rows, Widths.of(plan)
        self._workload = Workload(plan) if plan.method.vertical and not shuffles(plan) else None
        assert plan.backend
        self._traffic = plan.backend.traffic(len(plan.names))
        self.bytes, self.rounds = float(_SET_UP_BYTES), _SET_UP_ROUNDS
        if plan.method.match == "intersection":
            self.bytes += 2 * rows * BYTES_AN_ITEM  # at least: the IDs not in common cost too
        if shuffles(plan):
            self._shuffle()

    def size_tests(self, level: Level) -> None:
        if shuffles(self._plan):
            self._add(2 * self._rows * _log2(int(level.schema.widths.max())), 1)
        else:
            self._compare(len(level), self._widths.count + 1)
            self.rounds += 1

    def purity_tests(self, level: Level) -> None:
        if self._workload:
            self._overlaps(self._workload, level)
        self._xlogx(len(level) + int(level.lengths.sum()))
        self._compare(len(level), self._widths.score)
        self.rounds += 2

    def splits(self, level: Level, verdicts: Integers) -> None:
        nodes, attributes = int(np.count_nonzero(verdicts >= 0)), level.candidates.shape[1]
        if not nodes or attributes < 2:
            return
        left, width = attributes, self._widths.entropy
        for size in group_sizes(attributes):
            left = math.ceil(left / size)
            self._compare(nodes * left * math.comb(size, 2), width)
            self._add(nodes * left * size * _product(width), _log2(size - 1))
        self._compare(nodes * (attributes - 1), width)
        self.rounds += _log2(attributes - 1) + 1

    def labels(self, tree: Tree) -> None:
        plan, receivers = self._plan, self._plan.method.label_receivers
        value_bits = _log2(int(plan.schema.widths.max()))
        for level in tree.levels[:-1]:
            foreign = np.intersect1d(tree.verdicts[level], plan.attributes_of(1 - receivers[0]))
            self._add(self._rows * (len(foreign) * _product(value_bits) + value_bits), 2)
        self._add(self._rows * _log2(tree.cluster_count) * (len(receivers) - 1), 1)

    def _shuffle(self) -> None:
        plan, wires = self._plan, wires_for(self._rows)
        columns, layers = plan.schema.widths - 1, 2 * _log2(wires) - 1
        carried = int(columns.sum() + columns @ plan.owners)
        self._add(layers * wires / 2 * (carried + 2 * _TRANSFER), 2 * layers)
        each = sum(_product(count * (share_width(plan) - 1)) for count in columns.tolist())
        self._add(self._rows * each, len(list(conversions(plan.schema, self._rows))))

    def _overlaps(self, workload: Workload, level: Level) -> None:
        workload.descend(level)
        sides = [workload.together[:, workload.owners == party] for party in (0, 1)]
        transfers = self._rows * sum(int(side.any(axis=1).sum()) for side in sides)
        payload = self._rows * int((workload.together @ (level.schema.widths - 1)).sum())
        widening = payload / BLOCK_ITEMS * (max(self._widths.count - 7, 1) + _TRANSFER)
        bits = transfers * _TRANSFER + 8 * payload + widening
        self.bytes += bits / 8 * self._traffic.overlaps
        self.rounds += 2 * math.ceil(payload / MESSAGE_BYTES)

    def _xlogx(self, counts: int) -> None:
        bits, width = self._widths.count, self._widths.score
        digits, cut = math.ceil((bits - 1) / 4), max(bits - WINDOW_BITS, 0)
        hot = min(bits, ONE_HOT_BITS)
        each = digits * (128 + 4 * _TRANSFER + _product(4))
        each += cut * (_product(WINDOW_BITS) + _product(width))
        each += 2 * (2**hot + hot * _TRANSFER) + (2 ** (bits - cut - hot) + bits) * _product(width)
        rounds = digits + 3 + bits - cut + (2 + _log2(cut)) * bool(cut)
        self._add(counts * each, rounds * math.ceil(counts / COUNTS_AT_ONCE))

    def _compare(self, count: int, width: int) -> None:
        digits = math.ceil((width - 1) / 4)
        self._add(count * digits * (32 + 4 * _TRANSFER + _product(2)), 2 + _log2(digits))

    def _add(self, bits: float, rounds: int) -> None:
        self.bytes += bits / 8 * self._traffic.gates
        self.rounds += rounds


def estimate_cost(plan: Plan, tree: Tree, rows: int) -> Cost:
    """The bytes and rounds of a run that ends in this tree. Seconds are not estimated."""
    forecast = Forecast(plan, rows)
    for level, large, verdicts in replay(tree):
        forecast.size_tests(level)
        if large.unused.any():
            forecast.purity_tests(large)
            forecast.splits(large, verdicts)
    if plan.method.label_receivers:
        forecast.labels(tree)
    return Cost(0.0, round(forecast.bytes), forecast.rounds)


def _product(payload_bits: int) -> float:
    return 2 * (payload_bits + _TRANSFER)


def _log2(count: int) -> int:
    return max(count - 1, 0).bit_length()
