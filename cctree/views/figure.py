"""A tree as a matplotlib figure: the root on the left, a column for each depth."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.font_manager import get_font_names
from matplotlib.patches import FancyBboxPatch
from matplotlib.text import Text

from cctree.tree.tree import Tree
from cctree.views.canvas import Picture
from cctree.views.outline import FOLDED, Entry, Extent, caption, outline
from protocols.arrays import Array
from protocols.errors import InputError

DEPTH, MAX_DEPTH = 6, 12
LIMIT, MAX_LIMIT = 30, 200
_LONGEST = 28  # characters of a name or value
_ROW, _BOX, _PAD, _GAP = 0.4, 0.34, 0.07, 0.3  # inches
_LINE = "#8a94a3"
# Tried, if installed, for characters that matplotlib's own font lacks.
_WIDER_FONTS = ("Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Noto Emoji")


def draw_tree(tree: Tree, **options: Any) -> Picture:
    """The options are those of `Extent`."""
    extent = _drawable(Extent(**options))
    entries = outline(tree, extent, _LONGEST)
    figure = Picture(dpi=130)
    FigureCanvasAgg(figure)  # measures the text
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    fonts = ["sans-serif", *filter(get_font_names().__contains__, _WIDER_FONTS)]

    def write(text: str, size: int, colour: str = "#1c2430") -> Text:
        plain = {"parse_math": False, "usetex": False}  # "$x$" is a category, not a formula
        return axes.text(0, 0, text, plain, size=size, color=colour, family=fonts, va="center")

    def inches(text: Text) -> float:
        return text.get_window_extent().width / figure.dpi

    title = write("\n".join(caption(tree, extent)), 9)
    title.set_position((0, -1.2 * _ROW))
    labels = [(write(e.condition, 8), write(e.detail, 7, "#4a5565")) for e in entries]
    depths = np.array([entry.depth for entry in entries])
    widths = np.zeros(depths.max() + 1)
    np.maximum.at(widths, depths, [max(map(inches, label)) + 2 * _PAD for label in labels])
    lefts = np.cumsum(widths + _GAP) - widths - _GAP
    heights = _rows(entries) * _ROW
    for entry, (heading, detail), y in zip(entries, labels, heights, strict=True):
        x = lefts[entry.depth]
        heading.set_position((x + _PAD, y - 0.07 * bool(entry.detail)))
        detail.set_position((x + _PAD, y + 0.08))
        _box(axes, entry, x, y, widths[entry.depth])
        if entry.parent >= 0:
            xs, above = [x - _GAP, x - _GAP / 2, x - _GAP / 2, x], heights[entry.parent]
            axes.plot(xs, [above, above, y, y], color=_LINE, linewidth=0.7)
    right, bottom = max(lefts[-1] + widths[-1], inches(title)), heights.max() + _ROW
    axes.set(xlim=(-_GAP, right + _GAP), ylim=(bottom, -2 * _ROW))
    figure.set_size_inches(right + 2 * _GAP, bottom + 2 * _ROW)
    return figure


def _drawable(extent: Extent) -> Extent:
    depth = DEPTH if extent.depth is None else extent.depth
    limit = extent.limit or LIMIT
    if depth > MAX_DEPTH or limit > MAX_LIMIT:
        raise InputError(
            f"A figure takes a depth of at most {MAX_DEPTH} and a limit of at most {MAX_LIMIT}. "
            "For more, use text, Graphviz or HTML."
        )
    return replace(extent, depth=depth, limit=limit)


def _rows(entries: list[Entry]) -> Array:
    """Each loose end gets a row, and a split stands midway between its outer children."""
    children: list[list[int]] = [[] for _ in entries]
    for index, entry in enumerate(entries[1:], 1):
        children[entry.parent].append(index)
    rows = np.cumsum([not below for below in children]) - 1.0
    for index, below in reversed(list(enumerate(children))):
        if below:
            rows[index] = (rows[below[0]] + rows[below[-1]]) / 2
    return rows


def _box(axes: Axes, entry: Entry, x: float, y: float, width: float) -> None:
    box = FancyBboxPatch((x, y - _BOX / 2), width, _BOX, "round,pad=0,rounding_size=0.05")
    dashes = "--" if entry.kind == FOLDED else "-"
    box.set(facecolor=entry.colour, edgecolor=_LINE, linewidth=0.7, linestyle=dashes)
    axes.add_artist(box)
