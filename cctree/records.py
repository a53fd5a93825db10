"""Checking parsed JSON or TOML against a msgspec type, with messages for whoever edits the file."""

import difflib
import re
from typing import Any

import msgspec
from msgspec.inspect import StructType, type_info

from cctree.spelling import shown
from protocols.errors import InputError

_KINDS = {
    "str": "text in quotes",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "a table of keys and values",
}


def parse[T](data: Any, kind: type[T], subject: str) -> T:
    """`data` as a `kind`. The `subject`, such as "the study", names the whole in a message."""
    try:
        return msgspec.convert(data, kind)
    except UnicodeError:
        raise InputError(f"A key in {subject} is not valid text; correct it.") from None
    except msgspec.ValidationError as error:
        raise InputError(_reworded(str(error), kind, subject)) from None


def _reworded(message: str, kind: type, subject: str) -> str:
    """msgspec says what is wrong and where only in its message: "... - at `$.party[1].name`"."""
    fault, *where = re.split(r" - at (?:`key` in )?`\$([\w.\[\]]*)`\Z", message)
    steps = re.findall(r"\.(\w+)(?:\[(\d+)\])?", "".join(where))
    places = [subject, *(f"{key} {int(index) + 1}" if index else key for key, index in steps)]
    if key := re.fullmatch("Object missing required field `(.*)`", fault):
        return f"The key {key[1]} is missing from {places[-1]}; add it."
    if key := re.fullmatch("Object contains unknown field `(.*)`", fault, re.DOTALL):
        keys = _keys_at(kind, [step for step, _ in steps])
        near = difflib.get_close_matches(key[1][:100], keys, 1)
        remedy = f"Did you mean {near[0]}?" if near else f"Its keys are: {', '.join(keys)}."
        return f"There is an unknown key {shown(key[1])} in {places[-1]}. {remedy}"
    culprit = subject.capitalize()
    if steps:
        entry = "each entry of " if where[0].endswith("]") else ""
        culprit = f"In {places[-2]}, {entry}{steps[-1][0]}"
    if expected := re.match("Expected `([^`]*)`, got", fault):
        names = [_KINDS.get(name, name) for name in expected[1].split(" | ") if name != "null"]
        return f"{culprit} must be {' or '.join(names)}."
    return f"{culprit} is not allowed ({fault[:100]}); correct it."


def _keys_at(kind: type, steps: list[str]) -> list[str]:
    """The keys of the Struct that these keys lead to."""
    struct = _struct_in(type_info(kind))
    for step in steps:
        struct = _struct_in(next(f.type for f in struct.fields if f.encode_name == step))
    return [field.encode_name for field in struct.fields]


def _struct_in(info: Any) -> StructType:
    """Look through lists, dictionaries and optional values."""
    while not isinstance(info, StructType):
        inner = getattr(info, "item_type", None) or getattr(info, "value_type", None)
        info = inner or info.types[0]
    return info
