"""A study as a TOML file that people can review, comment on and edit."""

import base64
import dataclasses
import difflib
import tomllib
from pathlib import Path
from typing import Any

import tomli_w

from cctree.criterion import Thresholds
from cctree.joint.plan import MAX_PARTIES, Method, Plan
from cctree.schema import Attribute, Schema
from cctree.spelling import shown
from cctree.study.study import Study, party_index, party_indices
from protocols.errors import InputError
from protocols.network.contact import Address, Contact

FORMAT = 1
MAX_BYTES = 64_000_000
_PREAMBLE = "# A cctree study. It is public, and every party must hold the same one.\n"

# The keys of each table, with what their values must be.
_TEXT, _WHOLE, _NUMBER, _FLAG = "text in quotes", "a whole number", "a number", "true or false"
_TEXTS, _TABLES = "a list of texts in quotes", "a list of tables"
_METHOD_KEYS = {
    "partition": _TEXT,
    "protocol": _TEXT,
    "backend": _TEXT,
    "id_column": _TEXT,
    "match": _TEXT,
    "reveal_sizes": _FLAG,
    "digits": _WHOLE,
    "budget": _WHOLE,
}
_STUDY_KEYS = _METHOD_KEYS | {
    "format": _WHOLE,
    "min_size": _WHOLE,
    "purity": _NUMBER,
    "max_rows": _WHOLE,
    "labels_to": _TEXTS,
    "silence_limit": _NUMBER,
    "party": _TABLES,
    "attribute": _TABLES,
}
_PARTY_KEYS = {"name": _TEXT, "address": _TEXT, "certificate": _TEXT, "helper": _FLAG}
_SCHEMA_KEYS = dict.fromkeys(field.name for field in dataclasses.fields(Attribute))  # checked there


def dump_study(study: Study) -> str:
    plan = study.plan
    parties: list[dict[str, Any]] = [
        {
            "name": contact.name,
            "address": str(contact.address),
            "certificate": base64.b64encode(contact.certificate).decode(),
        }
        for contact in study.contacts
    ]
    for helper in parties[study.holders :]:
        helper["helper"] = True
    attributes = plan.schema.to_json()
    for attribute, owner in zip(attributes, plan.owners, strict=False):
        attribute["held_by"] = plan.names[owner]
    choices = {key: value for key, value in study.choices().items() if value is not None}
    document = {"format": FORMAT, **choices, "party": parties, "attribute": attributes}
    return _PREAMBLE + "".join(map(_reviewable, tomli_w.dumps(document)))


def load_study(path: Path) -> Study:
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


def _reviewable(character: str) -> str:
    """Escape what a reviewer could not see. Such characters stand only inside quotes."""
    return character if character.isprintable() or character == "\n" else f"\\U{ord(character):08x}"


def _study_from(document: dict[str, Any]) -> Study:
    if document.get("format") != FORMAT:
        raise InputError(
            f"This cctree reads studies that start with `format = {FORMAT}`. "
            "Use the version of cctree that wrote the file."
        )
    _check_keys(document, "the study", _STUDY_KEYS, ("max_rows", "party", "attribute"))
    if len(document["party"]) > MAX_PARTIES:
        raise InputError(f"A study takes at most {MAX_PARTIES} parties.")
    contacts = tuple(_contact_from(*entry) for entry in enumerate(document["party"], 1))
    names = tuple(contact.name for contact in contacts)
    helpers = [party.get("helper", False) for party in document["party"]]
    if helpers != sorted(helpers):
        raise InputError("List the helpers after the parties with data.")
    method = Method(
        Thresholds(**_picked(document, "min_size", "purity")),
        label_receivers=party_indices(document.get("labels_to", []), names, "labels_to"),
        **_picked(document, *_METHOD_KEYS),
    )
    owner_key = {"held_by": _TEXT} if method.vertical else {}
    attributes = document["attribute"]
    for number, attribute in enumerate(attributes, 1):
        _check_keys(attribute, f"attribute {number}", _SCHEMA_KEYS | owner_key, tuple(owner_key))
    owners = tuple(party_index(a["held_by"], names, "held_by") for a in attributes if owner_key)
    plan = Plan(Schema.from_json(attributes), method, document["max_rows"], names, owners)
    return Study(plan, contacts, sum(helpers), **_picked(document, "silence_limit"))


def _contact_from(number: int, party: dict[str, Any]) -> Contact:
    _check_keys(party, f"party {number}", _PARTY_KEYS, ("name", "address", "certificate"))
    try:
        certificate = base64.b64decode(party["certificate"])
    except ValueError:
        certificate = b""  # which `Contact` calls damaged
    return Contact(party["name"], Address.parse(party["address"]), certificate)


def _picked(table: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: table[key] for key in keys if key in table}


def _check_keys(
    table: dict[str, Any], place: str, kinds: dict[str, Any], required: tuple[str, ...]
) -> None:
    for key, value in table.items():
        if key not in kinds:
            near = difflib.get_close_matches(key[:100], kinds, 1)
            remedy = f"Did you mean {near[0]}?" if near else f"Its keys are: {', '.join(kinds)}."
            raise InputError(f"There is an unknown key {shown(key)} in {place}. {remedy}")
        if kinds[key] and not _is(kinds[key], value):
            raise InputError(f"In {place}, {key} must be {kinds[key]}.")
    for key in required:
        if key not in table:
            raise InputError(f"The key {key} is missing from {place}; add it.")


def _is(kind: str, value: Any) -> bool:
    match value:
        case bool():
            return kind == _FLAG
        case int():
            return kind in (_WHOLE, _NUMBER) and abs(value) < 2**63  # TOML's own range
        case float():
            return kind == _NUMBER
        case str():
            return kind == _TEXT
        case list() if kind in (_TEXTS, _TABLES):
            return all(isinstance(item, str if kind == _TEXTS else dict) for item in value)
    return False
