"""How well each way of clustering finds the classes of the first party's rows."""

import pandas as pd

from experiments.reports.desk import Desk
from experiments.reports.style import PAGE, Chart, logarithmic

_SCORES = {"class_purity": "Class purity", "nmi": "NMI", "ari": "ARI"}
_SPLITS = {"even": "Even split", "a tenth": "A tenth of the rows", "skewed": "Skewed by class"}


def report(rows: pd.DataFrame, desk: Desk) -> None:
    headings = {"dataset": "Data", "split": "Split", "method": "Method", "clusters": "Clusters"}
    table = rows.assign(clusters=rows.clusters.round().astype(int))
    desk.table(table[[*headings, *_SCORES]].rename(columns=headings | _SCORES))

    rows = rows.assign(series=rows.method)
    chart = Chart(rows.series, (4, 3), (PAGE, 5.8), sharex=True, sharey="row")
    for panels, (score, label) in zip(
        chart.panels, (_SCORES | {"clusters": "Clusters"}).items(), strict=True
    ):
        for panel, split in zip(panels, _SPLITS, strict=True):
            chart.dots(panel, rows[rows.split == split], "dataset", score, rows.dataset.unique())
        panels[0].set_ylabel(label)
    logarithmic(chart.panels[-1, 0].yaxis)
    for panel, heading in zip(chart.panels[0], _SPLITS.values(), strict=True):
        panel.set_title(heading)
    desk.figure(chart.finished())
