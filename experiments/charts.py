"""One look for all figures. Each series has a marker of its own, so none relies on colour."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator
from pandas.api.types import is_numeric_dtype

MEASURES = {"seconds": "Time (s)", "megabytes": "Sent (MB)", "rounds": "Rounds"}
COLUMN, PAGE = 3.4, 7.0  # inches: the widths of a two-column paper
STYLE: dict[Any, Any] = {
    "font.family": "STIXGeneral",
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "0.88",
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.4,
    "lines.linewidth": 0.9,
    "lines.markersize": 3.5,
    "lines.markeredgewidth": 0.8,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "savefig.dpi": 200,
    "text.parse_math": False,
}
# Okabe and Ito's colours, which readers with any kind of colour blindness can tell apart.
BLUE, RED, GREEN, ORANGE, PINK, SKY = "#0072B2 #D55E00 #009E73 #E69F00 #CC79A7 #56B4E9".split()  # noqa: SIM905
Look = dict[str, Any]


def _look(colour: str, marker: str, line: str = "-", *, hollow: bool = False) -> Look:
    face = "white" if hollow else colour
    return {"color": colour, "marker": marker, "linestyle": line, "markerfacecolor": face}


_KNOWN = {
    "oblivious on ot": _look(BLUE, "o"),
    "oblivious on ot, sizes revealed": _look(BLUE, "o", "--", hollow=True),
    "oblivious on ot, 6 clusters": _look("black", "P"),
    "oblivious on ot, 6 clusters, epsilon 1": _look("black", "P", "--", hollow=True),
    "oblivious on mpyc": _look(GREEN, "D"),
    "paper on mpyc": _look(RED, "s", "-."),
    "paper on paillier": _look(ORANGE, "^"),
    "compose": _look(PINK, "v", ":"),
}
_OTHERS = [
    _look(BLUE, "o"),
    _look(RED, "s", "--", hollow=True),
    _look(GREEN, "D", "-."),
    _look(ORANGE, "^", ":", hollow=True),
    _look(PINK, "v"),
    _look("black", "x", "--"),
    _look(SKY, "P", "-."),
    _look("0.4", "*", ":"),
    _look("black", "p", hollow=True),
    _look(SKY, "X", ":", hollow=True),
]


@matplotlib.rc_context(STYLE)
def plot(
    rows: pd.DataFrame,
    x: str,
    ys: Mapping[str, str],
    *,
    series: str = "method",
    by: str | None = None,
    xlabel: str = "",
    log: str = "",
) -> Figure:
    """A panel for each of the columns `ys`, which maps them to labels, and each value of `by`.

    Points are joined if `x` is a number. `log` names the logarithmic axes, such as "xy".
    """
    facets = list(rows.groupby(by, sort=False)) if by else [("", rows)]
    looks, joined = _looks(rows[series]), is_numeric_dtype(rows[x])
    down, across = (len(ys), len(facets)) if by else (1, len(ys))
    size = (PAGE if across > 1 or not joined else COLUMN, 0.9 + 1.6 * down)
    figure = Figure(figsize=size, layout="constrained")
    panels = figure.subplots(
        down, across, sharex=True, sharey="row" if by else False, squeeze=False
    )
    for line, (y, label) in zip(panels.reshape(len(ys), -1), ys.items(), strict=True):
        for panel, (_, here) in zip(line, facets, strict=True):
            panel.grid(axis="y")
            present = [(looks[n], here[here[series] == n]) for n in looks if n in set(here[series])]
            if joined:
                for look, points in present:
                    _draw(panel, points[x].sort_values(), points.sort_values(x), y, look)
            else:
                _dots(panel, present, x, y, list(rows[x].unique()))
        line[0].set_ylabel(label)
        if "y" in log:
            _logarithmic(line[0].yaxis)
    if "x" in log:
        _logarithmic(panels[0, 0].xaxis)
    if joined and rows[x].nunique() <= 7:
        panels[0, 0].set_xticks(ticks := rows[x].unique(), [f"{tick:,g}" for tick in ticks])
    for top, (title, _) in zip(panels[0], facets, strict=False):
        top.set_title(title)
    for bottom in panels[-1]:
        bottom.set_xlabel(xlabel)
    _legend(figure, looks, joined)
    figure.align_ylabels()
    return figure


def _looks(series: Iterable[str]) -> dict[str, Look]:
    names = dict.fromkeys(series)
    taken = {_KNOWN[name]["marker"] for name in names if name in _KNOWN}
    spare = cycle([look for look in _OTHERS if look["marker"] not in taken])
    return {name: _KNOWN.get(name) or next(spare) for name in names}


def _dots(
    panel: Axes, series: Sequence[tuple[Look, pd.DataFrame]], x: str, y: str, groups: list[str]
) -> None:
    """Side by side within each group."""
    for place, (look, points) in enumerate(series):
        shift = (place - (len(series) - 1) / 2) * 0.8 / max(len(series), 4)
        _draw(panel, points[x].map(groups.index) + shift, points, y, look | {"linestyle": ""})
    for stripe in range(1, len(groups), 2):
        panel.axvspan(stripe - 0.5, stripe + 0.5, color="0.955", linewidth=0, zorder=0)
    slanted: Look = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
    panel.set_xticks(range(len(groups)), groups, **(slanted if len(groups) > 4 else {}))
    panel.set_xlim(-0.5, len(groups) - 0.5)
    panel.tick_params(axis="x", length=0)


def _legend(figure: Figure, looks: dict[str, Look], joined: bool) -> None:
    """On top, in as few lines as fit."""
    line: Look = {} if joined else {"linestyle": ""}
    handles = [Line2D([], [], **(look | line)) for look in looks.values()]
    for lines in range(1, len(handles) + 1):
        legend = figure.legend(
            handles,
            list(looks),
            loc="outside upper center",
            ncols=-(-len(handles) // lines),
            handlelength=2.2 if joined else 0.8,
        )
        if lines == len(handles) or legend.get_window_extent().width < figure.bbox.width:
            return
        legend.remove()


def _logarithmic(axis: Axis) -> None:
    """With plain numbers at the ticks. Call it once the panel's points are drawn."""
    axis.axes.set(**{f"{axis.axis_name}scale": "log"})  # type: ignore[attr-defined]
    low, high = axis.get_view_interval()
    decades = np.log10(high / low)
    steps = (1,) if decades > 2 else (1, 2, 5) if decades > 0.6 else (1, 1.5, 2, 3, 4, 5, 6, 8)
    axis.set_major_locator(LogLocator(subs=steps, numticks=9))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:,.10f}".rstrip("0").rstrip(".")))


def _draw(panel: Axes, places: pd.Series, points: pd.DataFrame, y: str, style: Look) -> None:
    """Where there are columns y_min and y_max, a bar spans them."""
    if f"{y}_min" in points:
        low, high = points[f"{y}_min"], points[f"{y}_max"]
        panel.vlines(places, low, high, color=style["color"], linewidth=0.7)
    panel.plot(places, points[y], **style)
