"""Arrays of integers on the wire, at exactly the bits that they need."""

import math
from functools import cache

import numpy as np

from protocols.arrays import Array


@cache
def unsigned(width: int) -> np.dtype[np.unsignedinteger]:
    """The narrowest type that holds `width` bits."""
    return np.min_scalar_type((1 << width) - 1)


def packed_size(count: int, width: int) -> int:
    """The bytes that `pack` makes of so many values."""
    return count * (width // 8) + width % 8 * -(-count // 8)


def pack(values: Array, width: int) -> bytes:
    """The low `width` bits of each value: whole machine words first, then a plane for each bit."""
    values, planes, done = values.ravel(), [], 0
    for span in _spans(width):
        plane = (values >> done if done else values).astype(unsigned(span), copy=False)
        if span >= 8:
            planes.append(plane)
        else:
            planes += [np.packbits(plane & (1 << bit)) for bit in range(span)]
        done += span
    return b"".join(plane.data for plane in planes)


def unpack(data: bytes | memoryview, shape: tuple[int, ...], width: int) -> Array:
    """The result may be a read-only view of `data`."""
    count, dtype = math.prod(shape), unsigned(width)
    values, done = np.zeros(0, dtype), 0
    for span in _spans(width):
        start = count * done // 8
        if span >= 8:
            plane = np.frombuffer(data, unsigned(span), count, start)
        else:
            bits = np.frombuffer(data, np.uint8, offset=start).reshape(span, -(-count // 8))
            plane = np.unpackbits(bits[0], count=count)
            for bit in range(1, span):
                plane += np.unpackbits(bits[bit], count=count) * (1 << bit)
        plane = plane.astype(dtype, copy=False)
        values = values | plane << done if done else plane
        done += span
    return values.reshape(shape)


@cache
def _spans(width: int) -> list[int]:
    return [span for span in (64, 32, 16, 8) if width & span] + [width % 8] * (width % 8 > 0)
