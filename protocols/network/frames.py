"""The wire format: a 9-byte header (kind, round, length), then that many bytes of payload."""

import struct
from enum import IntEnum
from typing import NamedTuple

WIRE_VERSION = 1  # agreed: raise it whenever any protocol's messages change
HEADER = struct.Struct("<BII")
MAX_PAYLOAD = 1 << 28


class Kind(IntEnum):
    DATA = 1
    BEAT = 2  # "still here", so that a long computation is not taken for a stall
    STOP = 3  # "I give up"; it carries no reason, as a reason could be private


class Frame(NamedTuple):
    kind: Kind
    round: int
    payload: bytes


class MalformedFrame(Exception):
    pass


class FrameParser:
    """Cuts a byte stream into frames. Memory follows the bytes received, not those announced."""

    def __init__(self) -> None:
        self._header: tuple[Kind, int] | None = None
        self._missing = HEADER.size
        self._pieces: list[memoryview] = []

    @property
    def mid_frame(self) -> bool:
        return self._header is not None or bool(self._pieces)

    def feed(self, data: bytes) -> list[Frame]:
        frames = []
        rest = memoryview(data)
        while len(rest) >= self._missing:
            whole = b"".join([*self._pieces, rest[: self._missing]])
            rest, self._pieces = rest[self._missing :], []
            if self._header is None:
                self._header, self._missing = _parse_header(whole)
            else:
                frames.append(Frame(*self._header, whole))
                self._header, self._missing = None, HEADER.size
        if rest:
            self._pieces.append(rest)
            self._missing -= len(rest)
        return frames


def _parse_header(header: bytes) -> tuple[tuple[Kind, int], int]:
    kind, round_, length = HEADER.unpack(header)
    if kind not in tuple(Kind) or (kind != Kind.DATA and length):
        raise MalformedFrame("a malformed frame")
    if length > MAX_PAYLOAD:
        raise MalformedFrame(f"a frame over the limit of {MAX_PAYLOAD >> 20} MiB")
    return (Kind(kind), round_), length
