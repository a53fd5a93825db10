"""Which columns the caller asks for, and collecting them from any format into a table."""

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
Batches = Callable[[list[int]], Iterable[Batch]]  # of the columns at these positions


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
        named = (self.only is None or key in self.only) and key not in self.set_aside
        return named and (self.schema is None or key in self.attributes)

    def numbered(self, origin: str, numbers: Iterable[object]) -> list[str]:
        """Numbered columns take the schema's names in order, skipping those that are set aside."""
        header = list(map(str, numbers))
        if self.schema is None or self.names_in(header):
            return header
        if len(used := [n for n in header if n not in self.set_aside]) != len(self.schema):
            raise InputError(
                f"{origin} has no header, so its {len(used):,} columns must be the schema's "
                f"{len(self.schema):,} attributes, in order. Give `ignore` the number of any "
                f"other column; the first is {header[0]}."
            )
        names = dict(zip(used, self.schema.names, strict=True))
        return [names.get(number, number) for number in header]


def collect(origin: str, header: Sequence[str], batches: Batches, request: Request) -> Table:
    """Read the columns that the request asks for."""
    header, keys = list(map(tidy, header)), list(map(name_key, header))
    builders = {
        p: ColumnBuilder(request.attributes.get(k)) for p, k in enumerate(keys) if request.wants(k)
    }
    rows, id_batches = 0, list[pa.StringArray]()
    adders = {position: builder.add for position, builder in builders.items()}
    if (id_column := request.id_column) is not None:
        if name_key(id_column) not in keys:
            raise InputError(
                f"{origin} has no ID column {shown(id_column)}; its header is "
                f"{listed(header, 12)}. Give `id_column` one of these."
            )
        adders[keys.index(name_key(id_column))] = lambda cells: id_batches.append(as_ids(cells))
    _check_names(origin, [header[p] for p in adders if header[p]], Counter(keys))
    for count, batch in batches(list(adders)):
        rows += count
        for (position, add), cells in zip(adders.items(), batch, strict=True):
            try:
                add(cells)
            except TypeError, ValueError, NotImplementedError:
                raise InputError(
                    f"{origin}: column {shown(header[position])} holds cells that are neither "
                    "text nor single values. Convert it. Or leave it out with `ignore`."
                ) from None
    columns = {}
    for position, builder in builders.items():
        if builder.attribute or header[position]:
            columns[getattr(builder.attribute, "name", header[position])] = builder.finish()
        else:
            _check_unnamed(origin, position, builder.finish())
    ids = None if id_column is None else pa.chunked_array(id_batches, pa.string()).combine_chunks()
    ignored = tuple(name for name in request.ignore if name_key(name) in keys)
    return Table(origin, rows, tuple(columns), tuple(columns.values()), ids, ignored)


def _check_names(origin: str, names: list[str], times: Counter[str]) -> None:
    if len(names) > MAX_ATTRIBUTES + 1:
        raise InputError(
            f"{origin} has {len(names):,} columns, and a tree takes at most {MAX_ATTRIBUTES:,}. "
            "List the ones to use in a schema."
        )
    if repeated := [name for name in names if times[name_key(name)] > 1]:
        raise InputError(
            f"{origin}: the column name {shown(repeated[0])} is repeated (letter case aside). "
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
