"""When two pieces of text are the same, and when they only look alike."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

NUMBER = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?"
_PLAIN_PUNCTUATION = str.maketrans(
    "\u2018\u2019\u201c\u201d\u2010\u2013\u2014\u2212", "''\"\"----", "\0\u00ad\u200b\ufeff"
)
# Agreed: the list decides which values of a stored, ordered attribute are ranked.
_MISSING = {"", "-", "--", ".", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null"}
_MISSING |= {"none", "missing", "unknown"}
_SHOWN_LENGTH = 60


def tidy(text: str) -> str:
    """Remove what depends on the program that saved the text: padding, line ends, accent forms."""
    return re.sub("\r\n?", "\n", unicodedata.normalize("NFC", text)).replace("\xa0", " ").strip()


def name_key(name: str) -> str:
    """Equal for two spellings of one column name."""
    plain = unicodedata.normalize("NFKC", name).translate(_PLAIN_PUNCTUATION)
    return " ".join(plain.casefold().split())


def likeness(value: str) -> str | Decimal:
    """Equal for values that may or may not be one category, such as Yes and yes, or 1 and 1.0."""
    key = name_key(value)
    if re.fullmatch(NUMBER, number := key.replace(",", ".")):
        return Decimal(number)
    return key.removesuffix(".") or key


def is_number(value: str) -> bool:
    """Whether this is a plain number, such as -1234.5."""
    return re.fullmatch(NUMBER, value) is not None


def is_missing(value: str) -> bool:
    """Whether this is one of the usual marks for a cell without a value."""
    return value.casefold() in _MISSING


def shown(text: str) -> str:
    """Text for a message: quoted, cut short, and unable to control a terminal."""
    return repr(text) if len(text) <= _SHOWN_LENGTH else f"{text[:_SHOWN_LENGTH]!r}..."


def listed(texts: Iterable[str], limit: int = 6) -> str:
    """The first few texts, each as `shown`, and how many more there are."""
    texts = list(texts)
    more = f" and {len(texts) - limit:,} more" if len(texts) > limit else ""
    return ", ".join(map(shown, texts[:limit])) + more


def setting(name: str, value: object) -> str:
    """An argument for a message, which the command line shows as a flag; bare if it cannot be."""
    return f"`{name}`" if re.search(r"[`\\]", repr(value)) else f"`{name}={value!r}`"
