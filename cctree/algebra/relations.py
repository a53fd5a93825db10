"""Definitions 5 and 8 to 15: the functions on terms that the rewriting rules are made of.

Attributes are given by their index in the schema. The paper leaves ties between attributes, and
the order of an attribute's features, to be fixed at will; here both go by the schema.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from cctree.algebra.elements import Elements
from cctree.algebra.notation import Feature
from cctree.algebra.terms import Block, Term, refuse_large


def is_atomic(term: Term) -> bool:
    """Definition 1: no feature specifies the elements."""
    return not any(block.features for block in term.blocks)


def order_by(term: Term, attribute: int) -> Term:
    """Definition 5: in every block, the attribute's features move to the front."""
    blocks = (
        Block(tuple(sorted(features, key=lambda feature: feature[0] != attribute)), elements)
        for features, elements in term.blocks
    )
    return Term(term.schema, tuple(blocks))


def divides(attribute: int, term: Term) -> bool:
    """Definition 8: every block has a feature of the attribute."""
    return all(_has(block, attribute) for block in term.blocks)


def initial(term: Term) -> set[Feature | None]:
    """Definition 9, δ: the blocks' first features. None is the 1 that an atomic block gives."""
    return {_first(block) for block in term.blocks}


def derivative(term: Term) -> Term:
    """Definition 10, ∂: the sum of the blocks without their first features."""
    cut = (Block(features[1:], elements) for features, elements in term.blocks if features)
    return Term.of(term.schema, cut)


def blocks_divided(term: Term) -> Counter[int]:
    """For each attribute, how many blocks it divides."""
    return Counter(attribute for block in term.blocks for attribute in dict(block.features))


def attribute_order(term: Term) -> list[int]:
    """Definition 11: the term's attributes, from the upper bound down."""
    divided = blocks_divided(term)
    return sorted(divided, key=lambda attribute: (-divided[attribute], attribute))


def unify(term: Term) -> Term:
    """Definition 12, F*: `order_by` each attribute, from the least up, done as one sort.

    The blocks are sorted too, so that terms that differ only in order get one unified form.
    """
    order = attribute_order(term)
    rank = {attribute: place for place, attribute in enumerate(order)}
    features = sorted({f for block in term.blocks for f in block.features})
    features.sort(key=lambda feature: rank[feature[0]])
    place = {feature: index for index, feature in enumerate(features)}
    ranked = sorted(
        ((sorted(map(place.__getitem__, block.features)), block.elements) for block in term.blocks),
        key=lambda pair: (pair[0], sorted(map(sorted, pair[1].intersections))),
    )
    blocks = (Block(tuple(map(features.__getitem__, ps)), elements) for ps, elements in ranked)
    return Term(term.schema, tuple(blocks))


def is_well_formed(term: Term) -> bool:
    """Definition 13, W: the term is atomic, or its initials are all the values of one attribute."""
    if is_atomic(term):
        return True
    firsts = initial(term)
    attribute = next(feature[0] for feature in firsts if feature)
    return firsts == set(_features_of(attribute, term))


def components(term: Term) -> dict[Feature | None, Term]:
    """Definition 14, τ/~: the blocks, grouped by their initial."""
    grouped = defaultdict[Feature | None, list[Block]](list)
    for block in term.blocks:
        grouped[_first(block)].append(block)
    return {first: Term(term.schema, tuple(blocks)) for first, blocks in grouped.items()}


def split(term: Term) -> Term:
    """Definition 15: each block that the upper bound does not divide is multiplied by its values.

    If it divides them all and yet lacks a value, as in red ⋄ S, the paper's split changes nothing
    and rule 4 applies for ever. Here the missing values get an empty cluster: blue ⋄ ∅.
    """
    if is_well_formed(term):
        return term
    upper_bound = attribute_order(term)[0]
    values = _features_of(upper_bound, term)
    if divides(upper_bound, term):
        present = {feature for block in term.blocks for feature in block.features}
        empty = (Block((value,), Elements.zero()) for value in values if value not in present)
        return Term(term.schema, (*term.blocks, *empty))
    undivided = (block for block in term.blocks if not _has(block, upper_bound))
    refuse_large(term.size + len(values) * sum(2 + len(block.features) for block in undivided))

    def zeta(block: Block) -> Iterable[Block]:
        if _has(block, upper_bound):
            return [block]
        return (Block((value, *block.features), block.elements) for value in values)

    return Term.of(term.schema, (part for block in term.blocks for part in zeta(block)))


def _has(block: Block, attribute: int) -> bool:
    return attribute in dict(block.features)


def _first(block: Block) -> Feature | None:
    return block.features[0] if block.features else None


def _features_of(attribute: int, term: Term) -> list[Feature]:
    return [(attribute, value) for value in range(term.schema.widths[attribute])]
