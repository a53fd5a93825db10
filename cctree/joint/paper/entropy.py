"""Equation 1, in floating point."""

import numpy as np

from cctree.criterion import ONE, TOLERANCE
from cctree.schema import Schema
from protocols.arrays import Floats

TIE = TOLERANCE / ONE  # entropies this close count as equal, as in the central tree


def entropies(schema: Schema, proportions: Floats) -> Floats:
    """From nodes by columns to nodes by attributes."""
    logs = np.log2(proportions, out=np.zeros_like(proportions), where=proportions > 0)
    return -np.add.reduceat(proportions * logs, schema.offsets, axis=1)
