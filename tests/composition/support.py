"""Small schemas, and random trees and terms over them."""

from collections import deque

import numpy as np
from hypothesis import strategies as st

from cctree.algebra import Block, Elements, Term, term_of
from cctree.composition.privacy import PrivacyCheck
from cctree.criterion import PURE, SMALL, Thresholds
from cctree.schema import Schema
from cctree.tree.tree import Tree

SCHEMA = Schema.of(
    {
        name: [f"{name}{i}" for i in range(n)]
        for name, n in zip("abcde", (2, 3, 2, 1, 2), strict=True)
    }
)
EVERY_ROW = np.indices(SCHEMA.widths).reshape(len(SCHEMA), -1)


def tree(schema, *verdicts):
    return Tree(schema, Thresholds(), np.array(verdicts))


def chain(schema, attributes):
    """A tree that splits on each attribute in turn, always under the last value."""
    verdicts = []
    for attribute in attributes:
        verdicts += [attribute, *[SMALL] * (schema.widths[attribute] - 1)]
    return tree(schema, *verdicts, PURE)


def binary_schema(attributes):
    return Schema.of({f"x{j}": ("n", "y") for j in range(attributes)})


@st.composite
def trees(draw, schema=SCHEMA):
    verdicts, queue = [], deque([list(range(len(schema)))])
    while queue:
        unused = queue.popleft()
        verdicts.append(verdict := draw(st.sampled_from([*unused, SMALL, PURE])))
        if verdict >= 0:
            queue += [[j for j in unused if j != verdict]] * schema.widths[verdict]
    return tree(schema, *verdicts)


def sum_of(some_trees):
    terms = [term_of(one, f"S{number}") for number, one in enumerate(some_trees, 1)]
    return sum(terms[1:], terms[0])


def leaves(one):
    return {frozenset(path) for node, path in one.walk() if one.verdicts[node] < 0}


def terms(schema=SCHEMA, names=st.sampled_from(["S", "T"]), *, consistent=True):  # noqa: B008
    """Any sum of blocks. In a consistent block, no attribute has two values."""
    features = [(j, i) for j in range(len(schema)) for i in range(schema.widths[j])]
    products = st.lists(
        st.sampled_from(features), max_size=4, unique_by=lambda f: f[0] if consistent else f
    )
    blocks = st.builds(Block, products.map(tuple), names.map(Elements.named))
    return st.lists(blocks, max_size=5).map(lambda listed: Term.of(schema, listed))


WARDS = Schema.of(
    {"ward": map(str, range(24)), "diagnosis": "ABCDEFGH", "sex": "fm", "smoker": "ny"}
)
WARD_CHECK = PrivacyCheck(sensitive=("diagnosis",), public=("ward",))


def patients(*, specialised, rows=3000):
    """In a specialised hospital, most of a ward's patients have the same diagnosis."""
    random = np.random.default_rng(specialised)
    codes = random.integers(WARDS.widths[:, None], size=(len(WARDS), rows))
    if specialised:
        codes[1] = np.where(random.random(rows) < 0.7, codes[0] % 8, codes[1])
    return codes
