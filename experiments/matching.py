"""Matching IDs alone: each of two parties reads a CSV file, and writes the IDs in common."""

import resource
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from cctree.joint.matching import matched_rows
from cctree.tables import id_keys, read_table
from experiments.tasks import Row, spread
from protocols.network.cost import Cost
from protocols.network.launch import launch
from protocols.network.worker import Worker

_PLAIN = pyarrow.csv.WriteOptions(quoting_style="none")


class Match(NamedTuple):
    """One run."""

    memory: float  # megabytes at the peak of one party's process
    common: int
    cost: Cost  # with reading and writing


def write_ids(folder: Path, count: int) -> list[Path]:
    """Two files of so many IDs in random order, of which half are in common."""
    files = [folder / f"ids{party}.csv" for party in (0, 1)]
    for party, file in enumerate(files):
        numbers = np.random.default_rng(party).permutation(count) + party * (count - count // 2)
        ids = pc.binary_join_element_wise("C", pa.array(numbers + 10**9).cast(pa.string()), "")
        with file.open("wb") as stream:
            stream.write(b"id,kind\n")  # Arrow would quote the header
            table = pa.table({"id": ids, "kind": numbers % 2})
            options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
            pyarrow.csv.write_csv(table, stream, options)
    return files


def match_files(files: Sequence[Path]) -> Match:
    """As the party that needed more memory saw it."""
    matches = launch([partial(_play, file) for file in files], preload=[__name__, "pandas"])
    return max(matches, key=lambda match: match.memory)


def summarise_matches(matches: Sequence[Match], count: int) -> Row:
    """Of the files from `write_ids`."""
    right, cost = all(match.common == count // 2 for match in matches), matches[0].cost
    return {
        **spread("seconds", [match.cost.seconds for match in matches]),
        "bytes": cost.bytes,
        "rounds": cost.rounds,
        "memory": max(match.memory for match in matches),
        "fault": None if right else "the wrong number of IDs matched",
    }


def _play(file: Path, worker: Worker) -> Match:
    with worker.connect() as network:
        table = read_table(file, id_column="id")
        order = matched_rows(network, "intersection", id_keys(table))
        assert table.ids is not None
        common = pa.table({"id": table.ids.take(order)})
        pyarrow.csv.write_csv(common, file.with_suffix(".common.csv"), _PLAIN)
        cost = network.finish()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return Match(peak * (1 if sys.platform == "darwin" else 1024) / 1e6, len(order), cost)
