"""Millions of rows: `cctree fit` on CSV files, one table beside k-means, and matching IDs."""

import json
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from cctree import CCTree
from cctree.central import central_tree
from cctree.criterion import Thresholds
from cctree.tree.tree import Tree
from experiments.commands import as_flags, cctree
from experiments.datasets import Dataset, load_sample
from experiments.matching import match_files, summarise_matches, write_ids
from experiments.options import USUAL_CLUSTERS
from experiments.output import COSTS, Output
from experiments.runner import Runner
from experiments.synthetic import latent_classes, write_parts
from experiments.tasks import Row, Task, seconds, spread

PARTS = ("kmeans", "ids")
_VERTICAL = {"partition": "vertical", "id_column": "id"}
_AGAIN = 6  # seconds


def tasks(runner: Runner) -> Iterator[Task]:
    """The made-up tables repeat one block of rows, and `min_size` is 1%, so they share one tree."""
    sized, clusters = runner.options.sized, runner.options.clusters or USUAL_CLUSTERS
    block = latent_classes(sized(100_000, 100), [5] * 20)

    @lru_cache(1)
    def written(name: str, parts: int, vertical: bool) -> tuple[Dataset, list[Path]]:
        data = tables[name]()
        return data, write_parts(data, runner.scratch, parts, vertical)

    def tiled(copies: int) -> Dataset:
        return Dataset("", block.schema, np.tile(block.codes, copies))

    small, large, real = *(f"{n * len(block):,} x 20" for n in (10, 100)), sized("adult", "zoo")
    tables = {small: partial(tiled, 10), large: partial(tiled, 100)}
    tables[real] = partial(load_sample, real, 0)
    both = {"the papers' tree": {}, f"{clusters} clusters": {"n_clusters": clusters}}
    runs: list[tuple[str, str, int, dict[str, Any], dict[str, Any]]] = [
        (large, "horizontal", 2, {}, both),
        (small, "horizontal", 2, {}, both),
        (large, "one table", 1, {}, both),
        (real, "vertical", 2, _VERTICAL, both),
        (small, "vertical", 2, _VERTICAL, {"the papers' tree, sizes": {"reveal": "sizes"}}),
    ]
    for name, way, parts, settings, kinds in sized(runs, runs[1:4]):
        for kind, more in kinds.items():
            files = partial(written, name, parts, bool(settings))
            key: Row = {"part": "", "dataset": name, "partition": way, "method": kind}
            yield Task(f"{name}, {way}, {kind}", key, partial(_fit, runner, files, settings | more))
    key = {"part": "kmeans", "rows": sized(1_000_000, 1_000), "n_clusters": clusters}
    yield Task("one table beside k-means", key, partial(_kmeans, runner, key["rows"], clusters))
    for count in sized((500_000, 5_000_000), (1_000,)):
        key = {"part": "ids", "rows": count}
        yield Task(f"{count:,} IDs a side", key, partial(_match, runner, count))


def _fit(
    runner: Runner, written: Callable[[], tuple[Dataset, list[Path]]], settings: dict[str, Any]
) -> list[Row]:
    """Under the default budget. The tree is checked."""
    (data, files), out = written(), runner.scratch / "out"
    min_size = len(data) // 100 if not data.name else runner.thresholds(data).min_size
    thresholds = Thresholds(min_size, n_clusters=settings.get("n_clusters"))
    flags = as_flags({**settings, "min_size": thresholds.min_size, "out": out})

    def run() -> tuple[float, float, float]:
        reading = seconds(lambda: [len(pd.read_csv(file)) for file in files])
        return reading, *cctree("fit", *files, "--overwrite", *flags)

    reading, times, memory = zip(*runner.repeat(run, _AGAIN), strict=True)
    cost, tree = json.loads((out / "cost.json").read_text()), Tree.load(out)
    right = np.array_equal(
        tree.verdicts, central_tree(data.schema, thresholds, data.codes).verdicts
    )
    row = {**spread("seconds", times), "memory": max(memory), "reading": median(reading)}
    row |= {name: cost[name] or None for name in ("bytes", "rounds")}
    return [row | {"nodes": len(tree), "fault": None if right else "not the central tree"}]


def _kmeans(runner: Runner, rows: int, clusters: int) -> list[Row]:
    """k-means is given the one-hot table ready made, and one start."""
    codes = latent_classes(rows, [5] * 20).codes.T.copy()
    one_hot = np.eye(5, dtype=np.float32)[codes].reshape(rows, -1)
    fits = {
        "CCTree.fit": lambda: CCTree(n_clusters=clusters).fit(codes),
        "KMeans.fit, one start": lambda: KMeans(clusters, n_init=1, random_state=0).fit(one_hot),
    }
    return [
        {"method": name, **spread("seconds", runner.repeat(partial(seconds, fit), _AGAIN))}
        for name, fit in fits.items()
    ]


def _match(runner: Runner, count: int) -> list[Row]:
    match = partial(match_files, write_ids(runner.scratch, count))
    return [summarise_matches(runner.repeat(match, _AGAIN), count)]


def report(rows: pd.DataFrame, output: Output) -> None:
    """Tables only."""
    memory = {"memory": "Peak memory (MB)"}
    for part, here in rows.groupby(rows.part.fillna(""), sort=False):
        if part == "kmeans":
            headings = {"rows": "Rows of 20", "method": "Method", "seconds": "Seconds"}
        elif part == "ids":
            headings = {"rows": "IDs a side", **COSTS, **memory}
        else:
            here = here.assign(ratio=here.seconds / here.reading)
            headings = {"dataset": "Table", "partition": "Run", "method": "Tree", "nodes": "Nodes"}
            headings |= {**COSTS, **memory, "reading": "read_csv (s)", "ratio": "Times read_csv"}
        output.table(here, headings, part, show=True)
