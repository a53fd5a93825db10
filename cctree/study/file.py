"""A study as a TOML file that people can review, comment on and edit."""

import base64
import tomllib
from pathlib import Path
from typing import Any

import tomli_w
from msgspec import Struct

from cctree.criterion import Thresholds
from cctree.joint.method import Method
from cctree.joint.plan import Plan, protocol_of
from cctree.records import parse
from cctree.schema import Schema
from cctree.study.study import (
    Study,
    computing_pair,
    party_index,
    party_indices,
    require_chosen_trust,
)
from protocols.errors import InputError
from protocols.network.contact import Address, Contact

FORMAT = 2
MAX_BYTES = 64_000_000
_PREAMBLE = "# A cctree study. It is public, and every party must hold the same one.\n"


class _Party(Struct, forbid_unknown_fields=True):
    name: str
    certificate: str
    address: str | None = None
    helper: bool = False


class _File(Struct, forbid_unknown_fields=True):
    format: int
    max_rows: int
    party: list[_Party]
    attribute: list[dict[str, Any]]  # the schema's entries, which it checks itself
    clusters: int | None = None
    epsilon: float | None = None
    exact: bool = False
    min_size: int = Thresholds.min_size
    purity: float = Thresholds.purity
    partition: str = Method.partition
    protocol: str = Method.protocol
    backend: str | None = None
    compute: list[str] = []
    id_column: str | None = None
    match: str = Method.match
    exact_ids: bool = False
    reveal_sizes: bool = False
    reveal_profiles: bool = False
    labels_to: list[str] = []
    digits: int | None = None
    budget: int = Method.budget
    silence_limit: float = Study.silence_limit


def dump_study(study: Study) -> str:
    """The text of the study's file, which `load_study` accepts."""
    plan = study.plan
    parties = [
        {
            "name": contact.name,
            "address": contact.address and str(contact.address),
            "certificate": base64.b64encode(contact.certificate).decode(),
            "helper": party >= plan.holders or None,
        }
        for party, contact in enumerate(study.contacts)
    ]
    attributes = plan.schema.to_json()
    for attribute, owner in zip(attributes, plan.owners, strict=False):
        attribute["held_by"] = plan.names[owner]
    document = {"format": FORMAT, **_used(study.choices())}
    document |= {"party": list(map(_used, parties)), "attribute": attributes}
    text = _PREAMBLE + "".join(map(_reviewable, tomli_w.dumps(document)))
    if len(text.encode()) > MAX_BYTES:
        raise InputError(
            f"The study would be over {MAX_BYTES // 10**6} MB, nearly all of it the schema's "
            "values. Leave out the columns that list the most, or the longest."
        )
    return text


def load_study(path: Path) -> Study:
    """Read a study's file, and refuse whatever in it could not be run."""
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB, which is more than any study.")
    try:
        document = tomllib.loads(content.decode("utf-8-sig"))
    except RecursionError:
        raise InputError(f"{path} is nested more deeply than any study.") from None
    except ValueError as error:
        raise InputError(
            f"{path} is not TOML in UTF-8 ({error}). Correct it, or write it with `cctree study`."
        ) from None
    try:
        return _study_from(document)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _used(table: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if value is not None}


def _reviewable(character: str) -> str:
    """Escape what a reviewer could not see. Such characters stand only inside quotes."""
    return character if character.isprintable() or character == "\n" else f"\\U{ord(character):08x}"


def _study_from(document: dict[str, Any]) -> Study:
    if document.get("format") not in (1, FORMAT):
        raise InputError(
            f"This cctree reads studies of format 1 and {FORMAT}, as their first setting says. "
            "Use the version of cctree that wrote the file."
        )
    file = parse(document, _File, "the study")
    if file.format == 1:
        file = parse(_implied_by_format_1(file) | document, _File, "the study")
    if file.exact == (file.epsilon is not None):
        raise InputError("A study says either exact = true or an epsilon, such as epsilon = 1.0.")
    contacts = tuple(map(_contact_from, file.party))
    names = tuple(contact.name for contact in contacts)
    helpers = [party.helper for party in file.party]
    if helpers != sorted(helpers):
        raise InputError("List the helpers after the parties with data.")
    method = Method(
        Thresholds(file.min_size, file.purity, file.clusters, file.epsilon),
        label_receivers=party_indices(file.labels_to, names, "labels_to"),
        **{key: getattr(file, key) for key in _File.__struct_fields__ if hasattr(Method, key)},
    )
    owners = _take_owners(file.attribute, names) if method.vertical else ()
    schema, pair = Schema.from_json(file.attribute), computing_pair(file.compute, names, "compute")
    plan = Plan(schema, method, file.max_rows, names, owners, sum(helpers), pair)
    require_chosen_trust(plan, bool(pair))
    return Study(plan, contacts, file.silence_limit)


def _implied_by_format_1(file: _File) -> dict[str, Any]:
    """What its parties agreed to without a word: no noise, IDs as written, an honest majority."""
    majority = len(file.party) > 2 and protocol_of(Method(protocol=file.protocol)).task
    return {"exact": True, "exact_ids": True, "backend": "mpyc" if majority else None}


def _take_owners(entries: list[dict[str, Any]], names: tuple[str, ...]) -> tuple[int, ...]:
    for number, entry in enumerate(entries, 1):
        if "held_by" not in entry:
            raise InputError(f"The key held_by is missing from attribute {number}; add it.")
    return tuple(party_index(str(entry.pop("held_by")), names, "held_by") for entry in entries)


def _contact_from(party: _Party) -> Contact:
    try:
        certificate = base64.b64decode(party.certificate)
    except ValueError:
        certificate = b""  # which `Contact` calls damaged
    address = None if party.address is None else Address.parse(party.address)
    return Contact(party.name, address, certificate)
