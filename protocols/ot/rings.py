"""The rings in which `products` multiplies. Arrays are (elements of a transfer, transfers)."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from protocols.arrays import Array
from protocols.ot.blocks import BLOCK_BYTES, Blocks
from protocols.packing import pack, packed_size, unpack, unsigned


@dataclass(frozen=True)
class Ring:
    """The integers modulo 2^width. Bits above `width` may hold anything, and are never sent."""

    width: int
    add: ClassVar[np.ufunc] = np.add
    subtract: ClassVar[np.ufunc] = np.subtract
    negative: ClassVar[np.ufunc] = np.negative

    @property
    def dtype(self) -> np.dtype[np.integer]:
        """The type of an element."""
        return unsigned(self.width)

    def blocks_for(self, elements: int) -> int:
        """How long a pad `draw` needs."""
        size = -(-elements // 8) if self.width == 1 else elements * self.dtype.itemsize
        return -(-size // BLOCK_BYTES)

    def draw(self, pads: Blocks, elements: int) -> Array:
        """Cut each transfer's pad into uniform elements."""
        if self.width > 1 or elements == 1:
            return _lanes(pads, self.dtype, elements)
        octets = _lanes(pads, self.dtype, -(-elements // 8))
        shifts = np.arange(min(elements, 8), dtype=np.uint8)
        return (octets[:, None] >> shifts[:, None]).reshape(-1, octets.shape[1])[:elements]

    def packed_size(self, shape: tuple[int, ...]) -> int:
        """The bytes that `pack` makes of such an array."""
        return packed_size(math.prod(shape), self.width)

    def pack(self, values: Array) -> bytes:
        """For the wire."""
        return pack(values, self.width)

    def unpack(self, data: memoryview, shape: tuple[int, ...]) -> Array:
        """From the wire. The result may be read-only."""
        return unpack(data, shape, self.width)


class Strings(Ring):
    """Strings of `width` bits, added by XOR."""

    add = subtract = np.bitwise_xor
    negative = np.positive


BITS = Ring(1)


def _lanes(pads: Blocks, dtype: np.dtype[np.integer], count: int) -> Array:
    lanes = pads.view(dtype).transpose(0, 2, 1)
    if len(pads) == 1:
        return np.ascontiguousarray(lanes[0, :count])
    return lanes.reshape(-1, pads.shape[1])[:count]
