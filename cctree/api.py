"""Runs from Python: what `cctree fit` does, on tables in memory."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cctree.composition.privacy import PrivacyCheck
from cctree.criterion import Thresholds
from cctree.joint.fitting import fit
from cctree.joint.method import Method
from cctree.joint.outcome import Outcome
from cctree.joint.selection import Selection
from cctree.schema import Schema
from cctree.tables import load_schema
from cctree.views.results import ResultsFolder
from protocols.errors import InputError


def fit_jointly(
    frames: Sequence[Any],
    *,
    n_clusters: int | None = None,
    epsilon: float | None = None,
    describe: Iterable[str] = (),
    min_size: int = Thresholds.min_size,
    purity: float = Thresholds.purity,
    partition: str = Method.partition,
    protocol: str = Method.protocol,
    backend: str | None = None,
    id_column: str | Sequence[str] | None = None,
    match: str = Method.match,
    exact_ids: bool = False,
    reveal: Iterable[str] = (),
    schema: Schema | str | Path | None = None,
    ignore: Iterable[str] = (),
    columns: Iterable[str] | None = None,
    bins: Mapping[str, Iterable[float | str]] | None = None,
    keep: Iterable[str] = (),
    merge: Iterable[str] = (),
    separator: str | None = None,
    max_rows: int | None = None,
    helpers: int = 0,
    digits: int | None = None,
    budget_bytes: int | None = None,
    check: PrivacyCheck | None = None,
    notify: Callable[[str], None] | None = None,
) -> Outcome:
    """Run a protocol with one process for each table, and return tree, cost and labels.

    A table is a data frame, a 2-D array or a path. A single one is clustered directly. The options
    are those of `cctree fit`. `notify` hears the forecast first, and how a slow level is going.
    """
    if not isinstance(frames, list | tuple):
        raise InputError(f"Give a list with one table a party, not a {type(frames).__name__}.")
    if isinstance(schema, str | os.PathLike):
        schema = load_schema(Path(schema))
    elif not isinstance(schema, Schema | None):
        raise InputError("schema must be a Schema, as Schema.of makes from a dict, or a path.")
    id_columns = _names(id_column)
    method = Method.of(
        Thresholds(*map(_plain, (min_size, purity, n_clusters, epsilon))),
        partition=partition,
        protocol=protocol,
        backend=backend,
        id_column=next(iter(id_columns), None),
        match=match,
        exact_ids=bool(exact_ids),
        holders=len(frames),
        reveal=reveal,
        digits=_plain(digits),
        budget=_plain(budget_bytes),
    )
    return fit(
        frames,
        method,
        Selection(
            schema,
            ignore=_names(ignore),
            columns=None if columns is None else _names(columns),
            describe=_names(describe),
            bins=_edges(bins or {}),
            keep=_names(keep),
            merge=_names(merge),
            separator=separator,
        ),
        id_columns=id_columns,
        max_rows=_plain(max_rows),
        check=check,
        helpers=_plain(helpers),
        notify=notify,
    )


def save_results(outcome: Outcome, folder: str | Path, *, overwrite: bool = False) -> None:
    """Write the files that `cctree fit --out` would: tree, cost, labels and report."""
    ResultsFolder(Path(folder), overwrite=overwrite).save(outcome)


def _names(names: Any) -> tuple[str, ...]:
    """None, one name or several. A frame's columns may be numbers."""
    if isinstance(names, str) or not isinstance(names, Iterable):
        names = [] if names is None else [names]
    return tuple(map(str, names))


def _edges(bins: Any) -> dict[str, list[float | str]]:
    if not isinstance(bins, Mapping) or any(np.ndim(edges) != 1 for edges in bins.values()):
        raise InputError("`bins` gives each column's edges, as in {'age': [18, 40, 65]}.")
    return {str(name): list(map(_plain, edges)) for name, edges in bins.items()}


def _plain(number: Any) -> Any:
    """Parameter grids hand out NumPy's numbers."""
    return number.item() if isinstance(number, np.generic) else number
