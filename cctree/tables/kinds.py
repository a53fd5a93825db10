"""Telling categories from amounts, dates, identifiers and free text.

A column in which nearly every row differs says nothing about groups, would take over the root of
the papers' tree, and in a shared schema would publish its cells.
"""

import re
from collections.abc import Iterable, Mapping
from enum import Enum

from cctree.schema import DATES, MAX_VALUES, PLAIN, RARE_ROWS
from cctree.spelling import is_missing, words_of
from cctree.tables.bins import misread
from cctree.tables.tally import Tally

FEW_VALUES = 25

# What a column's name says about it.
_ID_WORDS = {"id", "uuid", "guid", "key", "mrn", "ssn", "iban", "phone", "telephone", "email"}
_PERSON_WORDS = {"name", "surname", "firstname", "lastname", "address"}
_CODE_WORDS = {"code", "zip", "zipcode", "postcode", "postal", "icd", "category", "type", "class"}
_PLACE_WORDS = {"region", "state", "country", "county", "district", "site", "store", "branch"}
_AMOUNT_WORDS = {"age", "year", "years", "days", "hours", "minutes", "seconds", "time", "timestamp"}
_AMOUNT_WORDS |= {"date", "count", "score", "amount", "total", "percent", "rate", "weight", "size"}
_AMOUNT_WORDS |= {"price", "cost", "income", "salary", "balance", "revenue", "sales", "spend"}
_AMOUNT_WORDS |= {"value", "length", "height", "population", "area", "duration", "distance"}

_MEASURED = re.compile(  # a number with a unit, or digits parted like a date, a time or an amount
    r"-?[0-9][0-9.,]*( [^\d\s]{1,6}|[a-z]{2,3})|[0-9]{1,4}([.,:/][0-9]{1,4})+( .*)?"
    r"|[0-9]{1,4}-[0-9]{1,2}-[0-9]{1,4}( .*)?"
)
_JOINED_ID = re.compile("(?i)(user|customer|client|patient|person|member|order|row|record)id")
_LONG_NUMBER = 8  # digits; all-different numbers of one such length are accounts or telephones
_SHORT_SCALE = 11  # values, as from 0 to 10
_SENTENCE = 5  # words


class Kind(Enum):
    """What a column seems to hold. The last four are left out, for the reason that they give."""

    CATEGORY = "holds categories"
    QUANTITY = "holds amounts or dates"
    IDENTIFIER = "looks like an identifier"
    TEXT = "looks like free text"
    UNREADABLE = "holds amounts, dates or times that cannot be read, or are written in several ways"
    COUNTLESS = f"has over {MAX_VALUES:,} different values, like an identifier or free text"


def kind_of(name: str, tally: Tally) -> Kind:
    """What a column seems to hold, by its name and its cells."""
    counts = {value: rows for value, rows in tally.counts.items() if not is_missing(value)}
    cells, words = sum(counts.values()), words_of(name)
    amounts = bool(words & _AMOUNT_WORDS)
    named_id = not amounts and bool(words & _ID_WORDS or _JOINED_ID.fullmatch(name))
    unique = len(counts) == cells > 3
    if tally.complete and len(counts) <= FEW_VALUES:
        if unique and (named_id or words & _PERSON_WORDS):
            return Kind.IDENTIFIER
        in_rare_values = sum(rows for rows in counts.values() if rows < RARE_ROWS)
        if len(counts) <= _SHORT_SCALE or in_rare_values < cells / 4:
            return Kind.CATEGORY
    if written := _way_of_quantities(tally):
        spread = tally.readings[written].spread
        whole = written == PLAIN and all(v.isdecimal() for v in counts if re.search("[0-9]", v))
        if written in DATES or amounts or not (whole or words & _CODE_WORDS):
            return Kind.QUANTITY
        if whole and unique and _serial(counts, spread.total, spread.points[-1] - spread.points[0]):
            return Kind.IDENTIFIER
        if not (named_id or words & _CODE_WORDS or (whole and are_codes(name, counts))):
            return Kind.QUANTITY
    if not tally.complete:
        return Kind.IDENTIFIER if named_id else Kind.COUNTLESS
    if len(counts) <= FEW_VALUES:
        return Kind.CATEGORY
    return _kind_of_many(counts, words, named_id, numeric=bool(written))


def are_codes(name: str, numbers: Iterable[str]) -> bool:
    """Whether whole numbers are only labels: padded with zeros, or under a name that says so."""
    words = words_of(name)
    named = words & (_ID_WORDS | _CODE_WORDS) or (words and words <= _PLACE_WORDS)
    return not words & _AMOUNT_WORDS and bool(named or any(re.match("0[0-9]", n) for n in numbers))


def mostly_different(values: int, rows: int) -> bool:
    """Whether so many values in so many rows are more like names than like categories."""
    return values > max(FEW_VALUES, rows / 2)


def _way_of_quantities(tally: Tally) -> str | None:
    """How the column is written, if nearly all of it is amounts or dates."""
    if (written := tally.best_way()) is None:
        return None
    reading = tally.readings[written]
    words = sum(not is_missing(word) for word in reading.words)
    rows = reading.spread.total + reading.words.total()
    fits = len(reading.spread) > max(1, 4 * words) and not misread(reading.words, rows)
    return written if fits else None


def _serial(numbers: Mapping[str, int], rows: int, span: float) -> bool:
    """Whether whole numbers that never repeat were handed out, and not measured."""
    repeats_by_chance = len(numbers) * rows / (2 * span)
    lengths = set(map(len, numbers))
    dense = span < 20 * rows and (repeats_by_chance > 10 or span < rows)
    return dense or (len(lengths) == 1 and min(lengths) >= _LONG_NUMBER)


def _kind_of_many(counts: dict[str, int], words: set[str], named_id: bool, numeric: bool) -> Kind:
    cells, once = sum(counts.values()), sum(rows == 1 for rows in counts.values())
    if not (numeric or named_id or words & _CODE_WORDS) and _mostly(counts, _MEASURED):
        return Kind.UNREADABLE
    wordy = sum(len(value.split()) for value in counts) >= _SENTENCE * len(counts)
    suspect = named_id or wordy or words & _PERSON_WORDS
    if mostly_different(len(counts), cells) or (len(counts) if suspect else once) > cells / 5 > 5:
        return Kind.TEXT if wordy else Kind.IDENTIFIER
    return Kind.CATEGORY


def _mostly(values: Mapping[str, int], pattern: re.Pattern[str]) -> bool:
    return sum(pattern.fullmatch(value) is not None for value in values) > 0.8 * len(values)
