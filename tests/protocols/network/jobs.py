"""Jobs for the launcher's tests, apart from pytest so that a party starts quickly."""

import os
import signal
import time
from functools import partial

from protocols.errors import InputError
from protocols.network.launch import launch


def greet(worker):
    worker.report(os.getpid())
    answer = worker.consult(worker.me)
    with worker.connect() as network:
        for peer in network.peers:
            network.send(peer, bytes([network.me]))
        return answer, [network.receive(peer)[0] for peer in network.peers], network.finish()


def behave(way, worker):
    worker.report(os.getpid())
    with worker.connect() as network:
        if way == "wait":
            network.receive(1)
        elif way == "compute":
            time.sleep(30)
        elif way == "refuse":
            raise InputError("bad row")
        elif way == "crash":
            raise ZeroDivisionError
        elif way == "die":
            os.kill(os.getpid(), signal.SIGKILL)


def launch_endless_run():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    launch(
        [partial(behave, "wait"), partial(behave, "compute")], on_report=partial(print, flush=True)
    )
