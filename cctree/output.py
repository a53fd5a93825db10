"""Outputs appear whole or not at all, and replace earlier ones only when asked to."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from protocols.errors import InputError

# What a run may write. Replacing its results removes these, and nothing else.
RESULT_PATTERNS = ("tree.json", "cost.json", "report.html", "labels.csv", "labels-*.csv")


@contextmanager
def new_file(path: Path, *, overwrite: bool = False) -> Iterator[Path]:
    """Yield a scratch path, which becomes `path` if the block succeeds."""
    _refuse_existing([path], overwrite)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        yield scratch
        _refuse_existing([path], overwrite)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def new_results(folder: Path, *, overwrite: bool = False) -> Iterator[Path]:
    """Yield a scratch folder, whose files become the results in `folder` if the block succeeds.

    Enter it before a long run, so that an unusable `folder` is refused before the work is done.
    """
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; give --out a folder.")
    _refuse_existing(_results_in(folder), overwrite)
    home = folder if folder.is_dir() else folder.parent
    home.mkdir(parents=True, exist_ok=True)
    scratch = home / f".cctree-{secrets.token_hex(4)}"
    scratch.mkdir()
    try:
        yield scratch
        if not folder.exists():
            scratch.rename(folder)
            return
        earlier = _results_in(folder)
        _refuse_existing(earlier, overwrite)
        written = [file.replace(folder / file.name) for file in list(scratch.iterdir())]
        for stale in set(earlier) - set(written):
            stale.unlink()
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _results_in(folder: Path) -> list[Path]:
    return [path for pattern in RESULT_PATTERNS for path in folder.glob(pattern)]


def _refuse_existing(paths: list[Path], overwrite: bool) -> None:
    for path in paths:
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists. Choose another --out, or add --overwrite.")
