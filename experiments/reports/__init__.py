"""Figures and tables, made from the CSV files alone.

Each suite's module has `report(rows, desk)`, where `rows` holds what was measured. One that
makes several figures names them in `PARTS`.
"""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

import matplotlib
import pandas as pd

from experiments.ledger import read_rows
from experiments.options import COMPARISON
from experiments.reports.desk import Desk
from experiments.reports.style import STYLE

_TEXT = ("dataset", "backend", "title", "fault", "left_out")  # even where it looks like a number


def report(folder: Path, suites: Sequence[str]) -> list[str]:
    """Returns the runs that broke a promise."""
    desk, faults = Desk(folder), []
    for suite in suites:
        rows = _read(folder / f"{suite}.csv")
        missing = rows.left_out != ""
        module = import_module(f"{__name__}.{'datasets' if suite == COMPARISON else suite}")
        desk.of(suite).clear(getattr(module, "PARTS", ()))
        if not missing.all():
            with matplotlib.rc_context(STYLE):
                module.report(rows[~missing], desk.of(suite))
        for reason, omitted in rows[missing].groupby("left_out", sort=False):
            desk.say(f"Left out of {suite} ({reason}):", *(f"  {title}" for title in omitted.title))
        faults += [f"{row.title} ({row.fault})" for row in rows[rows.fault != ""].itertuples()]
    desk.say(f"The measurements are in {folder}, with figures and tables.")
    return faults


def _read(path: Path) -> pd.DataFrame:
    read_rows(path)  # refuses a file that is not ours
    return pd.read_csv(
        path, dtype=dict.fromkeys(_TEXT, str), keep_default_na=False, na_values=[""]
    ).fillna(dict.fromkeys(_TEXT, ""))
