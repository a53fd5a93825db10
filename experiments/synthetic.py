"""Made-up tables, and the files that hold a table's parts."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from cctree.schema import Schema
from experiments.datasets import Dataset


def latent_classes(
    rows: int, widths: Sequence[int], seed: int = 0, kinds: int = 12, blur: float = 0.3
) -> Dataset:
    """A cell has the value of its row's class or, with the chance `blur`, any value."""
    rng = np.random.default_rng(seed)
    classes = rng.integers(kinds, size=rows, dtype=np.uint8)
    codes = np.empty((len(widths), rows), np.min_scalar_type(max(widths)))
    for column, width in zip(codes, widths, strict=True):
        typical = rng.integers(width, size=kinds, dtype=codes.dtype)[classes]
        anything = rng.integers(width, size=rows, dtype=codes.dtype)
        column[:] = np.where(rng.random(rows, np.float32) < blur, anything, typical)
    return Dataset(f"{rows:,} x {len(widths)}", lettered(widths), codes, classes)


def lettered(widths: Sequence[int]) -> Schema:
    """Values are numbered so that they sort in the schema's order."""
    values = [[f"v{v:0{len(str(width - 1))}}" for v in range(width)] for width in widths]
    return Schema.of({f"a{j}": listed for j, listed in enumerate(values)})


def write_parts(data: Dataset, folder: Path, parts: int = 2, vertical: bool = False) -> list[Path]:
    """CSV files with even shares of the rows; or of the columns, each with a column `id`."""
    pairs = zip(data.schema, data.codes, strict=True)
    table = pa.table({a.name: pa.DictionaryArray.from_arrays(c, a.values) for a, c in pairs})
    folder.mkdir(exist_ok=True)
    files = [folder / f"part{index}.csv" for index in range(parts)]
    for index, file in enumerate(files):
        start, stop = (table.shape[vertical] * edge // parts for edge in (index, index + 1))
        part = table.select(range(start, stop)) if vertical else table[start:stop]
        if vertical:
            part = part.append_column("id", pa.array(np.arange(len(data))))
        pyarrow.csv.write_csv(part, file, pyarrow.csv.WriteOptions(quoting_style="none"))
    return files
