"""How names, rules and amounts are put into words, the same in every view."""

from collections.abc import Iterable

from cctree.schema import Schema
from cctree.tree.tree import Branch, Tree

EMPTY = "(empty)"
WHOLE_TABLE = "all rows"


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


def condition(schema: Schema, branch: Branch, longest: int | None = None) -> str:
    attribute, value = branch
    words = schema[attribute].name, schema[attribute].values[value]
    return " = ".join(shortened(visible(word), longest) for word in words)


def cluster_rule(tree: Tree, cluster: int) -> str:
    """What the cluster's rows have in common, such as "colour = red and size = big"."""
    return rule(tree.schema, tree.path(tree.leaves[cluster]))


def rule(schema: Schema, path: Iterable[Branch]) -> str:
    return " and ".join(condition(schema, branch) for branch in path) or WHOLE_TABLE


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def byte_size(number: float) -> str:
    """Three significant digits, in decimal units."""
    for unit in ("B", "kB", "MB", "GB"):
        if number < 999.5:
            return f"{number:.3g} {unit}"
        number /= 1000
    return f"{number:,.1f} TB"


def duration(seconds: float) -> str:
    return f"{seconds:,.{3 if seconds < 0.1 else 2 if seconds < 10 else 0}f} s"
