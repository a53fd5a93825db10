"""A digest of the constants that all parties must share.

One that differs between two builds, such as a batch size, can give a wrong result and no error.
So that none is forgotten, every upper-case name counts unless its line says `# local`. They are
read from the source, which makes the digest the same whatever is imported, on any Python.
"""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path

# The line of an assignment, and those below it that are indented further or close its bracket.
_ASSIGNMENT = re.compile(
    r"^( *)_*[A-Z][A-Z0-9_]*(?:[,:][^=\n]*)? = .*(?:\n\1[ )\]}].*)*", re.MULTILINE
)
_COMMENT = re.compile(r"  # .*")


def constants_in(source: str) -> list[str]:
    """A module's agreed assignments, without comments and with single spaces."""
    found = (match[0] for match in _ASSIGNMENT.finditer(source))
    return [" ".join(_COMMENT.sub("", text).split()) for text in found if "  # local" not in text]


def constants_digest(packages: Iterable[str]) -> bytes:
    """SHA-256 over the agreed constants of these packages and of `protocols`."""
    digests = [_digest_of(package) for package in sorted({"protocols", *packages})]
    return hashlib.sha256(b"".join(digests)).digest()


@cache
def _digest_of(package: str) -> bytes:
    (folder,) = map(Path, import_module(package).__path__)
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*.py")):
        module = path.relative_to(folder).with_suffix("").parts
        if all(map(str.isidentifier, module)):  # and so not an editor's backup
            for constant in constants_in(path.read_text(encoding="utf-8")):
                digest.update(f"{'.'.join(module)}: {constant}\n".encode())
    return digest.digest()
