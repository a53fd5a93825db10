"""Section 2.3 (I): the semiring of features, from which terms are built in Python."""

from dataclasses import dataclass
from typing import Any, Self

from cctree.algebra.elements import Elements
from cctree.algebra.notation import PAPER, Feature, Spelling
from cctree.algebra.terms import Block, Term, common_schema, refuse_large_product
from cctree.schema import Schema
from protocols.errors import InputError


@dataclass(frozen=True, repr=False)
class Features:
    """A set of sets of features: a sum of products. `F @ S` is the paper's F ⋄ S."""

    schema: Schema
    products: frozenset[frozenset[Feature]]

    @classmethod
    def zero(cls, schema: Schema) -> Self:
        """No cluster."""
        return cls(schema, frozenset())

    @classmethod
    def one(cls, schema: Schema) -> Self:
        """No condition."""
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

    def __add__(self, other: Features) -> Features:
        if not isinstance(other, Features):
            return NotImplemented
        return Features(common_schema(self.schema, other.schema), self.products | other.products)

    def __mul__(self, other: Features | Term) -> Any:
        if isinstance(other, Term):
            return (self @ Elements.one()) * other
        if not isinstance(other, Features):
            return NotImplemented
        refuse_large_product(map(len, self.products), map(len, other.products))
        products = frozenset(x | y for x in self.products for y in other.products)
        return Features(common_schema(self.schema, other.schema), products)

    def __rmul__(self, term: Term) -> Term:
        return term * (self @ Elements.one())

    def __matmul__(self, elements: Elements) -> Term:
        products = sorted(tuple(sorted(product)) for product in self.products)
        blocks = (Block(features, part) for features in products for part in elements.summands())
        return Term.of(self.schema, blocks)

    def __repr__(self) -> str:
        products = sorted(map(sorted, self.products))
        return PAPER.sum(map(Spelling(self.schema, PAPER).product, products)) or "0"
