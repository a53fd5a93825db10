"""Three to eight vertical holders, of whom two compute, get the central tree of either kind."""

import numpy as np
import pytest

from cctree.central import central_tree
from cctree.criterion import Thresholds
from tests.parties import deal, halves, run_in_processes, run_in_threads
from tests.support import sample

WAYS = {"papers": (None, False), "shuffled": (None, True), "clusters": (3, True)}


def check(table, plan, outcomes):
    central, method = central_tree(*table), plan.method
    for me, outcome in enumerate(outcomes):
        assert outcome.tree == central
        sizes = central.cluster_sizes if method.reveal_sizes else None
        assert np.array_equal(outcome.tree.cluster_sizes, sizes)
        labels = [own.clusters[:: -1 if me % 2 else 1].tolist() for own in outcome.labels.values()]
        assert labels == [central.assign(table[2]).tolist()] * (me in method.label_receivers)


@pytest.mark.parametrize("way", WAYS)
def test_the_computing_parties_may_be_any_two_even_one_without_columns(way):
    (schema, codes), (clusters, sizes) = sample("car"), WAYS[way]
    table = schema, Thresholds(60, n_clusters=clusters), codes[:, ::7]
    how = {"owners": [3, 0, 2, 2, 0, 3], "computing": (1, 3), "label_receivers": (2, 3)}
    plan, holdings = deal(*table, **how, reveal_sizes=sizes)
    check(table, plan, run_in_threads(plan, holdings))


def test_eight_holders_in_processes_of_their_own():
    schema, codes = sample("votes")
    cases = [(schema, Thresholds(200, n_clusters=clusters), codes) for clusters, _ in WAYS.values()]
    how = {"owners": [j % 8 for j in range(len(schema))], "label_receivers": (0, 5)}
    deals = [
        deal(*case, **how, reveal_sizes=sizes)
        for case, (_, sizes) in zip(cases, WAYS.values(), strict=True)
    ]
    for case, (plan, _), outcomes in zip(cases, deals, run_in_processes(deals), strict=True):
        check(case, plan, outcomes)


def test_a_node_costs_about_a_byte_for_each_row_and_attribute():
    schema, codes = sample("mushroom")
    table = schema, Thresholds(1000), codes
    thirds = [3 * j // len(schema) for j in range(len(schema))]
    horizontal, two, three = (
        run_in_threads(*deal(*table, owners=owners))[0] for owners in (None, halves(schema), thirds)
    )
    nodes = np.count_nonzero(central_tree(*table).sizes >= 1000)
    assert two.cost.bytes - horizontal.cost.bytes < 1.5 * nodes * codes.size
    assert three.cost.bytes < 1.5 * two.cost.bytes
