"""The machine, versions and settings behind a row. No host name or path is recorded."""

import hashlib
import os
import platform
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

from experiments.datasets import Dataset
from experiments.options import Options
from experiments.tasks import Row
from protocols.backends import BACKENDS

_ROOT = Path(__file__).parent.parent
_PACKAGES = (
    *("cctree", "cryptography", "gmpy2", "kmodes", "mpyc", "numpy"),
    *("phe", "pyarrow", "PyNaCl", "scikit-learn", "scipy", "stepmix"),
)


def settings(options: Options, chosen: Sequence[Dataset]) -> Row:
    """The choices that all hosts of a run have to share."""
    return {
        "--datasets": {data.name: data.digest[:12] for data in chosen},
        "-M": options.party_count,
        "--protocol": sorted(options.protocols),
        "--backend": sorted(options.backends),
        "--min-size": options.min_size,
        "--purity": options.purity,
        "--clusters": options.clusters,
        "--epsilon": options.epsilon,
        "--limit": options.comparison_limit,
        "--import": list(BACKENDS),
        "--seed": options.seed,
        "--repeats": options.repeats,
        "--quick": options.quick,
    }


def conditions(modules: Iterable[str]) -> Row:
    """A suite may resume only if this and `settings` are the same."""
    sources = [file for name in ("cctree", "protocols") for file in (_ROOT / name).rglob("*.py")]
    imported = [Path(file) for module in modules if (file := sys.modules[module].__file__)]
    code = b"".join(file.read_bytes() for file in [*sorted(sources), *imported])
    return {
        "machine": _machine(),
        "versions": _versions(),
        "code": hashlib.sha256(code).hexdigest()[:12],
    }


def occasion() -> Row:
    """When, and at which commit."""
    return {"date": datetime.now(UTC).date().isoformat(), "commit": _commit()}


def _machine() -> Row:
    processor = platform.machine()
    with suppress(OSError):
        if named := re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()):
            processor = named[1]
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "processor": processor,
        "cores": os.cpu_count(),
        "memory_gb": round(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30),
    }


def _versions() -> Row:
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return versions


def _commit() -> str | None:
    """None outside a checkout. It ends in -dirty if tracked files were changed."""
    if (_ROOT / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            describe = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
            return subprocess.check_output(describe, cwd=_ROOT, text=True).strip()
    return None
