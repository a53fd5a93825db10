"""What the oblivious protocol will cost: its real circuits, run on a `Circuits` that only counts.

That gives backend ot's figures. Other backends' are rough multiples of them.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, cast

import numpy as np

from cctree.criterion import exact_depth
from cctree.joint.oblivious.labels import reveal_labels
from cctree.joint.oblivious.parts import Data, decider_for, grow_clusters, shuffles
from cctree.joint.plan import Plan
from cctree.joint.shapes import Layer, large_shape, largest_shape, small_shape
from cctree.joint.work import Outlook, Work
from cctree.tree.counting import Rows
from cctree.tree.growth import Level, replay
from cctree.tree.tree import Tree
from protocols.arrays import Array
from protocols.backends.counting import CountingCircuits
from protocols.backends.interface import Circuits
from protocols.columns import Columns
from protocols.network.cost import Cost
from protocols.ot.columns import CountedColumns

_SAMPLE_ROWS = 1 << 13  # agreed: what grows with the rows is counted on so many, and scaled
_SAMPLE_COUNTS = 10_000  # agreed: in the level that stands for all below the root
_COUNTED_BYTES = 3e8  # agreed: past this, further levels of K clusters are extrapolated
_A_TRANSFER, _A_ROUND, _A_COLUMN_BYTE = 70e-9, 0.3e-3, 5e-9  # local: seconds on a current core
_A_HOLDER = 0.1  # local: of the computing parties' time, for each party that only keeps in step


class Counting(CountingCircuits):
    """Counts a run of this plan. `rows` matter only if it is vertical."""

    def __init__(self, plan: Plan, rows: int) -> None:
        assert plan.backend
        others = len(plan.names) - 2 if plan.computing else 0
        super().__init__(_second_option, others, plan.computing or (0, 1))
        self._plan, self._rows, self.column_bytes = plan, rows, 0.0
        self._multiples, self._set_up = plan.backend.multiples(len(plan.names)), self.bytes
        # Halving keeps the padding of a shuffle in proportion.
        self._sample = rows >> (rows // _SAMPLE_ROWS).bit_length()

    @property
    def circuits(self) -> Circuits:
        """Itself, as the protocol's code takes it."""
        return cast(Circuits, self)

    @property
    def data(self) -> Data:
        """Those of a party that holds nothing."""
        schema = self._plan.schema
        if not self._plan.method.vertical:
            return Rows(schema, np.zeros((len(schema), 0), np.uint16))
        return self._blank(self._sample if shuffles(self._plan) else self._rows)

    @property
    def work(self) -> Work:
        """So far, on the plan's backend."""
        columns, times = self.column_bytes, self._multiples
        gates = self.bytes - self._set_up - columns
        seconds = self.transfers * _A_TRANSFER * times.seconds
        seconds += columns * times.columns * _A_COLUMN_BYTE
        rounds = self.rounds * times.rounds
        sent = self._set_up * times.set_up + gates * times.gates + columns * times.columns
        seconds = (seconds + rounds * _A_ROUND) * (1 + self._holders * _A_HOLDER)
        return Work(sent, rounds, seconds)

    def labels(self, tree: Tree) -> Work:
        """The work of labelling the rows."""
        before, receivers = self.work, self._plan.method.label_receivers
        reveal_labels(self.circuits, tree, self._blank(self._sample), -1, receivers)
        return (self.work - before).widened(self._rows / max(self._sample, 1))

    def share_columns(self, columns: Columns) -> CountedColumns:
        scale = self._rows / max(self._sample, 1)
        if shuffles(self._plan):  # its layers grow with the logarithm
            scale *= max(self._rows, 1).bit_length() / max(self._sample, 1).bit_length()

        def tally(bits: float, drawn: int, rounds: int) -> None:
            self.column_bytes += bits * scale / 8
            self._tally(bits * scale, round(drawn * scale), rounds)

        return CountedColumns(self._blank(self._sample), tally, self._computing)

    def _blank(self, rows: int) -> Columns:
        return Columns.blank(self._plan.schema.widths, np.array(self._plan.owners), rows)


def estimate_cost(plan: Plan, tree: Tree, rows: int) -> Cost:
    """Of a run that ends in this tree, of either kind. Matching is not included."""
    counting = Counting(plan, rows)
    if tree.grouping:
        nodes = [level.stop - level.start for level in tree.levels]
        work = sum(cluster_work(plan, rows, nodes), Work())
    else:
        decider = decider_for(counting.circuits, plan, counting.data)
        for level, large, _ in replay(tree):
            decider.are_small(level)
            if large.unused.any():
                decider.choose(large)
        work = counting.work
    if plan.method.label_receivers:
        work += counting.labels(tree)
    return Cost(work.seconds, round(work.bytes), round(work.rounds))


