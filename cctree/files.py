"""A file appears whole or not at all, and replaces an earlier one only when asked to."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from protocols.errors import InputError

_FIXED_NAMES = ("tree.json", "cost.json", "report.html", "labels.csv")
_MANIFEST = ".cctree-files"


@contextmanager
def new_file(
    path: Path, *, overwrite: bool = False, inputs: Iterable[Path] = (), private: bool = False
) -> Iterator[Path]:
    """Yield a scratch path, which becomes `path` if the block succeeds.

    Only its owner can read a `private` file, from the first byte on.
    """
    refuse_existing([path], overwrite, inputs)
    _require_writable(path.parent, path)
    scratch = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        if private:
            scratch.touch(0o600, exist_ok=False)
        yield scratch
        refuse_existing([path], overwrite, inputs)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def new_results(
    folder: Path, *, overwrite: bool = False, inputs: Iterable[Path] = ()
) -> Iterator[Path]:
    """Yield a scratch folder, whose files become the results in `folder` if the block succeeds.

    Enter it before a long run, so that an unusable `folder` is refused before the work is done.
    """
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; give --out a folder.")
    refuse_existing(results_in(folder), overwrite, inputs)
    home = folder if folder.is_dir() else folder.parent
    scratch = home / f".cctree-{secrets.token_hex(4)}"
    _require_writable(scratch, folder)
    try:
        yield scratch
        if others := sorted({file.name for file in scratch.iterdir()} - set(_FIXED_NAMES)):
            (scratch / _MANIFEST).write_text("\n".join(others), encoding="utf-8")
        if not folder.exists():
            scratch.rename(folder)
            return
        earlier, fresh = results_in(folder), [folder / file.name for file in scratch.iterdir()]
        refuse_existing([*earlier, *fresh], overwrite, inputs)
        for file in fresh:
            (scratch / file.name).replace(file)
        for stale in set(earlier) - set(fresh):
            stale.unlink()
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def results_in(folder: Path) -> list[Path]:
    """The files of an earlier run."""
    names = {*_FIXED_NAMES, _MANIFEST}
    if (manifest := folder / _MANIFEST).is_file():
        names.update(manifest.read_text(encoding="utf-8").splitlines())
    files = sorted(folder.iterdir(), reverse=True) if folder.is_dir() else []
    return [file for file in files if file.name in names]


def _require_writable(folder: Path, wanted: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            raise PermissionError(0, "Permission denied")
    except OSError as error:
        raise InputError(
            f"Cannot write {wanted} ({error.strerror}); choose another --out."
        ) from None


def refuse_existing(paths: list[Path], overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse to replace one of the `inputs`, and without `overwrite` any file."""
    for path in filter(Path.exists, paths):
        if any(source.exists() and path.samefile(source) for source in inputs):
            raise InputError(
                f"{path} is one of the inputs, and would be lost. Choose another --out."
            )
        if not overwrite:
            raise InputError(f"{path} exists. Choose another --out, or add --overwrite.")
