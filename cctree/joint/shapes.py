"""How large the papers' tree is likely to get, from public numbers alone.

If every split divides a node in b, and n = rows / min_size, about n / ln b nodes are not small, on
about log_b n levels. Skewed values make a tree deeper, and clusters that turn out pure make it
smaller. The factors here bracket the bundled tables, and made ones with even and skewed values.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from cctree.joint.problem import Problem
from cctree.tree.nodes import MAX_NODES


class Layer(NamedTuple):
    """One level of a tree that has not been grown."""

    large: float  # nodes that are not small
    share: float  # of the schema's columns, which can still vary there
    nodes: float  # small ones too


def small_shape(problem: Problem, rows: int) -> list[Layer]:
    """The widest attributes split first, and most of a large table ends in pure clusters."""
    widths, room, fanout = _terms(problem, rows)
    left, large = max(1.0, min(0.6 * room / math.log(fanout), 2.4 * room**0.6)), []
    for possible in _possible(widths, room):
        if left > 0:
            large.append(min(possible, left))
            left -= possible
    return _layers(large, widths)


def large_shape(problem: Problem, rows: int) -> list[Layer]:
    """Splits are lopsided, and few clusters are pure."""
    widths, room, fanout = _terms(problem, rows)
    possible = _possible(widths, room)[: math.ceil(2.6 * math.log(room, fanout)) + 2]
    left, large = 2.3 * room / math.log(fanout), []
    for depth, most in enumerate(possible):
        large.append(min(most, max(1.0, left / (len(possible) - depth))))
        left -= large[-1]
    return _layers(large, widths[::-1])


def largest_shape(problem: Problem, rows: int) -> list[Layer]:
    """No table gives more on any level."""
    widths, room, _ = _terms(problem, rows)
    large = [min(possible, MAX_NODES) for possible in _possible(widths, room)]
    return [layer._replace(nodes=layer.large * widths[0]) for layer in _layers(large, widths[::-1])]


def _terms(problem: Problem, rows: int) -> tuple[list[int], float, float]:
    """The widths of the attributes that vary, widest first; n; and a typical b."""
    widths = sorted((w for w in problem.schema.widths.tolist() if w > 1), reverse=True) or [2]
    return widths, max(rows / problem.thresholds.min_size, 1.0), math.exp(np.log(widths).mean())


def _possible(widths: list[int], room: float) -> list[float]:
    """By level, the most nodes that can be large."""
    possible = [1.0]
    for width in widths[:-1]:
        possible.append(min(possible[-1] * width, room))
    return possible


def _layers(large: Iterable[float], widths: list[int]) -> list[Layer]:
    """If the attributes split in this order."""
    shares = 1 - np.cumsum([0, *widths]) / sum(widths)
    return [
        Layer(count, float(share), count * width)
        for count, share, width in zip(large, shares, widths, strict=False)
    ]
