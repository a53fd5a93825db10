"""`CountingCircuits` against the meter of a real run."""

import numpy as np
import pytest

from cctree.joint.oblivious.xlogx import xlogx
from protocols.backends.counting import CountingCircuits
from protocols.backends.ot import OtCircuits
from protocols.division import quotients
from protocols.highest import first_highest
from tests.support import in_threads


def every_operation(circuits, count):
    x = circuits.total(np.zeros(count, int))
    f, _ = xlogx(circuits, circuits.widen(x, 17, 48), 17, 48, 50)
    first_highest(circuits, circuits.square(x, 14, 38).reshape(20, -1), 38)
    quotients(circuits, x[:20], x[:20], (40, 17, 24), 30)
    circuits.reveal(f, 48, to=1)
    circuits.reveal(circuits.is_negative(x, 17), 1)


@pytest.mark.parametrize("count", [20, 12_000])  # with more, Ferret has to extend
def test_the_count_is_what_a_run_sends(count):
    def play(network):
        every_operation(OtCircuits(network), count)
        return network.finish()

    cost, counting = in_threads([play] * 2)[0], CountingCircuits()
    every_operation(counting, count)
    assert counting.bytes == pytest.approx(cost.bytes, rel=0.005)
    assert cost.rounds - counting.rounds in (1, 2)  # the closing tally
