"""A table as read: each column as its distinct texts, and one small number for each cell."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from protocols.arrays import Integers

_FEW_TEXTS = 16  # a pass of comparisons for each is faster than one of `bincount`


@dataclass(frozen=True, eq=False)
class Column:
    """A column's distinct texts, and which of them each row holds."""

    texts: pa.StringArray  # distinct; some may occur in no row
    indices: Integers  # by row, into `texts`
    typed: bool = False  # the source held numbers or truth values, so the spelling is ours
    order: tuple[str, ...] = ()  # the categories of an ordered categorical, unused ones too

    def counts(self) -> Integers:
        """How many rows hold each text."""
        if len(self.texts) > _FEW_TEXTS:
            return np.bincount(self.indices, minlength=len(self.texts))
        return np.array([np.count_nonzero(self.indices == n) for n in range(len(self.texts))], int)

    def text(self, row: int) -> str:
        """One row's cell."""
        return self.texts[int(self.indices[row])].as_py()


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """What `read_table` gives: columns in memory, or else partitions that Dask reads."""

    origin: str  # for messages
    rows: int
    names: tuple[str, ...]
    columns: tuple[Column, ...] = ()
    ids: pa.StringArray | None = None
    ignored: tuple[str, ...] = ()  # the names to ignore that it did hold
    line_of: Callable[[int], int] | None = None  # where a row starts in a text file
    partitions: tuple[Any, ...] = ()  # Dask's delayed tables, in place of `columns` and `ids`
    notes: tuple[str, ...] = ()  # what its owner should know about how it was read

    def __len__(self) -> int:
        return self.rows

    def __repr__(self) -> str:
        return f"<Table of {self.rows:,} rows and {len(self.names):,} columns from {self.origin}>"

    @property
    def in_memory(self) -> bool:
        """Whether `columns` and `ids` hold the rows."""
        return not self.partitions

    def pieces(self) -> Iterator[Table]:
        """The rows in order, as tables in memory, one at a time."""
        if self.in_memory:
            yield self
        for partition in self.partitions:
            yield partition.compute()

    def place(self, row: int) -> str:
        """Where a user finds the row with this index."""
        return f"row {row + 1}" + (f" (line {self.line_of(row)})" if self.line_of else "")


def look_up(entries: Integers, indices: Integers) -> Integers:
    """`entries[indices]`. On single bytes, `translate` is several times as fast as NumPy."""
    if entries.dtype == indices.dtype == np.uint8:
        table = entries[:256].tobytes().ljust(256)
        return np.frombuffer(indices.tobytes().translate(table), np.uint8)
    return entries[indices]
