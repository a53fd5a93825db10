"""The adversaries of the privacy check: ways to guess a sensitive column from t samples.

Some see only the public columns P. The others also read the published term. It has no counts, but
each split is a *witness*: it proves that `min_size` rows have the values on its path.
"""

import warnings
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from cctree.tree.tree import Tree
from protocols.arrays import Floats, Integers

# Given the rows that it has as samples, their sensitive values and the rows to guess: its guesses.
Adversary = Callable[[Integers, Integers, Integers], Integers]

_SMOOTHING = 0.1


class _View:
    """Columns that an adversary can see, and two ways to learn from them."""

    def __init__(self, columns: Sequence[Integers], widths: Sequence[int], secrets: int) -> None:
        encoder = OneHotEncoder(categories=[np.arange(w) for w in widths], dtype=np.float32)
        self._table = encoder.fit_transform(np.column_stack(columns))
        self._offsets = np.cumsum(widths) - widths
        self._secrets = secrets  # how many values the sensitive column has

    def naive_bayes(
        self,
        samples: Integers,
        known: Integers,
        targets: Integers,
        witnessed: tuple[Floats, Floats] | tuple[int, int] = (0, 0),
    ) -> Integers:
        """`witnessed` adds to the counts of sensitive values: alone, and by public value."""
        one_hot = np.eye(self._secrets)[known]
        alone = one_hot.sum(axis=0) + witnessed[0] + _SMOOTHING
        paired = self._table[samples].T @ one_hot + witnessed[1] + _SMOOTHING
        totals = np.add.reduceat(paired, self._offsets)
        scores = self._table[targets] @ np.log(paired) - np.log(totals).sum(axis=0) + np.log(alone)
        return scores.argmax(axis=1)

    def decision_tree(self, samples: Integers, known: Integers, targets: Integers) -> Integers:
        with warnings.catch_warnings():
            # A few samples of a column with many values look like a regression problem.
            warnings.filterwarnings("ignore", "The number of unique classes")
            model = DecisionTreeClassifier(random_state=0).fit(self._table[samples], known)
        return model.predict(self._table[targets])


def adversaries(
    tree: Tree, codes: Integers, public: list[int], secret: int
) -> tuple[list[Adversary], list[Adversary]]:
    """Those without the term, and those with it. None looks at `codes` beyond the public ones."""
    columns, widths = list(codes[public]), tree.schema.widths[public].tolist()
    secrets = int(tree.schema.widths[secret])
    plain = _View(columns, widths, secrets)
    blind: list[Adversary] = [_commonest, plain.naive_bayes, plain.decision_tree]
    if len(tree) == 1:
        return blind, []
    cells, support = _send_down(tree, codes, set(public), secret)
    hints, cell_count = support.argmax(axis=1), int(cells.max()) + 1
    enriched = _View([*columns, cells, hints], [*widths, cell_count, secrets], secrets)
    return blind, [
        partial(_follow_witnesses, support, _commonest),
        partial(_follow_witnesses, support, plain.naive_bayes),
        partial(plain.naive_bayes, witnessed=_count_witnesses(tree, public, secret)),
        _View([cells], [cell_count], secrets).naive_bayes,
        _View([hints], [secrets], secrets).naive_bayes,
        enriched.naive_bayes,
        enriched.decision_tree,
    ]


def _send_down(
    tree: Tree, codes: Integers, public: set[int], secret: int
) -> tuple[Integers, Integers]:
    """C(P): send each row down every branch that its public values allow.

    Returns its *cell*, shared by the rows that reach the same leaves, and for each sensitive value
    the number of witnesses that it meets.
    """
    rows, widths = codes.shape[1], tree.schema.widths
    tags = np.random.default_rng(0).integers(2**64, size=len(tree), dtype=np.uint64)
    cells = np.zeros(rows, np.uint64)  # sums of random tags tell sets of branches apart
    support = np.zeros((rows, widths[secret]), np.int32)
    stack: list[tuple[int, Integers, int | None]] = [(0, np.arange(rows), None)]
    while stack:
        node, here, value = stack.pop()
        if value is not None:
            support[here, value] += 1
        attribute, first = int(tree.verdicts[node]), int(tree.first_child[node])
        if attribute in public:
            branches = codes[attribute, here].astype(np.intp)
            cells[here] += tags[first + branches]
        children = tree.verdicts[first : first + widths[attribute]]
        for branch in np.flatnonzero(children >= 0).tolist():
            if len(below := here[branches == branch] if attribute in public else here):
                stack.append((first + branch, below, branch if attribute == secret else value))
    return np.unique(cells, return_inverse=True)[1], support


def _count_witnesses(tree: Tree, public: list[int], secret: int) -> tuple[Floats, Floats]:
    """Each witness whose path has a sensitive value, as one more sample with gaps in it."""
    schema = tree.schema
    counts = np.zeros((schema.columns, schema.widths[secret]))
    for node, path in tree.walk():
        if tree.verdicts[node] >= 0 and secret in (values := dict(path)):
            counts[[schema.offsets[j] + value for j, value in path], values[secret]] += 1
    alone = counts[schema.column_attributes == secret].sum(axis=0)
    return alone, counts[np.isin(schema.column_attributes, public)]


def _commonest(samples: Integers, known: Integers, targets: Integers) -> Integers:
    return np.full(len(targets), np.bincount(known).argmax())


def _follow_witnesses(
    support: Integers, fallback: Adversary, samples: Integers, known: Integers, targets: Integers
) -> Integers:
    """The value with the most witnesses, unless the fallback's guess has as many."""
    counts, guesses = support[targets], fallback(samples, known, targets)
    as_good = counts[np.arange(len(targets)), guesses] == counts.max(axis=1)
    return np.where(as_good, guesses, counts.argmax(axis=1))
