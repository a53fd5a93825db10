"""What a party gains by joining: its own K clusters beside the joint ones, on unseen rows.

All of it runs in the clear: the joint protocols give the central tree, as the other suites check.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from cctree.central import central_tree
from cctree.criterion import Thresholds
from experiments.cases import describe_tree
from experiments.charts import plot
from experiments.datasets import Dataset
from experiments.output import Output
from experiments.runner import Runner
from experiments.suites.quality import thresholds_for_classes
from experiments.tasks import LeftOut, Row, Task, spread

# The chance that the party holds a row of every other class, and a row of the rest.
SPLITS = {"Half the rows": (0.5, 0.5), "A twentieth": (0.05, 0.05), "Skewed by class": (0.95, 0.05)}
_HELD_OUT = 0.3  # of the rows


def tasks(runner: Runner) -> Iterator[Task]:
    """Each table that has classes to find, with each kind of split."""
    for data in runner.datasets("zoo", "votes", "soybean", "splice", "mushroom"):
        thresholds = thresholds_for_classes(runner, data)
        for split in SPLITS:
            key = {**describe_tree(data, thresholds), "split": split}
            measure = partial(_compare, data, thresholds, split, runner.options.seeds)
            yield Task(f"{data.name}, {split.lower()}", key, measure)


def _compare(data: Dataset, thresholds: Thresholds, split: str, seeds: range) -> list[Row]:
    if data.classes is None:
        raise LeftOut("no classes to score on; name their column with --label")
    chances = np.where(data.lopsided(), *SPLITS[split])
    scores: dict[str, list[float]] = {"joint": [], "alone": []}
    for seed in seeds:
        draws = np.random.default_rng(seed).random((2, len(data)))
        new, own = draws[0] < _HELD_OUT, draws[1] < chances
        for method, rows in (("joint", ~new), ("alone", own & ~new)):
            tree = central_tree(data.schema, thresholds, data.rows(rows).codes)
            found = tree.assign(data.rows(new).codes)
            scores[method].append(adjusted_rand_score(data.classes[new], found))
    return [{"method": method, **spread("ari", found)} for method, found in scores.items()]


def report(rows: pd.DataFrame, output: Output) -> None:
    """Two points for each table and split."""
    table = rows.pivot_table("ari", ["split", "dataset"], "method", sort=False).reset_index()
    scores = {"alone": "ARI alone", "joint": "ARI joint", "gain": "Gain"}
    table = table.assign(gain=table.joint - table.alone)
    output.table(table, {"split": "The party holds", "dataset": "Data", **scores})
    output.figure(plot(rows, "dataset", {"ari": "ARI on new rows"}, by="split"))
