"""Agreement against divergence, time against agents, and the privacy check against t."""

import pandas as pd

from experiments.reports.desk import Desk
from experiments.reports.style import BY_DATASET, COLUMN, Chart, logarithmic, look

PARTS = ("divergence", "agents", "privacy")
_SIZE = (COLUMN, 2.4)
_LAW = "1 / n"


def report(rows: pd.DataFrame, desk: Desk) -> None:
    for part, of_part in rows.assign(series=rows.dataset).groupby("part"):
        {"divergence": _divergence, "agents": _agents, "privacy": _privacy}[part](of_part, desk)


def _divergence(rows: pd.DataFrame, desk: Desk) -> None:
    headings = {"dataset": "Data", "skew": "Skew", "divergence": "Divergence", "agreement": "ARI"}
    desk.table(rows[list(headings)].rename(columns=headings), "divergence")
    chart = Chart(rows.series, (1, 1), _SIZE, BY_DATASET)
    panel = chart.panels[0, 0]
    chart.lines(panel, rows, "divergence", "agreement")
    panel.set(xlabel="Divergence between the agents (nats)", ylabel="ARI with the central tree")
    desk.figure(chart.finished(), "divergence")


def _agents(rows: pd.DataFrame, desk: Desk) -> None:
    rows = rows.astype({"parties": int, "nodes": int, "rows": int})
    steps = {"growing": "Slowest agent", "composing": "Composing"}
    headings = {"parties": "Agents", **{s: f"{steps[s]} (s)" for s in steps}, "nodes": "Nodes"}
    desk.table(rows[list(headings)].rename(columns=headings), "agents")

    first = rows.loc[rows.parties.idxmin()]
    law = rows.assign(series=_LAW, law=first.growing * first.parties / rows.parties)
    chart = Chart(
        [*steps.values(), _LAW], (1, 1), _SIZE, {_LAW: look("0.7", "", "-") | {"linewidth": 3}}
    )
    panel = chart.panels[0, 0]
    chart.lines(panel, law, "parties", "law")
    for step, name in steps.items():
        chart.lines(panel, rows.assign(series=name), "parties", step)
    logarithmic(panel.xaxis)
    logarithmic(panel.yaxis)
    label = f"Agents n, sharing {first.rows:,} rows of {first.dataset}"
    panel.set(xlabel=label, xticks=rows.parties, ylabel="Time (s)")
    desk.figure(chart.finished(), "agents")


def _privacy(rows: pd.DataFrame, desk: Desk) -> None:
    rows = rows.astype({"samples": int})
    headings = {
        "dataset": "Data",
        "samples": "t",
        "error_without": "Error without the tree",
        "error_with": "Error with it",
        "gain": "Gain",
    }
    desk.table(rows[list(headings)].rename(columns=headings), "privacy")
    chart = Chart(rows.series, (1, 1), _SIZE, BY_DATASET)
    panel = chart.panels[0, 0]
    chart.lines(panel, rows, "samples", "gain")
    logarithmic(panel.xaxis)
    panel.set(xlabel="The adversary's samples t", xticks=rows.samples.unique())
    panel.set_ylabel("Fall in the adversary's error")
    desk.figure(chart.finished(), "privacy")
