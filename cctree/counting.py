"""Histograms of the rows that one party holds, level by level."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from cctree.growth import Level
from cctree.schema import Schema
from protocols.arrays import Integers

_ROWS_AT_ONCE = 1 << 15  # keeps the working arrays in cache


class Counter(Protocol):
    """Whatever can count a party's rows: arrays in memory, or a cluster."""

    def __len__(self) -> int: ...

    def histograms(self, level: Level) -> Integers:
        """Laid out as `Level` says. Called once a level, from the root down."""


class Placement:
    """Which node of the current level each row is in. Rows that reach a leaf drop out."""

    def __init__(self, rows: int) -> None:
        self.rows = np.arange(rows)
        self.nodes: Integers = np.zeros(rows, np.intp)

    def split_attributes(self, level: Level) -> Integers:
        """For each row, the attribute that leads from its node into `level`; -1 if none does."""
        by_node = np.full(len(level.unused_above), -1)
        by_node[level.parents] = level.attributes
        return by_node[self.nodes]

    def children(self, level: Level, values: Integers) -> Integers:
        """Each row's node in `level`, or -1, from its value of its split attribute (0 if none)."""
        fanout = np.ones(len(level.unused_above), np.intp)
        fanout[level.parents] = level.schema.widths[level.attributes]
        first = np.cumsum(fanout) - fanout
        child = np.full(fanout.sum(), -1)
        child[first[level.parents] + level.values] = np.arange(len(level))
        return child[first[self.nodes] + values]

    def descend(self, level: Level, values: Integers) -> None:
        self.nodes = self.children(level, values)
        if not (staying := self.nodes >= 0).all():
            self.rows, self.nodes = self.rows[staying], self.nodes[staying]

    def values(self, codes: Integers, attributes: Integers) -> Integers:
        """Each row's value of the attribute given for it; 0 where that is -1."""
        return codes[attributes, self.rows] * (attributes >= 0)

    def histograms(self, level: Level, codes: Integers, attributes: Iterable[int]) -> Integers:
        """Filled in for the given attributes, and 0 for the others."""
        counts, starts = np.zeros(level.lengths.sum(), np.int32), level.starts
        whole = len(self.rows) == codes.shape[1]
        for attribute in attributes:
            if not (unused := level.unused[:, attribute]).any():
                continue
            width, values = level.schema.widths[attribute], codes[attribute]
            places = np.add.outer(starts[unused, attribute], np.arange(width)).ravel()
            # Rows of the nodes that have used the attribute go to spare bins at the end.
            firsts = np.where(unused, (np.cumsum(unused) - 1) * width, len(places))
            step = max(_ROWS_AT_ONCE, 8 * len(places))
            for part in (slice(at, at + step) for at in range(0, len(self.rows), step)):
                bins = firsts.take(self.nodes[part], mode="clip")
                bins += values[part] if whole else values.take(self.rows[part], mode="clip")
                counts[places] += np.bincount(bins, minlength=len(places))[: len(places)]
        return counts


class Rows:
    """A `Counter` over rows in memory; `codes` is attributes by rows."""

    def __init__(
        self, schema: Schema, codes: Integers, attributes: Sequence[int] | None = None
    ) -> None:
        self._attributes = range(len(schema)) if attributes is None else attributes
        self._codes = codes

    @cached_property
    def placement(self) -> Placement:
        return Placement(len(self))

    def __len__(self) -> int:
        return int(self._codes.shape[1])

    def descend(self, level: Level) -> None:
        if level.depth:
            attributes = self.placement.split_attributes(level)
            self.placement.descend(level, self.placement.values(self._codes, attributes))

    def histograms(self, level: Level) -> Integers:
        self.descend(level)
        return self.placement.histograms(level, self._codes, self._attributes)


class Tally:
    """Remembers a level's histograms, whose entries are the sizes on the level below."""

    def __init__(self, counter: Counter) -> None:
        self._counter = counter
        self._above: Integers = np.array([len(counter)])

    def sizes(self, level: Level) -> Integers:
        return self._above[level.entries]

    def histograms(self, level: Level) -> Integers:
        self._above = self._counter.histograms(level)
        return self._above
