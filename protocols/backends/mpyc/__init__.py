"""Both interfaces as computations on MPyC's secure arrays, for any number of parties."""

from protocols.backends.mpyc.circuits import MpycCircuits
from protocols.backends.mpyc.ratios import MpycRatios

__all__ = ["MpycCircuits", "MpycRatios"]
