"""Telling categories from amounts, dates, identifiers and free text.

A column in which nearly every row differs says nothing about groups, would take over the root of
the papers' tree, and in a shared schema would publish its cells.
"""

import re
from collections.abc import Iterable, Mapping
from enum import Enum, auto

import numpy as np
import pyarrow as pa

from cctree.bins import FEW_MISFITS, misread, quantities
from cctree.drafting.edges import Spread
from cctree.drafting.tally import Tally
from cctree.schema import COMMA, DATES, DAY_FIRST, MAX_VALUES, MONTH_FIRST, POINT, RARE_ROWS
from cctree.spelling import is_missing

FEW_VALUES = 25
_SHORT_SCALE = 11  # values, as from 0 to 10
_LONG_NUMBER = 8  # digits; all-different numbers of one such length are accounts or telephones
_SENTENCE = 5  # words
_RIVALS = {DAY_FIRST: MONTH_FIRST, MONTH_FIRST: DAY_FIRST, POINT: COMMA, COMMA: POINT}
_MEASURED = re.compile(  # a number with a unit, or digits parted like a date, a time or an amount
    r"-?[0-9][0-9.,]*( [^\d\s]{1,6}|[a-z]{2,3})|[0-9]{1,4}([.,:/][0-9]{1,4})+( .*)?"
    r"|[0-9]{1,4}-[0-9]{1,2}-[0-9]{1,4}( .*)?"
)


class Kind(Enum):
    """What a column seems to hold. The last four are left out, for the reason that they give."""

    CATEGORY = "holds categories"
    QUANTITY = "holds amounts or dates"
    IDENTIFIER = "looks like an identifier"
    TEXT = "looks like free text"
    UNREADABLE = "holds amounts, dates or times that cannot be read, or are written in several ways"
    COUNTLESS = f"has over {MAX_VALUES:,} different values, like an identifier or free text"


class _Hint(Enum):
    """What a column's name suggests."""

    ID = auto()
    CODE = auto()
    AMOUNT = auto()


# Searched for in this order. The last word says most: `sales id` is an ID, `phone calls` is none.
_HINTS = {
    _Hint.ID: r"^id\b|\b(id|uuid|guid|key|mrn|ssn|iban|(tele)?phone|e ?mail|address|no|number|nr"
    r"|(sur|first|last|user)?name|(user|customer|client|patient|person|member|order|row)id)$",
    _Hint.CODE: r"\b(zip|(zip|post)code|icd)\b|\b(code|category|type|class)$"
    r"|^(region|state|country|county|district|site|store|branch)$",
    _Hint.AMOUNT: r"\b(age|year|day|hour|minute|second|time|timestamp|date|duration|count|score"
    r"|amount|total|percent|rate|price|cost|income|salary|balance|revenue|sale|spend|value|weight"
    r"|size|length|height|area|distance|population)s?\b",
}


def kind_of(name: str, tally: Tally) -> Kind:
    """What a column seems to hold, by its name and its cells."""
    counts = {value: rows for value, rows in tally.counts.items() if not is_missing(value)}
    cells, hint = sum(counts.values()), _hint(name)
    few = tally.complete and len(counts) <= FEW_VALUES
    if few and hint == _Hint.ID and len(counts) == cells > 3:
        return Kind.IDENTIFIER
    in_rare_values = sum(rows for rows in counts.values() if rows < RARE_ROWS)
    if few and (len(counts) <= _SHORT_SCALE or in_rare_values < cells / 4):
        return Kind.CATEGORY
    if written := _way_of_quantities(tally):
        if written in DATES or hint == _Hint.AMOUNT:
            return Kind.QUANTITY
        if _serial(counts, tally.readings[written].spread):
            return Kind.IDENTIFIER
        if not are_codes(name, counts):
            return Kind.QUANTITY
    if not tally.complete:
        return Kind.IDENTIFIER if hint == _Hint.ID else Kind.COUNTLESS
    if few:
        return Kind.CATEGORY
    measured = sum(_MEASURED.fullmatch(value) is not None for value in counts)
    if not written and hint in (None, _Hint.AMOUNT) and measured > 0.8 * len(counts):
        return Kind.UNREADABLE
    return _kind_of_words(counts, hint)


def are_codes(name: str, numbers: Iterable[str]) -> bool:
    """Whether numbers are only labels: under a name that says so, or padded with zeros."""
    if hint := _hint(name):
        return hint != _Hint.AMOUNT
    return any(re.fullmatch("0[0-9]+", number) for number in numbers)


def mostly_different(values: int, rows: int) -> bool:
    """Whether so many values in so many rows are more like names than like categories."""
    return values > max(FEW_VALUES, rows / 2)


def _hint(name: str) -> _Hint | None:
    """Words may be joined in any way: patientID, patient_id, Patient ID."""
    words = " ".join(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    return next((hint for hint, pattern in _HINTS.items() if re.search(pattern, words)), None)


def _way_of_quantities(tally: Tally) -> str | None:
    """How the column is written, if nearly all of it is amounts or dates."""
    if (written := tally.best_way()) is None:
        return None
    reading = tally.readings[written]
    words = sum(not is_missing(word) for word in reading.words)
    fits = len(reading.spread) > max(1, 4 * words) and not misread(reading.words, reading.rows)
    return written if fits and not _mixed(reading.words, written) else None


def _mixed(words: Iterable[str], written: str) -> bool:
    """Whether some cells put the day or the comma elsewhere. Others would be misread unseen."""
    read = quantities(pa.array(words, pa.string()), _RIVALS.get(written, written))
    return int(np.count_nonzero(~np.isnan(read))) > FEW_MISFITS


def _serial(numbers: Mapping[str, int], spread: Spread) -> bool:
    """Whether these are whole numbers that were handed out, since chance would have repeated some.

    `numbers` may be a sample of those in the spread.
    """
    if not numbers or not all(
        rows == 1 and re.fullmatch(r"[0-9]+(\.0)?", number) for number, rows in numbers.items()
    ):
        return False
    density = spread.total / (spread.points[-1] - spread.points[0])
    repeats_by_chance = len(numbers) * density / 2
    lengths = {len(number.removesuffix(".0")) for number in numbers}
    dense = density > 1 or (density > 0.05 and repeats_by_chance > 10)
    return dense or (len(lengths) == 1 and min(lengths) >= _LONG_NUMBER)


def _kind_of_words(counts: Mapping[str, int], hint: _Hint | None) -> Kind:
    """Of a column with many values. A telling name, or long texts, lower the bar."""
    cells = sum(counts.values())
    wordy = sum(len(value.split()) for value in counts) >= _SENTENCE * len(counts)
    own = len(counts) if wordy or hint == _Hint.ID else sum(rows == 1 for rows in counts.values())
    if mostly_different(len(counts), cells) or own > max(FEW_VALUES, cells / 5):
        return Kind.TEXT if wordy else Kind.IDENTIFIER
    return Kind.CATEGORY
