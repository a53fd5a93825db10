"""One suite for every backend, with each party in a process of its own."""

from fractions import Fraction
from functools import partial

import numpy as np
import pytest

from cctree import criterion
from cctree.joint.oblivious.xlogx import xlogx
from protocols import division, gates
from protocols.backends import BACKENDS
from protocols.backends.interface import MAX_DENOMINATOR, MAX_NUMERATOR
from protocols.backends.ot import OtCircuits
from protocols.backends.paillier import PaillierRatios
from protocols.errors import PeerError
from protocols.highest import highest
from protocols.network.launch import launch
from protocols.quotients import quotients


def circuit_cases(circuits, me):
    """Yields (name, what the backend opened, what it should have)."""
    rng = np.random.default_rng(0)

    def shared(values):
        mask = rng.integers(2**40, size=np.shape(values))
        return circuits.total(np.array([values - mask, mask, 0 * mask][min(me, 2)]))

    for width in (1, 2, 5, 9, 17, 31):
        x = np.array([0, 1, 2**width - 1, 2 ** (width - 1), *rng.integers(2**width, size=4)])
        bits = circuits.to_bits(shared(x), width)
        yield f"bits {width}", circuits.reveal(bits, 1), x >> np.arange(width)[:, None] & 1
    for width in (2, 5, 6, 33, 45, 63):
        top = 2 ** (width - 1)
        x = np.array([0, -1, 1, -top, top - 1, *rng.integers(-top, top, 3)])
        yield f"sign {width}", circuits.reveal(circuits.is_negative(shared(x), width), 1), x < 0
    x = np.array([-(2**62), 2**62 - 1])
    yield "sign 64", circuits.reveal(circuits.is_negative(shared(x) * 2, 64), 1), x < 0
    for width in (1, 12, 13, 31):
        x = np.array([0, 1, 4095, 4096, 4097, 8191, 2**30, *rng.integers(2**30, size=3)]) % 2**width
        f, below = xlogx(circuits, shared(x), width, 61, 2)
        yield f"below {width}", circuits.reveal(below, 1), x < 2
        yield f"xlogx {width}", circuits.reveal(f, 61), criterion.xlogx(x)
    for bits, width in [(1, 2), (3, 5), (14, 38), (31, 63), (20, 64)]:
        x = np.array([0, 1, 2**bits - 1, *rng.integers(2**bits, size=12)])
        narrow = shared(x)
        if isinstance(circuits, OtCircuits):  # nothing above the lowest bits + 1 may count
            narrow += np.random.default_rng(me).integers(2**63, size=len(x), dtype="u8") << bits + 1
        for name, power in [("widen", 1), ("square", 2)]:
            wide = getattr(circuits, name)(narrow, bits, width)
            yield f"{name} {bits}", circuits.reveal(wide, width), x**power & 2 ** min(width, 63) - 1
    for bits in [(12, 5, 8), (36, 16, 21)]:
        d = np.array([0, 1, 2 ** (bits[1] - 1) + 1, 2 ** bits[1] - 1])
        x = np.array([0, 2 ** bits[2] - 1, 2 ** bits[0] - 1, 0])
        expected = [2 ** bits[2] - 1, *x[1:] // d[1:]]
        found = division.quotients(circuits, shared(x), shared(d), bits, 30)
        yield f"division {bits}", circuits.reveal(found, 30), expected
    for count in (1, 2, 5, 6, 27):
        x = rng.integers(7, size=(count, 3))
        yield f"highest {count}", circuits.reveal(highest(circuits, shared(x), 4), 3), x.max(axis=0)
    x = rng.random((11, 9)) < 0.15
    ors = gates.running_or(circuits, circuits.as_bits(circuits.total(x * (me == 0))))
    yield "or", circuits.reveal(ors, 1), np.logical_or.accumulate(x)
    yield "to one", circuits.reveal(shared(np.arange(5)), 3, to=1), np.arange(5) * (me == 1)


def ratio_cases(ratios, me):
    big, wide = MAX_NUMERATOR // 2, MAX_DENOMINATOR // 2
    numerators = np.array([[[0, 1, 3], [big, 0, 5]], [[0, 1, 0], [big - 1, 7, 5]], [[0] * 3] * 2])
    denominators = np.array([[4, wide], [0, wide - 1], [0, 0]])
    sums = zip(numerators.sum(axis=0).tolist(), denominators.sum(axis=0).tolist(), strict=True)
    expected = [[Fraction(top, bottom) for top in row] for row, bottom in sums]
    yield (
        "WAP",
        ratios.weighted_averages(numerators[min(me, 2)], denominators[min(me, 2)]),
        expected,
    )
    for bound in (1, 4, 7):
        pairs = np.mgrid[: bound + 1, : bound + 1].reshape(2, -1)
        ours = pairs[me] if me < 2 else 0 * pairs[0]
        yield f"SNC {bound}", ratios.at_least(ours, bound), pairs[0] >= pairs[1]
    if not isinstance(ratios, PaillierRatios):
        pairs = np.array([[0, 2**45, 2**45 - 1], [2**45, 2**45, 2**45], [0, 0, 0]])
        yield "wide SNC", ratios.at_least(pairs[min(me, 2)], 2**45), [False, True, False]


def play(name, task, worker):
    with worker.connect() as network:
        opened = getattr(BACKENDS[name], f"open_{task}")(network)
        results = list({"circuits": circuit_cases, "ratios": ratio_cases}[task](opened, worker.me))
        network.finish()
        return results


@pytest.mark.parametrize(
    ("name", "task", "parties"),
    [
        (name, task, parties)
        for name, backend in BACKENDS.items()
        for task in ("circuits", "ratios")
        for parties in (2, 3, 5)[: 3 if name == "mpyc" else 2]
        if getattr(backend, task) and parties <= (backend.max_parties or 3)
    ],
)
def test_backend_computes_what_the_interface_says(name, task, parties):
    hubs = (0, 1) if BACKENDS[name].two_party else None
    for results in launch([partial(play, name, task)] * parties, hubs=hubs):
        assert results
        for case, opened, expected in results:
            assert np.array_equal(opened, expected), case


def test_garbled_ratios_are_an_error():
    for masked in ([3**50, 5**30], [1, 0]):
        with pytest.raises(PeerError, match="garbled"):
            quotients(np.array([masked], object), 2**127 - 1)
