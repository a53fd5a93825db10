"""Millions of rows, through the command line. Every tree is checked against the central one."""

import statistics
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from cctree import CCTree
from cctree.central import central_tree
from cctree.criterion import Thresholds
from cctree.schema import Schema
from experiments.benchmarks.tools import (
    Usage,
    as_table,
    bundled,
    checked_fit,
    halves,
    heading,
    megabytes,
    mixture,
    row,
    save,
    seconds,
)
from protocols.arrays import Integers
from protocols.network.cost import Cost

KMODES_ROWS = 20_000
_WAYS = {
    "central": (),
    "horizontal": (),
    "vertical": ("--partition", "vertical", "--id", "id"),
    "vertical, sizes": ("--partition", "vertical", "--id", "id", "--reveal", "sizes"),
}


def measure(
    folder: Path,
    name: str,
    table: tuple[Schema, Integers],
    min_size: int,
    way: str,
    repeats: int = 1,
) -> tuple[Usage, Cost]:
    """Prints and returns the run of median protocol time."""
    whole = as_table(*table)
    files = save(folder, "part", [whole] if way == "central" else halves(whole, way.split(",")[0]))
    central = central_tree(table[0], Thresholds(min_size), table[1])
    runs = [checked_fit(central, files, *_WAYS[way]) for _ in range(repeats)]
    middle = statistics.median_low(cost.seconds for _, cost in runs)
    usage, cost = next(run for run in runs if run[1].seconds == middle)
    joint = [f"{cost.seconds:.2f} s", f"{cost.bytes / 1e6:,.1f} MB", cost.rounds]
    shown = joint if cost.bytes else ["", "", ""]
    row(name, way, f"{len(central):,}", f"{usage.seconds:.1f} s", megabytes(usage.memory), *shown)
    return usage, cost


def main() -> None:
    with TemporaryDirectory() as scratch:
        findings = _runs(Path(scratch))
    print("", *findings, _against_kmodes(), sep="\n- ")


def _runs(folder: Path) -> list[str]:
    print("Protocol oblivious on backend ot: two parties, semi-honest.\n")
    heading("Table", "Run", "Nodes", "Command", "Peak memory", "Protocol", "Sent", "Rounds")
    measure(folder, "mushroom", bundled("mushroom"), 50, "vertical")
    adult = {
        way: measure(folder, "adult", bundled("adult"), 50, way, 1 if way == "vertical" else 5)[1]
        for way in ("horizontal", "vertical", "vertical, sizes")
    }
    ratio = adult["vertical, sizes"].seconds / adult["horizontal"].seconds
    findings = [f"On adult, vertical with sizes takes {ratio:.1f} times as long as horizontal."]

    schema, tenth = mixture(100_000, [5] * 20)
    for way, copies in (("vertical, sizes", 1), ("central", 10), ("horizontal", 10)):
        usages = []
        for codes in (np.tile(tenth, copies), np.tile(tenth, 10 * copies)):
            rows = codes.shape[1]
            usages.append(
                measure(folder, f"{rows:,} x 20", (schema, codes), rows // 100, way, 3)[0]
            )
        small, large = usages
        findings.append(
            f"Ten times the rows on the same tree, {way}: {large.seconds / small.seconds:.1f} "
            f"times the time, {large.memory / small.memory:.1f} times the memory."
        )
    files = list(folder.glob("part-*.csv"))
    reading = statistics.median(
        seconds(lambda: [len(pd.read_csv(file)) for file in files]) for _ in range(3)
    )
    findings.append(
        f"`pandas.read_csv` takes {reading:.1f} s for the two files of {rows:,} rows in all; "
        f"the whole horizontal command takes {large.seconds / reading:.1f} times that."
    )
    return findings


def _against_kmodes() -> str:
    try:
        from kmodes.kmodes import KModes
    except ImportError:
        return "kmodes is not installed, so it is left out."
    rows = mixture(1_000_000, [5] * 20)[1].T.copy()
    ours = seconds(lambda: CCTree(min_size=len(rows) // 100).fit(rows))
    sample = seconds(lambda: KModes(20, n_init=1, random_state=0).fit(rows[:KMODES_ROWS]))
    theirs = sample * len(rows) / KMODES_ROWS
    return (
        f"`CCTree.fit` on {len(rows):,} x 20 takes {ours:.2f} s. kmodes, with 20 clusters and one "
        f"start, takes {sample:.1f} s on {KMODES_ROWS:,} of the rows. Scaled up in proportion, "
        f"that is {theirs / ours:,.0f} times as long."
    )
