"""What the benchmarks share: made-up tables, timed commands, and rows of a Markdown table."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from cctree.schema import Schema
from cctree.tree.file import load_tree
from cctree.tree.tree import Tree
from experiments.datasets import load_sample
from protocols.arrays import Integers
from protocols.errors import Error
from protocols.network.cost import Cost

# A small process in between, since a child's peak memory starts from its parent's.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - started, peak * (1 if sys.platform == "darwin" else 1024))
sys.exit(status)
"""
_CCTREE = "import sys; from cctree.cli import main; sys.exit(main())"


@dataclass(frozen=True)
class Usage:
    seconds: float  # of the whole command
    memory: int  # bytes, in the largest of its processes


def cctree(*arguments: object) -> Usage:
    command = [sys.executable, "-c", _MEASURE, sys.executable, "-c", _CCTREE, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise Error(done.stderr.strip())
    seconds, memory = done.stdout.split()
    return Usage(float(seconds), int(memory))


def checked_fit(central: Tree, files: list[Path], *flags: object) -> tuple[Usage, Cost]:
    """`cctree fit` at the central tree's thresholds, which it has to reproduce."""
    out, thresholds = files[0].parent / "out", central.thresholds
    flags += ("--min-size", thresholds.min_size, "--purity", thresholds.purity)
    usage = cctree("fit", *files, "--out", out, "--overwrite", *flags)
    if not np.array_equal(load_tree(out / "tree.json").verdicts, central.verdicts):
        raise Error(f"The tree of {files[0].name} is not the central one.")
    return usage, Cost(**json.loads((out / "cost.json").read_text()))


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def bundled(name: str) -> tuple[Schema, Integers]:
    dataset = load_sample(name, seed=0)
    return dataset.schema, dataset.codes


def mixture(rows: int, widths: list[int], seed: int = 0) -> tuple[Schema, Integers]:
    """Rows of twelve kinds. A cell has its kind's value, or three times in ten any value."""
    rng = np.random.default_rng(seed)
    kinds = rng.integers(12, size=rows, dtype=np.uint8)
    codes = np.empty((len(widths), rows), np.min_scalar_type(max(widths)))
    for column, width in zip(codes, widths, strict=True):
        typical = rng.integers(width, size=12, dtype=codes.dtype)[kinds]
        anything = rng.integers(width, size=rows, dtype=codes.dtype)
        column[:] = np.where(rng.random(rows, np.float32) < 0.3, anything, typical)
    return lettered(widths), codes


def lettered(widths: list[int]) -> Schema:
    """Values are numbered so that they sort in the schema's order."""
    values = [[f"v{v:0{len(str(width - 1))}}" for v in range(width)] for width in widths]
    return Schema.of({f"a{j}": listed for j, listed in enumerate(values)})


def as_table(schema: Schema, codes: Integers) -> pa.Table:
    columns = (
        pa.DictionaryArray.from_arrays(c, a.values) for a, c in zip(schema, codes, strict=True)
    )
    return pa.table(dict(zip(schema.names, columns, strict=True)))


def halves(table: pa.Table, partition: str) -> list[pa.Table]:
    if partition == "horizontal":
        return [table[: len(table) // 2], table[len(table) // 2 :]]
    names, ids = table.column_names, pa.array(np.arange(len(table))).cast(pa.string())
    sides = names[: len(names) // 2], names[len(names) // 2 :]
    return [table.select(side).append_column("id", ids) for side in sides]


def save(folder: Path, name: str, tables: list[pa.Table]) -> list[Path]:
    files = [folder / f"{name}-{index}.csv" for index in range(len(tables))]
    for table, file in zip(tables, files, strict=True):
        pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(quoting_style="none"))
    return files


def heading(*cells: str) -> None:
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def megabytes(count: float) -> str:
    return f"{count / 1e6:,.0f} MB"
