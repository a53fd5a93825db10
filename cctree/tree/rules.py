"""A cluster as a few rules, each with no more conditions than it needs."""

from itertools import combinations

import numpy as np

from cctree.schema import Schema
from cctree.tree.nodes import Nodes
from protocols.arrays import Bools

Condition = tuple[int, tuple[int, ...]]  # an attribute, and the values that it may have
Rule = tuple[Condition, ...]  # all of them hold


def rules_of(tree: Nodes, cluster: int) -> list[Rule]:
    """The shortest first. They may overlap, but no row of another cluster meets any of them."""
    if tree.grouping is None:
        return [
            tuple((attribute, (value,)) for attribute, value in tree.path(tree.leaves[cluster]))
        ]
    schema, boxes = tree.schema, _boxes(tree)
    inside = tree.clusters[tree.leaves] == cluster
    # Conditions deep in the tree say least, so they are the first to go.
    order = list(dict.fromkeys(tree.verdicts[tree.verdicts >= 0].tolist()))
    own = list(boxes[inside])
    while True:
        own = [_loosened(schema, box, order[::-1], boxes[~inside]) for box in own]
        if len(own) == len(own := _joined(schema, own)):
            return sorted((_rule(schema, box, order) for box in own), key=len)


def _boxes(tree: Nodes) -> Bools:
    """By leaf and column of the schema: whether a row of the leaf can have that value."""
    schema = tree.schema
    boxes = np.ones((len(tree), schema.columns), bool)
    for node, parent in enumerate(tree.parents[1:], 1):
        attribute = tree.verdicts[parent]
        allowed = schema.column_attributes != attribute
        allowed[schema.offsets[attribute] + np.array(tree.values_of(node), int)] = True
        boxes[node] = boxes[parent] & allowed
    return boxes[tree.leaves]


def _loosened(schema: Schema, box: Bools, attributes: list[int], others: Bools) -> Bools:
    """Without each condition that is not needed to keep the other boxes out."""
    apart = ~np.logical_or.reduceat(others & box, schema.offsets, axis=1)
    for attribute in attributes:
        if (apart.sum(axis=1) > apart[:, attribute]).all():
            apart[:, attribute] = False
            box = box | (schema.column_attributes == attribute)
    return box


def _joined(schema: Schema, boxes: list[Bools]) -> list[Bools]:
    """Two boxes become one if either holds the other, or if they differ in one attribute only."""
    left = dict(enumerate(boxes))
    for first, second in combinations(range(len(boxes)), 2):
        if first in left and second in left:
            one, other = left[first], left[second]
            differing = set(schema.column_attributes[one != other])
            if len(differing) == 1 or (one >= other).all() or (one <= other).all():
                left[first] = one | left.pop(second)
    return list(left.values())


def _rule(schema: Schema, box: Bools, attributes: list[int]) -> Rule:
    allowed = ((attribute, box[schema.column_attributes == attribute]) for attribute in attributes)
    return tuple(
        (a, tuple(np.flatnonzero(values).tolist())) for a, values in allowed if not values.all()
    )
