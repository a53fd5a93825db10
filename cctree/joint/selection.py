"""Which columns of a user's tables are clustered, and the schema that follows from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cctree.schema import Schema
from cctree.spelling import listed
from cctree.tables import Draft, Table, draft_schema, read_table, settle_schema
from cctree.tables.review import overlap_notes
from protocols.errors import InputError


@dataclass(frozen=True)
class Survey:
    """What a table's process tells the user's own, so that it can settle the plan. No rows."""

    rows: int
    names: tuple[str, ...]
    ignored: tuple[str, ...]
    notes: tuple[str, ...]
    draft: Draft | None


@dataclass(frozen=True)
class Selection:
    """How every table of a run is read. Without a `schema`, one is drafted from the tables."""

    schema: Schema | None = None
    ignore: Sequence[str] = ()
    separator: str | None = None
    describe: Sequence[str] = ()  # profiled, but not used to form the clusters

    def read(self, source: Any, id_column: str | None) -> tuple[Table, Survey]:
        """One table, and what it holds."""
        table = read_table(
            source,
            schema=self.schema,
            id_column=id_column,
            ignore=self.ignore,
            separator=self.separator,
        )
        draft = None if self.schema else draft_schema(table)
        return table, Survey(len(table), table.names, table.ignored, table.notes, draft)

    def settle(self, surveys: Sequence[Survey], vertical: bool) -> tuple[Schema, tuple[str, ...]]:
        """The schema of all the tables, and what the user should know about it."""
        found = {name for survey in surveys for name in survey.ignored}
        if absent := [name for name in self.ignore if name not in found]:
            raise InputError(f"`ignore` names {listed(absent)}, but no table has such a column.")
        notes = [note for survey in surveys for note in survey.notes]
        if vertical:
            notes += overlap_notes([survey.names for survey in surveys])
        drafts = [survey.draft for survey in surveys if survey.draft]
        schema = self.schema or settle_schema(drafts, vertical=vertical)
        return schema.describing(self.describe), tuple(notes)
