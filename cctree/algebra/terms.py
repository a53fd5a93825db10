"""Definitions 1, 3, 4, 6 and 7: feature-cluster terms, their blocks, and factorising."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, Self

from cctree.algebra.notation import PAPER, PLAIN_DATA_SET, Feature, Notation, Spelling
from cctree.algebra.semirings import Elements, Features, common_schema, refuse_large_product
from cctree.schema import Schema


class Block(NamedTuple):
    """F ⋄ S, with no sum on either side. With no features it is the atomic term S."""

    features: tuple[Feature, ...]  # in the order written, each once
    elements: Elements


@dataclass(frozen=True, eq=False, repr=False)
class Term:
    """A non-factorised term: a sum of blocks.

    `==` is the algebra's equality, in which order does not count and F ⋄ ∅ is 0. The rewriting
    systems also care how a term is written, and for that they compare `blocks`.
    """

    schema: Schema
    blocks: tuple[Block, ...]  # Definition 1's block(τ), in the order written

    @classmethod
    def of(cls, schema: Schema, blocks: Iterable[Block]) -> Self:
        """The sum of these blocks. Addition is idempotent, so a repeated one counts once."""
        distinct: dict[Block, Block] = {}
        for block in blocks:
            distinct.setdefault(Block(tuple(sorted(block.features)), block.elements), block)
        return cls(schema, tuple(distinct.values()))

    @classmethod
    def zero(cls, schema: Schema) -> "Term":
        return Features.zero(schema) @ Elements.zero()

    @classmethod
    def one(cls, schema: Schema) -> "Term":
        return Features.one(schema) @ Elements.one()

    @property
    def size(self) -> int:
        return sum(1 + len(block.features) for block in self.blocks)

    @cached_property
    def clusters(self) -> frozenset[tuple[frozenset[Feature], Elements]]:
        """What the term means: each product of features, with all the elements that it takes."""
        taken = defaultdict[frozenset[Feature], list[frozenset[str]]](list)
        for features, elements in self.blocks:
            taken[frozenset(features)] += elements.intersections
        return frozenset((key, Elements.union(parts)) for key, parts in taken.items() if parts)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Term):
            return NotImplemented
        return self.schema == other.schema and self.clusters == other.clusters

    def __hash__(self) -> int:
        return hash(self.clusters)

    def __add__(self, other: "Term | Elements") -> "Term":
        return Term.of(self.schema, self.blocks + self._as_term(other).blocks)

    def __radd__(self, other: Elements) -> "Term":
        return self._as_term(other) + self

    def __mul__(self, other: "Term | Features | Elements") -> "Term":
        """(F ⋄ S) · (G ⋄ T) is (F · G) ⋄ (S · T)."""
        left, right = self.blocks, self._as_term(other).blocks
        refuse_large_product((len(x.features) for x in left), (len(y.features) for y in right))
        products = (
            Block(tuple(dict.fromkeys(x.features + y.features)), x.elements * y.elements)
            for x in left
            for y in right
        )
        return Term.of(self.schema, products)

    def __rmul__(self, other: Features | Elements) -> "Term":
        return self._as_term(other) * self

    def _as_term(self, other: "Term | Features | Elements") -> "Term":
        if isinstance(other, Elements):
            return Features.one(self.schema) @ other
        if not isinstance(other, Features | Term):
            raise TypeError(f"A term cannot be combined with {type(other).__name__}.")
        common_schema(self.schema, other.schema)
        return other @ Elements.one() if isinstance(other, Features) else other

    def write(self, notation: Notation = PAPER) -> str:
        """Text that `parse_term` reads back as the same blocks."""
        return notation.sum(self.summands(Spelling(self.schema, notation))) or "0"

    def summands(self, spelling: Spelling) -> list[str]:
        """Neighbouring blocks with the same features are written as one: F ⋄ (S + S')."""
        notation, written = spelling.notation, []
        for features, run in groupby(self.blocks, lambda block: block.features):
            names = [block.elements.write(notation) for block in run]
            plain = (PLAIN_DATA_SET.fullmatch(name) and name not in spelling.uses for name in names)
            if not features and all(plain):
                written += names
            else:
                elements = notation.sum(names, bracket=True)
                written.append(spelling.product(features) + notation.diamond + elements)
        return written

    def __repr__(self) -> str:
        return self.write()


@dataclass(frozen=True, repr=False)
class Factorised:
    """f1 · τ1 + f2 · τ2 + ... + rest, for features f of one attribute."""

    factors: dict[Feature, Term]
    rest: Term  # the blocks that the attribute does not divide

    def write(self, notation: Notation = PAPER) -> str:
        spelling, written = Spelling(self.rest.schema, notation), []
        for feature, term in self.factors.items():
            inner = notation.sum(term.summands(spelling), bracket=True)
            written.append(spelling[feature] + notation.times + inner)
        return notation.sum(written + self.rest.summands(spelling)) or "0"

    def __repr__(self) -> str:
        return self.write()


def factorise(term: Term, attribute: int) -> Factorised:
    """Definition 6: the normal form of f · τ1 + f · τ2 → f · (τ1 + τ2), for f in the attribute."""
    grouped = defaultdict[Feature | None, list[Block]](list)
    for features, elements in term.blocks:
        factor = next((feature for feature in features if feature[0] == attribute), None)
        grouped[factor].append(Block(tuple(f for f in features if f != factor), elements))
    return Factorised(
        {factor: Term(term.schema, tuple(blocks)) for factor, blocks in grouped.items() if factor},
        Term(term.schema, tuple(grouped[None])),
    )


def defactorise(term: Factorised) -> Term:
    """Definition 7: the normal form of f · (τ1 + τ2) → f · τ1 + f · τ2."""
    multiplied = [
        Block((factor, *features), elements)
        for factor, inner in term.factors.items()
        for features, elements in inner.blocks
    ]
    return Term.of(term.rest.schema, [*multiplied, *term.rest.blocks])
