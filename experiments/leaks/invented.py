"""What a party learns by bringing invented rows to a horizontal study, simulated in the clear.

The attacker follows the protocol. It knows its own noise, so a noisy study has only the partner's.
A study of K clusters here reveals sizes and profiles, more finely than a joint run does.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from cctree.central import central_tree
from cctree.clusters.counting import cluster_histograms
from cctree.criterion import SMALL, Thresholds
from cctree.joint.plan import default_max_rows
from cctree.schema import Schema
from cctree.tree.tree import Tree
from experiments.datasets import Dataset
from experiments.tasks import LeftOut, Row
from protocols.arrays import Bools, Floats, Integers

Study = Callable[[Integers], Tree]  # from the attacker's rows to the joint tree
_MOST_CELLS = 100_000
_READ, _SEARCHED = 500, 2_000  # the partner's rows, in each of the two attacks


def read_records(cells: Integers, copies: int, study: Study) -> Floats:
    """How likely the partner is to hold each of the `cells`, which are all possible records.

    Each cell gets one row less than `min_size`, so in the papers' tree it stays small unless the
    partner adds to it. Of K clusters, one's own counts are taken off the sizes and profiles.
    """
    tree = study(np.repeat(cells, copies, axis=1))
    if tree.grouping is None:
        return _not_small(tree, cells).astype(float)
    assert tree.cluster_sizes is not None
    assert tree.profiles is not None
    schema, labels, count = tree.schema, tree.assign(cells), tree.cluster_count
    own = copies * cluster_histograms(schema, cells, labels, count)
    counts = (tree.profiles * tree.cluster_sizes[:, None] - own).clip(0.5)
    sizes = (tree.cluster_sizes - copies * np.bincount(labels, minlength=count)).clip(0.5)
    totals = np.add.reduceat(counts, schema.offsets, axis=1)[:, schema.column_attributes]
    shares = (counts / totals)[labels, cells + schema.offsets[:, None]]
    return sizes[labels] * shares.prod(axis=0)


def find_person(
    schema: Schema, person: Integers, copies: int, study: Study, rest: Integers
) -> bool:
    """Whether the partner holds this record.

    Copies of it, and of each record one value away, make the papers' tree grow down to its cell.
    Against K clusters, the attacker is also given the `rest` of the partner's rows.
    """
    tree = study(invented := np.repeat(_around(schema, person), copies, axis=1))
    if tree.grouping is None:
        return bool(_not_small(tree, person)[0])
    assert tree.cluster_sizes is not None
    (cluster,), known = tree.assign(person), tree.assign(np.hstack((invented, rest)))
    return bool(tree.cluster_sizes[cluster] > np.count_nonzero(known == cluster))


def score_reading(data: Dataset, thresholds: Thresholds) -> list[Row]:
    """The attacker names as many records as the partner has."""
    widths, copies = data.schema.widths.tolist(), thresholds.min_size - 1
    if math.prod(widths) > _MOST_CELLS:
        raise LeftOut("there are too many possible records to invent them all")
    partner = data.codes[:, : min(_READ, len(data) // 4 + 1)]
    cells = np.indices(widths, data.codes.dtype).reshape(len(widths), -1)
    likely = read_records(cells, copies, partial(_study, data.schema, thresholds, partner))
    held = np.unique(np.ravel_multi_index(tuple(partner), widths))
    right = int(np.isin(np.argsort(-likely)[: len(held)], held).sum())
    score = {"targets": len(held), "right": right, "chance": len(held) / len(likely)}
    return [{"invented": copies * len(likely), **score}]


def score_finding(data: Dataset, thresholds: Thresholds, trials: int) -> list[Row]:
    """Every other person is in the partner's table. None shares a record with another there."""
    schema, copies = data.schema, thresholds.min_size - 1
    rest, outside = np.hsplit(data.codes, [min(_SEARCHED, len(data) // 2)])
    taken = set(map(bytes, rest.T))
    people = [row[:, None] for row in outside.T if bytes(row) not in taken][:trials]
    if not people:
        raise LeftOut("no record is rare enough")
    right = 0
    for trial, person in enumerate(people):
        partner = np.hstack((rest, person)) if trial % 2 else rest
        study = partial(_study, schema, thresholds, partner)
        right += find_person(schema, person, copies, study, rest) == trial % 2
    invented = copies * _around(schema, people[0]).shape[1]
    return [{"invented": invented, "targets": len(people), "right": right, "chance": 0.5}]


def _study(schema: Schema, thresholds: Thresholds, partner: Integers, own: Integers) -> Tree:
    bound = default_max_rows(own.shape[1] + _SEARCHED + 1)  # the same with or without a person
    return central_tree(schema, thresholds, np.hstack((own, partner)), max_rows=bound)


def _around(schema: Schema, person: Integers) -> Integers:
    """The record, and all that differ from it in one attribute."""
    records, columns = np.repeat(person, schema.columns, axis=1), np.arange(schema.columns)
    records[schema.column_attributes, columns] = columns - schema.offsets[schema.column_attributes]
    return np.unique(records, axis=1)


def _not_small(tree: Tree, records: Integers) -> Bools:
    return tree.verdicts[tree.leaves[tree.assign(records)]] != SMALL
