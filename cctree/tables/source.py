"""What each format offers, what the caller asks for, and the table that results."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from cctree.schema import MAX_ATTRIBUTES, Attribute, Schema
from cctree.spelling import listed, name_key, shown, tidy
from cctree.tables.cells import Cells, ColumnBuilder, as_ids
from cctree.tables.table import Column, Table
from protocols.errors import InputError

Batch = tuple[int, Iterable[Cells]]  # a number of rows, and their cells column by column


@dataclass(frozen=True)
class Source:
    """A table in any format, opened but not yet read."""

    origin: str
    header: Sequence[str]
    batches: Callable[[list[int]], Iterable[Batch]]  # of the columns at these positions
    numbered: bool = False  # there are no names, so `header` holds the columns' numbers
    line_of: Callable[[int], int] | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Request:
    """Which columns the caller wants."""

    schema: Schema | None = None
    id_column: str | None = None
    ignore: tuple[str, ...] = ()
    only: frozenset[str] | None = None  # the keys of the columns to read, if not all

    @cached_property
    def attributes(self) -> dict[str, Attribute]:
        """The schema's attributes, by the keys of their names."""
        return {name_key(attribute.name): attribute for attribute in self.schema or ()}

    @cached_property
    def set_aside(self) -> set[str]:
        """The keys of the columns that are not attributes."""
        return {name_key(name) for name in (*self.ignore, self.id_column) if name is not None}

    def names_in(self, row: Sequence[str]) -> int:
        """How many of the schema's attributes the row names."""
        return len(self.attributes.keys() & map(name_key, row))

    def mentions(self, name: str) -> bool:
        """Whether the caller has named this column, which makes a frame's index one."""
        return name_key(name) in {*self.attributes, *self.set_aside, *(self.only or ())}

    def wants(self, key: str) -> bool:
        """Whether to read this column as an attribute."""
        if key in self.set_aside or (self.only is not None and key not in self.only):
            return False
        return self.schema is None or key in self.attributes


def collect(source: Source, request: Request) -> Table:
    """Read the columns that the request asks for."""
    origin, header = source.origin, _header(source, request)
    keys = [name_key(name) for name in header]
    positions = [position for position, key in enumerate(keys) if request.wants(key)]
    id_positions = _id_positions(origin, header, request.id_column)
    _check_names(origin, [header[p] for p in positions + id_positions if header[p]])

    builders = [ColumnBuilder(request.attributes.get(keys[position])) for position in positions]
    rows, id_batches = 0, list[pa.StringArray]()
    adders = [*(builder.add for builder in builders), lambda ids: id_batches.append(as_ids(ids))]
    for count, batch in source.batches(positions + id_positions):
        rows += count
        for position, add, cells in zip(positions + id_positions, adders, batch, strict=False):
            try:
                add(cells)
            except (TypeError, ValueError, NotImplementedError):
                raise InputError(
                    f"{origin}: column {shown(header[position])} holds cells that are neither "
                    "text nor single values. Convert it. Or leave it out with `ignore`."
                ) from None

    columns = {}
    for position, builder in zip(positions, builders, strict=True):
        column, attribute = builder.finish(), request.attributes.get(keys[position])
        if attribute or header[position]:
            columns[attribute.name if attribute else header[position]] = column
        else:
            _check_unnamed(origin, position, column)
    ids = pa.chunked_array(id_batches, pa.string()).combine_chunks() if id_positions else None
    ignored = tuple(name for name in request.ignore if name_key(name) in keys)
    names, values = tuple(columns), tuple(columns.values())
    return Table(origin, rows, names, values, ids, ignored, source.line_of, notes=source.notes)


def _header(source: Source, request: Request) -> list[str]:
    """Numbered columns take the schema's names in order, skipping those that are set aside."""
    header = [tidy(name) for name in source.header]
    if not source.numbered or request.schema is None or request.names_in(header):
        return header
    unnamed = [position for position, name in enumerate(header) if name not in request.set_aside]
    if len(unnamed) != len(request.schema):
        raise InputError(
            f"{source.origin} has no header, so its {len(unnamed):,} columns must be the schema's "
            f"{len(request.schema):,} attributes, in order. Give `ignore` the number of any "
            f"other column; the first is {header[0]}."
        )
    for position, name in zip(unnamed, request.schema.names, strict=True):
        header[position] = name
    return header


def _id_positions(origin: str, header: list[str], id_column: str | None) -> list[int]:
    if id_column is None:
        return []
    positions = [p for p, name in enumerate(header) if name_key(name) == name_key(id_column)]
    if not positions:
        raise InputError(
            f"{origin} has no ID column {shown(id_column)}; its header is {listed(header, 12)}. "
            "Give `id_column` one of these."
        )
    return positions if id_column else positions[:1]


def _check_names(origin: str, names: list[str]) -> None:
    if len(names) > MAX_ATTRIBUTES + 1:
        raise InputError(
            f"{origin} has {len(names):,} columns, and a tree takes at most {MAX_ATTRIBUTES:,}. "
            "List the ones to use in a schema."
        )
    times = Counter(map(name_key, names))
    for name in names:
        if times[name_key(name)] > 1:
            raise InputError(
                f"{origin}: the column name {shown(name)} is repeated (letter case aside). "
                "Give each column its own name, in a header row above the data."
            )


def _check_unnamed(origin: str, position: int, column: Column) -> None:
    """Spreadsheets add empty columns, and pandas and R put row names first. Both can go."""
    counts = column.counts()
    empty = column.texts.take(np.flatnonzero(counts)[:2]).to_pylist() in ([], [""])
    if not empty and (position > 0 or counts.max() > 1):
        raise InputError(
            f"{origin}: column {position + 1} has values but no name. Name it in the header, "
            "and delete any title or row of group names above the header."
        )
