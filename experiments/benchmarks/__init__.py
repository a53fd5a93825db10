"""`python -m experiments.benchmarks [NAME ...] [FLAG ...]` runs the suites that time features."""

import sys
from collections.abc import Sequence
from itertools import takewhile

from experiments.cli import main

BENCHMARKS = ("primitives", "scale", "interfaces", "compose")


def run(arguments: Sequence[str]) -> None:
    """The flags are those of `run_experiments.py`."""
    names = list(takewhile(lambda argument: not argument.startswith("-"), arguments))
    sys.exit(main(["--suite", *(names or BENCHMARKS), *arguments[len(names) :]]))
