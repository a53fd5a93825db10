"""The share of the partner's data that was recovered, over both parties' attacks."""

import pandas as pd

from experiments.reports.desk import Desk
from experiments.reports.style import BLUE, PAGE, RED, Chart, look

_LOOKS = {"paper": look(RED, "s"), "oblivious": look(BLUE, "o"), "tree alone": look("0.3", "x")}
_TARGETS = {"horizontal": "the partner's counts", "vertical": "the partner's cells"}
_SHARES = {"certain": "Deduced (%)", "right": "Deduced or guessed (%)"}


def report(rows: pd.DataFrame, desk: Desk) -> None:
    if "view" not in rows:  # every run was at fault
        return
    # Both protocols' runs have scored the same tree alone.
    attacks = rows.drop_duplicates(["dataset", "partition", "view", "observer"])
    groups = attacks.groupby(["dataset", "partition", "view"], sort=False, as_index=False)
    totals = groups[["targets", *_SHARES]].sum()
    totals = totals.assign(**{name: 100 * totals[name] / totals.targets for name in _SHARES})
    headings = {"dataset": "Data", "partition": "Partition", "view": "View", "targets": "Targets"}
    desk.table(totals.rename(columns=headings | _SHARES))

    totals, partitions = totals.assign(series=totals["view"]), totals.partition.unique()
    chart = Chart(
        totals.series, (2, len(partitions)), (PAGE, 3.6), _LOOKS, sharex=True, sharey=True
    )
    for panels, (share, label) in zip(chart.panels, _SHARES.items(), strict=True):
        for panel, partition in zip(panels, partitions, strict=True):
            here = totals[totals.partition == partition]
            chart.dots(panel, here, "dataset", share, totals.dataset.unique())
        panels[0].set(ylabel=label, ylim=(-5, 105))
    for top, partition in zip(chart.panels[0], partitions, strict=True):
        top.set_title(f"{partition.capitalize()}: {_TARGETS[partition]}")
    desk.figure(chart.finished())
