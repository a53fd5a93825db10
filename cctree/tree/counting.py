"""Histograms of the rows that one party holds, level by level."""

import math
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from cctree.schema import Schema
from cctree.tree.growth import Level
from protocols.arrays import Bools, Integers, slices

_ROWS_AT_ONCE = 1 << 15  # keeps the working arrays in cache
_CROSS_TABLE_CELLS = 1 << 13


class RowCounter(Protocol):
    """Whatever can count a party's rows: arrays in memory, or a cluster."""

    def __len__(self) -> int: ...

    def histograms(self, level: Level) -> Integers:
        """Laid out as `Level` says. Called once a level, from the root down."""

    def sum_over(self, count: Callable[[Integers], Integers]) -> Integers:
        """The sum of `count` over blocks of rows, each given as codes. `count` must pickle."""


class Rows:
    """A `RowCounter` over rows in memory; `codes` is attributes by rows.

    It keeps track of the `rows` that have not reached a leaf, and of the `nodes` that they are in.
    """

    def __init__(
        self, schema: Schema, codes: Integers, attributes: Sequence[int] | None = None
    ) -> None:
        self._attributes = range(len(schema)) if attributes is None else attributes
        self._codes = np.ascontiguousarray(codes)
        self.rows = self.nodes = np.zeros(0, np.int32)  # narrow, as fresh memory is slow

    def __len__(self) -> int:
        return int(self._codes.shape[1])

    def sum_over(self, count: Callable[[Integers], Integers]) -> Integers:
        return count(self._codes)

    def branching(self, level: Level) -> tuple[Integers, Integers, Integers]:
        """The rows whose nodes were split to make `level`: their nodes, attributes and numbers."""
        attributes = _split_attributes(level)[self.nodes]
        moving = attributes >= 0
        return self.nodes[moving].astype(int), attributes[moving], self.rows[moving].astype(int)

    def descend(self, level: Level) -> None:
        if not level.depth:
            self.rows = np.arange(len(self), dtype=np.int32)
            self.nodes = np.zeros(len(self), np.int32)
            return
        split = _split_attributes(level)
        attributes = split.clip(0)  # the leaves' rows read any, and all look in one run of -1
        fanout = level.schema.fanout(split)
        first = np.where(split >= 0, np.cumsum(fanout) - fanout, fanout.sum())
        child = np.full(fanout.sum() + level.schema.widths[0], -1)
        child[first[level.parents] + level.values] = np.arange(len(level))
        cells, columns, kept = self._codes.reshape(-1), attributes * len(self), 0
        for part in slices(len(self.rows), _ROWS_AT_ONCE):
            rows, nodes = self.rows[part], self.nodes[part].astype(np.intp)
            nodes = child.take(first.take(nodes) + cells.take(columns.take(nodes) + rows))
            staying = np.flatnonzero(nodes >= 0)
            moved = slice(kept, kept := kept + len(staying))
            self.rows[moved], self.nodes[moved] = rows.take(staying), nodes.take(staying)
        self.rows, self.nodes = self.rows[:kept], self.nodes[:kept]

    def histograms(self, level: Level) -> Integers:
        """Filled in for the attributes given at the start, and 0 for the others."""
        self.descend(level)
        counts, starts = np.zeros(level.lengths.sum(), np.int32), level.starts
        for group in self._groups(level):
            wanted = level.unused[:, group].max(axis=1)
            joint = self._cross_table(group, level.schema.widths[group].tolist(), wanted)
            for axis, attribute in enumerate(group, 1):
                unused = level.unused[:, attribute]
                places = np.add.outer(starts[unused, attribute], np.arange(joint.shape[axis]))
                others = tuple(other for other in range(1, joint.ndim) if other != axis)
                counts[places] = joint.sum(axis=others)[unused[wanted]]
        return counts

    def _groups(self, level: Level) -> list[list[int]]:
        """Attributes to count in one pass, as long as their cross table stays small."""
        groups: list[list[int]] = []
        room, in_play = 0, level.unused.max(axis=0)
        for attribute in filter(in_play.__getitem__, self._attributes):
            if room < (width := int(level.schema.widths[attribute])):
                groups.append([])
                room = min(_CROSS_TABLE_CELLS, len(self.rows) // 8) // len(level)
            groups[-1].append(attribute)
            room //= width
        return groups

    def _cross_table(self, group: list[int], widths: list[int], wanted: Bools) -> Integers:
        """The wanted nodes by each attribute's values."""
        cells = math.prod(widths)
        table = np.zeros(np.count_nonzero(wanted) * cells, np.int64)
        firsts = np.where(wanted, (np.cumsum(wanted) - 1) * cells, len(table))  # or past the end
        whole = len(self.rows) == len(self)
        for part in slices(len(self.rows), max(_ROWS_AT_ONCE, 8 * len(table))):
            combined = np.zeros(part.stop - part.start, np.uint16)
            rows = None if whole else self.rows[part].astype(np.intp)
            for attribute, width in zip(group, widths, strict=True):
                values = self._codes[attribute]
                combined *= width
                values = values[part] if rows is None else values.take(rows, mode="clip")
                np.add(combined, values, out=combined, casting="unsafe")
            bins = firsts.take(self.nodes[part], mode="clip")
            bins += combined
            table += np.bincount(bins, minlength=len(table))[: len(table)]
        return table.reshape(-1, *widths)


class Tally:
    """Remembers a level's histograms, whose entries are the sizes on the level below."""

    def __init__(self, counter: RowCounter) -> None:
        self._counter = counter
        self._above: Integers = np.array([len(counter)])

    def sizes(self, level: Level) -> Integers:
        return self._above[level.entries]

    def histograms(self, level: Level) -> Integers:
        self._above = self._counter.histograms(level)
        return self._above


def _split_attributes(level: Level) -> Integers:
    """For each node above, the attribute that leads from it into `level`; -1 if none does."""
    attributes = np.full(len(level.unused_above), -1)
    attributes[level.parents] = level.attributes
    return attributes
