import os
import resource
import signal
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from protocols.errors import Error, InputError
from protocols.network.launch import Wiring, launch, started
from protocols.network.loopback import Relay
from tests.protocols.network import jobs


def running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.parametrize(
    ("hubs", "peers"), [(None, [[1, 2], [0, 2], [0, 1]]), ([1], [[1], [0, 2], [1]])]
)
def test_parties_are_processes_that_consult_report_and_talk(hubs, peers):
    relay, reports = Relay(), []
    with started([jobs.greet] * 3, hubs=hubs, wiring=Wiring(relay=relay)) as parties:
        parties.answer(sum(parties.questions(reports.append)))
        results = parties.results()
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


def test_a_job_may_be_a_lambda_and_the_import_path_may_hold_a_path(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "path", [*sys.path, tmp_path])
    assert launch([lambda worker: worker.me] * 2) == [0, 1]


def test_a_job_that_cannot_be_pickled_is_refused():
    with pytest.raises(InputError, match="input of party 1 cannot be handed to its process"):
        launch([jobs.greet, partial(jobs.greet, threading.Lock())])


def test_a_hundred_parties_start_under_a_low_limit_on_open_files():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        results = launch([jobs.greet] * 102, hubs=(100, 101))
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert [heard for _, heard, _ in results[:100]] == [[100, 101]] * 100


def test_forked_parties_draw_different_numbers():
    draws = launch([lambda _: np.random.bytes(16)] * 2, preload=["numpy.random"])
    assert draws[0] != draws[1]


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
