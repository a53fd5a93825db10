"""From how often each value occurs to a schema. No row is seen here.

A `Draft` holds each column's `Tally`. `settle_schema` tells each column's kind, and gives it edges
or an order. `drafting_notes` says what it did, and `fold_rare` makes its schema fit to be shared.
"""

from cctree.drafting.draft import Draft, check_named
from cctree.drafting.notes import Routine, drafting_notes, shared_names
from cctree.drafting.rare import fold_rare
from cctree.drafting.settle import settle_schema

__all__ = [
    "Draft",
    "Routine",
    "check_named",
    "drafting_notes",
    "fold_rare",
    "settle_schema",
    "shared_names",
]
