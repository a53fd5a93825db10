"""Definitions 1, 3, 4, 6 and 7: feature-cluster terms, their blocks, and factorising."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, Self

from cctree.algebra.elements import Elements
from cctree.algebra.notation import PAPER, PLAIN_DATA_SET, Feature, Notation, Spelling
from cctree.schema import Schema
from protocols.errors import InputError

MAX_SIZE = 10_000_000  # local: of a term written out, in blocks and the features and names in them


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

    @property
    def size(self) -> int:
        """The number of blocks and of features in them."""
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

    def __add__(self, other: Term | Elements) -> Term:
        if not isinstance(other, Term | Elements):
            return NotImplemented
        return Term.of(self.schema, self.blocks + self._as_term(other).blocks)

    def __radd__(self, other: Elements) -> Term:
        return self._as_term(other) + self if isinstance(other, Elements) else NotImplemented

    def __mul__(self, other: Term | Elements) -> Term:
        """(F ⋄ S) · (G ⋄ T) is (F · G) ⋄ (S · T)."""
        if not isinstance(other, Term | Elements):
            return NotImplemented
        left, right = self.blocks, self._as_term(other).blocks
        refuse_large_product((len(x.features) for x in left), (len(y.features) for y in right))
        products = (
            Block(tuple(dict.fromkeys(x.features + y.features)), x.elements * y.elements)
            for x in left
            for y in right
        )
        return Term.of(self.schema, products)

    __rmul__ = __mul__  # elements add no features, so the order written stays

    def _as_term(self, other: Term | Elements) -> Term:
        if isinstance(other, Elements):
            return Term(self.schema, tuple(Block((), part) for part in other.summands()))
        common_schema(self.schema, other.schema)
        return other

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
        """Each factor before its bracket, and then the rest."""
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


def common_schema(one: Schema, *others: Schema) -> Schema:
    """The schema of several trees or terms, which must all have the same."""
    if any(one is not other and one != other for other in others):
        raise InputError("These are over different schemas. Give all agents the same `schema`.")
    return one


def refuse_large(size: int) -> None:
    """Stop before a term of this size is written out."""
    if size > MAX_SIZE:
        raise InputError(
            f"Written out, this term would pass the limit of {MAX_SIZE:,} features and blocks. "
            "Work with tree files, or with smaller trees."
        )


def refuse_large_product(left: Iterable[int], right: Iterable[int]) -> None:
    """Given the number of features in each summand of the two factors."""
    xs, ys = list(left), list(right)
    refuse_large(len(xs) * len(ys) + sum(xs) * len(ys) + len(xs) * sum(ys))
