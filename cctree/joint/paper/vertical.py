"""Algorithms 5-8: Alice and Bob hold different columns of the same rows.

Learns: each node's purity, and which rows are in it. The paper does not say how the party without
        the split attribute finds a child's rows. It has to be told, and so learns their values.
Costs:  a WAP for each node that is not small; a comparison, and a value a row, for each split.
"""

from dataclasses import replace

import numpy as np

from cctree.criterion import PURE
from cctree.joint.paper.entropy import TIE, entropies
from cctree.joint.paper.rounding import Rounding
from cctree.joint.plan import Plan
from cctree.tree.counting import Rows, Tally
from cctree.tree.growth import Level, Progress, grow
from cctree.tree.tree import Tree
from protocols.arrays import Bools, Floats, Integers
from protocols.backends.interface import ALICE, BOB, Ratios
from protocols.clear import add_up
from protocols.network.mesh import Network
from protocols.packing import pack, packed_size, unpack

_CELLS_AT_ONCE = 1 << 18  # local


class VerticalDecider:
    """Algorithm 8, CCTree.Vertical. `known` fills up with the partner's values as they are told."""

    def __init__(self, network: Network, ratios: Ratios, plan: Plan, codes: Integers) -> None:
        self._network, self._ratios, self._plan = network, ratios, plan
        self._rounding = Rounding.of(plan)
        self._scale = 10**self._rounding.digits
        self._owners = np.array(plan.owners)
        self._held = self._owners == network.me
        self.known = codes.copy()
        self._rows = Rows(plan.schema, self.known, plan.attributes_of(network.me))
        self._tally = Tally(self._rows)
        self.own_sizes: list[Integers] = []

    def are_small(self, level: Level) -> Bools:
        if level.depth and self._network.me in (ALICE, BOB):
            self.tell_rows(level)
        return ~self.enough_elements(level)

    def choose(self, level: Level) -> Integers:
        histograms = self._tally.histograms(level)
        sizes = np.bincount(self._rows.nodes, minlength=len(level)).clip(1)[:, None]
        own = np.concatenate(
            [
                entropies(level.schema, counts / sizes[nodes])
                for nodes, counts in level.batches(histograms, _CELLS_AT_ONCE)
            ]
        )
        mixed = self.node_purity(own) > self._plan.method.thresholds.purity + TIE
        verdicts = np.full(len(level), PURE)
        if mixed.any():
            verdicts[mixed] = self.select_attribute(own[mixed], level.unused[mixed])
        return verdicts

    def select_attribute(self, own: Floats, unused: Bools) -> Integers:
        """Algorithm 5, Att.selection. Each party names its best, and SNC picks between the two."""
        network, plan = self._network, self._plan
        rounded = np.where(unused & self._held, self._rounded(own), -1)
        best, ranks = rounded.argmax(axis=1), self._rounding.ranks
        scores = np.maximum(rounded.max(axis=1) * ranks[0] + ranks[best], 0)
        alice_wins = self._ratios.at_least(scores, self._rounding.largest)
        chosen = add_up(network, best * (network.me == np.where(alice_wins, ALICE, BOB)))
        nodes = np.arange(len(chosen))
        if ((chosen < 0) | (chosen >= len(plan.schema))).any() or not unused[nodes, chosen].all():
            raise network.malformed(BOB if network.me == ALICE else ALICE)
        return chosen

    def node_purity(self, own: Floats) -> Floats:
        """Algorithm 6, Node.purity.V. WAP takes integers, so the sums are scaled by 10^l."""
        sums, attributes = self._rounded(own.sum(axis=1)), np.full(len(own), self._held.sum())
        purity = self._ratios.weighted_averages(sums[:, None], attributes)[:, 0]
        return purity.astype(float) / self._scale

    def enough_elements(self, level: Level) -> Bools:
        """Algorithm 7, Num.elements.V: whoever holds the parent's split attribute declares it."""
        speakers = self._owners[level.attributes] if level.depth else ALICE
        self.own_sizes.append(self._tally.sizes(level) * (speakers == self._network.me))
        enough = self.own_sizes[-1] >= self._plan.method.thresholds.min_size
        return add_up(self._network, enough) > 0

    def tell_rows(self, level: Level) -> None:
        """The step that the paper leaves out."""
        network, widths = self._network, level.schema.widths
        _, attributes, rows = self._rows.branching(level)
        ours, theirs = self._held[attributes], ~self._held[attributes]
        width, count = int(widths[level.attributes].max() - 1).bit_length(), int(theirs.sum())
        message = pack(self.known[attributes[ours], rows[ours]], width)
        reply = network.exchange(1 - network.me, message, packed_size(count, width))
        values = unpack(reply, (count,), width)
        if (values >= widths[attributes[theirs]]).any():
            raise network.malformed(1 - network.me)
        self.known[attributes[theirs], rows[theirs]] = values

    def _rounded(self, numbers: Floats) -> Integers:
        return np.rint(numbers * self._scale).astype(np.int64)


def grow_vertical(
    network: Network, ratios: Ratios, plan: Plan, codes: Integers, progress: Progress | None = None
) -> tuple[Tree, Integers | None]:
    """The tree, and the rows' clusters if the plan names this party as their receiver."""
    decider = VerticalDecider(network, ratios, plan, codes)
    tree = grow(plan.schema, plan.method.thresholds, decider, progress)
    if plan.method.reveal_sizes:
        tree = replace(tree, sizes=add_up(network, np.concatenate(decider.own_sizes)))
    return tree, tree.assign(decider.known) if network.me in plan.method.label_receivers else None
