"""Which columns of a user's tables are clustered, and the schema that follows from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cctree.drafting import Draft, check_named, drafting_notes, settle_schema, shared_names
from cctree.schema import Schema
from cctree.tables import Table, draft_schema, read_table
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
    columns: Sequence[str] | None = None  # only these, and the described ones
    describe: Sequence[str] = ()  # profiled, but not used to form the clusters
    bins: Mapping[str, Sequence[float | str]] = field(default_factory=dict)
    keep: Sequence[str] = ()  # as in `settle_schema`
    merge: Sequence[str] = ()
    separator: str | None = None

    def __post_init__(self) -> None:
        if self.schema and (self.bins or self.keep or self.merge):
            raise InputError(
                "A schema already says how each column is taken. "
                "Leave out `bins`, `keep` and `merge`, or leave out `schema`."
            )

    def read(self, source: Any, id_column: str | None) -> tuple[Table, Survey]:
        """One table, and what it holds."""
        table = read_table(
            source,
            schema=self._given,
            id_column=id_column,
            ignore=self.ignore,
            columns=None if self.schema else self._wanted,
            separator=self.separator,
        )
        draft = None if self.schema else draft_schema(table, self.bins)
        return table, Survey(len(table), table.names, table.ignored, table.notes, draft)

    def settle(
        self, surveys: Sequence[Survey], vertical: bool, ranges: bool = True
    ) -> tuple[Schema, tuple[str, ...]]:
        """The schema of all the tables, and what `drafting_notes` says about it."""
        named = [*(self.columns or ()), *self.describe, *self.bins, *self.keep, *self.merge]
        held = [name for survey in surveys for name in (*survey.names, *survey.ignored)]
        check_named([*self.ignore, *named], held)
        notes = [note for survey in surveys for note in survey.notes]
        if schema := self._given:
            notes += shared_names([survey.names for survey in surveys]) if vertical else ()
        else:
            drafts = [survey.draft for survey in surveys if survey.draft]
            schema = settle_schema(drafts, vertical=vertical, merge=self.merge, keep=self.keep)
            notes += drafting_notes(drafts, schema, vertical=vertical, ranges=ranges)
        return schema.describing(self.describe), tuple(notes)

    @property
    def _wanted(self) -> list[str] | None:
        return None if self.columns is None else [*self.columns, *self.describe]

    @property
    def _given(self) -> Schema | None:
        return self.schema.only(self._wanted) if self.schema and self._wanted else self.schema
