"""The tree's definition, written naively and exactly, and random tables to try it on."""

import math
from collections import Counter, deque
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from cctree.criterion import PURE, SMALL, Thresholds, entropy_allowance, judge, scaled_entropies
from cctree.schema import Schema


def naive_verdicts(schema, thresholds, codes):
    """Breadth first. n * H = log2(n^n / product of c^c), so integers can stand for entropies."""
    verdicts, queue = [], deque([codes.T.tolist()])
    while queue:
        rows = queue.popleft()
        n, k = len(rows), len(schema)
        if n < thresholds.min_size:
            verdicts.append(SMALL)
            continue
        products = [
            math.prod(c**c for c in Counter(column).values()) for column in zip(*rows, strict=True)
        ]
        allowed = Fraction(thresholds.purity).limit_denominator(12) * n * k
        if (
            Fraction(n ** (n * k), math.prod(products)) ** allowed.denominator
            <= 2**allowed.numerator
        ):
            verdicts.append(PURE)
            continue
        best = products.index(min(products))
        verdicts.append(best)
        queue.extend([r for r in rows if r[best] == v] for v in range(schema.widths[best]))
    return verdicts


def schema_of(widths):
    return Schema.of({f"a{j}": [f"v{v}" for v in range(width)] for j, width in enumerate(widths)})


@st.composite
def tables(draw, max_rows=32):
    """Few values and round thresholds make exact ties, and purity on the threshold, common."""
    widths = draw(st.lists(st.integers(1, 4), min_size=1, max_size=7))
    row = st.tuples(*(st.integers(0, width - 1) for width in widths))
    count = draw(st.sampled_from([0, 1, 4, 8, 12, 16, 21, max_rows]))
    rows = draw(st.lists(row, min_size=count, max_size=count))
    purity = draw(st.sampled_from([0, 0, 1 / 4, 1 / 3, 1 / 2, 1, 1 / len(widths)]))
    codes = np.array(rows, np.uint8).reshape(-1, len(widths)).T.copy()
    return schema_of(widths), Thresholds(draw(st.sampled_from([1, 2, 4, 5])), purity), codes


def judged(schema, purity, counts):
    """The criterion's verdicts on roots with these histograms, as nodes by columns."""
    sizes, lengths = (
        counts[:, : schema.widths[0]].sum(axis=1),
        np.tile(schema.widths, (len(counts), 1)),
    )
    entropies = scaled_entropies(sizes, counts.ravel(), lengths)
    return judge(sizes, entropies, entropy_allowance(schema, purity))
