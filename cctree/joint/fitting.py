"""Clustering tables that one user holds: one directly, several by the real protocol."""

import os
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from cctree.central import central_tree
from cctree.clusters.privacy import too_few_rows
from cctree.composition.privacy import PrivacyCheck
from cctree.joint import local
from cctree.joint.forecast import forecast
from cctree.joint.method import Method
from cctree.joint.outcome import Outcome
from cctree.joint.plan import Plan, default_max_rows, owners_of, protocol_of
from cctree.joint.problem import Problem
from cctree.joint.progress import Notify
from cctree.joint.rows import OwnRows
from cctree.joint.run import shortfall_notes, unprofiled_notes, with_own_labels
from cctree.joint.selection import Selection, Survey
from cctree.schema import Schema
from cctree.tables import held_attributes
from protocols.errors import InputError
from protocols.network.cost import Cost
from protocols.network.launch import started


def fit(
    sources: Sequence[Any],
    method: Method,
    selection: Selection,
    *,
    id_columns: Sequence[str] = (),
    max_rows: int | None = None,
    check: PrivacyCheck | None = None,
    helpers: int = 0,
    notify: Notify | None = None,
) -> Outcome:
    """With several sources, each is read by a process of its own, which holds no other rows.

    `id_columns` names each table's own, if they differ from the method's. `notify` hears the
    notes on the tables and the forecast before the run, and then how any slow level is going.
    """
    ids = _id_columns(id_columns or [method.id_column], len(sources))
    if selection.describe and not method.thresholds.n_clusters:
        raise InputError("Only a tree of K clusters takes `describe`. Give `n_clusters` too.")
    if type(helpers) is not int or helpers < 0:
        raise InputError(f"`helpers` must be a whole number, 0 or more, not {helpers!r}.")
    if len(sources) == 1:
        if check or helpers:
            raise InputError("The privacy check and helpers are for a run on several tables.")
        return _fit_one(sources[0], method, selection, max_rows, notify)
    protocol = protocol_of(method)
    protocol.require(["check"] if check else [])
    hubs = protocol.admit(method, len(sources), helpers).hubs
    names = (*_party_names(sources), *(f"helper {n + 1}" for n in range(helpers)))
    tables = [*zip(sources, ids, strict=True), *[(None, None)] * helpers]
    jobs = [partial(local.play, source, column, selection, check) for source, column in tables]
    shared = [local.__name__, protocol.__module__, "pandas"]  # imported once, for all processes
    with started(jobs, names, hubs=hubs, preload=shared) as parties:
        import_module("pandas")  # Arrow will want it to settle the schema; now a core is idle
        surveys = parties.questions()[: len(sources)]
        ranges = bool(method.thresholds.n_clusters)
        schema, notes = selection.settle(surveys, method.vertical, ranges)
        notes = _told(notify, notes)  # first, as they may explain why the plan is refused
        plan = _plan(schema, method, max_rows, names, surveys)
        notes += _told(
            notify, _cautions(plan.problem, surveys, method.vertical, bounded=max_rows is not None)
        )
        notes += unprofiled_notes(plan)
        if notify:
            notify(str(forecast(plan, _joint_rows(surveys, method.vertical), joint=True)))
        parties.answer(plan)
        outcomes: list[Outcome] = parties.results(notify)
    return replace(
        outcomes[hubs[0]],
        labels={name: own for outcome in outcomes for name, own in outcome.labels.items()},
        data=tuple(origin for outcome in outcomes for origin in outcome.data),
        notes=tuple(dict.fromkeys([*notes, *(note for each in outcomes for note in each.notes)])),
    )


def _id_columns(names: Sequence[str | None], tables: int) -> list[str | None]:
    if not tables:
        raise InputError("Give at least one table.")
    if len(names) not in (1, tables):
        raise InputError(f"Give one `id_column` for all tables, or one for each; not {len(names)}.")
    return list(names) * (tables // len(names))


def _fit_one(
    source: Any,
    method: Method,
    selection: Selection,
    max_rows: int | None,
    notify: Notify | None,
) -> Outcome:
    start = time.perf_counter()
    table, survey = selection.read(source, method.id_column)
    schema, notes = selection.settle([survey], False, ranges=bool(method.thresholds.n_clusters))
    if max_rows is not None and len(table) > max_rows:
        raise InputError(f"{table.origin} has more than max_rows = {max_rows:,} rows.")
    problem = Problem(schema, method.thresholds, max_rows or default_max_rows(len(table)))
    problem.check()
    notes = _told(notify, notes + _cautions(problem, [survey], False, bounded=max_rows is not None))
    own = OwnRows.of(table, schema, method.id_column)
    del table
    tree = central_tree(schema, method.thresholds, own.rows, max_rows=problem.max_rows)
    outcome = Outcome(tree, Cost(0), {}, notes=notes + shortfall_notes(tree), data=(own.origin,))
    outcome = with_own_labels(outcome, _party_names([source])[0], own)
    return replace(outcome, cost=Cost(time.perf_counter() - start))


def _plan(
    schema: Schema,
    method: Method,
    max_rows: int | None,
    names: tuple[str, ...],
    surveys: Sequence[Survey],
) -> Plan:
    rows = (max if method.vertical else sum)(survey.rows for survey in surveys)
    if max_rows is None:
        max_rows = default_max_rows(rows)
    elif rows > max_rows and not method.intersects:
        raise InputError(f"There are {rows:,} rows, more than max_rows = {max_rows:,}. Raise it.")
    owners: tuple[int, ...] = ()
    if method.vertical:
        owners = owners_of(schema, [held_attributes(survey.names, schema) for survey in surveys])
    return Plan(schema, method, max_rows, names, owners, len(names) - len(surveys))


def _told(notify: Notify | None, notes: tuple[str, ...]) -> tuple[str, ...]:
    if notify:
        for note in notes:
            notify(note)
    return notes


def _joint_rows(surveys: Sequence[Survey], vertical: bool) -> int:
    """At most: an intersection may leave fewer."""
    return (min if vertical else sum)(survey.rows for survey in surveys)


def _cautions(
    problem: Problem, surveys: Sequence[Survey], vertical: bool, *, bounded: bool
) -> tuple[str, ...]:
    """What stands between a noisy tree and its promise."""
    if not problem.thresholds.epsilon:
        return ()
    rows = _joint_rows(surveys, vertical)
    notes = [too_few_rows(problem.schema, problem.thresholds, rows, vertical)]
    if surveys[0].draft or not (bounded or vertical):
        notes.append(
            "Epsilon does not cover what was read off the tables beforehand: which values occur, "
            "and roughly how many rows there are. Before you publish the tree, give a `schema` "
            "and a `max_rows` that do not depend on the data."
        )
    return tuple(filter(None, notes))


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
