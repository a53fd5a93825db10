"""Tables 1 and 2: the CCTree rewriting system, and the composition system that adds rule 4.

(1) τ atomic                         τ → ∅
(2) τ ≠ F*(τ)                        τ → F*(τ)
(3) τ = F*(τ), W(τ), τ not atomic    τ → ∂ of its first component : ... : ∂ of its last
(4) τ = F*(τ), not W(τ)              τ → split(τ)
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from cctree.algebra.notation import PAPER, Feature, Notation, Spelling
from cctree.algebra.relations import components, derivative, is_atomic, is_well_formed, split, unify
from cctree.algebra.terms import Block, Term
from protocols.errors import InputError

MAX_WORK = 5_000_000  # the sizes of all the terms in one derivation


class Step(NamedTuple):
    """One rule applied to one term."""

    path: tuple[Feature, ...]  # what rule 3 has cut off on the way to this term
    term: Term
    rule: int | None  # None if no rule applies
    results: tuple[Term, ...] = ()


@dataclass(frozen=True, repr=False)
class Derivation:
    """Every step from a term to its normal form."""

    steps: tuple[Step, ...]  # depth first

    @property
    def stuck(self) -> list[Step]:
        """The irreducible terms other than ∅."""
        return [step for step in self.steps if step.rule is None]

    @property
    def is_cctree(self) -> bool:
        """Theorem 1: whether every branch ends in ∅."""
        return not self.stuck

    @property
    def result(self) -> Term:
        """The term put together again: each irreducible or atomic term, behind its path."""
        blocks = (
            Block(step.path + features, elements)
            for step in self.steps
            if step.rule in (1, None)
            for features, elements in step.term.blocks
        )
        return Term(self.steps[0].term.schema, tuple(blocks))

    def lines(self, notation: Notation = PAPER) -> Iterator[str]:
        """One line a step: where in the tree, the term, the rule, and what it gives."""
        spelling = Spelling(self.steps[0].term.schema, notation)
        arrow = "->" if notation.ascii else "→"

        def write(term: Term) -> str:
            return notation.sum(term.summands(spelling)) or "0"

        for path, term, rule, results in self.steps:
            where = f"{'  ' * len(path)}[{spelling.product(path)}] " if path else ""
            outcome = " : ".join(map(write, results)) or notation.no_elements
            ending = f"({rule}){arrow}  {outcome}" if rule else "is stuck: it is not well formed"
            yield f"{where}{write(term)}  {ending}"

    def __repr__(self) -> str:
        return "\n".join(self.lines())


def check_term(term: Term) -> Derivation:
    """Table 1. The term is a CCTree term if its derivation is stuck nowhere."""
    return Derivation(tuple(_derive(term, may_split=False)))


def compose_term(term: Term) -> Derivation:
    """Table 2. The derivation's `result` is a CCTree term that refines every block of this one."""
    for features, _ in term.blocks:
        if len(dict(features)) < len(features):
            raise InputError(
                f"No row can be {Spelling(term.schema, PAPER).product(features)}, which gives "
                "one attribute two values. Remove that block."
            )
    return Derivation(tuple(_derive(term, may_split=True)))


def _derive(start: Term, *, may_split: bool) -> Iterator[Step]:
    pending: list[tuple[tuple[Feature, ...], Term]] = [((), start)]
    work = 0
    while pending:
        path, term = pending.pop()
        if (work := work + len(path) + term.size) > MAX_WORK:
            raise InputError(
                f"The derivation would pass the limit of {MAX_WORK:,} features and blocks. "
                "Trees of this size can be composed, but not rule by rule."
            )
        if is_atomic(term):
            yield Step(path, term, 1)
        elif (unified := unify(term)).blocks != term.blocks:
            yield Step(path, term, 2, (unified,))
            pending.append((path, unified))
        elif is_well_formed(term):
            below = {first: derivative(part) for first, part in components(term).items() if first}
            yield Step(path, term, 3, tuple(below.values()))
            pending += [((*path, first), part) for first, part in reversed(below.items())]
        elif may_split:
            yield Step(path, term, 4, (divided := split(term),))
            pending.append((path, divided))
        else:
            yield Step(path, term, None)
