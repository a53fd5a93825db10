"""A suite's CSV file. It is rewritten whole after each task, so an interruption loses only one."""

import csv
import json
from collections.abc import Iterable
from pathlib import Path

from cctree.files import new_file
from experiments.tasks import Row, short_digest
from protocols.errors import InputError

_LAST_COLUMNS = ("fault", "left_out", "seed", "title", "task", "run")


class Ledger:
    def __init__(self, path: Path, conditions: Row, occasion: Row, *, resume: bool) -> None:
        self._path, self._run = path, short_digest(conditions)
        self._record = {**occasion, **conditions}
        self._rows: dict[str, list[Row]] = {}
        if not (resume and path.exists()):
            return
        for row in read_rows(path):
            if row["run"] != self._run:
                raise InputError(
                    f"{path} was measured with other code, options or hardware. "
                    "Choose another --out, or add --overwrite."
                )
            self._rows.setdefault(row["task"], []).append(row)

    def has_measured(self, task: str) -> bool:
        """What was left out or went wrong is tried again."""
        rows = self._rows.get(task, [])
        return bool(rows) and not any(row.get("left_out") or row.get("fault") for row in rows)

    def enter(self, task: str, rows: Iterable[Row]) -> None:
        self._rows[task] = [{**row, "task": task, "run": self._run} for row in rows]

    def save(self) -> None:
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


def read_rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        reader = csv.DictReader(file)
        if not set(_LAST_COLUMNS) <= set(reader.fieldnames or ()):
            raise InputError(f"{path} was not written by the experiments. Choose another --out.")
        return list(reader)


def _record_run(path: Path, run: str, record: Row) -> None:
    """Say what the `run` column stands for."""
    try:
        runs = dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (ValueError, TypeError):
        raise InputError(f"{path} is damaged. Remove it, or choose another --out.") from None
    runs[run] = record
    with new_file(path, overwrite=True) as scratch:
        scratch.write_text(json.dumps(runs, indent=2) + "\n", encoding="utf-8")


def _cell(value: object) -> object:
    return f"{value:.6g}" if isinstance(value, float) else value
