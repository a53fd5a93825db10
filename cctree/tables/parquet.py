"""Parquet files, whole or a few row groups at a time."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from cctree.tables.source import Batch, Source
from protocols.errors import InputError

SUFFIXES = (".parquet", ".parq", ".pq")
_CELLS_AT_ONCE = 1 << 22
_PANDAS_INDEXES = ("__index_level_", "__null_dask_index__")


def open_parquet(
    path: Path, groups: range | None = None, constants: Mapping[str, str] | None = None
) -> Source:
    """`constants` are further columns, each with one value: those that a folder's name holds."""
    with _opened(path) as file:
        stored = [name for name in file.schema_arrow.names if not name.startswith(_PANDAS_INDEXES)]
        texts = [field.name for field in file.schema_arrow if _is_text(field.type)]
        groups = range(file.num_row_groups) if groups is None else groups
        whole = len(groups) in (0, file.num_row_groups)
    extra = {name: value for name, value in (constants or {}).items() if name not in stored}
    header = [*stored, *extra]

    def batches(positions: list[int]) -> Iterator[Batch]:
        if not groups:
            return
        names = [header[position] for position in positions]
        read = [name for name in names if name not in extra]
        with _opened(path, read_dictionary=texts) as file:
            for batch in file.iter_batches(1 + _CELLS_AT_ONCE // len(header), groups, read):
                rows = batch.num_rows
                yield rows, [pa.repeat(extra[n], rows) if n in extra else batch[n] for n in names]

    return Source(str(path) if whole else f"{path} from row group {groups[0]} on", header, batches)


def group_sizes(path: Path) -> list[int]:
    """How many rows each row group has."""
    with _opened(path) as file:
        return [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string())


@contextmanager
def _opened(path: Path, read_dictionary: list[str] | None = None) -> Iterator[pq.ParquetFile]:
    with path.open("rb") as stream:
        try:
            yield pq.ParquetFile(stream, read_dictionary=read_dictionary)
        except (pa.ArrowException, OSError):
            raise InputError(
                f"{path} is damaged or is not a Parquet file. Write it again; "
                "a folder given as a table must hold only Parquet files."
            ) from None
