"""The UCI tables that ship with cctree. `data/CREDITS.md` names their donors."""

import csv
import gzip
from collections.abc import Sequence
from pathlib import Path

from protocols.errors import InputError

SAMPLES = ("zoo", "votes", "soybean", "car", "splice", "mushroom", "nursery", "adult")
LABEL = "class"
_ADULT_NUMBERS = (
    "age",
    "fnlwgt",
    "education-num",
    "capital-gain",
    "capital-loss",
    "hours-per-week",
)


def sample_path(name: str) -> Path:
    """Where a bundled table is, as a gzipped CSV file."""
    if name not in SAMPLES:
        raise InputError(f"No bundled table is called {name!r}. Choose from: {', '.join(SAMPLES)}.")
    return Path(__file__).parent / "data" / f"{name}.csv.gz"


def ignored_columns(name: str) -> tuple[str, ...]:
    """The label, and any column that is not categorical."""
    return (LABEL, *_ADULT_NUMBERS) if name == "adult" else (LABEL,)


def write_sample(
    name: str,
    path: Path,
    *,
    part: tuple[int, int] = (1, 1),
    columns: Sequence[str] = (),
    id_column: str | None = None,
) -> None:
    """Write the i-th of n blocks of rows. A row has the same ID in whichever part it appears."""
    with gzip.open(sample_path(name), "rt", encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    if id_column in header:
        raise InputError(f"{name} already has a column {id_column!r}. Give `id_column` another.")
    chosen = dict.fromkeys([*([id_column] if id_column else []), *(columns or header)])
    header = [id_column or "id", *header]
    for column in chosen:
        if column not in header:
            raise InputError(f"{name} has no column {column!r}. Choose from: {', '.join(header)}.")
    positions = [header.index(column) for column in chosen]
    index, parts = part
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(chosen)
        for number in range(len(rows) * (index - 1) // parts, len(rows) * index // parts):
            row = [str(number + 1), *rows[number]]
            writer.writerow(row[position] for position in positions)
