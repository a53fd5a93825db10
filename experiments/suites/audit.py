"""An audit of the noise: neighbouring tables are run many times, to bound epsilon from below.

If an event has chances p and q on two tables that differ in one row, epsilon is at least
ln(p / q). Clopper-Pearson intervals turn the observed counts into a bound, as in Jagielski, Ullman
and Oprea, "Auditing differentially private machine learning" (NeurIPS 2020). Each probe aims at one
of the two mechanisms, and is held against that one's share of epsilon. It is run again with half
the noise, to show that it would notice.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import cast

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from cctree.clusters.features import Features
from cctree.clusters.method import OwnCounts, Release, grow_clusters
from cctree.clusters.privacy import HISTOGRAM_SHARE, Noise, Sources
from cctree.criterion import Thresholds
from cctree.tree.counting import Rows
from cctree.tree.tree import Tree
from experiments.charts import plot
from experiments.options import USUAL_EPSILON
from experiments.output import Output
from experiments.runner import Runner
from experiments.synthetic import lettered
from experiments.tasks import Row, Task
from protocols.arrays import Integers
from protocols.backends.interface import Circuits
from protocols.backends.plain import ClearCircuits

CONFIDENCE = 0.999  # of the bound: each of its two one-sided intervals fails half as often
_ROW_BOUND, _ALIKE = 8191, 1000


class HalfNoise(Noise):
    """The mistake that the audit has to catch."""

    @property
    def split_scale(self) -> Fraction:
        """Half of what is needed."""
        return super().split_scale / 2

    @property
    def histogram_scale(self) -> Fraction:
        """Half of what is needed."""
        return super().histogram_scale / 2


@dataclass(frozen=True)
class Probe:
    """A table, and an event that is likelier without the one more `row` than with it."""

    codes: Integers  # every attribute has three values
    row: int  # its value of every attribute
    release: Release
    share: float  # of epsilon, that the probed mechanism may spend
    event: Callable[[Tree], bool]


def _splits_off_nobody(tree: Tree) -> bool:
    """The further row would gain nearly all that a row can for the tests of values 0 and 1."""
    assert tree.ranges is not None
    return bool(tree.ranges[0, 0] == 2)


def _counts_no_more(tree: Tree) -> bool:
    """The noisy count of value 1, as its cluster's size and profile give it."""
    assert tree.profiles is not None
    assert tree.cluster_sizes is not None
    return bool(round(tree.profiles[-1, 1] * tree.cluster_sizes[-1]) <= _ALIKE)


PROBES = {
    # With two leaves and nothing released, the one split has all of epsilon.
    "splits": Probe(np.zeros((12, 60), np.uint8), 1, Release(), 1, _splits_off_nobody),
    # Value 0 is so common that it is always split off, and the rest form the last cluster.
    "sizes and profiles": Probe(
        np.repeat(np.array([[0, 1, 2]], np.uint8), [4 * _ALIKE, _ALIKE, _ALIKE], axis=1),
        1,
        Release(True, 10_000),
        float(HISTOGRAM_SHARE),
        _counts_no_more,
    ),
}


def tasks(runner: Runner) -> Iterator[Task]:
    """Each probe, with the real noise and with half of it."""
    epsilon = runner.options.epsilon or runner.options.sized(USUAL_EPSILON, 2.0)
    runs = runner.options.sized(3_000, 400)
    for name, probe in PROBES.items():
        for scale, noise in (("real", Noise), ("halved", HalfNoise)):
            key = {"probe": name, "noise": scale, "epsilon": epsilon, "repeats": runs}
            yield Task(f"{name}, {scale} noise", key, partial(audit, probe, noise, epsilon, runs))


def audit(probe: Probe, kind: type[Noise], epsilon: float, runs: int) -> list[Row]:
    """Run each of the two tables so many times."""
    schema, thresholds = lettered([3] * len(probe.codes)), Thresholds(n_clusters=2, epsilon=epsilon)
    circuits, features = cast(Circuits, ClearCircuits()), Features(schema)
    # Told to expect a single row, it plans one level of splits.
    noise = kind(features, thresholds, 1, Sources(), probe.release != Release())

    def hits(codes: Integers) -> int:
        counts = OwnCounts(circuits, features, Rows(schema, codes), _ROW_BOUND)
        grow = partial(grow_clusters, circuits, features, thresholds, counts, _ROW_BOUND)
        return sum(probe.event(grow(probe.release, noise)) for _ in range(runs))

    without = hits(probe.codes)
    with_row = hits(np.pad(probe.codes, ((0, 0), (0, 1)), constant_values=probe.row))
    (low, high), claimed = epsilon_interval(without, with_row, runs), probe.share * epsilon
    return [
        {
            "hits_without": without,
            "hits_with": with_row,
            "claimed": claimed,
            "at_least": low,
            "at_most": high,
            "verdict": "caught" if low > claimed else "within the claim",
            "fault": "epsilon is exceeded" if low > claimed and kind is Noise else None,
        }
    ]


def epsilon_interval(more: int, fewer: int, runs: int) -> tuple[float, float]:
    """Bounds on the log of the ratio of two chances, from how often each event came about."""
    first, second = (binomtest(hits, runs).proportion_ci(CONFIDENCE) for hits in (more, fewer))
    high = math.log(first.high / second.low) if second.low else math.nan
    return math.log(max(first.low / second.high, 1)), high


def report(rows: pd.DataFrame, output: Output) -> None:
    """Each bound beside what is claimed."""
    headings = {"probe": "Probe", "noise": "Noise", "repeats": "Runs a table"}
    headings |= {"hits_without": "Hits without the row", "hits_with": "With it"}
    headings |= {"claimed": "Claimed epsilon", "at_least": "Measured, at least"}
    output.table(rows, {**headings, "at_most": "At most", "verdict": "Verdict"}, show=True)
    middle = np.log(rows.hits_without.clip(1) / rows.hits_with.clip(1))
    measured = rows.assign(method=rows.noise + " noise", loss=middle)
    measured = measured.assign(loss_min=rows.at_least, loss_max=rows.at_most.fillna(middle))
    claims = rows.drop_duplicates("probe").assign(method="claimed", loss=rows.claimed)
    points = pd.concat([claims, measured], ignore_index=True)
    output.figure(plot(points, "probe", {"loss": "Epsilon"}))
