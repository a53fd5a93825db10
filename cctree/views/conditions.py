"""Conditions and rules, in signs (`job != student`) and in plain words (`job is not student`)."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from cctree.schema import Attribute, Schema
from cctree.spelling import is_number
from cctree.tree.rules import Rule
from cctree.tree.tree import Tree
from cctree.views.wording import series, shortened, visible

WHOLE_TABLE = "all rows"

_WORDS = {"=": "is", "range": "is", "!=": "is not", "<": "<", "<=": "≤", ">=": "≥"}
_DATE_WORDS = _WORDS | {"<": "is before", ">=": "is on or after"}


@dataclass(frozen=True)
class Phrase:
    """That an attribute has one of some values. In words, it is name, relation and values."""

    name: str
    relation: str
    values: tuple[str, ...]
    signs: str
    joiner: str = "or"  # before the last of several values

    def __str__(self) -> str:
        # Plain text has no bold to show where a value ends.
        values = [f'"{v}"' if re.search(", | and | n?or (?!after )", v) else v for v in self.values]
        return f"{self.name} {self.relation} {series(values, self.joiner)}"

    @property
    def comma(self) -> str:
        """What goes before a following "and", so that it is not read as part of an "or"."""
        return "," * (len(self.values) > 1 and self.joiner == "or")


def in_words(rule: Sequence[Phrase]) -> str:
    """Such as "job is cook or vet, and age < 40"."""
    return " and ".join([*(f"{said}{said.comma}" for said in rule[:-1]), *map(str, rule[-1:])])


class _Part(NamedTuple):
    """One way to meet a condition: a value, or a range of them."""

    sign: str
    value: str
    signs: str


def phrase(attribute: Attribute, values: Sequence[int], longest: int | None = None) -> Phrase:
    """The shortest way to say it. Names and values are cut to `longest` characters."""
    name = shortened(visible(attribute.name), longest)
    parts = list(_parts(attribute, name, values, longest))
    others = set(range(len(attribute.values))).difference(values) if len(values) > 1 else ()
    excluded = list(_parts(attribute, name, sorted(others), longest))
    if (
        excluded
        and all(part.sign == "=" for part in excluded)
        and (len(excluded) < len(parts) or len(values) == attribute.ranked)
    ):
        signs = " and ".join(f"{name} != {part.value}" for part in excluded)
        relation = "is neither" if excluded[1:] else "is not"
        return Phrase(name, relation, tuple(part.value for part in excluded), signs, "nor")
    words = _DATE_WORDS if _is_dated(attribute) else _WORDS
    first, *rest = parts
    later = (f"{words[part.sign]} {part.value}".removeprefix("is ") for part in rest)
    signs = f"({' or '.join(part.signs for part in parts)})" if rest else first.signs
    return Phrase(name, words[first.sign], (first.value, *later), signs)


def _parts(
    attribute: Attribute, name: str, values: Sequence[int], longest: int | None
) -> Iterator[_Part]:
    def part(sign: str, value: str) -> _Part:
        return _Part(sign, value, f"{name} {sign} {value}")

    def text(value: int) -> str:
        return shortened(visible(attribute.values[value]), longest)

    ranked, edges = attribute.ranked, attribute.edges
    in_order = [value for value in values if value < ranked]
    for _, run in groupby(enumerate(in_order), lambda pair: pair[1] - pair[0]):
        neighbours = [value for _, value in run]
        low, high = neighbours[0], neighbours[-1]
        if not edges:
            if low == high:
                yield part("=", text(low))
            elif low == 0 or high == ranked - 1:
                yield part("<=", text(high)) if low == 0 else part(">=", text(low))
            else:
                between = f"{text(low)} <= {name} <= {text(high)}"
                yield _Part("range", f"{text(low)} to {text(high)}", between)
        elif low == 0 and high == ranked - 1:
            yield _Part("range", "known", f"{name} is known")
        elif low == 0 or high == ranked - 1:
            yield part("<", edges[high]) if low == 0 else part(">=", edges[low - 1])
        else:
            below = "before" if _is_dated(attribute) else "under"
            between = f"{edges[low - 1]} <= {name} < {edges[high]}"
            yield _Part("range", f"{edges[low - 1]} to {below} {edges[high]}", between)
    yield from (part("=", text(value)) for value in values if value >= ranked)


def _is_dated(attribute: Attribute) -> bool:
    return not all(map(is_number, attribute.edges))


def in_signs(tree: Tree, attribute: int, values: Sequence[int], longest: int | None = None) -> str:
    """A condition of this tree. The papers' tree names an interval as it does any other value."""
    if tree.grouping:
        return phrase(tree.schema[attribute], values, longest).signs
    words = tree.schema[attribute].name, tree.schema[attribute].values[values[0]]
    return " = ".join(shortened(visible(word), longest) for word in words)


def cluster_rule(tree: Tree, cluster: int) -> str:
    """What the cluster's rows have in common, such as "colour = red and size = big"."""
    rules = (" and ".join(in_signs(tree, *test) for test in rule) for rule in tree.rules(cluster))
    return "; or ".join(rules) or WHOLE_TABLE


def plain_rules(schema: Schema, rules: Sequence[Rule]) -> tuple[list[Phrase], list[list[Phrase]]]:
    """What all of a cluster's rules ask; and if there are several, what each asks beside that."""
    common = [test for test in rules[0] if all(test in rule for rule in rules)]
    rest = [[test for test in rule if test not in common] for rule in rules]
    shared, *own = (
        [phrase(schema[attribute], values) for attribute, values in tests]
        for tests in (common, *rest)
    )
    return shared, own if all(own) else []
