"""The adversaries of the privacy check: ways to guess a sensitive column from t samples.

Some see only the public columns P. The others also see C(P), what the published term says about
a row with those public values.
"""

import warnings
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

import numpy as np
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from cctree.tree import Tree
from protocols.arrays import Array, Floats, Integers

# Given the rows that it has as samples, their sensitive values and the rows to guess: its guesses.
Adversary = Callable[[Integers, Integers, Integers], Integers]


@dataclass(frozen=True)
class Reading:
    """C(P), for each row."""

    cells: Integers  # equal for rows whose public values allow the same leaves
    evidence: Floats  # by row and sensitive value: the logarithm of its weight in the structure


def read_structure(tree: Tree, public: dict[int, Integers], rows: int, secret: int) -> Reading:
    """Send every row down all the branches that its public values allow.

    A split proves that `min_size` rows reached it, and nothing else in a term speaks of numbers.
    So each split counts as the same mass, spread evenly over the values that its path leaves open.
    """
    widths = tree.schema.widths
    tags = np.random.default_rng(0).integers(2**64, size=len(tree), dtype=np.uint64)
    cells = np.zeros(rows, np.uint64)  # sums of random tags tell sets of branches apart
    evidence = np.full((rows, widths[secret] + 1), -np.inf)  # the last column is "any value"
    stack = [(0, np.arange(rows), -1, 0.0)] if len(tree) > 1 else []
    while stack:
        node, here, value, density = stack.pop()
        evidence[here, value] = np.logaddexp(evidence[here, value], density)
        attribute, first = int(tree.verdicts[node]), int(tree.first_child[node])
        if attribute in public:
            branches = public[attribute][here].astype(np.intp)
            cells[here] += tags[first + branches]
        if attribute in public or attribute == secret:
            density += np.log(widths[attribute])
        children = tree.verdicts[first : first + widths[attribute]]
        for branch in np.flatnonzero(children >= 0).tolist():
            below = here[branches == branch] if attribute in public else here
            if len(below):
                stack.append(
                    (first + branch, below, branch if attribute == secret else value, density)
                )
    return Reading(
        np.unique(cells, return_inverse=True)[1],
        np.logaddexp(evidence[:, :-1], np.maximum(evidence[:, -1:], 0)),
    )


def without_structure(public: Collection[Integers]) -> list[Adversary]:
    return [_commonest, *_learners(public)]


def with_structure(public: Collection[Integers], reading: Reading) -> list[Adversary]:
    hints = reading.evidence.argmax(axis=1)
    return [
        partial(_follow_structure, reading.evidence, _commonest),
        partial(_follow_structure, reading.evidence, _learners(public)[0]),
        *_learners([reading.cells]),
        *_learners([hints]),
        *_learners([*public, reading.cells, hints]),
    ]


def _learners(columns: Collection[Integers]) -> list[Adversary]:
    table = OneHotEncoder(dtype=np.float32).fit_transform(np.column_stack(list(columns)))
    models = [MultinomialNB(alpha=0.1), DecisionTreeClassifier(random_state=0)]
    return [partial(_learn, model, table) for model in models]


def _learn(
    model: MultinomialNB | DecisionTreeClassifier,
    table: Array,
    samples: Integers,
    known: Integers,
    targets: Integers,
) -> Integers:
    with warnings.catch_warnings():
        # A few samples of a column with many values look like a regression problem.
        warnings.filterwarnings("ignore", "The number of unique classes")
        return model.fit(table[samples], known).predict(table[targets])


def _commonest(samples: Integers, known: Integers, targets: Integers) -> Integers:
    return np.full(len(targets), np.bincount(known).argmax())


def _follow_structure(
    evidence: Floats, fallback: Adversary, samples: Integers, known: Integers, targets: Integers
) -> Integers:
    """The value with the most evidence, unless the fallback's guess has as much."""
    weights, guesses = evidence[targets], fallback(samples, known, targets)
    as_good = weights[np.arange(len(targets)), guesses] >= weights.max(axis=1)
    return np.where(as_good, guesses, weights.argmax(axis=1))
