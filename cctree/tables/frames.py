"""pandas DataFrames and two-dimensional arrays. Every row counts, so labels line up with rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cctree.spelling import name_key
from cctree.tables.cells import cell_text
from cctree.tables.source import Batch, Request, Source, converting
from protocols.errors import InputError


def open_frame(frame: Any, request: Request, origin: str | None = None) -> Source:
    if not isinstance(frame, pd.DataFrame):
        frame, origin = _as_frame(frame), "the array"
    origin = origin or "the DataFrame"
    numbered = frame.columns.equals(pd.RangeIndex(frame.shape[1]))
    header = [cell_text(name) for name in frame.columns]
    index_name = cell_text(frame.index.name)
    id_in_index = request.id_column and name_key(request.id_column) == name_key(index_name)
    if id_in_index and name_key(index_name) not in map(name_key, header):
        header.append(index_name)
    if not header:
        raise InputError(f"{origin} has no columns. Give one column for each attribute.")

    def column(position: int) -> pa.Array:
        with converting(origin, header[position]):
            return _cells(frame.iloc[:, position] if position < frame.shape[1] else frame.index)

    def batches(positions: list[int]) -> Iterator[Batch]:
        yield len(frame), [column(position) for position in positions]

    return Source(origin, header, batches, numbered)


def _as_frame(data: Any) -> pd.DataFrame:
    # As objects, the cells of a list keep their types; NumPy would turn NaN into the text "nan".
    array = np.array(data, object) if isinstance(data, list | tuple) else np.asarray(data)
    if array.ndim != 2:
        raise InputError(
            "A table is a path, a DataFrame, or a dense 2-D array with rows of equal length; "
            f"this {type(data).__name__} is none of them."
        )
    return pd.DataFrame(data if np.ma.isMaskedArray(data) else array, copy=False)


def _cells(column: Any) -> pa.Array:
    try:
        if column.dtype != object or pd.api.types.infer_dtype(column) in ("string", "boolean"):
            cells = pa.array(column, from_pandas=True)
            kind = cells.type.value_type if pa.types.is_dictionary(cells.type) else cells.type
            if not isinstance(kind, pa.BaseExtensionType):  # such as periods and intervals
                return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    except pa.ArrowException:  # a type that Arrow lacks, or a categorical of several types
        pass
    pairs = zip(column, column.isna(), strict=True)
    return pa.array(["" if missing else cell_text(cell) for cell, missing in pairs], pa.string())
