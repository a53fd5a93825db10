"""The tests that a rule can make. Their answers, 0 or 1, are also the coordinates of a row.

A category has a test for each value, so two rows that differ in it lie at squared distance 2, as in
a one-hot table. An ordered attribute has a test `< t` for each step, and the steps share a weight
of 2: its ends are as far apart as two categories, however finely it is cut.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cctree.schema import Attribute, Schema
from protocols.arrays import Array, Bools, Floats, Integers
from protocols.errors import InputError

MAX_FEATURES = 2_048  # a node's work grows with their square


class Test(NamedTuple):
    """Whether the index of a row's value of the attribute is at least `low` and below `high`."""

    attribute: int
    low: int
    high: int

    def holds(self, values: Integers) -> Bools:
        """For these values of the attribute."""
        return values == self.low if self.low else values < self.high


Path = tuple[tuple[Test, bool], ...]  # the tests that lead to a node, each with its answer


class Features:
    """A schema's tests in order, with whole weights. A squared distance of 1 weighs `unit`."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        used = [(j, a) for j, a in enumerate(schema) if len(a.values) > 1 and not a.described]
        # Large enough that rounding a step's weight down takes less than a fifth off it.
        steps = max((attribute.ranked - 1 for _, attribute in used), default=0)
        self.unit = 1 << (2 * steps - 1).bit_length() if steps > 1 else 1
        weighted = [entry for j, attribute in used for entry in _tests(j, attribute, self.unit)]
        if len(weighted) > MAX_FEATURES:
            _, widest = max(used, key=lambda entry: len(entry[1].values))
            raise InputError(
                f"The columns have {len(weighted):,} values in all, and a tree of K clusters takes "
                f"{MAX_FEATURES:,}. Leave out those with most, such as {widest.name!r} with "
                f"{len(widest.values):,}."
            )
        self.tests = [test for test, _ in weighted]
        self.weights = np.array([weight for _, weight in weighted], np.int64)
        self.attributes, self._lows, self._highs = np.array(self.tests, int).reshape(-1, 3).T

    def __len__(self) -> int:
        return len(self.tests)

    @cached_property
    def diameter(self) -> int:
        """The greatest weighted squared distance of two rows."""
        return sum(int(self._distances(a).max()) for a in np.unique(self.attributes))

    @cached_property
    def longest(self) -> int:
        """The greatest weighted squared length of a row, and so of any mean of rows."""
        return sum(int(self._products(a).max()) for a in np.unique(self.attributes))

    @property
    def columns(self) -> tuple[Integers, Integers]:
        """Each test's range, among all of the schema's columns."""
        offsets = self.schema.offsets[self.attributes]
        return offsets + self._lows, offsets + self._highs

    @cached_property
    def pairs(self) -> Array:
        """Where the count of two tests stands among a node's pair counts: the upper triangle."""
        places = np.zeros((len(self), len(self)), np.intp)
        upper = np.triu_indices(len(self))
        places[upper] = places.T[upper] = np.arange(len(upper[0]))
        return places

    def undecided(self, path: Path) -> Bools:
        """The tests whose answer the path leaves open."""
        undecided = np.ones(len(self), bool)
        for attribute in {test.attribute for test, _ in path}:
            values = np.arange(self.schema.widths[attribute])
            left = [test.holds(values) == answer for test, answer in path if test[0] == attribute]
            answers = self._answers(attribute)[:, np.all(left, axis=0)]
            undecided[self.attributes == attribute] = answers.any(axis=1) & ~answers.all(axis=1)
        return undecided

    def _distances(self, attribute: int) -> Floats:
        products = self._products(attribute)
        return products.diagonal()[:, None] + products.diagonal() - 2 * products

    def _products(self, attribute: int) -> Floats:
        """What two values of an attribute add to the weighted inner product of their rows."""
        answers = self._answers(attribute).astype(float)
        return (answers.T * self.weights[self.attributes == attribute]) @ answers

    def _answers(self, attribute: int) -> Bools:
        """An attribute's tests by its values."""
        own, values = self.attributes == attribute, np.arange(self.schema.widths[attribute])
        return (self._lows[own, None] <= values) & (values < self._highs[own, None])


def _tests(index: int, attribute: Attribute, unit: int) -> Iterator[tuple[Test, int]]:
    # Two values need only one test, like two steps of a scale.
    ranked = 2 if len(attribute.values) == 2 else attribute.ranked * (attribute.ranked > 1)
    for step in range(1, ranked):
        yield Test(index, 0, step), 2 * unit // (ranked - 1)
    for value in range(ranked, len(attribute.values)):
        yield Test(index, value, value + 1), unit
