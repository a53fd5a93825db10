"""A sweep of thresholds or of K, as a table and as a figure."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter, StrMethodFormatter

from cctree.joint.sweep import Point
from cctree.joint.sweep_clusters import Choice, elbow
from cctree.views.canvas import Picture
from cctree.views.wording import byte_size

ESTIMATE = "Bytes and rounds are estimates, for two parties who hold rows like these between them."

_COLUMNS: dict[str, Callable[[Point], str]] = {
    "purity": lambda point: f"{point.thresholds.purity:g}",
    "min_size": lambda point: f"{point.thresholds.min_size:,}",
    "clusters": lambda point: f"{point.clusters:,}",
    "homogeneity": lambda point: f"{point.homogeneity:.3f}",
    "in pure": lambda point: f"{point.in_pure:.0%}",
    "est. bytes": lambda point: byte_size(point.estimate.bytes),
    "est. rounds": lambda point: f"{point.estimate.rounds:,}",
}
_PANELS: dict[str, Callable[[Point], float]] = {
    "Clusters that hold rows": lambda point: point.clusters,
    "Homogeneity": lambda point: point.homogeneity,
    "Bytes of a joint run (estimate)": lambda point: point.estimate.bytes,
    "Rounds of a joint run (estimate)": lambda point: point.estimate.rounds,
}
_MARKERS = "osD^v"
_CHOICE_COLUMNS: dict[str, Callable[[Choice], str]] = {
    "K": lambda choice: f"{choice.wanted}",
    "clusters": lambda choice: f"{choice.clusters}",
    "explained": lambda choice: f"{choice.explained:.1%}",
    "smallest": lambda choice: f"{choice.smallest:.1%}",
    "rules": lambda choice: f"{choice.rules}",
    "est. bytes": lambda choice: byte_size(choice.estimate.bytes),
    "est. rounds": lambda choice: f"{choice.estimate.rounds:,}",
}


def tabulate(points: Sequence[Point]) -> str:
    """A line for each pair of thresholds."""
    return _aligned(_COLUMNS, points)


def tabulate_choices(choices: Sequence[Choice]) -> str:
    """A line for each K, and which is a good start."""
    best = elbow(choices)
    advice = (
        f"\nBeyond K = {best.wanted}, a further cluster adds less: start there." if best else ""
    )
    return _aligned(_CHOICE_COLUMNS, choices) + advice


def plot_choices(choices: Sequence[Choice]) -> Picture:
    """What more clusters gain, and what they cost a reader."""
    figure = Picture(figsize=(10, 3.6), dpi=130, layout="constrained")
    measures = {
        "Variance explained, %": [100 * choice.explained for choice in choices],
        "Smallest cluster, % of rows": [100 * choice.smallest for choice in choices],
        "Rules in all": [choice.rules for choice in choices],
    }
    for axes, (title, values) in zip(figure.subplots(1, 3), measures.items(), strict=True):
        axes.plot([choice.wanted for choice in choices], values, marker="o")
        if best := elbow(choices):
            axes.axvline(best.wanted, color="grey", linestyle="--", linewidth=1)
        axes.set(title=title, xlabel="K", ylim=(0, None))
        axes.locator_params(integer=True)
        axes.grid(alpha=0.3)
    return figure


def plot(points: Sequence[Point]) -> Picture:
    """A line for each purity, against min_size. `points` are in the order that `sweep` gives."""
    figure = Picture(figsize=(10, 7), dpi=130, layout="constrained")
    panels = clusters, homogeneity, sent, rounds = figure.subplots(2, 2, sharex=True).ravel()
    lines = [list(line) for _, line in groupby(points, lambda point: point.thresholds.purity)]
    colours = colormaps["viridis"](np.linspace(0, 0.85, len(lines)))
    for axes, (title, measure) in zip(panels, _PANELS.items(), strict=True):
        for index, line in enumerate(lines):
            axes.plot(
                [point.thresholds.min_size for point in line],
                [measure(point) for point in line],
                color=colours[index],
                marker=_MARKERS[index % len(_MARKERS)],
                fillstyle="none",  # lines often coincide
                linestyle="--" if axes in (sent, rounds) else "-",
                label=f"{line[0].thresholds.purity:g}",
            )
        axes.set(title=title, xscale="log")
        axes.grid(alpha=0.3)
    for axes in (clusters, sent):
        axes.set_yscale("log")
    whole = StrMethodFormatter("{x:,.0f}")
    for axis in (clusters.yaxis, sent.yaxis, sent.xaxis):
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter(EngFormatter("B") if axis is sent.yaxis else whole)
        axis.set_minor_formatter(NullFormatter())
    clusters.set_ylim(bottom=max(clusters.get_ylim()[0], 0.8))  # no tick below one cluster
    homogeneity.set_ylim(-0.03, 1.03)
    rounds.set_ylim(bottom=0)
    for axes in (sent, rounds):
        axes.set_xlabel("min_size")
    figure.legend(handles=clusters.lines, title="purity", loc="outside right upper")
    figure.supxlabel(ESTIMATE, fontsize=9)
    return figure


def _aligned(cells: dict[str, Callable[[Any], str]], rows: Sequence[object]) -> str:
    columns = [[heading, *map(cell, rows)] for heading, cell in cells.items()]
    aligned = [[cell.rjust(max(map(len, column))) for cell in column] for column in columns]
    return "\n".join([*map("  ".join, zip(*aligned, strict=True)), ESTIMATE])
