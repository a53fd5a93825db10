"""The tree of K clusters as docs/clusters.md defines it, on lists of rows, and tables to try."""

import math
from fractions import Fraction
from itertools import combinations

import numpy as np
from hypothesis import strategies as st

from cctree.criterion import Thresholds
from cctree.schema import Attribute, Schema


def weighted_tests(schema):
    """(attribute, values that pass) with its weight."""
    used = [(j, a) for j, a in enumerate(schema) if len(a.values) > 1 and not a.described]
    steps = max((a.ranked - 1 for _, a in used), default=0)
    unit = 2 ** math.ceil(math.log2(2 * steps)) if steps > 1 else 1
    tests = {}
    for j, attribute in used:
        width, ranked = len(attribute.values), attribute.ranked
        ranked = 2 if width == 2 else 0 if ranked < 2 else ranked
        for step in range(1, ranked):
            tests[j, range(step)] = Fraction(2 * unit // (ranked - 1), unit)
        for value in range(ranked, width):
            tests[j, range(value, value + 1)] = 1
    return tests


def fit(tests, rows, own=None):
    total = sum(
        weight * (1 if j == own else 4) * sum(row[j] in values for row in rows) ** 2
        for (j, values), weight in tests.items()
    )
    return total // len(rows)


def naive_clusters(schema, thresholds, codes):
    """Each split's test or None, breadth first, and each leaf's cluster, depth first."""
    tests, wanted = weighted_tests(schema), thresholds.n_clusters
    level, nodes, leaves, depth = [((), codes.T.tolist())], [], {}, 0
    while level:
        enough = len(leaves) + len(level) >= wanted
        last = depth >= max(5, math.ceil(math.log2(wanted)) + 2) and enough
        below = []
        for path, rows in level:
            options = {}
            for j, values in [] if last else tests:
                sides = [[row for row in rows if (row[j] in values) == a] for a in (True, False)]
                if min(map(len, sides)) >= thresholds.min_size:
                    gain = sum(fit(tests, side, j) for side in sides) - fit(tests, rows, j)
                    options[j, values] = gain, sides
            nodes.append(max(options, key=lambda test: options[test][0], default=None))
            if options:
                below += [((*path, n), side) for n, side in enumerate(options[nodes[-1]][1])]
            else:
                leaves[path] = rows
        level, depth = below, depth + 1
    return nodes, _grouped(tests, dict(sorted(leaves.items())), wanted)


def _grouped(tests, leaves, wanted):
    paths, rows = list(leaves), list(leaves.values())
    deepest = max(map(len, paths))
    groups = [n - p[-1] if p and len(p) == deepest else n for n, p in enumerate(paths)]
    if len(set(groups)) < 2 * wanted:
        groups = list(range(len(paths)))

    def fit_of(*names, plus=None, less=None):
        members = [n for n, g in enumerate(groups) if (g in names or n == plus) and n != less]
        return fit(tests, [row for n in members for row in rows[n]])

    while (excess := len(set(groups)) - wanted) > 0:
        pairs = combinations(sorted(set(groups)), 2)
        losses = {(a, b): fit_of(a) + fit_of(b) - fit_of(a, b) for a, b in pairs}
        for _ in range(math.ceil(excess / 2)):
            a, b = min(losses, key=losses.get)
            groups = [a if group == b else group for group in groups]
            losses = {pair: loss for pair, loss in losses.items() if not {a, b} & set(pair)}
    best = list(groups)
    for leaf, own in enumerate(groups):
        if groups.count(own) > 1:
            gains = {own: fit_of(own) - fit_of(own, less=leaf)}
            gains |= {g: fit_of(g, plus=leaf) - fit_of(g) for g in sorted({*groups} - {own})}
            best[leaf] = max(gains, key=gains.get)
    while emptied := set(groups) - set(best):
        best = [old if old in emptied else new for old, new in zip(groups, best, strict=True)]
    groups = best
    return [list(dict.fromkeys(groups)).index(group) for group in groups]


def described(tree):
    """A tree in the form of `naive_clusters`."""
    nodes = [
        (int(j), range(*ends)) if j >= 0 else None
        for j, ends in zip(tree.verdicts, tree.ranges.tolist(), strict=True)
    ]
    return nodes, tree.clusters[tree.leaves].tolist()


@st.composite
def tables(draw, max_rows=40):
    """Few values make ties common. Some attributes are ordered, with or without a missing value."""
    attributes = []
    for j in range(draw(st.integers(1, 5))):
        values = (*(f"v{v}" for v in range(draw(st.integers(1, 4)))), *[""] * draw(st.booleans()))
        only_described = j > 0 and draw(st.integers(0, 5)) == 0
        attributes.append(
            Attribute(f"a{j}", values, ordered=draw(st.booleans()), described=only_described)
        )
    schema = Schema(tuple(attributes))
    count = draw(st.sampled_from([0, 1, 6, 16, 24, max_rows, max_rows]))
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    codes = rng.integers(schema.widths[:, None], size=(len(schema), count)).astype(np.uint8)
    min_size, wanted = draw(st.sampled_from([1, 1, 2, 5])), draw(st.sampled_from([2, 3, 4, 9]))
    return schema, Thresholds(min_size, n_clusters=wanted), codes
