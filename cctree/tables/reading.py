"""One way in for every kind of table."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from cctree.schema import Schema
from cctree.spelling import name_key
from cctree.tables import excel, parquet
from cctree.tables.delimited import open_delimited
from cctree.tables.layout import refuse_stray_rows
from cctree.tables.partitioned import read_dask_frame, read_folder
from cctree.tables.source import Request, collect
from cctree.tables.table import Table
from protocols.errors import InputError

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
    """Read a path, a pandas or Dask DataFrame, a 2-D array or a folder of Parquet files.

    With a schema, only the columns that it lists are read, and they take its spelling.
    """
    request = Request(
        schema,
        None if id_column is None else str(id_column),
        _names(ignore),
        None if columns is None else frozenset(map(name_key, _names(columns))),
        "\t" if separator in ("tab", "\\t") else separator,
    )
    if isinstance(source, str | os.PathLike):
        try:
            return _read_path(Path(source).expanduser(), request)
        except OSError as error:
            raise InputError(f"{error.filename or source}: {error.strerror or error}.") from None
    if (dask := sys.modules.get("dask.dataframe")) and isinstance(source, dask.DataFrame):
        return read_dask_frame(source, request)
    from cctree.tables.frames import open_frame

    return collect(open_frame(source, request), request)


def _names(names: Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(map(str, names))


def _read_path(path: Path, request: Request) -> Table:
    sheet = None
    book, _, after = path.name.rpartition("#")
    if book.lower().endswith(excel.SUFFIXES) and not path.exists():
        path, sheet = path.with_name(book), after
    suffix = path.suffix.lower()
    if path.is_dir():
        return read_folder(path, request)
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a pipe or a device. Save the table to a file first.")
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{path}: {suffix} files are not read. Save it as CSV, .xlsx or Parquet.")
    if suffix in parquet.SUFFIXES:
        return collect(parquet.open_parquet(path), request)
    if suffix in excel.SUFFIXES:
        table = collect(excel.open_workbook(path, sheet, request), request)
    else:
        table = collect(open_delimited(path, request), request)
    if request.schema is None:
        refuse_stray_rows(table)
    return table
