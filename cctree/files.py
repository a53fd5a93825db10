"""A file appears whole or not at all, and replaces an earlier one only when asked to."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from protocols.errors import InputError


@contextmanager
def new_file(
    path: Path, *, overwrite: bool = False, inputs: Iterable[Path] = (), private: bool = False
) -> Iterator[Path]:
    """Yield a scratch path, which becomes `path` if the block succeeds.

    Only its owner can read a `private` file, from the first byte on.
    """
    refuse_existing([path], overwrite, inputs)
    _require_writable(path)
    scratch = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        if private:
            scratch.touch(0o600, exist_ok=False)
        yield scratch
        refuse_existing([path], overwrite, inputs)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def refuse_existing(paths: list[Path], overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse to replace one of the `inputs`, and without `overwrite` any file."""
    for path in filter(Path.exists, paths):
        if any(source.exists() and path.samefile(source) for source in inputs):
            raise InputError(f"{path} is one of the inputs, and would be lost. Write elsewhere.")
        if not overwrite:
            raise InputError(f"{path} exists. Write elsewhere, or add `overwrite=True`.")


def _require_writable(path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not os.access(path.parent, os.W_OK):
            raise PermissionError(0, "Permission denied")
    except OSError as error:
        raise InputError(f"Cannot write {path} ({error.strerror}). Write elsewhere.") from None
