"""What a party brings to a run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from cctree.schema import Schema
from cctree.tables import Table, encode, open_counter
from cctree.tree.counting import RowCounter, Rows
from protocols.arrays import Integers

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class OwnRows:
    """One party's rows: as codes, attributes by rows, or behind a counter if they are too many."""

    rows: Integers | RowCounter
    ids: pa.Array | None = None
    id_column: str | None = None
    origin: str = ""
    keys: pa.Array | None = None  # vertical: the IDs as they are matched, if spelt otherwise
    attributes: Sequence[int] | None = None  # vertical: those that it holds; other codes are 0

    @classmethod
    def of(cls, table: Table, schema: Schema, id_column: str | None = None) -> Self:
        """The whole rows of a table."""
        rows = (encode if table.in_memory else open_counter)(table, schema, lenient=False)
        return cls(rows, table.ids, id_column, table.origin)

    @property
    def codes(self) -> Integers | None:
        """None if the rows are not in memory."""
        return self.rows if isinstance(self.rows, np.ndarray) else None

    def counter(self, schema: Schema) -> RowCounter:
        """Counts the rows, wherever they are."""
        return Rows(schema, self.rows) if isinstance(self.rows, np.ndarray) else self.rows
