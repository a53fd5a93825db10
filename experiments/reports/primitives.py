"""WAP and comparison by batch size; a comparison's cost and the tree's agreement by digits."""

import pandas as pd

from experiments.reports.costs import MEASURES
from experiments.reports.desk import Desk
from experiments.reports.style import BY_DATASET, COLUMN, KNOWN, PAGE, Chart, logarithmic

PARTS = ("batches", "digits", "agreement")
_LOOKS = {
    "ot": KNOWN["oblivious on ot"],
    **{name.removeprefix("paper on "): style for name, style in KNOWN.items() if "paper" in name},
}
_DIGITS = "Decimal digits"


def report(rows: pd.DataFrame, desk: Desk) -> None:
    for part, of_part in rows.groupby("part"):
        {"batch": _batches, "range": _ranges, "agreement": _agreement}[part](of_part, desk)


def _batches(rows: pd.DataFrame, desk: Desk) -> None:
    rows = _with_series(rows)
    desk.table(_costs(rows, Operation=rows.operation, Batch=rows.batch.astype(int)), "batches")
    operations = sorted(rows.operation.unique())
    shape = (2, len(operations))
    chart = Chart(rows.series, shape, (PAGE, 3.8), _LOOKS, sharex=True, sharey="row")
    for panels, measure in zip(chart.panels, ("seconds", "megabytes"), strict=True):
        for panel, operation in zip(panels, operations, strict=True):
            chart.lines(panel, rows[rows.operation == operation], "batch", measure)
        logarithmic(panels[0].yaxis)
        panels[0].set_ylabel(MEASURES[measure])
    logarithmic(chart.panels[0, 0].xaxis)
    for top, bottom, operation in zip(*chart.panels, operations, strict=True):
        top.set_title(operation[0].upper() + operation[1:])
        bottom.set_xlabel("Operations in the batch")
    desk.figure(chart.finished(), "batches")


def _ranges(rows: pd.DataFrame, desk: Desk) -> None:
    rows = _with_series(rows)
    desk.table(_costs(rows, Digits=rows.digits.astype(int)), "digits")
    chart = Chart(rows.series, (1, 2), (COLUMN, 2.0), _LOOKS)
    for panel, measure in zip(chart.panels[0], ("seconds", "megabytes"), strict=True):
        chart.lines(panel, rows, "digits", measure)
        logarithmic(panel.yaxis)
        panel.set(xlabel=_DIGITS, xticks=rows.digits.unique(), ylabel=MEASURES[measure])
    desk.figure(chart.finished(), "digits")


def _agreement(rows: pd.DataFrame, desk: Desk) -> None:
    table = {
        "Data": rows.dataset,
        "Digits": rows.digits.astype(int),
        "ARI": rows.agreement,
        "Central tree": rows.equals_central.map({True: "yes", False: "no"}),
    }
    desk.table(pd.DataFrame(table), "agreement")
    chart = Chart(rows.dataset, (1, 1), (COLUMN, 2.3), BY_DATASET)
    panel = chart.panels[0, 0]
    chart.lines(panel, rows.assign(series=rows.dataset), "digits", "agreement")
    panel.set(xlabel=_DIGITS, xticks=rows.digits.unique(), ylabel="ARI with the central tree")
    desk.figure(chart.finished(), "agreement")


def _with_series(rows: pd.DataFrame) -> pd.DataFrame:
    helped = rows.parties.map(lambda parties: f", {parties:.0f} parties" if parties > 2 else "")
    return rows.assign(series=rows.backend + helped, megabytes=rows.bytes / 1e6)


def _costs(rows: pd.DataFrame, **leading: pd.Series) -> pd.DataFrame:
    costs = {"Seconds": rows.seconds, "MB": rows.megabytes, "Rounds": rows.rounds.astype(int)}
    return pd.DataFrame({"Backend": rows.series, **leading, **costs})
