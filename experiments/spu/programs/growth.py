"""The growth loop: a few SPU programs for each level of the tree."""

from functools import partial

import numpy as np

from .circuit import PURE, SMALL, Circuit
from .counting import OwnRows, count_horizontal, count_root, count_vertical
from .machine import Array, Machine


def deal(codes: Array, widths: Array, vertical: bool, parties: int) -> list[OwnRows]:
    """Even parts of the rows, or halves of the attributes."""
    k = len(codes)
    if vertical:
        return [OwnRows.of(codes, widths, half) for half in (range(k // 2), range(k // 2, k))]
    return [OwnRows.of(part, widths, range(k)) for part in np.array_split(codes, parties, axis=1)]


def grow(
    machine: Machine, circuit: Circuit, holdings: list[OwnRows], widths: Array, vertical: bool
) -> list[int]:
    """The tree's verdicts, breadth first."""
    count_root(machine, holdings, vertical)
    if machine.open(circuit.root_is_small, "histograms"):
        return [SMALL]
    count = count_vertical if vertical else count_horizontal
    masks = [np.ones((1, len(holding.one_hot)), bool) for holding in holdings]
    unused = (widths > 1)[None]
    large = np.ones(1, bool)
    verdicts: list[int] = []
    while True:
        chosen = machine.open(partial(circuit.choose, unused=unused), "histograms")
        level = np.full(len(large), SMALL)
        level[large] = chosen
        verdicts += level.tolist()
        splits = [(node, j) for node, j in enumerate(chosen.tolist()) if j != PURE]
        if not splits:
            return verdicts
        large = ~machine.open(partial(circuit.are_small, splits=splits), "histograms")
        if not large.any():
            return verdicts + [SMALL] * len(large)
        children = [(node, j, value) for node, j in splits for value in range(widths[j])]
        parents, attributes, values = np.array(children)[large].T
        unused = unused[parents]
        unused[np.arange(len(parents)), attributes] = False
        masks = [
            holding.narrow(above[parents], attributes, values)
            for holding, above in zip(holdings, masks, strict=True)
        ]
        count(machine, holdings, masks)
