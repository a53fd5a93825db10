"""What a run computes, whoever takes part and by whatever means."""

from dataclasses import dataclass

from cctree.criterion import Thresholds, score_bits
from cctree.schema import Schema
from cctree.spelling import listed
from protocols.errors import InputError


@dataclass(frozen=True)
class Problem:
    """The tree to grow, and the public bound on the joint rows."""

    schema: Schema
    thresholds: Thresholds
    max_rows: int

    def check(self) -> None:
        """Refuse parts that do not go together."""
        if type(self.max_rows) is not int or self.max_rows < 1:
            raise InputError(f"max_rows must be a whole number, 1 or more, not {self.max_rows!r}.")
        if self.thresholds.n_clusters:
            return
        score_bits(self.schema, self.max_rows)
        if described := [attribute.name for attribute in self.schema if attribute.described]:
            raise InputError(
                f"Only a tree of K clusters can describe a column such as {listed(described)}. "
                "Give `n_clusters` too."
            )
