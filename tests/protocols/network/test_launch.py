import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from protocols.errors import Error, InputError
from protocols.network.launch import Wiring, launch
from protocols.network.loopback import Relay
from tests.protocols.network import jobs


def running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.parametrize(
    ("star", "peers"), [(False, [[1, 2], [0, 2], [0, 1]]), (True, [[1, 2], [0], [0]])]
)
def test_parties_are_processes_that_consult_report_and_talk(star, peers):
    relay, reports = Relay(), []
    results = launch(
        [jobs.greet] * 3,
        star=star,
        wiring=Wiring(relay=relay),
        answer=sum,
        on_report=reports.append,
    )
    answers, greeters, costs = zip(*results, strict=True)
    assert answers == (3, 3, 3)
    assert list(greeters) == peers
    assert {cost.bytes for cost in costs} == {relay.bytes_passed}
    assert len({os.getpid(), *reports}) == 4
    assert not any(map(running, reports))


@pytest.mark.parametrize(
    ("how", "error", "message"),
    [
        ("refuse", InputError, "^bad row$"),
        ("crash", Error, "The process of bob failed: ZeroDivisionError"),
        ("die", Error, "The process of bob was killed by signal 9"),
    ],
)
def test_the_cause_of_a_failure_is_raised_and_nobody_is_left(how, error, message, capfd):
    pids = []
    with pytest.raises(error, match=message):
        launch(
            [partial(jobs.behave, way) for way in ("wait", how, "compute")],
            ["alice", "bob", "carol"],
            on_report=pids.append,
        )
    assert len(pids) == 3
    assert not any(map(running, pids))
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_parties_do_not_outlive_their_launcher(stop):
    with subprocess.Popen(
        [
            sys.executable,
            "-c",
            "from tests.protocols.network import jobs; jobs.launch_endless_run()",
        ],
        cwd=Path(__file__).parents[3],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as launcher:
        assert len({int(launcher.stdout.readline()) for _ in range(2)}) == 2
        launcher.send_signal(stop)
        # The parties share this pipe, so it ends only when the last of them has.
        assert launcher.communicate(timeout=10)[0] == b""
