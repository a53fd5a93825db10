"""The data from which `assets/report.js` builds the searchable list and the tree.

The tree travels as flat arrays, so the page opens as quickly as those can be read.
"""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from cctree.schema import Attribute
from cctree.tree.nodes import LEAF_MARKS
from cctree.views.conditions import phrase
from cctree.views.overview import Overview
from cctree.views.pruning import pruned
from cctree.views.sizes import Counts, Sizes
from cctree.views.wording import visible


def browsing_data(overview: Overview) -> dict[str, Any]:
    """Ready for JSON. Conditions and splits are listed once, and referred to by position."""
    tree = pruned(overview.tree)
    conditions: dict[tuple[int, tuple[int, ...]], int] = {}

    def position(attribute: int, values: tuple[int, ...]) -> int:
        return conditions.setdefault((attribute, values), len(conditions))

    inner = np.flatnonzero(tree.verdicts >= 0)
    kinds = inner if tree.grouping else tree.verdicts[inner]  # all splits of a kind are alike
    _, examples, verdicts_inner = np.unique(kinds, return_index=True, return_inverse=True)
    verdicts = tree.verdicts.copy()
    verdicts[inner] = verdicts_inner
    splits = [
        [position(tree.verdicts[node], tree.values_of(child)) for child in tree.children(node)]
        for node in inner[examples].tolist()
    ]
    rules = tree.grouping and [
        [[position(*test) for test in rule] for rule in overview.tree.rules(cluster)]
        for cluster in range(tree.cluster_count)
    ]
    return {
        "conditions": [_condition(tree.schema[j], values) for j, values in conditions],
        "splits": splits,
        "verdicts": verdicts.tolist(),  # by node: a position among the splits, or a leaf's mark
        "clusters": tree.clusters[tree.verdicts < 0].tolist(),
        "marks": {} if tree.grouping else LEAF_MARKS,
        "rules": rules,
        "columns": list(map(_column, overview.known)),
        "orders": [{"name": name, "clusters": o.tolist()} for name, o in overview.orders.items()],
        "minSize": tree.thresholds.min_size,
    }


def _condition(attribute: Attribute, values: Sequence[int]) -> dict[str, Any]:
    """With the spellings by which a search finds it: whole, or by one value that it names."""
    said = phrase(attribute, values)
    relations, named = ("is", "="), [visible(attribute.values[value]) for value in values]
    if said.joiner == "nor":
        relations, named = ("is not", "!="), list(said.values)
    singly = [f"{said.name} {relation} {value}" for relation in relations for value in named]
    spellings = list(dict.fromkeys([str(said), said.signs, *singly]))
    return asdict(said) | {"comma": said.comma, "spellings": spellings}


def _column(sizes: Sizes) -> dict[str, Any]:
    counts = (
        {"byNode": _marked(sizes.nodes)} if sizes.nodes else {"byCluster": _marked(sizes.clusters)}
    )
    return {"heading": sizes.heading, "whole": not sizes.own, "total": sizes.total, **counts}


def _marked(counts: Counts) -> list[int]:
    """A lower bound n travels as -n - 1."""
    return np.where(counts.exact, counts.rows, -counts.rows - 1).tolist()
