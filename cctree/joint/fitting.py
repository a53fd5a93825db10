"""Clustering tables that one user holds: one directly, several by the real protocol."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from cctree.central import central_tree
from cctree.composition.privacy import PrivacyCheck
from cctree.joint.method import Method
from cctree.joint.outcome import Outcome
from cctree.joint.plan import Plan, default_max_rows, owners_of, protocol_of
from cctree.joint.rows import OwnRows
from cctree.joint.run import hold, take_part, with_own_labels
from cctree.schema import Schema
from cctree.spelling import listed
from cctree.tables import Draft, Table, draft_schema, held_attributes, read_table, settle_schema
from cctree.tables.review import overlap_notes
from cctree.tree.growth import Progress
from protocols.errors import InputError
from protocols.network.cost import Cost
from protocols.network.launch import Wiring, launch
from protocols.network.worker import Worker


@dataclass(frozen=True)
class _Request:
    method: Method
    schema: Schema | None
    ignore: tuple[str, ...]
    max_rows: int | None
    check: PrivacyCheck | None

    def read(self, source: Any) -> Table:
        id_column = self.method.id_column
        return read_table(source, schema=self.schema, id_column=id_column, ignore=self.ignore)


@dataclass(frozen=True)
class _Survey:
    """What a party's process tells the user's own, so that it can settle the plan."""

    rows: int
    names: tuple[str, ...]
    ignored: tuple[str, ...]
    draft: Draft | None

    @classmethod
    def of(cls, table: Table, request: _Request) -> "_Survey":
        draft = None if request.schema else draft_schema(table)
        return cls(len(table), table.names, table.ignored, draft)


def fit(
    sources: Sequence[Any],
    method: Method | None = None,
    *,
    schema: Schema | None = None,
    ignore: Iterable[str] = (),
    max_rows: int | None = None,
    check: PrivacyCheck | None = None,
    helpers: int = 0,
    progress: Progress | None = None,
    wiring: Wiring | None = None,
) -> Outcome:
    """With several sources, each is read by a process of its own, which holds no other rows."""
    request = _Request(method or Method(), schema, tuple(ignore), max_rows, check)
    _refuse_unfit(request, len(sources), helpers)
    if len(sources) == 1:
        return _fit_one(sources[0], request, progress)
    names = (*_party_names(sources), *(f"helper {n + 1}" for n in range(helpers)))
    notes: list[str] = []

    def settle(surveys: list[_Survey]) -> Plan:
        if request.method.vertical:
            notes.extend(overlap_notes([survey.names for survey in surveys[: len(sources)]]))
        return _plan(request, names, surveys[: len(sources)])

    outcomes = launch(
        [partial(_play, source, request) for source in [*sources, *[None] * helpers]],
        names,
        star=protocol_of(request.method).task is None,
        wiring=wiring,
        answer=settle,
        on_report=progress,
    )
    notes += (note for outcome in outcomes for note in outcome.notes)
    return replace(
        outcomes[0],
        labels={name: own for outcome in outcomes for name, own in outcome.labels.items()},
        data=tuple(origin for outcome in outcomes for origin in outcome.data),
        notes=tuple(dict.fromkeys(notes)),
    )


def _refuse_unfit(request: _Request, tables: int, helpers: int) -> None:
    method = request.method
    if not tables:
        raise InputError("Give at least one table.")
    if helpers < 0:
        raise InputError("`helpers` cannot be negative.")
    if tables > 1:
        protocol_of(method).admit(method, tables, helpers)
        protocol_of(method).require(["check"] if request.check else [])
    elif request.check or helpers:
        raise InputError("The privacy check and helpers are for a run on several tables.")


def _fit_one(source: Any, request: _Request, progress: Progress | None) -> Outcome:
    started = time.perf_counter()
    table = request.read(source)
    schema = _schema(request, [_Survey.of(table, request)])
    if request.max_rows is not None and len(table) > request.max_rows:
        raise InputError(f"{table.origin} has more than max_rows = {request.max_rows:,} rows.")
    holding = OwnRows.of(table, schema, request.method.id_column)
    del table
    tree = central_tree(schema, request.method.thresholds, holding.rows, progress)
    outcome = with_own_labels(Outcome(tree, Cost(0), {}), _party_names([source])[0], holding)
    return replace(outcome, cost=Cost(time.perf_counter() - started), data=(holding.origin,))


def _play(source: Any, request: _Request, worker: Worker) -> Outcome:
    table = None if source is None else request.read(source)
    plan: Plan = worker.consult(None if table is None else _Survey.of(table, request))
    holding = None if table is None else hold(table, plan, worker.me)
    del table
    if plan.backend:
        plan.backend.preload()
    with worker.connect() as network:
        progress = worker.report if worker.me == 0 else None
        outcome = take_part(network, plan, holding, check=request.check, progress=progress)
    return with_own_labels(outcome, worker.names[worker.me], holding)


def _plan(request: _Request, names: tuple[str, ...], surveys: list[_Survey]) -> Plan:
    method, schema = request.method, _schema(request, surveys)
    rows = (max if method.vertical else sum)(survey.rows for survey in surveys)
    max_rows = request.max_rows
    if max_rows is None:
        max_rows = default_max_rows(rows)
    elif rows > max_rows and method.match == "same":
        raise InputError(f"There are {rows:,} rows, more than max_rows = {max_rows:,}. Raise it.")
    if not method.vertical:
        return Plan(schema, method, max_rows, names, helpers=len(names) - len(surveys))
    held = [held_attributes(survey.names, schema) for survey in surveys]
    return Plan(schema, method, max_rows, names, owners_of(schema, held), len(names) - len(surveys))


def _schema(request: _Request, surveys: list[_Survey]) -> Schema:
    found = {name for survey in surveys for name in survey.ignored}
    if absent := [name for name in request.ignore if name not in found]:
        raise InputError(f"`ignore` names {listed(absent)}, but no table has such a column.")
    drafts = [survey.draft for survey in surveys if survey.draft]
    return request.schema or settle_schema(drafts, vertical=request.method.vertical)


def _party_names(sources: Sequence[Any]) -> list[str]:
    """A file's name without its suffixes, numbered where two would be alike."""
    stems = [
        Path(source).name.lstrip(".").partition(".")[0]
        if isinstance(source, str | os.PathLike)
        else ""
        for source in sources
    ]
    repeats = Counter(stems)
    if all(stem and stem.isprintable() and repeats[stem] == 1 for stem in stems):
        return stems
    return [f"party {number + 1}" for number in range(len(sources))]
