"""Parquet files, whole or a few row groups at a time, and folders of them."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from cctree.tables.cells import cell_text
from cctree.tables.source import Batch, Request, Source, collect
from cctree.tables.table import Table
from protocols.errors import InputError

SUFFIXES = (".parquet", ".parq", ".pq")  # local
_CELLS_AT_ONCE = 1 << 22  # local
_PANDAS_TEXT = ("unicode", "object", "categorical")  # local
_SPELLINGS: dict[str, Callable[[str], Any]] = {  # local
    r"true|false|-?\d+\.0": json.loads,
    r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?(Z|[+-][\d:]+)?": datetime.fromisoformat,
}
# These formats keep deleted rows in their Parquet files, and a log of which rows are live.
_LOGS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi", "metadata/snap-*.avro": "Iceberg"}  # local


def read_parquet(
    path: Path, request: Request, groups: range | None = None, constants: Mapping[str, str] = {}
) -> Table:
    """`constants` are further columns, each with one value: those that a folder's name holds."""
    with _opened(path) as file:
        stored, metadata = file.schema_arrow, file.metadata
    pandas = stored.pandas_metadata or {}
    words = {c["name"] for c in pandas.get("columns", ()) if c["pandas_type"] in _PANDAS_TEXT}
    indexes = pandas.get("index_columns", ())
    header = [name for name in stored.names if name not in indexes or request.mentions(name)]
    extra = {n: _partition_value(v, n in words) for n, v in constants.items() if n not in header}
    for index in indexes:  # pandas stores an index of evenly spaced numbers as its two ends
        if isinstance(index, dict) and request.mentions(name := cell_text(index["name"])):
            numbers = np.arange(index["start"], index["stop"], index["step"])
            if len(numbers) == metadata.num_rows and name not in header:
                extra[name] = pa.array(numbers)
    header += extra
    groups = range(metadata.num_row_groups) if groups is None else groups
    texts = [field.name for field in stored if field.type in (pa.string(), pa.large_string())]

    def batches(positions: list[int]) -> Iterator[Batch]:
        names = [header[position] for position in positions]
        start = sum(metadata.row_group(group).num_rows for group in range(groups.start))
        with _opened(path, texts) as file:
            read = [name for name in names if name not in extra]
            size = 1 + _CELLS_AT_ONCE // (1 + len(read))
            for batch in file.iter_batches(size, groups, read) if groups else ():
                rows = batch.num_rows
                yield rows, [batch[n] if n in read else _cut(extra[n], start, rows) for n in names]
                start += rows

    origin = f"{path} from row group {groups.start} on" if groups.start else str(path)
    return collect(Source(origin, header, batches), request)


def files_in(folder: Path) -> list[tuple[Path, dict[str, str]]]:
    """A dataset's files in order, each with the values in folder names such as `site=north`."""
    from pyarrow import dataset

    root = folder.resolve()
    names = sorted(dataset.dataset(root, pa.schema([])).files, key=_in_numeric_order)
    _check_folder(root, list(map(Path, names)))
    files = []
    for path in map(Path, names):
        below = path.relative_to(root).parent
        keys = [unquote(part.partition("=")[0]) for part in below.parts if "=" in part]
        hive = dataset.HivePartitioning(pa.schema(dict.fromkeys(keys, pa.string())))  # keeps 007
        files.append((path, dataset.get_partition_keys(hive.parse(f"/{below}/"))))
    return files


def row_groups(path: Path, size: int) -> tuple[int, list[range]]:
    """A file's number of rows, and its row groups in runs of about `size` rows."""
    with _opened(path) as file:
        rows, groups = file.metadata.num_rows, range(file.num_row_groups)
    step = max(1, size * len(groups) // max(1, rows))
    return rows, [groups[start : start + step] for start in groups[::step]] or [groups]


def _check_folder(folder: Path, files: list[Path]) -> None:
    if not files:
        raise InputError(f"The folder {folder} holds no Parquet files. Give a table's own path.")
    if len({path.resolve() for path in files}) < len(files):
        raise InputError(f"Links in {folder} lead to one file twice. Remove one of them.")
    for parent in {parent for path in files for parent in path.parents}:
        if formats := [name for log, name in _LOGS.items() if any(parent.glob(log))]:
            raise InputError(
                f"{parent} is a table of {formats[0]}, whose files keep deleted rows. "
                "Export its rows as plain Parquet."
            )
        if parent.is_relative_to(folder):
            for entry in parent.glob("[!._]*"):
                entry.stat()  # raises for a broken link, which Arrow passes over


def _in_numeric_order(name: str) -> list[Any]:
    """So that part.2 comes before part.10."""
    return [int(part) if n % 2 else part for n, part in enumerate(re.split("([0-9]+)", name))]


def _partition_value(text: str | None, is_text: bool) -> pa.Scalar:
    """A folder's name spells truth values, whole floats and times otherwise than a cell does."""
    for pattern, parse in _SPELLINGS.items():
        if text and not is_text and re.fullmatch(pattern, text):
            return pa.scalar(parse(text))
    return pa.scalar(text, pa.string())


def _cut(cells: pa.Scalar | pa.Array, start: int, rows: int) -> pa.Array:
    return pa.repeat(cells, rows) if isinstance(cells, pa.Scalar) else cells.slice(start, rows)


@contextmanager
def _opened(path: Path, read_dictionary: list[str] | None = None) -> Iterator[Any]:
    import pandas.core.arrays.arrow.extension_types  # noqa: F401  (periods and intervals)
    from pyarrow.parquet import ParquetFile

    with path.open("rb") as stream:
        try:
            yield ParquetFile(stream, read_dictionary=read_dictionary)
        except (pa.ArrowException, OSError):
            raise InputError(
                f"{path} is damaged or is not a Parquet file. Write it again; "
                "a folder given as a table must hold only Parquet files."
            ) from None
