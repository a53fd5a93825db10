"""msgspec's errors, in our words."""

from typing import Annotated

import msgspec
import pytest

from cctree.records import parse
from protocols.errors import InputError


class Party(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    helper: bool = False


class Study(msgspec.Struct, forbid_unknown_fields=True):
    party: list[Party] | None = None
    names: tuple[str, ...] = ()
    rows: Annotated[int, msgspec.Meta(le=9)] | None = None


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "The study must be a table of keys and values."),
        ({"rows": True}, "In the study, rows must be a whole number."),
        ({"rows": 10}, "In the study, rows is not allowed (Expected `int` <= 9); correct it."),
        ({"names": [1]}, "In the study, each entry of names must be text in quotes."),
        ({"party": [{"name": "a"}, {}]}, "The key name is missing from party 2; add it."),
        ({"party": [{"name": "a", "helper": 1}]}, "In party 1, helper must be true or false."),
        ({"party": [{"nme": "a"}]}, "There is an unknown key 'nme' in party 1. Did you mean name?"),
        (
            {"\x1b": 1},
            "There is an unknown key '\\x1b' in the study. Its keys are: party, names, rows.",
        ),
        ({"\ud800": 1}, "A key in the study is not valid text; correct it."),
    ],
)
def test_a_fault_is_named_and_placed(data, message):
    with pytest.raises(InputError) as refusal:
        parse(data, Study, "the study")
    assert str(refusal.value) == message
