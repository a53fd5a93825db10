"""The scripts in examples/, as a researcher runs them."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parent.parent / "examples" / "wap_and_comparison.py"


def run(arguments):
    command = [sys.executable, SCRIPT, *arguments.split()]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(
    ("arguments", "average", "at_least"),
    [
        ("-M2 --backend mpyc 9/1 9/7", "2.25", "True"),
        ("-M2 --backend paillier 0/1 255/1", "127.5", "False"),
        ("-M2 --backend ot 8/1 9/3", "4.25", "False"),
        ("-M3", "6.25", "False"),
        ("-M3 --backend ot 255/1 255/1 255/1", "255", "True"),
    ],
)
def test_wap_and_comparison(arguments, average, at_least):
    lines = re.findall(
        r"(\w+): (\S+) in [1-9]\d* rounds and [1-9][\d,]* bytes", run(arguments).stdout
    )
    assert lines == [("WAP", average), ("SNC", at_least)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("1/0 1/1", "count of 1 to"),
        ("1/1", "each of the 2"),
        ("-M3 --backend paillier", "at most 2"),
    ],
)
def test_bad_numbers_are_refused(arguments, cause):
    done = run(arguments)
    assert done.returncode == 2
    assert cause in done.stderr
