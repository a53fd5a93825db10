"""Tables larger than memory: Dask reads and counts each partition with the code for small ones.

Tasks run on the current `distributed.Client`, or on the scheduler that Dask's configuration names,
or else on local threads.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial, reduce
from pathlib import Path
from typing import Any, TypeVar

from cctree.schema import Schema
from cctree.tables.codes import encode, encoder
from cctree.tables.parquet import files_in, read_parquet, row_groups
from cctree.tables.source import Request, collect
from cctree.tables.table import Table
from cctree.tree.counting import RowCounter, Rows
from cctree.tree.growth import Level
from protocols.arrays import Integers
from protocols.errors import InputError

PARTITION_ROWS = 1 << 20  # local
CACHED_CELLS = 1 << 29  # local: without a cluster, a larger table is read again for each level
_FAN_IN = 8  # local

T = TypeVar("T")


def read_folder(folder: Path, request: Request) -> Table:
    """A table whose partitions are row groups of the folder's Parquet files."""
    rows, tasks, files = 0, [], files_in(folder)
    for path, constants in files:
        count, runs = row_groups(path, PARTITION_ROWS)
        rows += count
        tasks += [_task(partial(read_parquet, path, request, run, constants)) for run in runs]
    path, constants = files[0]
    return _partitioned(read_parquet(path, request, range(0), constants), str(folder), rows, tasks)


def read_dask_frame(frame: Any, request: Request) -> Table:
    """A table whose partitions are the frame's."""
    origin = "the Dask DataFrame"
    partitions = [
        _task(partial(_read_frame, request, f"partition {number} of {origin}"), piece)
        for number, piece in enumerate(frame.to_delayed())
    ]
    return _partitioned(_read_frame(request, origin, frame._meta), origin, len(frame), partitions)


def open_counter(table: Table, schema: Schema) -> RowCounter:
    """Check every row against the schema now, so that a joint run does not fail half way."""
    if table.in_memory:
        return Rows(schema, encode(table, schema))
    encode_piece = encoder(table, schema)
    codes = [_task(encode_piece, partition) for partition in table.partitions]
    if _on_cluster() or len(table) * len(schema) <= CACHED_CELLS:
        codes = _dask().persist(*codes)  # a cluster's workers spill to disk
    return _PartitionCounter(codes, over_partitions(codes, _row_count, _total))


def over_partitions(
    partitions: Sequence[Any], function: Callable[[Any], T], combine: Callable[[Sequence[T]], T]
) -> T:
    """Combine a few results at a time, so that they are never all in memory."""
    results = [_task(function, partition) for partition in partitions]
    while len(results) > 1:
        starts = range(0, len(results), _FAN_IN)
        results = [_task(combine, results[start : start + _FAN_IN]) for start in starts]
    return results[0].compute()


class _PartitionCounter:
    """Tasks keep no state, so Dask may move or repeat them: each walks down from the root."""

    def __init__(self, codes: Sequence[Any], rows: int) -> None:
        self._codes = codes
        self._rows = rows
        self._levels: list[Level] = []

    def __len__(self) -> int:
        return self._rows

    def histograms(self, level: Level) -> Integers:
        self._levels[level.depth :] = [level]
        return self.sum_over(partial(_histograms, tuple(self._levels)))

    def sum_over(self, count: Callable[[Integers], Integers]) -> Integers:
        return over_partitions(self._codes, count, _total)


def _histograms(levels: Sequence[Level], codes: Integers) -> Integers:
    rows = Rows(levels[0].schema, codes)
    for level in levels[:-1]:
        rows.descend(level)
    return rows.histograms(levels[-1])


def _total(terms: Sequence[Any]) -> Any:
    return reduce(operator.add, terms)


def _row_count(codes: Integers) -> int:
    return int(codes.shape[1])


def _partitioned(head: Table, origin: str, rows: int, partitions: list[Any]) -> Table:
    return replace(head, origin=origin, rows=rows, columns=(), ids=None, partitions=(*partitions,))


def _read_frame(request: Request, origin: str, frame: Any) -> Table:
    from cctree.tables.frames import open_frame

    return collect(open_frame(frame, request, origin), request)


def _task(function: Callable[..., Any], *inputs: Any) -> Any:
    return _dask().delayed(function, pure=False, traverse=False)(*inputs)


def _on_cluster() -> bool:
    return hasattr(_dask().base.get_scheduler(), "__self__")  # the `get` method of a Client


def _dask() -> Any:
    try:
        import dask
    except ImportError:
        raise InputError(
            "A folder of Parquet files is counted by Dask. Install cctree with its dask extra."
        ) from None
    if address := dask.config.get("scheduler-address", None):
        _client(address)
    return dask


@cache
def _client(address: str) -> Any:
    """Dask sends work to the newest client, for as long as it is kept."""
    from distributed import Client

    try:
        return Client(address)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {address}. Start it, or unset DASK_SCHEDULER_ADDRESS."
        ) from None
