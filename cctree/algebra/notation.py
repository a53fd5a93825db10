"""How symbols, features and data sets are spelt: as in the paper, or in ASCII."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from cctree.schema import Schema
from cctree.tree.nodes import Branch

Feature = Branch  # an attribute and one of its values, by index

EMPTY_SET = "\N{EMPTY SET}"
ALL_ELEMENTS = "\N{MATHEMATICAL DOUBLE-STRUCK CAPITAL S}"
CONSTANTS = ("0", "1", EMPTY_SET, ALL_ELEMENTS)
WORD = r"\w[\w.\-]*'*"  # a name that needs no quotes
# Only names like the paper's may stand for a data set without a diamond before them.
PLAIN_DATA_SET = re.compile(r"S[0-9_]*'*")


@dataclass(frozen=True)
class Notation:
    """The symbols in which a term is written."""

    times: str
    diamond: str
    no_elements: str
    all_elements: str
    ascii: bool

    def name(self, text: str) -> str:
        """The text itself if it is a plain word, or else a JSON string."""
        escape = self.ascii or not text.isprintable()
        quoted = json.dumps(text, ensure_ascii=escape)
        return text if re.fullmatch(WORD, text) and quoted[1:-1] == text else quoted

    def lone_name(self, text: str) -> str:
        """As `name`, for a place where it could be taken for a constant."""
        return json.dumps(text, ensure_ascii=self.ascii) if text in CONSTANTS else self.name(text)

    def sum(self, summands: Iterable[str], *, bracket: bool = False) -> str:
        """With `bracket`, several summands stand in brackets."""
        listed = list(summands)
        return f"({' + '.join(listed)})" if bracket and len(listed) > 1 else " + ".join(listed)


PAPER = Notation(" · ", " ⋄ ", EMPTY_SET, ALL_ELEMENTS, ascii=False)
ASCII = Notation(" * ", " @ ", "0", "1", ascii=True)


class Spelling(dict[Feature, str]):
    """Each feature's text, worked out when it is first needed.

    The paper's attributes share no values, so it writes `red`. If any do, we write `colour=red`.
    """

    def __init__(self, schema: Schema, notation: Notation) -> None:
        self.schema = schema
        self.notation = notation

    @cached_property
    def uses(self) -> Counter[str]:
        """How many attributes have each value."""
        return Counter(value for attribute in self.schema for value in attribute.values)

    def __missing__(self, feature: Feature) -> str:
        attribute = self.schema[feature[0]]
        value = attribute.values[feature[1]]
        if len(self.uses) == self.schema.columns:
            self[feature] = self.notation.lone_name(value)
        else:
            self[feature] = f"{self.notation.name(attribute.name)}={self.notation.name(value)}"
        return self[feature]

    def product(self, features: Iterable[Feature]) -> str:
        """The features multiplied; 1 if there are none."""
        return self.notation.times.join(map(self.__getitem__, features)) or "1"
