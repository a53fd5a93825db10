"""cctree against Cheetah: in time against its fastest setting, in bytes against its leanest."""

import pandas as pd

from experiments.reports.costs import MEASURES
from experiments.reports.desk import Desk
from experiments.reports.style import PAGE, Chart, logarithmic

PARTS = ("ratios",)


def report(rows: pd.DataFrame, desk: Desk) -> None:
    rows = rows.assign(
        workload=rows.dataset + ", " + rows.partition,
        series=rows.system + ", " + rows.backend,
        megabytes=rows.bytes / 1e6,
    )
    headings = {"workload": "Data", "series": "System", "repeats": "Runs", "seconds": "Seconds"}
    headings |= {"megabytes": "MB", "nodes": "Nodes"}
    desk.table(rows[list(headings)].rename(columns=headings), show=True)
    desk.table(ratios(rows), "ratios", show=True)

    chart = Chart(rows.series, (1, 2), (PAGE, 2.4))
    groups = rows.workload.unique()
    for panel, measure in zip(chart.panels[0], ("seconds", "megabytes"), strict=True):
        chart.dots(panel, rows, "workload", measure, groups)
        logarithmic(panel.yaxis)
        panel.set(xticklabels=[g.replace(", ", "\n") for g in groups], ylabel=MEASURES[measure])
    desk.figure(chart.finished())


def ratios(rows: pd.DataFrame) -> pd.DataFrame:
    """Cheetah's median over cctree's: above 1, cctree is ahead."""
    table = []
    for workload, runs in rows.groupby("workload", sort=False):
        ours, theirs = runs[runs.system == "cctree"].iloc[0], runs[runs.system != "cctree"]
        fastest, leanest = (theirs.loc[theirs[cost].idxmin()] for cost in ("seconds", "bytes"))
        table.append(
            {
                "Data": workload,
                "Cheetah's fastest": fastest.backend,
                "Its time / cctree's": fastest.seconds / ours.seconds,
                "Cheetah's leanest": leanest.backend,
                "Its bytes / cctree's": leanest.bytes / ours.bytes,
            }
        )
    return pd.DataFrame(table)
