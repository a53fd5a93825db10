"""A suite's CSV file. It is rewritten whole after each task, so an interruption loses only one."""

import csv
import json
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from cctree.files import new_file
from experiments.provenance import occasion
from experiments.tasks import Row, short_digest
from protocols.errors import InputError

_LAST_COLUMNS = ("fault", "left_out", "seed", "title", "task", "run")
_TEXT = ("dataset", "backend", "title", "fault", "left_out")  # even where it looks like a number


class Measurements:
    """The rows of one suite. Their `run` column stands for the settings and the conditions."""

    def __init__(self, path: Path, settings: Row, conditions: Row) -> None:
        self._path, self._settings = path, short_digest(settings)
        self._run = f"{self._settings}-{short_digest(conditions)}"
        self._record = {**occasion(), **conditions, "settings": settings}
        self._rows: dict[str, list[Row]] = {}

    def take_over(self, *, resume: bool) -> None:
        """Keep the file's rows to `resume`, or else check that it may be replaced."""
        for row in _read_rows(self._path) if self._path.exists() else ():
            if not row["run"].startswith(self._run if resume else self._settings):
                raise InputError(
                    f"{self._path} was measured with other code, options or hardware. "
                    "Choose another --out, or add --overwrite."
                )
            if resume:
                self._rows.setdefault(row["task"], []).append(row)

    def __contains__(self, task: str) -> bool:
        """What was left out or went wrong does not count, so it is tried again."""
        rows = self._rows.get(task, [])
        return bool(rows) and not any(row.get("left_out") or row.get("fault") for row in rows)

    def add(self, task: str, rows: Iterable[Row]) -> None:
        """In place of any that the task had."""
        self._rows[task] = [{**row, "task": task, "run": self._run} for row in rows]

    def save(self) -> None:
        """With an entry in `runs.json` beside it."""
        _record_run(self._path.with_name("runs.json"), self._run, self._record)
        rows = [row for of_task in self._rows.values() for row in of_task]
        names = dict.fromkeys(name for row in rows for name in row if name not in _LAST_COLUMNS)
        with (
            new_file(self._path, overwrite=True) as scratch,
            scratch.open("w", encoding="utf-8", newline="") as file,
        ):
            writer = csv.DictWriter(file, [*names, *_LAST_COLUMNS], lineterminator="\n")
            writer.writeheader()
            writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)


def read_frame(path: Path) -> pd.DataFrame:
    """A suite's rows, with `megabytes` beside `bytes`."""
    _read_rows(path)  # refuses a file that is not ours
    rows = pd.read_csv(
        path, dtype=dict.fromkeys(_TEXT, str), keep_default_na=False, na_values=[""]
    ).fillna(dict.fromkeys(_TEXT, ""))
    return rows.assign(megabytes=rows.bytes / 1e6) if "bytes" in rows else rows


def _read_rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        reader = csv.DictReader(file)
        if not set(_LAST_COLUMNS) <= set(reader.fieldnames or ()):
            raise InputError(f"{path} was not written by the experiments. Choose another --out.")
        return list(reader)


def _record_run(path: Path, run: str, record: Row) -> None:
    try:
        runs = dict(json.loads(path.read_bytes())) if path.exists() else {}
    except ValueError, TypeError:
        raise InputError(f"{path} is damaged. Remove it, or choose another --out.") from None
    runs[run] = record
    with new_file(path, overwrite=True) as scratch:
        scratch.write_text(json.dumps(runs, indent=2) + "\n", encoding="utf-8")


def _cell(value: object) -> object:
    return f"{value:.6g}" if isinstance(value, float) else value