def outlook(plan: Plan, least: int, most: int) -> Outlook:
    """For so many joint rows."""
    thresholds = plan.method.thresholds
    if wanted := thresholds.n_clusters:
        levels = range(len(_cluster_prices(plan, most)) - 1)
        sparse = [min(2**depth, max(wanted, 1.6**depth)) for depth in levels]
        if thresholds.epsilon:  # noise may stop the tree at about K leaves, with little to group
            del sparse[(wanted - 1).bit_length() + 1 :]
        while not thresholds.epsilon and sum(sparse[1:]) * thresholds.min_size > least:
            sparse.pop()
        growing, grouping = cluster_work(plan, least if plan.method.vertical else most, sparse)
        low = growing if thresholds.epsilon else growing + grouping
        high = sum(cluster_work(plan, most, [2**depth for depth in levels]), Work())
        found = Outlook(low, high, high)
    else:
        problem = plan.problem
        found = Outlook(
            _tree_work(plan, least, small_shape(problem, least)),
            _tree_work(plan, most, large_shape(problem, most)),
            _tree_work(plan, most, largest_shape(problem, most)),
        )
    if not plan.method.label_receivers:
        return found
    labels = _most_for_labels(plan, most)
    return Outlook(found.low, found.high + labels, found.ceiling + labels)


def cluster_work(plan: Plan, rows: int, nodes: Sequence[float]) -> tuple[Work, Work]:
    """Of growing a tree of K clusters with so many nodes on each level; and of grouping it."""
    work, *levels, grouping = _cluster_prices(plan, rows)
    leaves, wanted = 1.0, plan.method.thresholds.n_clusters or 0
    for depth, count in enumerate(nodes if levels else ()):
        leaves += count / 2 * bool(depth)
        if depth < len(levels) or leaves < wanted:  # past the usual depth, only if leaves are few
            like = min(depth, len(levels) - 1)
            work += levels[like].widened(count / 2**like)
    if leaves <= wanted and not (plan.method.reveal_sizes or plan.method.reveal_profiles):
        return work, Work()
    return work, grouping.widened(min(leaves / 2 ** len(levels), 1))


class _CountedEnough(Exception):
    """Ends the counting of a tree whose levels have grown large."""


@lru_cache(4)
def _cluster_prices(plan: Plan, rows: int) -> list[Work]:
    """The start, each level of splits and the grouping, in a tree where every node splits."""
    counting, marks = Counting(plan, rows), [Work()]

    def mark(depth: int, nodes: int) -> None:
        marks.append(counting.work)
        if depth > 1 and counting.bytes - counting.column_bytes > _COUNTED_BYTES:
            raise _CountedEnough

    with suppress(_CountedEnough):
        grow_clusters(counting.circuits, plan, -1, counting.data, mark)
        return [after - before for before, after in pairwise([*marks, counting.work])]
    prices = [after - before for before, after in pairwise(marks)]
    while len(prices) <= exact_depth(plan.method.thresholds.n_clusters or 0):
        prices.append(prices[-1].widened(2))
    return [*prices, prices[-1]]


class _TreePrices(NamedTuple):
    start: Work  # all up to the root's verdict
    size_test: Work  # of a node below it
    verdict: Work  # of such a node, were all columns unused
    by_rows: float = 0  # the part of a verdict that goes by rows and attributes, and not by values


def _tree_work(plan: Plan, rows: int, layers: list[Layer]) -> Work:
    """Of the papers' tree."""
    start, size_test, verdict, by_rows = _tree_prices(plan, rows if plan.method.vertical else 0)
    work, attributes = start + size_test.widened(layers[0].nodes), (plan.schema.widths > 1).sum()
    for above, layer in enumerate(layers[1:]):
        share = by_rows * (1 - above / attributes) + (1 - by_rows) * layer.share
        work += verdict.widened(layer.large * share) + size_test.widened(layer.nodes)
    return work


@lru_cache(4)
def _tree_prices(plan: Plan, rows: int) -> _TreePrices:
    counting, root = Counting(plan, rows), Level.root(plan.schema)
    decider = decider_for(counting.circuits, plan, counting.data)
    decider.are_small(root)
    if root.unused.any():
        decider.choose(root)
    if root.unused.sum() < 2:
        return _TreePrices(counting.work, Work(), Work())
    start, nodes = counting.work, max(3, min(_SAMPLE_COUNTS // plan.schema.columns, 64))
    children = root.below(root.candidates[:, root.lengths.argmin()])
    level = children.only(np.zeros(nodes, int))  # so many times the first child
    decider.are_small(level)
    tested, sent, by_rows = counting.work, counting.bytes, counting.column_bytes
    decider.choose(level)
    share = level.lengths[0].sum() / root.lengths.sum()
    return _TreePrices(
        start,
        (tested - start).widened(1 / nodes),
        (counting.work - tested).widened(1 / (nodes * share)),
        (counting.column_bytes - by_rows) / (counting.bytes - sent),
    )


def _most_for_labels(plan: Plan, rows: int) -> Work:
    """Each row takes one product for each split, or for each attribute on each level."""
    counting, attributes = Counting(plan, rows), len(plan.schema)
    wanted = plan.method.thresholds.n_clusters
    levels = exact_depth(wanted) if wanted else min(attributes, rows.bit_length())
    bits, before = np.zeros(1 << 20, np.uint64), counting.work
    counting.select(bits, bits[None], int(plan.schema.widths.max()).bit_length())
    products = rows * (2**levels if wanted else levels * attributes)
    return (counting.work - before).widened(products / len(bits)) + Work(rounds=2 * levels)


def _second_option(shape: tuple[int, ...], width: int) -> Array:
    """What is opened. Choices come in unary, and a node's first option is to stay a leaf."""
    opened = np.zeros(shape, np.int64)
    if width == 1 and len(shape) == 2:
        opened[:1] = 1
    return opened
