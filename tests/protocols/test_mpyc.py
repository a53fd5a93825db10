"""What MPyC's runtime sends, and the seams where we reach into it."""

import pickle
import subprocess
import sys
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from protocols.backends.mpyc import MpycRatios, ratios, runtime
from protocols.errors import InputError, PeerError
from protocols.network.launch import launch

SECRETS = np.array([[42_424_242_424, 17_171_717_171], [98_989_898_989, 36_363_636_363]])


def on_network(action, worker):
    with worker.connect() as network:
        result = action(network)
        network.finish()
        return result


def run(action, parties=2):
    return launch([partial(on_network, action)] * parties)


def at_threshold_0(network):
    mpc = runtime.Runtime(network, 1)
    mpc.threshold = 0
    return mpc


def received_bytes(network, start):
    received, receive = [], network.receive
    network.receive = lambda *args: received.append(receive(*args)) or received[-1]
    ratios.start = start
    pickle.loads = pickle.load = None  # any use would fail
    backend, ours = MpycRatios(network), SECRETS[network.me]
    backend.weighted_averages(ours[None], np.array([7]))
    assert backend.at_least(ours, 2**37).shape == (2,)
    return b"".join(received)


@pytest.mark.parametrize(("start", "exposed"), [(runtime.start, False), (at_threshold_0, True)])
def test_two_parties_do_not_receive_each_others_inputs(start, exposed):
    """The second case shows that this test would notice stock MPyC's threshold of 0."""
    for me, received in enumerate(run(partial(received_bytes, start=start))):
        for secret in SECRETS[1 - me].tolist():
            assert (secret.to_bytes(8, "little") in received) == exposed


def shares_of_one_input(network):
    mpc = runtime.start(network)
    shared = mpc.input(mpc.SecFld(runtime.SMALL_PRIME).array(np.full(500, 5, object)), senders=0)
    return mpc.shares(shared)


@pytest.mark.parametrize("parties", [2, 3])
def test_a_share_is_uniform(parties):
    for shares in run(shares_of_one_input, parties):
        assert len(set(shares)) == len(shares)
        assert 0.4 < np.mean(shares / runtime.SMALL_PRIME) < 0.6


def test_threshold_0_is_refused():
    with pytest.raises(InputError, match="threshold 0"):
        run(partial(runtime.Runtime, threshold=0))


def degree_two_operations(network):
    mpc = runtime.start(network)
    a, b = mpc.input(mpc.SecInt(8, runtime.SMALL_PRIME).array(np.arange(3)))
    refused = 0
    for operation in (lambda: a @ b, lambda: mpc.output(a, threshold=2), lambda: mpc.transfer(1)):
        try:
            operation()
        except NotImplementedError:
            refused += 1
    return refused


def test_two_parties_refuse_what_needs_degree_two():
    assert run(degree_two_operations) == [3, 3]


def degrees_opened(network):
    backend, degrees = MpycRatios(network), set()
    output = runtime.stock.Runtime.output

    def spy(self, x, *args, threshold=None, **options):
        degrees.add(threshold or self.threshold)
        return output(self, x, *args, threshold=threshold, **options)

    runtime.stock.Runtime.output = spy
    backend.at_least(np.arange(4), 9)
    return degrees


def test_three_parties_never_open_a_product_before_resharing_it():
    assert run(degrees_opened, 3) == [{1}] * 3


def unequal_batches(network):
    return MpycRatios(network).at_least(np.arange(2 + network.me), 9)


def test_a_message_of_the_wrong_length_is_named():
    with pytest.raises(PeerError, match="wrong length"):
        run(unequal_batches)


def test_importing_leaves_the_command_line_logging_and_environment_alone():
    script = (
        "import logging, os, sys; before = list(sys.argv), dict(os.environ)\n"
        "import protocols.backends.mpyc\n"
        "assert (sys.argv, dict(os.environ)) == before and not logging.root.handlers"
    )
    done = subprocess.run([sys.executable, "-c", script, "-M3", "-V"], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@pytest.mark.parametrize("before", ["", "from mpyc.runtime import mpc"])
def test_a_host_keeps_its_event_loop_and_its_own_mpyc(before):
    script = f"""
import asyncio, types
{before}
loop = asyncio.get_event_loop() if {bool(before)} else asyncio.new_event_loop()
asyncio.set_event_loop(loop)
loop.set_exception_handler(print)
from protocols.backends.mpyc import runtime
runtime.Runtime(types.SimpleNamespace(me=0, size=3), 1)
assert loop.get_exception_handler() is print
from mpyc.runtime import mpc
assert mpc.run(mpc.output(mpc.SecInt(8)(6) * mpc.SecInt(8)(7))) == 42
"""
    subprocess.run([sys.executable, "-c", script, "--no-log"], check=True)


def test_masks_hide_to_within_the_bound_over_a_whole_run():
    mpc = runtime.Runtime(SimpleNamespace(me=0, size=16), 7)
    distance, fields = 0, set()
    with pytest.raises(InputError, match="cannot be kept private"):
        for count in (2**doubling for doubling in range(100)):
            field = mpc.type_to_compare(32, count).field
            assert 2 ** (32 + mpc.options.sec_param + 1) < field.modulus
            distance += count * 2**33 / 2 ** (32 + mpc.options.sec_param - 3)  # 8 add to a mask
            fields.add(field.modulus)
    assert 2**-43 < distance <= 2**-40
    assert fields == set(mpc.primes)
