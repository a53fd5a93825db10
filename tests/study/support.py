"""Writing a study, and playing its parties as processes."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from cctree.cli import main
from tests.protocols.network.support import free_address

# As at a terminal, even if the tests run as a background job, which ignores Ctrl-C.
SCRIPT = """
import signal, sys, cctree.cli
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(cctree.cli.main())
"""


def cctree(line):
    return main(line.split())


def write_study(flags="", helper=False):
    """Of two parties the second only dials, and so has no address."""
    parties = f"--party a {free_address()} a.crt --party b b.crt"
    if helper:
        a, b, c = (f"{name} {free_address()} {name}.crt" for name in "abc")
        parties = f"--party {a} --party {b} --helper {c}"
    flags += " --exact" * ("--epsilon" not in flags)
    assert (
        cctree(f"study --schema schema.json --max-rows 300 --out study.toml {parties} {flags}") == 0
    )


def run_in_threads(*parties):
    """Each `Party` saves to out-0, out-1 and so on. Return their futures, once all are done."""
    with ThreadPoolExecutor(len(parties)) as pool:
        return [pool.submit(p.run, out=f"out-{n}", wait=30) for n, p in enumerate(parties)]


def side(name, flags=""):
    data = f"{name}.csv" * (name != "c")
    return f"party study.toml {data} --as {name} --out out-{name} --wait 60 {flags}"


@contextmanager
def process(line, prelude=""):
    """A `cctree` command in a process of its own, after the Python code `prelude`."""
    with subprocess.Popen(
        [sys.executable, "-c", prelude + SCRIPT, *line.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as started:
        try:
            yield started
        finally:
            started.kill()


def run_together(first, *others):
    """The first side runs in this process, which spares an interpreter's start."""
    with ExitStack() as stack:
        processes = [stack.enter_context(process(line)) for line in others]
        status = cctree(first)
        outputs = [other.communicate(timeout=60)[0] for other in processes]
    return [status, *(other.returncode for other in processes)], outputs


def root(folder):
    """The tree without its sizes."""
    text = Path(folder, "tree.json").read_text()
    return json.loads(text, object_hook=lambda node: node | {"size": None})["root"]
