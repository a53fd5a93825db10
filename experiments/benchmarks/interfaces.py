"""Every feature, from the command line and from Python, on tables of five shapes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from cctree import CCTree, Schema, fit_jointly, save_results
from cctree.composition.merge import compose_trees
from cctree.tables import draft_schema, read_table, settle_schema
from experiments.benchmarks.tools import (
    as_table,
    cctree,
    halves,
    heading,
    lettered,
    mixture,
    row,
    save,
    seconds,
)
from protocols.arrays import Integers


@dataclass(frozen=True)
class Shape:
    make: Callable[[], tuple[Schema, Integers]]
    min_size: int
    purity: float = 0.3
    left_out: tuple[str, ...] = ()  # what would take minutes, as docs/benchmarks.md explains


def chain(attributes: int, copies: int) -> tuple[Schema, Integers]:
    """Each split peels off one kind of row, so there is a level for each attribute."""
    return lettered([2] * attributes), np.tile(np.eye(attributes, dtype=np.uint8), copies)


_PAILLIER, _THREE = "paper on paillier", "oblivious on mpyc, three parties"
SHAPES = {
    "300 x 6": Shape(partial(mixture, 300, [3] * 6, 1), 40),
    "500,000 x 16": Shape(
        partial(mixture, 500_000, [2, 3, 4, 7] * 4, 2), 25_000, left_out=(_PAILLIER, "read Excel")
    ),
    "wide: 5,000 x 500": Shape(
        partial(mixture, 5_000, [3] * 500, 3), 250, left_out=(_PAILLIER, _THREE, "read Excel")
    ),
    "100 levels: 5,000 x 100": Shape(partial(chain, 100, 50), 20, 0.0, (_PAILLIER, _THREE)),
    "500 values: 50,000 x 6": Shape(
        partial(mixture, 50_000, [4, 500, 3, 5, 4, 6], 4), 500, left_out=(_PAILLIER,)
    ),
}
_VERTICAL: dict[str, Any] = {"partition": "vertical", "id_column": "id"}
_JOINT: dict[str, dict[str, Any]] = {
    "oblivious": {},
    "oblivious, vertical": _VERTICAL,
    "... with sizes": {**_VERTICAL, "reveal": ["sizes"]},
    "... and labels": {**_VERTICAL, "reveal": ["sizes", "labels"]},
    "intersection, on plain": {**_VERTICAL, "match": "intersection", "backend": "plain"},
    _THREE: {"helpers": 1},
    "oblivious on plain": {"backend": "plain"},
    "paper on mpyc": {"protocol": "paper"},
    "paper on mpyc, vertical": {"protocol": "paper", **_VERTICAL},
    _PAILLIER: {"protocol": "paper", "backend": "paillier"},
    "compose": {"protocol": "compose"},
}
Feature = tuple[str, list[object], Callable[[], object]]  # its name, command and call


def features(folder: Path, shape: Shape) -> Iterator[Feature]:
    schema, codes = shape.make()
    table = as_table(schema, codes)
    (csv,) = save(folder, "whole", [table])
    frame = pd.read_csv(csv)
    thresholds: dict[str, Any] = {"min_size": shape.min_size, "purity": shape.purity}
    out = ["--out", folder / "out", "--overwrite", *_flags(thresholds)]
    to_file = ["--overwrite", "--out"]

    writers = {
        "CSV": (csv, lambda path: None),
        "gzip": (folder / "whole.csv.gz", partial(frame.to_csv, index=False)),
        "Parquet": (folder / "whole.parquet", frame.to_parquet),
        "Excel": (folder / "whole.xlsx", partial(frame.to_excel, index=False)),
    }
    for name, (path, write) in writers.items():
        if f"read {name}" not in shape.left_out:
            write(path)
        command = ["schema", path, *to_file, folder / "schema.json"]
        yield f"read {name}", command, partial(_draft, path)

    model = CCTree(**thresholds)
    yield "fit one table", ["fit", csv, *out], lambda: model.fit(frame)
    tree, saved = model.tree_, folder / "tree.json"
    tree.save(saved)
    yield "assign, predict", ["assign", saved, csv], lambda: model.predict(frame)
    outcome = fit_jointly([frame], **thresholds)
    report = partial(save_results, outcome, folder / "out", overwrite=True)
    yield "report", ["show", saved, *to_file, folder / "tree.html"], report
    other = CCTree(schema=schema, **thresholds).fit(frame[: len(frame) // 2]).tree_
    other.save(folder / "other.json")
    merging = ["compose", saved, folder / "other.json", *to_file, folder / "composed.json"]
    yield "compose offline", merging, lambda: compose_trees([tree, other])

    for name, options in _JOINT.items():
        files = save(folder, "part", halves(table, options.get("partition", "horizontal")))
        frames = [pd.read_csv(file, dtype=str) for file in files]
        call = partial(fit_jointly, frames, **thresholds, **options)
        yield name, ["fit", *files, *out, *_flags(options)], call


def main() -> None:
    cells: dict[str, list[str]] = {}
    for shape in SHAPES.values():
        with TemporaryDirectory() as scratch:
            for feature, command, call in features(Path(scratch), shape):
                cell = "left out"
                if feature not in shape.left_out:
                    cell = f"{cctree(*command).seconds:.1f} / {seconds(call):.2f}"
                cells.setdefault(feature, []).append(cell)
    print(f"Seconds: command line / Python. `cctree --help`: {cctree('--help').seconds:.2f} s.\n")
    heading("Feature", *SHAPES)
    for feature, timings in cells.items():
        row(feature, *timings)


def _draft(path: Path) -> Schema:
    return settle_schema([draft_schema(read_table(path))])


def _flags(options: dict[str, Any]) -> list[object]:
    return [
        part
        for name, values in options.items()
        for value in (values if isinstance(values, list) else [values])
        for part in (f"--{name.replace('_column', '').replace('_', '-')}", value)
    ]
