"""The wire format: a 9-byte header (kind, round, length), then that many bytes of payload."""

import struct
from enum import IntEnum
from io import BytesIO
from typing import NamedTuple

WIRE_VERSION = 2  # agreed: raise it whenever any protocol's messages change
HEADER = struct.Struct("<BII")
MAX_PAYLOAD = 1 << 28
MAX_ROUND = 1 << 31
MAX_NOTICE = 64

Payload = bytes | bytearray | memoryview


class Kind(IntEnum):
    """What a frame is for."""

    DATA = 1
    BEAT = 2  # "still here", so that a long computation is not taken for a stall
    STOP = 3  # "I give up"; it carries at most a notice of who is the cause (see `failure`)


_KINDS = {kind.value: kind for kind in Kind}


class Frame(NamedTuple):
    """One message, with the round in which it was sent."""

    kind: Kind
    round: int
    payload: bytes


class MalformedFrame(Exception):
    """The bytes received are not in the wire format."""


class FrameParser:
    """Cuts a byte stream into frames. Memory follows the bytes received, not those announced."""

    def __init__(self) -> None:
        self._header: tuple[Kind, int] | None = None
        self._missing = HEADER.size
        self._begun = BytesIO()  # unlike a bytearray, it becomes `bytes` without a copy

    @property
    def mid_frame(self) -> bool:
        """Whether part of a frame has come, and not yet the rest."""
        return self._header is not None or self._begun.tell() > 0

    def feed(self, data: Payload) -> list[Frame]:
        """The frames that `data` completes. The caller may reuse its buffer afterwards."""
        frames = []
        rest = memoryview(data)
        while len(rest) >= self._missing:
            self._begun.write(rest[: self._missing])
            whole, rest, self._begun = self._begun.getvalue(), rest[self._missing :], BytesIO()
            if self._header is None:
                self._header, self._missing = _parse_header(whole)
            else:
                frames.append(Frame(*self._header, whole))
                self._header, self._missing = None, HEADER.size
        self._missing -= self._begun.write(rest)
        return frames


def _parse_header(header: bytes) -> tuple[tuple[Kind, int], int]:
    kind, round_, length = HEADER.unpack(header)
    longest = {Kind.BEAT: 0, Kind.STOP: MAX_NOTICE}.get(kind, length)
    if kind not in _KINDS or length > longest or round_ > MAX_ROUND:
        raise MalformedFrame("a malformed frame")
    if length > MAX_PAYLOAD:
        raise MalformedFrame(f"a frame over the limit of {MAX_PAYLOAD >> 20} MiB")
    return (_KINDS[kind], round_), length
