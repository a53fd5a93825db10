"""One figure for each quantity that was varied."""

import pandas as pd

from experiments.reports.costs import MEASURES, cost_table, with_series
from experiments.reports.desk import Desk
from experiments.reports.style import BLUE, GREEN, PAGE, PINK, RED, Chart, logarithmic, look

_AXES = {
    "rows": "Rows",
    "attributes": "Attributes",
    "min_size": "min_size (rows)",
    "purity": "purity (bits)",
    "parties": "Parties",
}
PARTS = tuple(_AXES)
_LOOKS = {
    "oblivious on ot, horizontal": look(BLUE, "o"),
    "oblivious on ot, vertical": look(BLUE, "o", "--", hollow=True),
    "oblivious on mpyc, horizontal": look(GREEN, "D"),
    "paper on mpyc, horizontal": look(RED, "s", "-."),
    "paper on mpyc, vertical": look(RED, "s", ":", hollow=True),
    "compose, horizontal": look(PINK, "v", ":"),
}


def report(rows: pd.DataFrame, desk: Desk) -> None:
    rows = with_series(rows, parties=False)
    for varied, sweep in rows.groupby("varied", sort=False):
        leading = {"dataset": "Data", varied: _AXES[varied], "partition": "Partition"}
        desk.table(cost_table(sweep, **leading), varied)
        sweep = sweep.assign(series=sweep.series + ", " + sweep.partition)
        chart = Chart(sweep.series, (1, 3), (PAGE, 2.2), _LOOKS)
        for panel, (measure, label) in zip(chart.panels[0], MEASURES.items(), strict=True):
            chart.lines(panel, sweep, varied, measure)
            if measure == "rounds":
                panel.set_ylim(bottom=0)
            else:
                logarithmic(panel.yaxis)
            if varied not in ("purity", "parties"):
                logarithmic(panel.xaxis)
            panel.set_xticks(ticks := sweep[varied].unique(), [f"{tick:,g}" for tick in ticks])
            panel.set(xlabel=f"{_AXES[varied]}, on {sweep.dataset.iloc[0]}", ylabel=label)
        desk.figure(chart.finished(), varied)
