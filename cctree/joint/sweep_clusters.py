"""What different numbers of clusters would make of one table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cctree.central import central_tree
from cctree.clusters.fit import explained_variance
from cctree.criterion import Thresholds
from cctree.joint.oblivious.estimate import estimate_cost
from cctree.joint.sweep import two_party_plans
from cctree.schema import Schema
from protocols.arrays import Integers
from protocols.network.cost import Cost

USUAL_CLUSTERS = range(2, 13)  # local


@dataclass(frozen=True)
class Choice:
    """The tree for one K."""

    wanted: int
    clusters: int  # fewer, if `min_size` allows no more
    explained: float  # the share of the variance that lies between the clusters
    smallest: float  # the share of the rows in the smallest cluster
    rules: int
    estimate: Cost  # of a default horizontal run whose joint table is like this one


def sweep_clusters(
    schema: Schema,
    codes: Integers,
    clusters: Sequence[int] = (),
    min_size: int = Thresholds.min_size,
    max_rows: int | None = None,
) -> list[Choice]:
    """A choice for each K, rising."""
    grid = [Thresholds(min_size, n_clusters=k) for k in sorted(set(clusters or USUAL_CLUSTERS))]
    rows, choices = codes.shape[1], []
    for plan in two_party_plans(schema, grid, rows, max_rows):
        tree = central_tree(schema, plan.method.thresholds, codes)
        labels = tree.assign(codes)
        choices.append(
            Choice(
                tree.thresholds.n_clusters or 0,
                tree.cluster_count,
                explained_variance(schema, codes, labels),
                float(tree.count(labels).min() / rows),
                sum(len(tree.rules(cluster)) for cluster in range(tree.cluster_count)),
                estimate_cost(plan, tree, rows),
            )
        )
    return choices


def elbow(choices: Sequence[Choice]) -> Choice | None:
    """Where explained variance stands highest above the line from one cluster to the most."""
    slope = choices[-1].explained / max(choices[-1].clusters - 1, 1)
    heights = [choice.explained - slope * (choice.clusters - 1) for choice in choices]
    return choices[int(np.argmax(heights))] if len(choices) > 2 and max(heights) > 1e-9 else None
