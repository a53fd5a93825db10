"""One way in for every kind of table."""

import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from cctree.schema import Schema
from cctree.spelling import name_key
from cctree.tables.delimited import read_delimited
from cctree.tables.excel import read_workbook
from cctree.tables.layout import doubts
from cctree.tables.parquet import read_parquet
from cctree.tables.partitioned import read_dask_frame, read_folder
from cctree.tables.source import Request
from cctree.tables.table import Table
from protocols.errors import InputError

_WORKBOOKS, _PARQUET = (".xlsx", ".xlsm"), (".parquet", ".parq", ".pq")
_OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".numbers", ".zip", ".json", ".jsonl", ".arff")


def read_table(
    source: Any,
    *,
    schema: Schema | None = None,
    id_column: str | None = None,
    ignore: Iterable[str] = (),
    columns: Iterable[str] | None = None,
    separator: str | None = None,
) -> Table:
    """Read a file, a folder of Parquet files, a data frame or a 2-D array.

    With a schema, only the columns that it lists are read, and they take its spelling. `columns`
    narrows that further. `separator` is for a text file whose own cannot be told.
    """
    request = Request(
        schema,
        None if id_column is None else str(id_column),
        _names(ignore),
        None if columns is None else frozenset(map(name_key, _names(columns))),
    )
    if isinstance(source, str | os.PathLike):
        try:
            return _read_path(Path(source).expanduser(), request, separator)
        except OSError as error:
            raise InputError(f"{error.filename or source}: {error.strerror or error}.") from None
    if (dask := sys.modules.get("dask.dataframe")) and isinstance(source, dask.DataFrame):
        return read_dask_frame(source, request)
    from cctree.tables.frames import read_frame  # which imports pandas

    return read_frame(source, request)


def _names(names: Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(map(str, names))


def _read_path(path: Path, request: Request, separator: str | None) -> Table:
    sheet = None
    book, _, after = path.name.rpartition("#")
    if book.lower().endswith(_WORKBOOKS) and not path.exists():
        path, sheet = path.with_name(book), after
    suffix = path.suffix.lower()
    if path.is_dir():
        return read_folder(path, request)
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a pipe or a device. Save the table to a file first.")
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{path}: {suffix} files are not read. Save it as CSV, .xlsx or Parquet.")
    if suffix in _PARQUET:
        return read_parquet(path, request)
    if suffix in _WORKBOOKS:
        table = read_workbook(path, sheet, request)
    else:
        table = read_delimited(path, separator, request)
    return table if request.schema else replace(table, notes=(*table.notes, *doubts(table)))
