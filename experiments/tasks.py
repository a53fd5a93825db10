"""A task is one measurement: what is saved at once, and skipped when a suite resumes."""

import hashlib
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

Row = dict[str, Any]  # of a CSV file; a "fault" in it says which promise was broken


class LeftOut(Exception):
    """Says why a measurement cannot be made."""


@dataclass(frozen=True)
class Task:
    """Making one does no work, so a suite can list its tasks before it measures any."""

    title: str
    key: Row  # the columns that are known beforehand
    measure: Callable[[], list[Row]]

    @property
    def id(self) -> str:
        """The same in every run with the same settings."""
        return short_digest([self.title, self.key])


def spread(name: str, values: Sequence[float]) -> Row:
    """The median of some repeats, with the least and the greatest."""
    figures = {name: median(values), f"{name}_min": min(values), f"{name}_max": max(values)}
    return {"repeats": len(values), **figures}


def seconds(action: Callable[[], object]) -> float:
    """How long it takes."""
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def short_digest(content: Any) -> str:
    """It starts with a letter, so that no spreadsheet takes it for a number."""
    return "h" + hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:9]
