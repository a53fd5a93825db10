"""The same work on SecretFlow SPU, as an opponent for the benchmarks.

SPU needs Python 3.11 and an older NumPy than cctree, so it gets an environment of its own:

    python3.11 -m venv .venv-spu
    .venv-spu/bin/pip install -r experiments/spu/requirements.txt

The `programs` folder holds what runs there.
"""

import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cctree.criterion import Thresholds
from cctree.schema import Schema
from experiments.ports import relayed_port
from protocols.arrays import Integers
from protocols.errors import InputError, PeerError
from protocols.network.loopback import Relay

OT_KINDS = ("YACL_Softspoken", "YACL_Ferret", "EMP_Ferret")
MAX_ROWS = 2**24  # the program counts in float32, and its logarithm has 24 fraction bits

_HERE = Path(__file__).parent
_REMEDY = (
    f"Set CCTREE_SPU_PYTHON to a Python 3.11 that has the packages in {_HERE / 'requirements.txt'}."
)


@dataclass(frozen=True)
class PeerRun:
    """What one of the programs cost, and what it found."""

    seconds: float  # with key and OT set-up, without compilation
    answer: Any
    bytes: int | None = None  # sent by all parties together
    messages: int | None = None  # likewise; SPU does not count rounds


def spu_python() -> Path | None:
    """The Python that CCTREE_SPU_PYTHON names, or else that of `.venv-spu`, if there is one."""
    if named := os.environ.get("CCTREE_SPU_PYTHON"):
        return Path(named).absolute()
    local = Path(".venv-spu/bin/python").absolute()
    return local if local.exists() else None


def cluster_on_spu(
    python: Path,
    schema: Schema,
    thresholds: Thresholds,
    codes: Integers,
    *,
    vertical: bool = False,
    parties: int = 2,
    ot_kind: str = OT_KINDS[0],
    pack: bool = False,
    relay: Relay | None = None,
) -> PeerRun:
    """Two parties run Cheetah, and three ABY3, on even parts of the rows or of the attributes.

    The answer is the papers' tree's verdicts, which may differ from the central tree's at an exact
    tie; or, with `n_clusters`, the centres after five steps of k-means. `pack` makes matrix
    products leaner and slower.
    """
    if codes.shape[1] > MAX_ROWS:
        raise InputError(f"The SPU benchmark takes at most {MAX_ROWS:,} rows; use fewer.")
    with ExitStack() as cleanup:
        job = {
            "widths": schema.widths.tolist(),
            "min_size": thresholds.min_size,
            "purity": thresholds.purity,
            "clusters": thresholds.n_clusters,
            "vertical": vertical,
            "ot_kind": ot_kind,
            "pack": pack,
            "routes": _routes(parties, relay, cleanup) if relay else [[""] * parties] * parties,
        }
        return _run(python, job, codes)


def intersect_on_spu(python: Path, files: Sequence[Path], column: str) -> PeerRun:
    """RR22 on two CSV files, with reading and writing. The answer is how many IDs are in common."""
    return _run(python, {"files": [str(file.absolute()) for file in files], "column": column})


def _routes(parties: int, relay: Relay, cleanup: ExitStack) -> list[list[str]]:
    """Each party listens on a port of its own, and the others reach that through the relay."""
    own, relayed = zip(*(relayed_port(relay, cleanup) for _ in range(parties)), strict=True)
    ports = np.where(np.eye(parties), own, relayed).tolist()
    return [[f"127.0.0.1:{port}" for port in row] for row in ports]


def _run(python: Path, job: dict[str, Any], codes: Integers | None = None) -> PeerRun:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "job.json").write_text(json.dumps(job))
        if codes is not None:
            np.save(Path(folder, "codes.npy"), codes)
        try:
            process = subprocess.run(
                # Not resolved: a virtual environment's Python is a link out of it.
                [python.absolute(), "-m", "programs"],
                cwd=folder,
                env={**os.environ, "PYTHONPATH": str(_HERE)},
                capture_output=True,
                text=True,
            )
        except OSError as error:
            raise InputError(f"Cannot run {python}: {error.strerror}. {_REMEDY}") from None
        if status := process.returncode:
            cause = process.stderr.strip().rpartition("\n")[2] or f"exit status {status}"
            raise PeerError(f"The SPU benchmark failed under {python} ({cause}). {_REMEDY}")
        return PeerRun(**json.loads(Path(folder, "result.json").read_text()))
