"""A task is one measurement: what is saved at once, and skipped when a suite resumes."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Row = dict[str, Any]  # of a CSV file; a "fault" in it says which promise was broken


class LeftOut(Exception):
    """Says why a measurement cannot be made."""


@dataclass(frozen=True)
class Task:
    title: str
    key: Row  # the columns that are known beforehand
    measure: Callable[[], list[Row]]
    too_slow: bool = False

    @property
    def id(self) -> str:
        return short_digest([self.title, self.key])


def short_digest(content: Any) -> str:
    """It starts with a letter, so that no spreadsheet takes it for a number."""
    return "h" + hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:9]
