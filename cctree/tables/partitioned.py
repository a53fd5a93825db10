"""Tables larger than memory: Dask reads each partition with the code for small ones."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from cctree.tables.parquet import pieces_of, read_parquet
from cctree.tables.source import Request
from cctree.tables.table import Table
from protocols.errors import InputError

PARTITION_ROWS = 1 << 20


def read_folder(folder: Path, request: Request) -> Table:
    """A table whose partitions are row groups of the folder's Parquet files."""
    pieces = list(pieces_of(folder, PARTITION_ROWS))
    tasks = [task(partial(read_parquet, path, request, run, up)) for path, _, run, up in pieces]
    head = read_parquet(pieces[0][0], request, range(0), pieces[0][-1])
    return _partitioned(head, str(folder), sum(piece[1] for piece in pieces), tasks)


def read_dask_frame(frame: Any, request: Request) -> Table:
    """A table whose partitions are the frame's."""
    from cctree.tables.frames import read_frame

    origin = "the Dask DataFrame"
    tasks = [
        task(partial(read_frame, request=request, origin=f"partition {n} of {origin}"), piece)
        for n, piece in enumerate(frame.to_delayed())
    ]
    return _partitioned(read_frame(frame._meta, request, origin), origin, len(frame), tasks)


def _partitioned(head: Table, origin: str, rows: int, partitions: list[Any]) -> Table:
    return replace(head, origin=origin, rows=rows, columns=(), ids=None, partitions=(*partitions,))


def task(function: Callable[..., Any], *inputs: Any) -> Any:
    """A call that Dask will make later."""
    return load_dask().delayed(function, pure=False, traverse=False)(*inputs)


def load_dask() -> Any:
    """Dask, connected to the scheduler that its configuration names, if any."""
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
    except OSError, ValueError:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start it, or unset DASK_SCHEDULER_ADDRESS."
        ) from None
