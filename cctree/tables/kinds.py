"""Telling identifiers and measurements from categories.

The tree splits on the attribute of highest entropy, so one such column would take over the root
and leave nothing but tiny clusters. In a shared schema it would also publish its cells.
"""

import re
from collections.abc import Mapping

from cctree.schema import MAX_VALUES
from cctree.spelling import NUMBER

IDENTIFIER, MEASUREMENT = "an identifier", "a measurement"
FEW_VALUES = 25

_QUANTITY = re.compile(rf"[$€£]?{NUMBER}|-?[0-9][0-9., ]*( ?%| [a-zA-Z]{{1,3}})?")
_DATE = re.compile(r"[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}([ T].*)?")
_IDENTIFIER_WORDS = {"id", "uuid", "mrn", "ssn"}
_CODE_WORDS = {"code", "zip", "zipcode", "postcode", "icd", "icd9", "id", "category", "type"}
_MEASURE_WORDS = {"age", "years", "days", "hours", "minutes", "count", "score", "amount", "percent"}


def suspected_kind(name: str, counts: Mapping[str, int]) -> str | None:
    """What the column seems to be, given how often each value occurs; None for categories."""
    values = [value for value, count in counts.items() if value and count]
    cells = sum(counts[value] for value in values)
    words = set(re.findall("[a-z0-9]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    named_id = bool(words & _IDENTIFIER_WORDS)
    if len(counts) > MAX_VALUES:
        return IDENTIFIER if named_id else f"{IDENTIFIER} or {MEASUREMENT}"
    if named_id and len(values) == cells > 3:
        return IDENTIFIER
    if len(values) <= FEW_VALUES:
        return None
    quantities = [value for value in values if _QUANTITY.fullmatch(value) or _DATE.fullmatch(value)]
    numeric = len(quantities) > 0.8 * len(values)  # the rest mark missing values
    if numeric and not all(value.isdecimal() for value in quantities) and not words & _CODE_WORDS:
        return MEASUREMENT
    if len(values) > cells * (0.2 if named_id else 0.75):
        return IDENTIFIER
    if numeric and not words & _CODE_WORDS and (words & _MEASURE_WORDS or not _codes(quantities)):
        return MEASUREMENT
    return None


def _codes(numbers: list[str]) -> bool:
    """Whether whole numbers look like labels: padded with zeros, or counted up from the start."""
    if any(len(number) > 1 and number[0] == "0" for number in numbers):
        return True
    lowest, highest = min(map(float, numbers)), max(map(float, numbers))
    return lowest <= highest / 20 and len(numbers) > highest / 2
