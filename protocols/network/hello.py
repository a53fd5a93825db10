"""The first message on a secured link: the wire version, and digests of the build and settings.

There is one of the agreed constants, and one of each named setting.
Digests are enough to name what differs, and no text from a peer ever reaches the screen.
"""

import hashlib
import json
import struct
from collections.abc import Iterable, Mapping

from protocols.errors import PeerError
from protocols.network.agreed import constants_digest
from protocols.network.frames import WIRE_VERSION

_VERSION = struct.Struct("<I")
_DIGEST_SIZE = 32
_MOST_NAMED = 5


class Hello:
    """Our greeting, which the peer's must equal."""

    def __init__(self, settings: Mapping[str, object], packages: Iterable[str] = ()) -> None:
        """Each setting's value is anything that JSON can hold."""
        self._names = {
            hashlib.sha256(json.dumps(setting, sort_keys=True).encode()).digest(): setting[0]
            for setting in settings.items()
        }
        self._build = _VERSION.pack(WIRE_VERSION) + constants_digest(packages)
        self.message = self._build + b"".join(sorted(self._names))

    def compare(self, theirs: bytes, peer: str) -> None:
        """Raise an error that names what differs, if anything does."""
        if theirs == self.message:
            return
        if len(theirs) < _VERSION.size:
            raise PeerError(f"{peer} sent a malformed hello. Check that all run the same cctree.")
        (version,) = _VERSION.unpack_from(theirs)
        if version != WIRE_VERSION:
            raise PeerError(
                f"{peer} speaks wire version {version}, and we speak {WIRE_VERSION}. "
                "Install the same version of cctree on all machines."
            )
        if not theirs.startswith(self._build):
            raise PeerError(
                f"{peer} runs another build of cctree, whose agreed constants differ from ours. "
                "Install the same version on all machines; nothing about the data was sent."
            )
        starts = range(len(self._build), len(theirs), _DIGEST_SIZE)
        shared = self._names.keys() & (theirs[at : at + _DIGEST_SIZE] for at in starts)
        differing = [name for digest, name in self._names.items() if digest not in shared]
        if len(differing) > _MOST_NAMED:
            differing[_MOST_NAMED:] = [f"{len(differing) - _MOST_NAMED} more"]
        raise PeerError(
            f"{peer} disagrees with us on: {', '.join(differing) or 'a setting that we lack'}. "
            "All parties must use the same settings; nothing about the data was sent."
        )
