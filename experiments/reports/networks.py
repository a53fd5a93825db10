"""Time by network."""

import pandas as pd

from experiments.reports.costs import cost_table, with_series
from experiments.reports.desk import Desk
from experiments.reports.style import PAGE, Chart, logarithmic


def report(rows: pd.DataFrame, desk: Desk) -> None:
    rows = with_series(rows)
    desk.table(cost_table(rows, dataset="Data", network="Network", partition="Partition"))
    partitions = rows.partition.unique()
    chart = Chart(rows.series, (1, len(partitions)), (PAGE, 2.4), sharey=True)
    for panel, partition in zip(chart.panels[0], partitions, strict=True):
        here = rows[rows.partition == partition]
        chart.dots(panel, here, "network", "seconds", rows.network.unique())
        panel.set_title(f"{partition.capitalize()}, on {here.dataset.iloc[0]}")
    logarithmic(chart.panels[0, 0].yaxis)
    chart.panels[0, 0].set_ylabel("Time (s)")
    desk.figure(chart.finished())
