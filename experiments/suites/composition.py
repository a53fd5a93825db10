"""The second paper's Theorems 5 and 6, and its privacy check.

Agents work one after the other in this process, as if each had a machine to itself.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from cctree.central import central_tree
from cctree.composition.comparison import agreement, divergence
from cctree.composition.merge import TooLarge, compose_trees, structure
from cctree.composition.privacy import PrivacyCheck, estimate_leaks
from cctree.criterion import Thresholds
from experiments.cases import describe_tree
from experiments.charts import plot
from experiments.datasets import Dataset
from experiments.output import Output
from experiments.runner import Runner
from experiments.tasks import LeftOut, Row, Task, spread
from protocols.errors import InputError

PARTS = ("divergence", "agents", "privacy")
_SENSITIVE = {"adult": "relationship", "mushroom": "odor"}  # elsewhere, the last attribute


def tasks(runner: Runner) -> Iterator[Task]:
    """Three sweeps: over the agents' skew, their number, and the adversary's samples."""
    options, sized = runner.options, runner.options.sized
    if not options.wants("compose", ""):
        return
    for data in runner.datasets("votes", "car", "mushroom", "adult"):
        thresholds = runner.thresholds(data)
        for skew in sized((0, 0.02, 0.1, 0.25, 0.5, 1), (0, 0.5)):
            key = {**_key("divergence", data, thresholds), "parties": 2, "skew": skew}
            measure = partial(_diverge, data, thresholds, skew, options.seeds)
            yield Task(f"{data.name}, skew {skew:g}", key, measure)
    # Enough rows for the time to be that of counting, with the tree of the table as it is.
    data = runner.datasets("mushroom")[0]
    copies = max(1, sized(1_000_000, 0) // len(data))
    thresholds = _scaled(runner.thresholds(data), copies)
    many = data.rows(
        np.random.default_rng(options.seed).permutation(copies * len(data)) % len(data)
    )
    for agents in sized((1, 2, 4, 8, 16, 32), (1, 2)):
        key = {**_key("agents", many, thresholds), "parties": agents}
        measure = partial(_time_agents, many, thresholds, agents, len(options.seeds))
        yield Task(f"{data.name}, {len(many):,} rows, agents {agents}", key, measure)
    for data in runner.datasets("votes", "mushroom", "adult"):
        thresholds, column = runner.thresholds(data), len(data.schema) - 1
        if _SENSITIVE.get(data.name) in data.schema.names:
            column = data.schema.names.index(_SENSITIVE[data.name])
        for samples in sized((5, 20, 80, 320), (5,)):
            key = {**_key("privacy", data, thresholds), "sensitive": column, "samples": samples}
            measure = partial(_check_privacy, data, thresholds, column, samples)
            yield Task(f"{data.name}, privacy check at t = {samples}", key, measure)


def _key(part: str, data: Dataset, thresholds: Thresholds) -> Row:
    return {"part": part, **describe_tree(data, thresholds), "protocol": "compose"}


def _diverge(data: Dataset, thresholds: Thresholds, skew: float, seeds: range) -> list[Row]:
    """Two agents start from the same table, and each drops that share of the other's classes.

    Disjoint halves would not do: on a table without repeated rows, Definition 16 makes any two 1.
    """
    divergences, agreements, equal = [], [], []
    for seed in seeds:
        kept = np.random.default_rng(seed).random(len(data)) >= skew
        agents = [data.rows(kept | (data.lopsided() == side)).codes for side in (True, False)]
        if not all(codes.size for codes in agents):
            raise LeftOut("an agent would have no rows")
        joint = np.concatenate(agents, axis=1)
        central, *own = (
            central_tree(data.schema, _scaled(thresholds, codes.shape[1] / len(data)), codes)
            for codes in (joint, *agents)
        )
        try:
            composed = compose_trees(own)
        except TooLarge:
            raise LeftOut("the composed tree is too large") from None
        divergences.append(divergence(*agents))
        agreements.append(agreement(composed, central, joint))
        equal.append(composed == structure(central))
    scores = {**spread("divergence", divergences), **spread("agreement", agreements)}
    return [{**scores, "equals_central": all(equal)}]


def _time_agents(data: Dataset, thresholds: Thresholds, agents: int, repeats: int) -> list[Row]:
    parts = [data.rows(slice(agent, None, agents)).codes for agent in range(agents)]
    slowest, composing = [], []
    for _ in range(repeats):
        trees, times = [], [time.perf_counter()]
        for codes in parts:
            trees.append(central_tree(data.schema, _scaled(thresholds, 1 / agents), codes))
            times.append(time.perf_counter())
        try:
            composed = compose_trees(trees)
        except TooLarge:
            raise LeftOut("the composed tree is too large") from None
        composing.append(time.perf_counter() - times[-1])
        slowest.append(float(np.diff(times).max()))
    central = structure(central_tree(data.schema, thresholds, data.codes))
    seconds = {**spread("growing", slowest), **spread("composing", composing)}
    return [{**seconds, "nodes": len(composed), "equals_central": composed == central}]


def _check_privacy(data: Dataset, thresholds: Thresholds, column: int, samples: int) -> list[Row]:
    tree = central_tree(data.schema, thresholds, data.codes)
    check = PrivacyCheck((data.schema.names[column],), samples=samples)
    try:
        (leak,) = estimate_leaks(tree, data.codes, check)
    except InputError:
        raise LeftOut("the table has too few rows or attributes, or too many values") from None
    errors = {"error_without": leak.error_without, "error_with": leak.error_with}
    return [
        {**errors, "gain": leak.gain, "gain_min": leak.interval[0], "gain_max": leak.interval[1]}
    ]


def _scaled(thresholds: Thresholds, factor: float) -> Thresholds:
    """Theorem 6 holds only if `min_size` scales with the number of rows."""
    return replace(thresholds, min_size=max(1, round(thresholds.min_size * factor)))


def report(rows: pd.DataFrame, output: Output) -> None:
    """Agreement against divergence, time against agents, and the privacy check against t."""
    for part, here in rows.groupby("part"):
        if part == "divergence":
            headings = {"skew": "Skew", "divergence": "Divergence", "agreement": "ARI"}
            ys, label = {"agreement": "ARI with the central tree"}, "Divergence (nats)"
            figure = plot(here, "divergence", ys, series="dataset", xlabel=label)
        elif part == "agents":
            steps = {"growing": "Slowest agent (s)", "composing": "Composing (s)"}
            headings = {"rows": "Rows", "parties": "Agents", **steps, "nodes": "Nodes"}
            figure = plot(here, "parties", steps, series="dataset", xlabel="Agents", log="xy")
        else:
            errors = {"error_without": "Error without the tree", "error_with": "Error with it"}
            headings = {"samples": "t", **errors, "gain": "Gain"}
            ys, label = {"gain": "Fall in the adversary's error"}, "The adversary's samples t"
            figure = plot(here, "samples", ys, series="dataset", xlabel=label, log="x")
        output.table(here, {"dataset": "Data", **headings}, part)
        output.figure(figure, part)
