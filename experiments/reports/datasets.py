"""Costs by data set: for the default run, and for the suite on all eight sets."""

import pandas as pd

from experiments.options import COMPARISON
from experiments.reports.costs import MEASURES, cost_table, with_series
from experiments.reports.desk import Desk
from experiments.reports.style import PAGE, Chart, logarithmic


def report(rows: pd.DataFrame, desk: Desk) -> None:
    rows = with_series(rows)
    show = desk.suite == COMPARISON
    desk.table(cost_table(rows, dataset="Data", partition="Partition"), show=show)
    if show and not rows.must_equal.all():
        desk.say(*_allowances(rows[~rows.must_equal.astype(bool)]))

    partitions = rows.partition.unique()
    chart = Chart(rows.series, (3, len(partitions)), (PAGE, 5.2), sharex=True, sharey="row")
    for panels, (measure, label) in zip(chart.panels, MEASURES.items(), strict=True):
        for panel, partition in zip(panels, partitions, strict=True):
            here = rows[rows.partition == partition]
            chart.dots(panel, here, "dataset", measure, rows.dataset.unique())
        logarithmic(panels[0].yaxis)
        panels[0].set_ylabel(label)
    for top, partition in zip(chart.panels[0], partitions, strict=True):
        top.set_title(partition.capitalize())
    desk.figure(chart.finished())


def _allowances(rows: pd.DataFrame) -> list[str]:
    """Why a tree may differ from the central one."""
    reasons = [
        "compose merges the parties' own trees, so it does not promise the central one."
        if row.protocol == "compose"
        else f"Vertical {row.series} rounds entropies to {row.digits:.0f} digits, "
        "so its tree may differ."
        for row in rows.itertuples()
    ]
    return list(dict.fromkeys(reasons))
