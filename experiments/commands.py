"""Timing the `cctree` command."""

import subprocess
import sys
from collections.abc import Mapping
from typing import NamedTuple

from cctree.cli import FLAGS
from protocols.errors import Error

# A small process in between, since a child's peak memory starts from its parent's.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - started, peak * (1 if sys.platform == "darwin" else 1024))
sys.exit(status)
"""
_CCTREE = "import sys; from cctree.cli import main; sys.exit(main())"


class Usage(NamedTuple):
    """What a whole command took."""

    seconds: float
    memory: float  # megabytes, in the largest of its processes


def cctree(*arguments: object) -> Usage:
    """Run it to its end, or raise its last message."""
    command = [sys.executable, "-c", _MEASURE, sys.executable, "-c", _CCTREE, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise Error(done.stderr.strip().rpartition("\n")[2])
    seconds, memory = done.stdout.split()
    return Usage(float(seconds), int(memory) / 1e6)


def as_flags(settings: Mapping[str, object]) -> list[object]:
    """The flags for these arguments of `fit_jointly`."""
    return [
        part
        for name, values in settings.items()
        for value in (values if isinstance(values, list) else [values])
        for part in (FLAGS.get(name, f"--{name.replace('_', '-')}"), value)
    ]
