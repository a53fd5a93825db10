"""Section 2.3 (II): the semiring of elements."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from cctree.algebra.notation import PAPER, Notation


@dataclass(frozen=True, repr=False)
class Elements:
    """A set of rows, as a union (+) of intersections (*) of named data sets.

    No agent sees another's rows, so two of these are equal when they are so whatever the rows.
    """

    intersections: frozenset[frozenset[str]]

    @classmethod
    def named(cls, name: str) -> Self:
        """The rows of one data set."""
        return cls(frozenset({frozenset({name})}))

    @classmethod
    def zero(cls) -> Self:
        """No elements."""
        return cls(frozenset())

    @classmethod
    def one(cls) -> Self:
        """All elements."""
        return cls(frozenset({frozenset()}))

    @classmethod
    def union(cls, intersections: Iterable[frozenset[str]]) -> Self:
        """Leaves out each intersection that lies inside another: S + S * T is S."""
        given = set(intersections)
        fewest = min(map(len, given), default=0)
        return cls(frozenset(x for x in given if len(x) == fewest or not any(y < x for y in given)))

    def summands(self) -> list[Elements]:
        """Each intersection by itself."""
        if len(self.intersections) <= 1:
            return [self]
        return [Elements(frozenset({names})) for names in sorted(self.intersections, key=sorted)]

    def __add__(self, other: Elements) -> Elements:
        if not isinstance(other, Elements):
            return NotImplemented
        return Elements.union(self.intersections | other.intersections)

    def __mul__(self, other: Elements) -> Elements:
        if not isinstance(other, Elements):
            return NotImplemented
        return Elements.union(x | y for x in self.intersections for y in other.intersections)

    def write(self, notation: Notation = PAPER) -> str:
        """The union as text."""
        products = (
            notation.times.join(map(notation.lone_name, names)) or notation.all_elements
            for names in sorted(map(sorted, self.intersections))
        )
        return notation.sum(products) or notation.no_elements

    def __repr__(self) -> str:
        return self.write()
