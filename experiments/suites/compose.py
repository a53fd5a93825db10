"""The composition of large trees, against the time it takes to write its result out."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from cctree.algebra import parse_term, term_of, tree_of
from cctree.composition.homogenise import homogenise
from cctree.composition.merge import compose_trees
from cctree.criterion import COMPOSED, Thresholds
from cctree.schema import Schema
from cctree.tree.file import dump_tree
from cctree.tree.tree import Tree
from experiments.output import Output
from experiments.runner import Runner
from experiments.tasks import Row, Task, seconds

_WIDTH = 10
_SCHEMA = Schema.of({name: map(str, range(_WIDTH)) for name in "abcdef"})
_TERM_LEAVES = 100_000  # terms of larger trees are left out


def tasks(runner: Runner) -> Iterator[Task]:
    """Two trees of 1,000 leaves, which share fewer and fewer attributes."""
    for other in runner.options.sized(("bcd", "cde", "def"), ("bcd",)):
        yield Task(f"abc with {other}", {}, partial(_measure, "abc", other))


def _complete_tree(names: str) -> Tree:
    """Every path splits on these attributes in turn."""
    verdicts = [*map(_SCHEMA.names.index, names), COMPOSED]
    return Tree(_SCHEMA, Thresholds(), np.repeat(verdicts, _WIDTH ** np.arange(len(verdicts))))


def _measure(*names: str) -> list[Row]:
    trees = [_complete_tree(each) for each in names]
    tracemalloc.start()
    composed = compose_trees(trees)
    row = {"leaves": composed.cluster_count, "memory": tracemalloc.get_traced_memory()[1] / 1e6}
    tracemalloc.stop()
    row["seconds"] = seconds(lambda: compose_trees(trees))
    row["saving"] = seconds(lambda: dump_tree(composed))
    row["homogenising"] = seconds(lambda: homogenise(trees[0], composed))
    if composed.cluster_count <= _TERM_LEAVES:
        row["term"] = seconds(lambda: tree_of(parse_term(term_of(composed).write(), _SCHEMA)))
    return [row]


def report(rows: pd.DataFrame, output: Output) -> None:
    """A table only."""
    headings = {"leaves": "Leaves out", "seconds": "Compose (s)", "memory": "Peak memory (MB)"}
    headings |= {"saving": "Write tree.json (s)", "homogenising": "Homogenise an input (s)"}
    output.table(rows, {**headings, "term": "Write and read its term (s)"}, show=True)
