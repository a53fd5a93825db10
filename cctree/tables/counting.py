"""Counting a table's values for a draft, and its rows for a tree, in memory or on Dask."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from cctree.drafting.draft import Draft, DraftColumn, stacked
from cctree.drafting.tally import Tally
from cctree.schema import MAX_VALUES, Attribute, Edge, Schema
from cctree.spelling import name_key
from cctree.tables.codes import encode, encoder
from cctree.tables.partitioned import load_dask, task
from cctree.tables.table import Table
from cctree.tree.counting import RowCounter, Rows
from cctree.tree.growth import Level
from protocols.arrays import Integers

CACHED_CELLS = 1 << 29  # without a cluster, a larger table is read again for each level
_FAN_IN = 8


def draft_schema(table: Table, bins: Mapping[str, Iterable[Edge]] | None = None) -> Draft:
    """Count each column's values. `bins` chooses the edges for columns of amounts or dates."""
    chosen = {name_key(name): Attribute.binned(name, edges) for name, edges in (bins or {}).items()}
    if table.in_memory:
        return _draft(chosen, table)
    return replace(_reduce(table.partitions, partial(_draft, chosen), stacked), origin=table.origin)


def _draft(chosen: Mapping[str, Attribute], table: Table) -> Draft:
    columns = []
    for name, column in zip(table.names, table.columns, strict=True):
        given = chosen.get(name_key(name))
        if not given and 0 < len(column.order) < MAX_VALUES:
            given = Attribute(name, column.order, ordered=True)
        columns.append(DraftColumn(name, Tally.of(column.texts, column.counts()), given))
    return Draft(table.origin, len(table), tuple(columns))


def open_counter(table: Table, schema: Schema, *, lenient: bool = True) -> RowCounter:
    """Check every row against the schema now, so that a joint run does not fail half way.

    `lenient` is as in `encode`: a value that was rare in each of several drafted tables need not be
    under 10 rows once they are pooled.
    """
    if table.in_memory:
        return Rows(schema, encode(table, schema, lenient=lenient))
    dask, encode_piece = load_dask(), encoder(table, schema, lenient=lenient)
    codes = [task(encode_piece, partition) for partition in table.partitions]
    on_cluster = hasattr(dask.base.get_scheduler(), "__self__")  # the `get` method of a Client
    if on_cluster or len(table) * len(schema) <= CACHED_CELLS:
        codes = dask.persist(*codes)  # a cluster's workers spill to disk
    return _PartitionCounter(codes, _reduce(codes, lambda part: part.shape[1], sum))


class _PartitionCounter:
    """Tasks keep no state, so Dask may move or repeat them: each walks down from the root."""

    def __init__(self, codes: Sequence[Any], rows: int) -> None:
        self._codes, self._rows, self._levels = codes, rows, list[Level]()

    def __len__(self) -> int:
        return self._rows

    def histograms(self, level: Level) -> Integers:
        self._levels[level.depth :] = [level]
        return self.sum_over(partial(_histograms, tuple(self._levels)))

    def sum_over(self, count: Callable[[Integers], Integers]) -> Integers:
        return _reduce(self._codes, count, sum)


def _histograms(levels: Sequence[Level], codes: Integers) -> Integers:
    rows = Rows(levels[0].schema, codes)
    for level in levels[:-1]:
        rows.descend(level)
    return rows.histograms(levels[-1])


def _reduce[T](
    parts: Sequence[Any], function: Callable[[Any], T], combine: Callable[..., Any]
) -> T:
    """Combine a few results at a time, so that they are never all in memory."""
    results = [task(function, part) for part in parts]
    while len(results) > 1:
        starts = range(0, len(results), _FAN_IN)
        results = [task(combine, results[start : start + _FAN_IN]) for start in starts]
    return results[0].compute()
