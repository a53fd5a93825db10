"""Parquet files, whole or a few row groups at a time, and folders of them."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from cctree.tables.cells import cell_text
from cctree.tables.source import Batch, Request, collect
from cctree.tables.table import Table
from protocols.errors import InputError

_CELLS_AT_ONCE = 1 << 22
# These formats keep deleted rows in their Parquet files, and a log of which rows are live.
_LOGS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi", "metadata/snap-*.avro": "Iceberg"}


def read_parquet(
    path: Path, request: Request, groups: range | None = None, folders: tuple[str, ...] = ()
) -> Table:
    """Each of the `folders` that is named like `site=north` gives a column with that one value."""
    with _opened(path) as file:
        stored, metadata = file.schema_arrow, file.metadata
    pandas = stored.pandas_metadata or {}
    types = {column["name"]: column["pandas_type"] for column in pandas.get("columns", ())}
    indexes = pandas.get("index_columns", ())
    pairs = (map(unquote, folder.split("=", 1)) for folder in folders if "=" in folder)
    extra = {name: _folder_value(text, types.get(name)) for name, text in pairs}
    for index in indexes:  # pandas stores an index of evenly spaced numbers as its two ends
        if isinstance(index, dict) and request.mentions(name := cell_text(index["name"])):
            numbers = range(index["start"], index["stop"], index["step"])
            extra |= {name: numbers} if len(numbers) == metadata.num_rows else {}
    own = [name for name in stored.names if name not in indexes or request.mentions(name)]
    header = own + [name for name in extra if name not in own]
    groups = range(metadata.num_row_groups) if groups is None else groups

    def batches(positions: list[int]) -> Iterator[Batch]:
        names = [header[position] for position in positions]
        read = [name for name in names if name in own]
        texts = [field.name for field in stored if field.type in (pa.string(), pa.large_string())]
        start = sum(metadata.row_group(group).num_rows for group in range(groups.start))
        with _opened(path, texts) as file:
            for batch in file.iter_batches(_CELLS_AT_ONCE // (1 + len(read)), groups, read):
                rows = batch.num_rows
                yield rows, [batch[n] if n in read else _cut(extra[n], start, rows) for n in names]
                start += rows

    origin = f"{path} from row group {groups.start} on" if groups.start else str(path)
    return collect(origin, header, batches if groups else lambda positions: (), request)


def pieces_of(folder: Path, size: int) -> Iterator[tuple[Path, int, range, tuple[str, ...]]]:
    """A dataset in order, about `size` rows at a time: the file, rows, row groups and folders."""
    from pyarrow.dataset import dataset

    root = folder.resolve()
    files = list(map(Path, sorted(dataset(root, pa.schema([])).files, key=_in_numeric_order)))
    _check_folder(root, files)
    for path in files:
        with _opened(path) as file:
            rows = [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
        step = max(1, size * len(rows) // max(1, sum(rows)))
        for start in range(0, len(rows) or 1, step):
            run = slice(start, start + step)
            yield path, sum(rows[run]), range(len(rows))[run], path.relative_to(root).parent.parts


def _check_folder(folder: Path, files: list[Path]) -> None:
    if not files:
        raise InputError(f"The folder {folder} holds no Parquet files. Give a table's own path.")
    if len({path.resolve() for path in files}) < len(files):
        raise InputError(f"Links in {folder} lead to one file twice. Remove one of them.")
    for parent in {parent for path in files for parent in path.parents}:
        if kinds := [name for log, name in _LOGS.items() if any(parent.glob(log))]:
            raise InputError(f"{parent} is a table of {kinds[0]}. Export it as plain Parquet.")
        for entry in parent.glob("[!._]*") if parent.is_relative_to(folder) else ():
            entry.stat()  # raises for a broken link, which Arrow passes over


def _in_numeric_order(name: str) -> list[Any]:
    """So that part.2 comes before part.10."""
    return [int(part) if n % 2 else part for n, part in enumerate(re.split("([0-9]+)", name))]


def _folder_value(text: str, pandas_type: str | None) -> Any:
    """A folder's name spells truth values, whole floats and times otherwise than a cell does."""
    if pandas_type not in ("unicode", "object", "categorical"):
        if re.fullmatch(r"true|false|-?(0|[1-9]\d*)\.0", text):
            return json.loads(text)
        if re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?(Z|[+-][\d:]+)?", text):
            return datetime.fromisoformat(text)
    return "" if text == "__HIVE_DEFAULT_PARTITION__" else text


def _cut(cells: Any, start: int, rows: int) -> pa.Array:
    return pa.array(cells[start:][:rows]) if isinstance(cells, range) else pa.repeat(cells, rows)


@contextmanager
def _opened(path: Path, read_dictionary: list[str] | None = None) -> Iterator[Any]:
    import pandas.core.arrays.arrow.extension_types  # noqa: F401  (periods and intervals)
    from pyarrow.parquet import ParquetFile

    with path.open("rb") as stream:
        try:
            yield ParquetFile(stream, read_dictionary=read_dictionary)
        except pa.ArrowException, OSError:
            raise InputError(f"{path} is damaged or is not a Parquet file.") from None
