import random
import tracemalloc
from itertools import pairwise

import pytest

from protocols.network.frames import HEADER, MAX_PAYLOAD, FrameParser, Kind, MalformedFrame


def naive_parse(stream):
    """The whole frames of a stream, and how it ends."""
    frames = []
    while len(stream) >= 9:
        kind = stream[0]
        round_, length = (int.from_bytes(stream[at : at + 4], "little") for at in (1, 5))
        if kind not in (1, 2, 3) or round_ > 2**31 or length > {1: 2**28, 2: 0, 3: 64}[kind]:
            return frames, "malformed"
        if len(stream) < 9 + length:
            break
        frames.append((kind, round_, stream[9 : 9 + length]))
        stream = stream[9 + length :]
    return frames, "cut short" if stream else "whole"


def damaged_stream(rng):
    stream = bytearray()
    for _ in range(rng.randrange(6)):
        kind = rng.choice([Kind.DATA, *Kind])
        payload = rng.randbytes(rng.choice([0, 1, 9, 40])) if kind is Kind.DATA else b""
        stream += HEADER.pack(kind, rng.randrange(300), len(payload)) + payload
    for _ in range(rng.randrange(3)):
        at = rng.randint(0, len(stream))
        stream[at : at + rng.randrange(3)] = rng.randbytes(rng.randrange(3))
    return bytes(stream)


def test_fuzzed_streams_parse_like_the_reference_however_they_are_cut():
    rng, endings = random.Random(5), set()
    for _ in range(5000):
        stream = damaged_stream(rng)
        cuts = sorted(rng.randint(0, len(stream)) for _ in range(rng.randrange(8)))
        parser, frames = FrameParser(), []
        expected, ending = naive_parse(stream)
        endings.add(ending)
        try:
            for start, stop in pairwise([0, *cuts, len(stream)]):
                buffer = bytearray(stream[start:stop])
                frames += parser.feed(buffer)
                buffer[:] = bytes(len(buffer))
        except MalformedFrame:
            assert (frames, ending) == (expected[: len(frames)], "malformed")
        else:
            assert (frames, ending) == (expected, "cut short" if parser.mid_frame else "whole")
    assert len(endings) == 3


def test_an_oversized_frame_is_refused_at_its_header():
    with pytest.raises(MalformedFrame, match="256 MiB"):
        FrameParser().feed(HEADER.pack(Kind.DATA, 1, MAX_PAYLOAD + 1))


def test_memory_follows_what_came_and_not_what_was_announced():
    parser = FrameParser()
    tracemalloc.start()
    parser.feed(HEADER.pack(Kind.DATA, 1, MAX_PAYLOAD))
    for _ in range(10_000):
        parser.feed(b"x")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 50_000
