"""A table as read: each column as its distinct texts, and one small number for each cell."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from protocols.arrays import Integers, slices

_ROWS_AT_ONCE = 1 << 16  # local


@dataclass(frozen=True, eq=False)
class Column:
    """A column's distinct texts, and which of them each row holds."""

    texts: pa.StringArray  # distinct; some may occur in no row
    indices: Integers  # by row, into `texts`
    typed: bool = False  # the source held numbers or truth values, so the spelling is ours
    order: tuple[str, ...] = ()  # the categories of an ordered categorical, unused ones too

    def counts(self) -> Integers:
        """How many rows hold each text."""
        counts = np.zeros(len(self.texts), np.int64)
        for block in self._blocks():
            counts += np.bincount(self.indices[block], minlength=len(counts))
        return counts

    def spread(self, by_text: Integers, by_row: Integers) -> None:
        """Give each row the entry of its text."""
        for block in self._blocks():
            by_text.take(self.indices[block], out=by_row[block], mode="clip")  # "raise" buffers

    def _blocks(self) -> list[slice]:
        """NumPy widens indices to eight bytes each, which is quick while they fit in the cache."""
        return slices(len(self.indices), max(_ROWS_AT_ONCE, len(self.texts)))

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

    def pieces(self) -> Iterator["Table"]:
        """The rows in order, as tables in memory, one at a time."""
        if self.in_memory:
            yield self
        for partition in self.partitions:
            yield partition.compute()

    def place(self, row: int) -> str:
        """Where a user finds the row with this index."""
        return f"row {row + 1}" + (f" (line {self.line_of(row)})" if self.line_of else "")
