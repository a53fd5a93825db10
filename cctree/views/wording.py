"""How names and amounts are put into words, the same in every view."""

from collections.abc import Sequence
from datetime import datetime

EMPTY = "(empty)"


def visible(text: str) -> str:
    """The text itself, or quoted with escapes if it would hide, mislead or steer a terminal."""
    if not text:
        return EMPTY
    hides = not text.isprintable() or text != text.strip()
    misleads = text == EMPTY or text[0] in "'\"" or " = " in text
    return repr(text) if hides or misleads else text


def printable(sentence: str) -> str:
    """The sentence, with an escape for each character that could steer a terminal or hide."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in sentence)


def shortened(text: str, longest: int | None) -> str:
    """Cut in the middle, since categories often differ only at one end."""
    if longest is None or len(text) <= longest:
        return text
    tail = (longest - 1) // 2
    return f"{text[: longest - 1 - tail]}…{text[-tail:]}"


def series(items: Sequence[str], joiner: str = "and", most: int | None = None) -> str:
    """Such as "a, b and c", or with `most` two, "a, b and 5 more"."""
    if most and len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}" if len(items) > 1 else "".join(items)


def counted(number: int, noun: str) -> str:
    """Such as "1 row" and "1,200 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float, tenths: bool = False) -> str:
    """Only none is 0%, and only all is 100%. `tenths` gives a decimal to a share under 10%."""
    digits = int(tenths and 0 < share < 0.0995)
    text = f"{share:.{digits}%}"
    if text == "100%" and share < 1:
        return ">99%"
    return f"<{text[:-2]}1%" if float(text[:-1]) == 0 < share else text


def day(moment: datetime) -> str:
    """Such as "5 January 2027"."""
    return f"{moment.day} {moment:%B %Y}"


def byte_size(number: float) -> str:
    """Three significant digits, in decimal units."""
    for unit in ("B", "kB", "MB", "GB"):
        if number < 999.5:
            return f"{number:.3g} {unit}"
        number /= 1000
    return f"{number:,.1f} TB"


def duration(seconds: float) -> str:
    """In seconds, with fewer decimals the more there are."""
    return f"{seconds:,.{3 if seconds < 0.1 else 2 if seconds < 10 else 0}f} s"
