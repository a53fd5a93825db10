"""`record.json`: what a run of a study was and what it revealed, signed by every party.

The parties sign a digest of each entry and not the text, so that a check can name the entry that
was changed.
"""

import base64
import hashlib
import json
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from cctree.joint.disclosure import Disclosure
from cctree.joint.outcome import Outcome
from cctree.spelling import listed, shown
from cctree.study.study import Study
from cctree.tree.file import dump_tree
from cctree.tree.tree import Tree
from cctree.version import VERSION
from cctree.views.results import PROFILES, RECORD, TREE, dump_profiles
from cctree.views.wording import printable
from protocols.errors import InputError, PeerError
from protocols.network.frames import WIRE_VERSION
from protocols.network.mesh import Network
from protocols.network.signatures import Signer, exchange_signatures, is_signed

FORMAT = 1
_FILES = {"tree": TREE, "profiles": PROFILES}  # by the entry that holds its SHA-256
_TIME = struct.Struct("<I")  # seconds since 1970, which last until 2106


def versions() -> dict[str, Any]:
    """Parties must agree on these too, since each words the record for itself."""
    return {"cctree": VERSION, "wire": WIRE_VERSION}


def tree_digest(tree: Tree) -> str:
    """The SHA-256 of its tree.json."""
    return _sha256(dump_tree(tree).encode())


def with_record(
    outcome: Outcome,
    study: Study,
    revealed: Iterable[Disclosure],
    signer: Signer,
    network: Network,
) -> Outcome:
    """Sign the record with the others. A peer that is lost by now costs only its signature."""
    plan, tree, hub = study.plan, outcome.tree, study.plan.hubs[0]
    entries = {
        "format": FORMAT,
        "study": study.fingerprint,
        "versions": versions(),
        "time": _time_at(hub, network).isoformat(),
        "parties": plan.names,
        "epsilon": study.choices()["epsilon"],
        "revealed": [{"to": who, "what": what} for who, what in revealed],
        "tree": tree_digest(tree),
        "profiles": None if tree.profiles is None else _sha256(dump_profiles(tree).encode()),
    }
    digests = {key: _digest(value) for key, value in entries.items()}
    statement = _canonical(digests)
    received = exchange_signatures(network, hub, signer.sign(statement))
    signatures = {
        contact.name: base64.b64encode(signature).decode()
        for contact, signature in zip(study.contacts, received, strict=True)
        if is_signed(statement, signature, contact.certificate)
    }
    record = entries | {"digests": digests, "signatures": signatures}
    notes = outcome.notes
    if unsigned := [name for name in plan.names if name not in signatures]:
        notes += (
            f"The results are complete, but {RECORD} lacks the signature of {listed(unsigned)}. "
            "If another party's copy has them all, use that one.",
        )
    text = json.dumps(record, indent=1, ensure_ascii=False) + "\n"
    return replace(outcome, record=text, notes=notes)


def verify(folder: Path, study: Study) -> dict[str, Any]:
    """The record in a folder of results, if all signed it and it fits the study and the files."""
    record = _load(folder / RECORD)
    if faults := list(_faults(record, folder, study)):
        raise InputError(
            f"The record in {folder} does not hold. {' '.join(faults)} "
            "Compare with another party's copies."
        )
    return record


def summarise_record(record: dict[str, Any]) -> str:
    """A verified record in words."""
    files = " and ".join(name for key, name in _FILES.items() if record[key])
    epsilon = record["epsilon"]
    lines = [
        f"The record holds. It was signed by {', '.join(record['parties'])}, and covers {files}.",
        f"Study {record['study']}.",
        f"Run at {record['time']} with cctree {record['versions']['cctree']}, "
        + ("exact, without noise." if epsilon is None else f"at epsilon {epsilon:g}."),
        "Revealed:",
        *(f"  {entry['to']}: {entry['what']}." for entry in record["revealed"]),
    ]
    return "\n".join(map(printable, lines))


def _faults(record: dict[str, Any], folder: Path, study: Study) -> Iterator[str]:
    digests, signatures = record["digests"], record["signatures"]
    for key in sorted({*record, *digests} - {"digests", "signatures"}):
        if key not in record or _digest(record[key]) != digests.get(key):
            yield f"The entry {shown(key)} of {RECORD} was changed."
    for key, name in _FILES.items():
        found = _sha256((folder / name).read_bytes()) if (folder / name).is_file() else None
        if _digest(found) != digests.get(key):
            yield f"{name} is not the file that was signed." if found else f"{name} is missing."
    if _digest(study.fingerprint) != digests.get("study"):
        yield "The study is not the one that was run: its fingerprint differs."
    certificates = {contact.name: contact.certificate for contact in study.contacts}
    for name in certificates | signatures:
        if name not in signatures:
            yield f"The signature of {name} is missing."
        elif name not in certificates:
            yield f"{shown(name)} has signed, but is no party to the study."
        elif not is_signed(_canonical(digests), _decoded(signatures[name]), certificates[name]):
            yield f"The signature of {name} does not fit the record's digests and its certificate."


def _load(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"There is no {path}. Give the folder of results of `cctree party`.")
    record: Any = None
    with suppress(ValueError, RecursionError):
        record = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    match record:
        case {"format": int(number)} if number > FORMAT:
            raise InputError(f"{path} has format {number}; upgrade cctree to check it.")
        case {"digests": dict(), "signatures": dict()}:
            return record
    raise InputError(f"{path} is damaged, or is no record. Ask another party for its copy.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of a repeated key, a person would read the first value while the last is checked."""
    if len(table := dict(pairs)) < len(pairs):
        raise ValueError
    return table


def _time_at(hub: int, network: Network) -> datetime:
    """All must sign the same time, so they take it from one party's clock."""
    now = _TIME.pack(int(datetime.now(UTC).timestamp()))
    for peer in network.peers:
        with suppress(PeerError):
            if network.me == hub:
                network.send(peer, now)
            elif peer == hub:
                now = network.receive(hub, _TIME.size)
    return datetime.fromtimestamp(_TIME.unpack(now)[0], UTC)


def _decoded(signature: Any) -> bytes:
    with suppress(ValueError, TypeError):
        return base64.b64decode(signature, validate=True)
    return b""


def _digest(value: Any) -> str:
    return _sha256(_canonical(value))


def _canonical(value: Any) -> bytes:
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
