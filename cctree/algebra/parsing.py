"""Text to term, without recursion, since a factorised term nests as deeply as its tree.

    sum     = product { "+" product }
    product = factor { ("·" | "*") factor } [ ("⋄" | "@") factor { ("·" | "*") factor } ]
    factor  = [ name "=" ] name | "0" | "1" | "(" sum ")"

After the diamond, names are data sets. The text is first read as it is bracketed, which tells how
large it will be, and only then multiplied out.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
from operator import mul
from typing import Any

from cctree.algebra.elements import Elements
from cctree.algebra.notation import ALL_ELEMENTS, EMPTY_SET, PLAIN_DATA_SET, WORD, Feature
from cctree.algebra.terms import Block, Term, refuse_large
from cctree.schema import MAX_ATTRIBUTES, Schema
from cctree.spelling import shown
from protocols.errors import InputError

MAX_NESTING = 2 * MAX_ATTRIBUTES

_NAME = rf'{WORD}|"(?:[^"\\\n]|\\.)*+"'
_QUALIFIED = re.compile(rf"({_NAME})(?:\s*+=\s*+({_NAME}))?")
_TOKEN = re.compile(rf"{_QUALIFIED.pattern}|\S")
_TIMES, _DIAMOND = ("·", "⋅", "*"), ("⋄", "◇", "@")


@dataclass(slots=True)
class _Sum:
    """A bracket. While it is open, `factors` is the product that is being read."""

    of_elements: bool = False  # the bracket stands after a diamond
    products: list[list[_Factor]] = field(default_factory=list)
    blocks: int = 0  # once multiplied out
    letters: int = 0  # features, names and brackets passed on the way to those blocks
    factors: list[_Factor] = field(default_factory=list)
    after_diamond: bool = False

    def end_product(self) -> None:
        brackets = [factor for factor in self.factors if isinstance(factor, _Sum)]
        blocks, letters = 1, len(self.factors)
        for inner in brackets:
            blocks, letters = blocks * inner.blocks, letters * inner.blocks + blocks * inner.letters
            refuse_large(blocks)
        if blocks:
            self.products.append(self.factors)
        self.blocks += blocks
        self.letters += letters
        refuse_large(self.letters)
        self.factors, self.after_diamond = [], self.of_elements


_Factor = Feature | Elements | _Sum


class _Fault(Exception):
    """Something is wrong with the current token."""


def parse_term(text: str, schema: Schema) -> Term:
    """Read a term in the paper's notation or in ASCII, factorised or not."""
    return Term.of(schema, _multiply_out(_read(text, _Vocabulary(schema))))


def _read(text: str, vocabulary: _Vocabulary) -> _Sum:
    brackets, wants_factor = [_Sum()], True
    for match in _TOKEN.finditer(text):
        token, inner = match[0], brackets[-1]
        try:
            if wants_factor and token == "(":
                if len(brackets) > MAX_NESTING:
                    raise _Fault(f"brackets are nested more than {MAX_NESTING:,} deep")
                brackets.append(_Sum(inner.after_diamond, after_diamond=inner.after_diamond))
            elif wants_factor:
                inner.factors.append(vocabulary[token, inner.after_diamond])
                wants_factor = False
            elif token in _TIMES:
                wants_factor = True
            elif token in _DIAMOND and not inner.after_diamond:
                inner.after_diamond = wants_factor = True
            elif token == "+":
                inner.end_product()
                wants_factor = True
            elif token == ")" and len(brackets) > 1:
                brackets.pop().end_product()
                brackets[-1].factors.append(inner)
            else:
                raise _Fault(f"{shown(token)} cannot stand here; is a +, * or bracket missing?")
        except _Fault as fault:
            line = text.count("\n", 0, match.start()) + 1
            column = match.start() - text.rfind("\n", 0, match.start())
            raise InputError(f"Line {line}, column {column} of the term: {fault}") from None
    if wants_factor or len(brackets) > 1:
        raise InputError("The term is empty or ends too early; check that all of it was copied.")
    brackets[0].end_product()
    return brackets[0]


def _multiply_out(whole: _Sum) -> Iterator[Block]:
    """Definition 7: every way of taking one product from each bracket is a block."""
    features: list[Feature] = []
    elements: list[Elements] = []
    # A choice still to be tried: how much of the two lists it keeps, and what it has yet to read,
    # as a linked list of (product, position in it, what follows).
    choices: list[tuple[int, int, Any]] = [(0, 0, ([whole], 0, None))]
    while choices:
        kept_features, kept_elements, ahead = choices.pop()
        del features[kept_features:], elements[kept_elements:]
        while ahead:
            product, start, ahead = ahead
            for position in range(start, len(product)):
                if isinstance(factor := product[position], tuple):
                    features.append(factor)
                elif isinstance(factor, Elements):
                    elements.append(factor)
                else:
                    if position + 1 < len(product):
                        ahead = (product, position + 1, ahead)
                    first, *others = factor.products or [None]
                    kept = len(features), len(elements)
                    choices += [(*kept, (other, 0, ahead)) for other in reversed(others)]
                    if first is None:
                        return  # only the whole term can be 0, since no product holds one
                    ahead = (first, 0, ahead)
                    break
        if not elements:
            raise InputError('A block of the term names no data set; end each with "⋄ S" or "@ S".')
        yield Block(tuple(dict.fromkeys(features)), reduce(mul, elements))


class _Vocabulary(dict[tuple[str, bool], _Factor]):
    """What each token means, before a diamond and after one."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._features: dict[str, dict[str, Feature]] = {}  # by value, then by attribute
        for j, attribute in enumerate(schema):
            for i, value in enumerate(attribute.values):
                self._features.setdefault(value, {})[attribute.name] = (j, i)
        self["0", False], self["1", False] = _Sum(), _Sum(products=[[]], blocks=1)
        self["0", True] = self[EMPTY_SET, True] = self[EMPTY_SET, False] = Elements.zero()
        self["1", True] = self[ALL_ELEMENTS, True] = self[ALL_ELEMENTS, False] = Elements.one()

    def __missing__(self, key: tuple[str, bool]) -> _Factor:
        token, after_diamond = key
        if not (match := _QUALIFIED.fullmatch(token)):
            raise _Fault(f"expected a name, not {token!r}. Put names with symbols in quotes.")
        names = [_unquote(name) for name in match.groups() if name is not None]
        if after_diamond and len(names) > 1:
            raise _Fault(f"expected a data set after the diamond, not {shown(token)}.")
        plain = PLAIN_DATA_SET.fullmatch(token) and token not in self._features
        self[key] = Elements.named(names[0]) if after_diamond or plain else self._feature(*names)
        return self[key]

    def _feature(self, *names: str) -> Feature:
        *attribute, value = names
        found = self._features.get(value, {})
        if attribute and attribute[0] in found:
            return found[attribute[0]]
        if not attribute and len(found) == 1:
            return next(iter(found.values()))
        if not attribute and found:
            raise _Fault(f"several attributes have the value {shown(value)}; write NAME=VALUE.")
        if not attribute:
            cause = f"the schema has no value {shown(value)}"
        elif attribute[0] in self._schema.names:
            cause = f"attribute {shown(attribute[0])} has no value {shown(value)}"
        else:
            cause = f"the schema has no attribute {shown(attribute[0])}"
        raise _Fault(f"{cause}. Check that the term was made with this schema.")


def _unquote(name: str) -> str:
    try:
        return json.loads(name) if name.startswith('"') else name
    except ValueError:
        raise _Fault(f"{shown(name)} is not a valid JSON string.") from None
