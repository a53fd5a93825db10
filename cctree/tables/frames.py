"""Data frames and two-dimensional arrays. Every row counts, so labels line up with rows."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cctree.spelling import name_key
from cctree.tables.cells import Cells, cell_text
from cctree.tables.source import Request, collect
from cctree.tables.table import Table
from protocols.errors import InputError


def as_frame(data: Any) -> pd.DataFrame | pa.Table:
    """Any library's frame comes through Arrow's interface, but pandas may hold what Arrow can't."""
    if isinstance(data, pd.DataFrame):
        return data
    with suppress(pa.ArrowInvalid):  # one column, not a table
        if hasattr(data, "__arrow_c_stream__"):
            return pa.table(data)
    # As objects, the cells of a list keep their types; NumPy would turn NaN into the text "nan".
    array = np.array(data, object) if isinstance(data, list | tuple) else np.asanyarray(data)
    if array.ndim != (1 if array.dtype.names else 2):
        raise InputError(
            "A table is a path, a data frame, or a dense 2-D array with rows of equal length; "
            f"this {type(data).__name__} is none of them. Reshape your data, or collect it."
        )
    return pd.DataFrame(array, dtype=object if array.dtype == object else None, copy=False)


def read_frame(data: Any, request: Request, origin: str | None = None) -> Table:
    """Columns match by name, unless they are numbered from 0, as an array's are."""
    frame = as_frame(data)
    origin = origin or ("the array" if isinstance(data, np.ndarray | list) else "the DataFrame")
    if not frame.shape[1]:
        raise InputError(f"{origin} has no columns. Give one column for each attribute.")
    if isinstance(frame, pa.Table):
        names = frame.column_names
        return collect(origin, names, lambda at: [(len(frame), frame.select(at).columns)], request)
    header, columns = list(map(cell_text, frame.columns)), [cells for _, cells in frame.items()]
    if frame.columns.equals(pd.RangeIndex(frame.shape[1])):
        header = request.numbered(origin, header)
    for level, name in enumerate(map(cell_text, frame.index.names)):
        if request.mentions(name) and name_key(name) not in map(name_key, header):
            header.append(name)
            columns.append(frame.index.get_level_values(level))
    rows = len(frame)
    return collect(origin, header, lambda at: [(rows, (_cells(columns[p]) for p in at))], request)


def _cells(column: Any) -> Cells:
    values = getattr(column.dtype, "categories", column)
    mixed = values.dtype == object and pd.api.types.infer_dtype(values) not in ("string", "boolean")
    if mixed and getattr(column.dtype, "ordered", False):  # such as 1, 2 and "3+"
        column, mixed = column.map(cell_text, na_action="ignore"), False
    if not mixed:
        with suppress(pa.ArrowException, TypeError):  # a type that Arrow lacks
            return pa.array(column, from_pandas=True)
    return column.astype(object).to_numpy(na_value=None).tolist()
