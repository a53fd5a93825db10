"""The tables that experiments run on: bundled ones by name, and a user's own by path."""

import hashlib
import re
import sys
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from cctree.cli import in_flags
from cctree.drafting import drafting_notes
from cctree.samples import LABEL, SAMPLES, ignored_columns, sample_path
from cctree.schema import Schema
from cctree.spelling import listed
from cctree.tables import Table, draft_schema, encode, read_table, settle_schema
from experiments.options import SETTINGS, Options
from protocols.arrays import Bools, Integers
from protocols.errors import InputError


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows stand in a seeded random order, so any run of them is a fair sample."""

    name: str
    schema: Schema
    codes: Integers  # attributes by rows
    classes: Integers | None = None

    def __len__(self) -> int:
        return int(self.codes.shape[1])

    @cached_property
    def digest(self) -> str:
        """Of the cells and the classes."""
        parts = [self.schema.widths, self.codes, *([] if self.classes is None else [self.classes])]
        return hashlib.sha256(b"".join(part.astype("<u2").tobytes() for part in parts)).hexdigest()

    def rows(self, chosen: Integers | Bools | slice) -> Self:
        """Only these."""
        classes = None if self.classes is None else self.classes[chosen]
        return replace(self, codes=np.ascontiguousarray(self.codes[:, chosen]), classes=classes)

    def lopsided(self) -> Bools:
        """The rows of every other class, by size. Without labels, the first attribute stands in."""
        kinds = self.codes[0] if self.classes is None else self.classes
        return np.isin(kinds, np.argsort(-np.bincount(kinds), kind="stable")[::2])

    def first_attributes(self, count: int) -> Self:
        """Only so many."""
        return replace(
            self, schema=Schema(self.schema.attributes[:count]), codes=self.codes[:count]
        )


def load_sample(name: str, seed: int) -> Dataset:
    """A bundled table's categorical columns, with its classes."""
    ignore = [column for column in ignored_columns(name) if column != LABEL]
    table = read_table(sample_path(name), ignore=ignore)
    return _encoded(name, table, settle_schema([draft_schema(table)]), LABEL, seed)


def load_chosen(options: Options) -> list[Dataset]:
    """Those that --datasets names."""
    names = [
        name for given in options.datasets for name in (SAMPLES if given == "all" else [given])
    ]
    chosen, ignored = [], set[str]()
    for name in dict.fromkeys(names):
        if name in SAMPLES:
            chosen.append(load_sample(name, options.seed))
            continue
        if not Path(name.partition("#")[0]).is_file() and not Path(name).is_file():
            raise InputError(f"{name!r} is neither a file nor one of {', '.join(SAMPLES)}.")
        table = read_table(name, ignore=options.ignore)
        ignored.update(table.ignored)
        schema = _drafted(table)
        chosen.append(_encoded(_plain_name(name), table, schema, options.label, options.seed))
    if absent := [column for column in options.ignore if column not in ignored]:
        raise InputError(f"--ignore names {listed(absent)}, but no file of yours has that column.")
    if len({data.name for data in chosen}) < len(chosen):
        raise InputError("Two of the data sets have the same name; rename a file.")
    return chosen


def _drafted(table: Table) -> Schema:
    """The schema of a user's table, with notes on what was done with its columns."""
    if len(table) < 2:
        raise InputError(f"{table.origin} has too few rows to split between parties.")
    schema = settle_schema(drafts := [draft_schema(table)])
    for note in (*table.notes, *drafting_notes(drafts, schema, vertical=False)):
        print(f"Note: {in_flags(note, SETTINGS)}", file=sys.stderr)
    return schema


def _encoded(name: str, table: Table, schema: Schema, label: str | None, seed: int) -> Dataset:
    codes, classes = encode(table, schema), None
    if label is not None:
        if label not in schema.names:
            raise InputError(
                f"--label names {label!r}, but {table.origin} has no such column of categories."
            )
        column = schema.names.index(label)
        schema = Schema(schema.attributes[:column] + schema.attributes[column + 1 :])
        codes, classes = np.delete(codes, column, axis=0), codes[column]
    return Dataset(name, schema, codes, classes).rows(
        np.random.default_rng(seed).permutation(len(table))
    )


def _plain_name(path: str) -> str:
    """One that no terminal, spreadsheet or figure takes for a command."""
    return re.sub(r"\W+", "-", Path(path).name.lstrip(".").partition(".")[0]).strip("-") or "table"
