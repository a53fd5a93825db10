"""One look for all figures. Each series has a marker of its own, so none relies on colour."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from protocols.arrays import Array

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


def look(colour: str, marker: str, line: str = "-", *, hollow: bool = False) -> Look:
    face = "white" if hollow else colour
    return {"color": colour, "marker": marker, "linestyle": line, "markerfacecolor": face}


KNOWN = {
    "oblivious on ot": look(BLUE, "o"),
    "oblivious on ot, sizes revealed": look(BLUE, "o", "--", hollow=True),
    "oblivious on mpyc": look(GREEN, "D"),
    "oblivious on mpyc, 3 parties": look(GREEN, "D", "--", hollow=True),
    "paper on mpyc": look(RED, "s", "-."),
    "paper on mpyc, 3 parties": look(RED, "s", "--", hollow=True),
    "paper on paillier": look(ORANGE, "^"),
    "paper on plain": look("0.4", "x", ":"),
    "compose": look(PINK, "v", ":"),
    "compose, 3 parties": look(PINK, "v", "--", hollow=True),
}
_OTHERS = [
    look(BLUE, "o"),
    look(RED, "s", "--", hollow=True),
    look(GREEN, "D", "-."),
    look(ORANGE, "^", ":", hollow=True),
    look(PINK, "v"),
    look("black", "x", "--"),
    look(SKY, "P", "-."),
    look("0.4", "*", ":"),
]


BY_DATASET = dict(
    zip(("votes", "mushroom", "adult", "splice", "soybean", "car"), _OTHERS, strict=False)
)


class Chart:
    """A grid of panels with one legend. Rows to plot name their series in a `series` column."""

    def __init__(
        self,
        series: Iterable[str],
        shape: tuple[int, int],
        size: tuple[float, float],
        looks: dict[str, Look] | None = None,
        **sharing: Any,
    ) -> None:
        names, known = list(dict.fromkeys(series)), looks or KNOWN
        self._looks = {name: known[name] for name in known if name in names}
        taken = {style["marker"] for style in self._looks.values()}
        spare = cycle([style for style in _OTHERS if style["marker"] not in taken])
        self._looks |= {name: next(spare) for name in names if name not in known}
        self._joined = False
        self.figure = Figure(figsize=size, layout="constrained")
        self.panels: Array = self.figure.subplots(*shape, squeeze=False, **sharing)
        for panel in self.panels.flat:
            panel.grid(axis="y")

    def lines(self, panel: Axes, rows: pd.DataFrame, x: str, y: str) -> None:
        self._joined = True
        for name, points in rows.sort_values(x).groupby("series"):
            _draw(panel, points[x], points, y, self._looks[name])

    def dots(self, panel: Axes, rows: pd.DataFrame, x: str, y: str, groups: Iterable[str]) -> None:
        """Side by side within each of the groups that column `x` names."""
        groups, present = list(groups), [name for name in self._looks if name in set(rows.series)]
        for place, name in enumerate(present):
            points = rows[rows.series == name]
            shift = (place - (len(present) - 1) / 2) * 0.8 / max(len(present), 4)
            style = {**self._looks[name], "linestyle": ""}
            _draw(panel, points[x].map(groups.index) + shift, points, y, style)
        for stripe in range(1, len(groups), 2):
            panel.axvspan(stripe - 0.5, stripe + 0.5, color="0.955", linewidth=0, zorder=0)
        slanted: Look = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
        panel.set_xticks(range(len(groups)), groups, **(slanted if len(groups) > 4 else {}))
        panel.set_xlim(-0.5, len(groups) - 0.5)
        panel.tick_params(axis="x", length=0)

    def finished(self) -> Figure:
        """With the legend on top, in as few lines as fit."""
        line: Look = {} if self._joined else {"linestyle": ""}
        handles = [Line2D([], [], **(style | line)) for style in self._looks.values()]
        for lines in range(1, len(handles) + 1):
            legend = self.figure.legend(
                handles,
                list(self._looks),
                loc="outside upper center",
                ncols=-(-len(handles) // lines),
                handlelength=2.2 if self._joined else 0.8,
            )
            if lines == len(handles) or legend.get_window_extent().width < self.figure.bbox.width:
                break
            legend.remove()
        self.figure.align_ylabels()
        return self.figure


def logarithmic(axis: Axis) -> None:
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
