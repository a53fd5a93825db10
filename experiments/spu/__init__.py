"""The same trees on SecretFlow SPU's Cheetah, as an opponent for the benchmarks.

SPU needs Python 3.11 and an older NumPy than cctree, so it gets an environment of its own:

    python3.11 -m venv .venv-spu
    .venv-spu/bin/pip install -r experiments/spu/requirements.txt

The `cheetah` folder holds the program that runs there.
"""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cctree.criterion import Thresholds
from cctree.schema import Schema
from cctree.tree.tree import Tree
from protocols.arrays import Integers
from protocols.errors import InputError, PeerError

OT_KINDS = ("YACL_Softspoken", "YACL_Ferret", "EMP_Ferret")
MAX_ROWS = 2**24  # the program counts in float32, and its logarithm has 24 fraction bits

_HERE = Path(__file__).parent
_REMEDY = (
    f"Set CCTREE_SPU_PYTHON to a Python 3.11 that has the packages in {_HERE / 'requirements.txt'}."
)


@dataclass(frozen=True)
class PeerRun:
    seconds: float  # with key and OT set-up, without compilation
    bytes: int  # sent by both parties together
    messages: int  # likewise; SPU does not count rounds
    tree: Tree  # may differ from the central tree at an exact tie


def spu_python() -> Path | None:
    """The Python that CCTREE_SPU_PYTHON names, or else that of `.venv-spu`, if there is one."""
    if named := os.environ.get("CCTREE_SPU_PYTHON"):
        return Path(named).absolute()
    local = Path(".venv-spu/bin/python").absolute()
    return local if local.exists() else None


def grow_on_cheetah(
    python: Path,
    schema: Schema,
    thresholds: Thresholds,
    codes: Integers,
    partition: str,
    ot_kind: str,
) -> PeerRun:
    """Grow the tree of `codes`, attributes by rows, between two parties.

    The first holds the first half (rounded down) of the rows or, if vertical, of the attributes.
    """
    if partition not in ("horizontal", "vertical"):
        raise InputError(f"partition must be horizontal or vertical, not {partition!r}.")
    if ot_kind not in OT_KINDS:
        raise InputError(f"ot_kind must be one of {', '.join(OT_KINDS)}, not {ot_kind!r}.")
    if partition == "vertical" and len(schema) < 2:
        raise InputError("A vertical run needs two attributes or more, so that each party has one.")
    if codes.shape[1] > MAX_ROWS:
        raise InputError(f"The SPU benchmark takes at most {MAX_ROWS:,} rows; use fewer.")
    with tempfile.TemporaryDirectory() as folder:
        job, result = Path(folder, "job.npz"), Path(folder, "result.json")
        np.savez(
            job,
            codes=codes,
            widths=schema.widths,
            min_size=thresholds.min_size,
            purity=thresholds.purity,
            vertical=partition == "vertical",
            ot_kind=ot_kind,
        )
        _run_cheetah(python, job, result)
        run = json.loads(result.read_text())
    tree = Tree(schema, thresholds, np.array(run["verdicts"]))
    return PeerRun(run["seconds"], run["bytes"], run["messages"], tree)


def _run_cheetah(python: Path, job: Path, result: Path) -> None:
    try:
        process = subprocess.run(
            # Not resolved: a virtual environment's Python is a link out of it.
            [python.absolute(), "-m", "cheetah", job, result],
            cwd=job.parent,
            env={**os.environ, "PYTHONPATH": str(_HERE)},
            capture_output=True,
            text=True,
        )
    except OSError as error:
        raise InputError(f"Cannot run {python}: {error.strerror}. {_REMEDY}") from None
    if process.returncode:
        cause = process.stderr.strip().rpartition("\n")[2] or f"exit status {process.returncode}"
        raise PeerError(f"The SPU benchmark failed under {python} ({cause}). {_REMEDY}")
