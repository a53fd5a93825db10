"""Reading cells as amounts or dates, and putting them in their bins."""

import re
from collections.abc import Mapping
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cctree.schema import COMMA, DATES, DAY_FIRST, EPOCH, MONTH_FIRST, PLAIN, Attribute
from cctree.spelling import NUMBER, tidy
from protocols.arrays import Floats

_SYMBOLS = "$€£¥₹%"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_TIME = r"(?:,? |t)[0-9]{1,2}:[0-9]{2}.*"
_DATES = {  # each with the order of its fields; "?" is the day or the month, as the schema says
    r"([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})": "ymd",
    r"([12][0-9]{3})[-/]([01][0-9])": "ym",
    r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4}|[0-9]{2})": "??y",
    rf"([0-9]{{1,2}})[-. ]*({_MONTH})[- ]?([0-9]{{4}}|[0-9]{{2}})": "dmy",
    rf"({_MONTH}) ([0-9]{{1,2}}),? ([0-9]{{4}})": "mdy",
    rf"({_MONTH})[- ]([0-9]{{4}})": "my",
}
_CENTURY_PIVOT = 69  # as in POSIX, 68 is 2068 and 69 is 1969
FEW_MISFITS, _MISFIT_SHARE = 5, 0.05


def in_bins(texts: pa.StringArray, attribute: Attribute) -> pa.StringArray:
    """Each amount or date replaced by the name of its interval, unless the schema lists it."""
    numbers = quantities(texts, attribute.written)
    words = [*attribute.values, *(word for word, _ in attribute.same)]
    listed = pc.is_in(texts, pa.array(map(tidy, words), pa.string()))
    read = ~np.isnan(numbers) & ~np.asarray(listed)
    names = pa.array(map(tidy, attribute.intervals), pa.string())
    intervals = np.searchsorted(attribute.bins, numbers[read], side="right")
    return pc.replace_with_mask(texts, pa.array(read), names.take(intervals))


def quantities(texts: pa.StringArray, written: str) -> Floats:
    """Each text as a number, or a date as its day's number. NaN for any other text."""
    if written in DATES:
        return _days(texts, written)
    marked = pc.match_substring_regex(texts, marks(written))
    if marked.true_count:
        texts = pc.replace_with_mask(texts, marked, _unmarked(texts.filter(marked), written))
    numeric = pc.match_substring_regex(texts, f"^{NUMBER}$")
    numbers = np.full(len(texts), np.nan)
    numbers[np.asarray(numeric)] = texts.filter(numeric).cast(pa.float64())
    return numbers


def starts_with_a_word(text: str) -> bool:
    """Then it is neither an amount nor a date, however those are written. This is a quick test."""
    return text[:1].isalpha() and not text.lower().startswith(_MONTHS)


def marks(written: str) -> str:
    """A pattern for the characters that this way of writing amounts gives a meaning of its own."""
    return "," if written == PLAIN else f"[, '{_SYMBOLS}{'.' * (written == COMMA)}]"


def misread(words: Mapping[str, int], rows: int) -> bool:
    """Whether these unread cells of a binned column are too many to be slips of the pen."""
    misfits = [count for word, count in words.items() if re.search("[0-9]", word)]
    return len(misfits) > FEW_MISFITS and sum(misfits) > _MISFIT_SHARE * rows


def _unmarked(texts: pa.StringArray, written: str) -> pa.StringArray:
    """Amounts as plain numbers; empty if they are not written this way."""
    if written == PLAIN:  # only before exactly three digits could a comma be separating thousands
        return pc.replace_substring_regex(texts, r"^([+-]?\d+),(\d{1,2}|\d{4,})$", r"\1.\2")
    comma, point = ".," if written == COMMA else ",."
    whole, symbol = rf"([1-9]\d{{0,2}}([{comma} ']\d{{3}})+|\d+)", f"[{_SYMBOLS}]"
    amount = rf"^[+-]?({symbol} ?-?)?({whole}([{point}]\d*)?|[{point}]\d+)( ?{symbol})?$"
    plain = pc.utf8_trim(texts, _SYMBOLS)
    for mark in (comma, *" '", *_SYMBOLS):
        if pc.match_substring(plain, mark).true_count:
            plain = pc.replace_substring(plain, mark, "")
    plain = pc.replace_substring(plain, point, ".")
    return pc.if_else(pc.match_substring_regex(texts, amount), plain, "")


def _days(texts: pa.StringArray, written: str) -> Floats:
    """Without their times, dates are few enough to be read one by one."""
    shapes = "|".join(_DATES)
    dated = pc.match_substring_regex(texts, f"(?i)^(?:{shapes})(?:{_TIME})?$")
    dates = texts.filter(dated)
    if pc.match_substring_regex(dates, r"^\d{4}-\d\d-\d\d").false_count:
        dates = pc.replace_substring_regex(dates, f"(?i){_TIME}$", "")
    else:  # the commonest case, and far faster
        dates = pc.utf8_slice_codeunits(dates, 0, len("2024-12-31"))
    distinct = dates.dictionary_encode()
    days = np.array([_day(text.lower(), written) for text in distinct.dictionary.to_pylist()])
    numbers = np.full(len(texts), np.nan)
    numbers[np.asarray(dated)] = days[distinct.indices.to_numpy()]
    return numbers


def _day(text: str, written: str) -> float:
    for shape, order in _DATES.items():
        if match := re.fullmatch(shape, text):
            either = {DAY_FIRST: "dm", MONTH_FIRST: "md"}.get(written, "??")
            fields = dict(zip(order.replace("??", either), match.groups(), strict=True))
            return np.nan if "?" in fields else _numbered(**fields)
    return np.nan


def _numbered(y: str, m: str, d: str = "1") -> float:
    year = int(y) if len(y) == 4 else int(y) + (1900 if int(y) >= _CENTURY_PIVOT else 2000)
    month = int(m) if m.isdecimal() else _MONTHS.index(m[:3]) + 1
    try:
        return (date(year, month, int(d)) - EPOCH).days
    except ValueError:
        return np.nan
