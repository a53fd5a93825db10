"""Section 2.3: the semirings of features (I) and of elements (II)."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from cctree.algebra.notation import PAPER, Feature, Notation, Spelling
from cctree.schema import Schema
from protocols.errors import InputError

if TYPE_CHECKING:
    from cctree.algebra.terms import Term

MAX_SIZE = 10_000_000  # of a term written out: its blocks, and the features and names in them


@dataclass(frozen=True, repr=False)
class Features:
    """A set of sets of features: a sum of products. `F @ S` is the paper's F ⋄ S."""

    schema: Schema
    products: frozenset[frozenset[Feature]]

    @classmethod
    def zero(cls, schema: Schema) -> Self:
        return cls(schema, frozenset())

    @classmethod
    def one(cls, schema: Schema) -> Self:
        return cls(schema, frozenset({frozenset()}))

    @classmethod
    def of(cls, schema: Schema, name: str) -> list[Self]:
        """{{f}} for each value f of the named attribute."""
        if name not in schema.names:
            raise InputError(f"The schema has no attribute {name!r}; check its spelling.")
        attribute = schema.names.index(name)
        return [
            cls(schema, frozenset({frozenset({(attribute, value)})}))
            for value in range(schema.widths[attribute])
        ]

    def __add__(self, other: "Features") -> "Features":
        if not isinstance(other, Features):
            return NotImplemented
        return Features(common_schema(self.schema, other.schema), self.products | other.products)

    def __mul__(self, other: "Features") -> "Features":
        if not isinstance(other, Features):
            return NotImplemented
        refuse_large_product(map(len, self.products), map(len, other.products))
        products = frozenset(x | y for x in self.products for y in other.products)
        return Features(common_schema(self.schema, other.schema), products)

    def __matmul__(self, elements: "Elements") -> "Term":
        from cctree.algebra.terms import Block, Term  # terms are built on the two semirings

        products = sorted(tuple(sorted(product)) for product in self.products)
        blocks = (Block(features, part) for features in products for part in elements.summands())
        return Term.of(self.schema, blocks)

    def __repr__(self) -> str:
        products = sorted(map(sorted, self.products))
        return PAPER.sum(map(Spelling(self.schema, PAPER).product, products)) or "0"


@dataclass(frozen=True, repr=False)
class Elements:
    """A set of rows, as a union (+) of intersections (*) of named data sets.

    No agent sees another's rows, so two of these are equal when they are so whatever the rows.
    """

    intersections: frozenset[frozenset[str]]

    @classmethod
    def named(cls, name: str) -> Self:
        return cls(frozenset({frozenset({name})}))

    @classmethod
    def zero(cls) -> Self:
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

    def summands(self) -> list["Elements"]:
        if len(self.intersections) <= 1:
            return [self]
        return [Elements(frozenset({names})) for names in sorted(self.intersections, key=sorted)]

    def __add__(self, other: "Elements") -> "Elements":
        if not isinstance(other, Elements):
            return NotImplemented
        return Elements.union(self.intersections | other.intersections)

    def __mul__(self, other: "Elements") -> "Elements":
        if not isinstance(other, Elements):
            return NotImplemented
        return Elements.union(x | y for x in self.intersections for y in other.intersections)

    def write(self, notation: Notation = PAPER) -> str:
        products = (
            notation.times.join(map(notation.lone_name, names)) or notation.all_elements
            for names in sorted(map(sorted, self.intersections))
        )
        return notation.sum(products) or notation.no_elements

    def __repr__(self) -> str:
        return self.write()


def common_schema(one: Schema, other: Schema) -> Schema:
    if one is not other and one != other:
        raise InputError("These terms are over different schemas. Give all agents one schema.")
    return one


def refuse_large(size: int) -> None:
    if size > MAX_SIZE:
        raise InputError(
            f"Written out, this term would pass the limit of {MAX_SIZE:,} features and blocks. "
            "Work with tree files, or raise min_size for smaller trees."
        )


def refuse_large_product(left: Iterable[int], right: Iterable[int]) -> None:
    """Given the number of features in each summand of the two factors."""
    xs, ys = list(left), list(right)
    refuse_large(len(xs) * len(ys) + sum(xs) * len(ys) + len(xs) * sum(ys))
