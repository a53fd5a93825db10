"""What a run computes, whoever takes part and by whatever means."""

from dataclasses import dataclass

from cctree.criterion import Thresholds
from cctree.schema import Schema


@dataclass(frozen=True)
class Problem:
    """The tree to grow, and the public bound on the joint rows."""

    schema: Schema
    thresholds: Thresholds
    max_rows: int
