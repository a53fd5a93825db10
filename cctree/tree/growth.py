"""The one growth loop. It asks a decider about a whole level at once, so rounds follow depth."""

from collections.abc import Callable, Iterator, Sized
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from cctree.criterion import PURE, SMALL, Thresholds
from cctree.schema import Schema
from cctree.tree.nodes import MAX_NODES
from cctree.tree.tree import Tree
from protocols.arrays import Bools, Integers, slices
from protocols.errors import InputError

Progress = Callable[[int, int], None]  # told each level's depth and number of nodes


@dataclass(frozen=True)
class Level:
    """Nodes at one depth. All of this follows from the tree so far, so it is public.

    The level's *histograms* are one flat array of counts: by node, then by the attributes that
    are `unused` there, then by value.
    """

    schema: Schema
    depth: int
    parents: Integers  # positions among the nodes of the level above that were not small
    columns: Integers  # the attribute and value that lead to each node, as a column of the schema
    unused_above: Bools

    @classmethod
    def root(cls, schema: Schema) -> Self:
        return cls(schema, 0, np.zeros(1, int), np.zeros(1, int), (schema.widths > 1)[None])

    def __len__(self) -> int:
        return len(self.parents)

    @property
    def attributes(self) -> Integers:
        """The attribute on which each node's parent split."""
        return self.schema.column_attributes[self.columns]

    @property
    def values(self) -> Integers:
        return self.columns - self.schema.offsets[self.attributes]

    @cached_property
    def unused(self) -> Bools:
        """By node and attribute: whether it can still vary there. If not, its entropy is 0."""
        unused = self.unused_above[self.parents]
        if self.depth:
            unused[np.arange(len(self)), self.attributes] = False
        return unused

    @cached_property
    def lengths(self) -> Integers:
        """How many counts each node's unused attributes have, as nodes by those attributes."""
        return self.schema.widths[self.candidates]

    @cached_property
    def candidates(self) -> Integers:
        """Each node's unused attributes. All nodes of a level have equally many."""
        return np.nonzero(self.unused)[1].reshape(len(self), -1)

    @property
    def starts(self) -> Integers:
        """By node and attribute: where its counts begin in the histograms."""
        return _starts(self.schema, self.unused)

    @property
    def starts_above(self) -> Integers:
        return _starts(self.schema, self.unused_above)

    @property
    def entries(self) -> Integers:
        """Where each node's size stands in the histograms of the level above."""
        if not self.depth:
            return np.zeros(len(self), int)
        return self.starts_above[self.parents, self.attributes] + self.values

    def batches(self, histograms: Integers, counts: int) -> Iterator[tuple[slice, Integers]]:
        """Runs of nodes, with their histograms as nodes by all columns: about `counts` at once."""
        step, done = max(1, counts // self.schema.columns), 0
        for nodes in slices(len(self), step):
            cells = np.repeat(self.unused[nodes], self.schema.widths, axis=1)
            dense = np.zeros(cells.shape, np.int64)
            dense[cells] = histograms[done : (done := done + int(cells.sum()))]
            yield nodes, dense

    def only(self, chosen: Bools) -> Self:
        return replace(self, parents=self.parents[chosen], columns=self.columns[chosen])

    def below(self, verdicts: Integers) -> Self:
        split = np.flatnonzero(verdicts >= 0)
        fanout = self.schema.widths[verdicts[split]]
        starts = self.schema.offsets[verdicts[split]] - (np.cumsum(fanout) - fanout)
        columns = np.repeat(starts, fanout) + np.arange(fanout.sum())
        parents = np.repeat(split, fanout)
        return type(self)(self.schema, self.depth + 1, parents, columns, self.unused)


def _starts(schema: Schema, unused: Bools) -> Integers:
    lengths = unused * schema.widths
    return np.cumsum(lengths).reshape(lengths.shape) - lengths


class Decider(Protocol):
    """Whatever answers the two questions of the papers' tree, in the clear or by a protocol."""

    def are_small(self, level: Level) -> Bools:
        """Which of the level's nodes hold fewer than `min_size` rows."""

    def choose(self, level: Level) -> Integers:
        """For the nodes that are left: PURE, or one of their `candidates` to split on."""


def grow_levels[AnyLevel: Sized](
    level: AnyLevel,
    decide: Callable[[AnyLevel], tuple[Integers, AnyLevel]],
    progress: Progress | None,
) -> Integers:
    """What became of each node, breadth first. `decide` says so for a level, and gives the next."""
    choices: list[Integers] = []
    while len(level):
        if progress:
            progress(len(choices), len(level))
        made, level = decide(level)
        choices.append(made)
    return np.concatenate(choices)


def grow(
    schema: Schema, thresholds: Thresholds, decider: Decider, progress: Progress | None = None
) -> Tree:
    """The papers' tree."""
    nodes = 1

    def decide(level: Level) -> tuple[Integers, Level]:
        nonlocal nodes
        verdicts = np.full(len(level), SMALL)
        large = ~decider.are_small(level)
        level = level.only(large)
        verdicts[large] = decider.choose(level) if level.unused.any() else PURE
        if (nodes := nodes + int(schema.fanout(verdicts).sum())) > MAX_NODES:
            raise InputError(
                f"The tree would pass the limit of {MAX_NODES:,} nodes. "
                "Raise `min_size` or `purity`."
            )
        return verdicts, level.below(verdicts[large])

    return Tree(schema, thresholds, grow_levels(Level.root(schema), decide, progress))


def replay(tree: Tree) -> Iterator[tuple[Level, Level, Integers]]:
    """What `grow` saw: each whole level, its nodes that are not small, and their verdicts."""
    level = Level.root(tree.schema)
    for nodes in tree.levels:
        is_large = tree.verdicts[nodes] != SMALL
        large, verdicts = level.only(is_large), tree.verdicts[nodes][is_large]
        yield level, large, verdicts
        level = large.below(verdicts)
