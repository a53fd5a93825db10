"""Millions of rows, through `cctree fit` on CSV files. Every tree is checked."""

import json
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd

from cctree.central import central_tree
from cctree.criterion import Thresholds
from cctree.tree.tree import Tree
from experiments.commands import as_flags, cctree
from experiments.datasets import Dataset
from experiments.output import Output
from experiments.runner import Runner
from experiments.synthetic import latent_classes, write_parts
from experiments.tasks import Row, Task, seconds, spread

_VERTICAL = {"partition": "vertical", "id_column": "id"}
_WAYS: dict[str, dict[str, Any]] = {
    "one table": {},
    "horizontal": {},
    "vertical, sizes revealed": {**_VERTICAL, "reveal": "sizes"},
}
_AGAIN = 6  # seconds


def tasks(runner: Runner) -> Iterator[Task]:
    """The tables repeat one block of rows, and `min_size` is 1%, so they share one tree."""
    block = latent_classes(runner.options.sized(100_000, 100), [5] * 20)

    @lru_cache(1)
    def written(copies: int, way: str) -> tuple[Dataset, list[Path]]:
        data = Dataset("", block.schema, np.tile(block.codes, copies))
        parts = 1 if way == "one table" else 2
        return data, write_parts(data, runner.scratch, parts, "partition" in _WAYS[way])

    for way, sizes in zip(_WAYS, ((100,), (10, 100), (1, 10)), strict=True):
        for copies in runner.options.sized(sizes, sizes[-1:]):
            name = f"{copies * len(block):,} x 20"
            measure = partial(_fit, runner, partial(written, copies, way), _WAYS[way])
            yield Task(f"{name}, {way}", {"dataset": name, "method": way}, measure)


def _fit(
    runner: Runner, written: Callable[[], tuple[Dataset, list[Path]]], settings: dict[str, Any]
) -> list[Row]:
    (data, files), out = written(), runner.scratch / "out"
    thresholds = Thresholds(len(data) // 100)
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


def report(rows: pd.DataFrame, output: Output) -> None:
    """A table only."""
    headings = {"dataset": "Table", "method": "Run", "nodes": "Nodes", "seconds": "Command (s)"}
    headings |= {"reading": "pandas.read_csv (s)", "ratio": "Command / read_csv"}
    headings |= {"memory": "Peak memory (MB)", "megabytes": "Sent (MB)", "rounds": "Rounds"}
    output.table(rows.assign(ratio=rows.seconds / rows.reading), headings, show=True)
