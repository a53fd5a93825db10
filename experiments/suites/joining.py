"""Suite 6: does joining pay? The first party's rows are clustered, and scored on their classes.

All of it runs in the clear: the joint protocols give the central tree, as the other suites check.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib.util import find_spec

import numpy as np
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from cctree.central import central_tree
from cctree.criterion import Thresholds
from cctree.samples import SAMPLES
from experiments.bench import Bench, spread
from experiments.cases import describe_tree
from experiments.datasets import Dataset
from experiments.tasks import LeftOut, Row, Task
from protocols.arrays import Bools, Integers

# The chance that the first party holds a row of every other class, and a row of the rest.
SPLITS = {"even": (0.5, 0.5), "a tenth": (0.1, 0.1), "skewed": (0.9, 0.1)}
JOINT, OWN, OWN_SCALED, KMODES = "joint tree", "own tree", "own tree, min_size scaled", "k-modes"
_KMODES_PASSES = 20


def tasks(bench: Bench) -> Iterator[Task]:
    options = bench.options
    seeds = range(options.seed, options.seed + options.repeat_count)
    for data in bench.datasets(*SAMPLES):
        thresholds = bench.thresholds(data)
        key = describe_tree(data, thresholds)
        joint = central_tree(data.schema, thresholds, data.codes).assign(data.codes)
        yield Task(f"{data.name}, trees", key, partial(_trees, data, thresholds, joint, seeds))
        clusters = len(np.unique(joint))
        forecast = len(data) * (2e-4 + clusters * len(data.schema) * 2e-8)
        measure = partial(_kmodes, data, clusters, seeds)
        yield Task(f"{data.name}, k-modes", key, measure, too_slow=forecast > options.limit)


def _trees(data: Dataset, thresholds: Thresholds, joint: Integers, seeds: range) -> list[Row]:
    def own(mine: Bools, scaled: bool) -> Integers:
        min_size = max(1, round(thresholds.min_size * (float(mine.mean()) if scaled else 1)))
        codes = data.rows(mine).codes
        tree = central_tree(data.schema, replace(thresholds, min_size=min_size), codes)
        return tree.assign(codes)

    rows = []
    for split, draws in _splits(data, seeds):
        rows += [
            _scores(data, split, JOINT, draws, [joint[mine] for mine in draws]),
            _scores(data, split, OWN, draws, [own(mine, False) for mine in draws]),
            _scores(data, split, OWN_SCALED, draws, [own(mine, True) for mine in draws]),
        ]
    return rows


def _kmodes(data: Dataset, clusters: int, seeds: range) -> list[Row]:
    """On the joint rows, with as many clusters as the joint tree has leaves with rows."""
    splits = list(_splits(data, seeds))
    if not find_spec("kmodes"):
        raise LeftOut("k-modes is not installed; run pip install kmodes")
    from kmodes.kmodes import KModes

    found = [
        KModes(clusters, _KMODES_PASSES, init="random", n_init=1, random_state=seed).fit_predict(
            data.codes.T
        )
        for seed in seeds
    ]
    return [
        _scores(data, split, KMODES, draws, [f[mine] for f, mine in zip(found, draws, strict=True)])
        for split, draws in splits
    ]


def _splits(data: Dataset, seeds: range) -> Iterator[tuple[str, list[Bools]]]:
    """For each kind of split and each seed, the first party's rows. It always has the first."""
    if data.classes is None:
        raise LeftOut("no classes to score on; name their column with --label")
    for split, chances in SPLITS.items():
        chance = np.where(data.lopsided(), *chances)
        chance[0] = 1
        yield split, [np.random.default_rng(seed).random(len(data)) < chance for seed in seeds]


def _scores(
    data: Dataset, split: str, method: str, draws: list[Bools], labels: list[Integers]
) -> Row:
    assert data.classes is not None
    pairs = [(data.classes[mine], found) for mine, found in zip(draws, labels, strict=True)]
    return {
        "split": split,
        "method": method,
        **spread("clusters", [len(np.unique(found)) for found in labels]),
        **spread("class_purity", [class_purity(*pair) for pair in pairs]),
        **spread("nmi", [normalized_mutual_info_score(*pair) for pair in pairs]),
        **spread("ari", [adjusted_rand_score(*pair) for pair in pairs]),
    }


def class_purity(classes: Integers, clusters: Integers) -> float:
    """The share of rows that are of their cluster's commonest class."""
    return float(contingency_matrix(classes, clusters).max(axis=0).sum() / len(classes))
