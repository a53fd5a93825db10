"""The types of secret-shared arrays, as a circuit sees them.

Each backend has arrays of its own, which all behave like NumPy's in the few ways listed here. These
classes are never instantiated. They let mypy refuse whatever no party can work out alone, such as
a product of two shared numbers or a branch on one, and any mix of numbers, bits and public arrays.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from types import EllipsisType
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from protocols.arrays import Bools, Integers

type _Index = int | slice | EllipsisType | Integers | Bools | None


class Shared(ABC):
    """An array whose shape is public and whose entries are secret."""

    shape: tuple[int, ...]
    size: int
    T: Self

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, index: _Index | tuple[_Index, ...]) -> Self: ...

    @abstractmethod
    def __add__(self, other: Self) -> Self: ...

    @abstractmethod
    def __sub__(self, other: Self) -> Self: ...

    @abstractmethod
    def reshape(self, *shape: int | tuple[int, ...]) -> Self:
        """The same entries in another shape."""

    @abstractmethod
    def swapaxes(self, one: int, other: int) -> Self:
        """The same entries with two axes exchanged."""


class Bits(Shared):
    """Shared zeros and ones. + and - are meaningful wherever the true result is again 0 or 1."""


class Numbers(Shared):
    """Shared integers. A public term comes in through `Circuits.constant`."""

    @abstractmethod
    def __neg__(self) -> Self: ...

    @abstractmethod
    def __mul__(self, public: int | NDArray[np.uint64]) -> Self: ...

    @abstractmethod
    def sum(self, axis: int) -> Self:
        """The sums along an axis."""


_numpy: Any = np  # its functions take every backend's arrays, which its stubs cannot know


def concatenate[SharedT: Shared](arrays: Sequence[SharedT], axis: int = 0) -> SharedT:
    """As `numpy.concatenate`."""
    return _numpy.concatenate(arrays, axis=axis)


def stack[SharedT: Shared](arrays: Sequence[SharedT]) -> SharedT:
    """As `numpy.stack`."""
    return _numpy.stack(arrays)


def cumsum(numbers: Numbers) -> Numbers:
    """The running sums of the rows."""
    return _numpy.cumsum(numbers, axis=0)
