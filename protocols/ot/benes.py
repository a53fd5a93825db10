"""Setting the switches of a Benes network so that it carries out a given permutation.

A network on 2^d wires has 2d - 1 layers. Layer i may swap each pair of wires whose numbers differ
only in the bit `spans(d)[i]`. The looping algorithm finds the settings, here for all the
sub-networks of one depth at once.
"""

import numpy as np

from protocols.arrays import Array, Bools, Integers


def spans(depth: int) -> list[int]:
    return [1 << abs(bit) for bit in range(1 - depth, depth)]


def sides(wires: Array, span: int) -> tuple[Array, Array]:
    """Views of every switch's first and second wire, along the last axis."""
    pairs = wires.reshape(*wires.shape[:-1], -1, 2, span)
    return pairs[..., 0, :], pairs[..., 1, :]


def route(targets: Integers) -> list[Bools]:
    """For each layer, which switches swap so that wire i ends up at `targets[i]`."""
    wires = np.arange(len(targets))
    inward, outward = [], []
    span = len(targets) // 2
    while span > 1:
        sources = np.empty_like(targets)
        sources[targets] = wires
        # Wires that share a switch, at either end, must cross different halves. Two such steps
        # lead to a wire that crosses the same half, so each loop of double steps takes one half.
        loops = _loops(sources[targets[wires ^ span] ^ span], span)
        second_half = loops > loops[wires ^ span]
        inward.append(sides(second_half, span)[0].ravel())
        outward.append(sides(second_half[sources], span)[0].ravel())
        half = second_half * span
        inner = np.empty_like(targets)
        inner[wires & ~span | half] = targets & ~span | half
        targets, span = inner, span // 2
    return [*inward, targets[::2] & 1 == 1, *reversed(outward)]


def _loops(successors: Integers, longest: int) -> Integers:
    """The lowest wire on each wire's cycle, by looking twice as far ahead at every step."""
    lowest = np.arange(len(successors), dtype=np.int32)
    for _ in range((longest - 1).bit_length()):
        np.minimum(lowest, lowest.take(successors, mode="clip"), out=lowest)
        successors = successors.take(successors, mode="clip")
    return lowest
