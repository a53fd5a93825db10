"""Names for the kinds of array that cross module boundaries, and a way to cut them up."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]


def slices(count: int, step: int) -> list[slice]:
    """Consecutive runs of at most `step` items, each with its true end."""
    return [slice(at, min(at + step, count)) for at in range(0, count, step)]
