"""What is said about a run's cost beforehand and meanwhile holds against the meter."""

import re
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

from cctree.central import CentralDecider, central_tree
from cctree.criterion import SMALL, Thresholds
from cctree.joint import progress
from cctree.joint.forecast import forecast
from cctree.joint.oblivious.budget import Budget, WithinBudget
from cctree.joint.oblivious.estimate import estimate_cost
from cctree.joint.problem import Problem
from cctree.joint.shapes import large_shape, largest_shape, small_shape
from cctree.samples import SAMPLES
from cctree.tree.counting import Rows
from cctree.tree.growth import grow
from protocols.errors import InputError
from protocols.network.mesh import Network
from tests.parties import deal, halves, run_in_threads
from tests.reference import schema_of
from tests.support import sample

SCHEMA, CODES = sample("soybean")
VOTES = sample("votes")
VERTICAL = {"owners": halves(SCHEMA)}
RUNS = {
    "horizontal": (SCHEMA, Thresholds(10), CODES, {}),
    "four holders": (SCHEMA, Thresholds(10), CODES, {"cuts": [9, 99, 300]}),
    "vertical": (SCHEMA, Thresholds(10), CODES, VERTICAL | {"label_receivers": (0,)}),
    "shuffled": (SCHEMA, Thresholds(10), CODES, VERTICAL | {"reveal_sizes": True}),
    "clusters": (VOTES[0], Thresholds(n_clusters=3), VOTES[1], {"reveal_profiles": True}),
    "noisy": (VOTES[0], Thresholds(n_clusters=4, epsilon=1), VOTES[1], {"owners": [0, 1] * 8}),
}


@pytest.mark.parametrize("run", RUNS)
def test_the_estimate_is_close_to_the_meter_and_the_forecast_holds_it(run):
    *table, how = RUNS[run]
    plan, holdings = deal(*table, **how)
    outcome = run_in_threads(plan, holdings)[0]
    cost, rows = outcome.cost, plan.max_rows
    estimate, told = estimate_cost(plan, outcome.tree, rows), forecast(plan, rows, joint=True)
    assert estimate.bytes == pytest.approx(cost.bytes, rel=0.15)
    assert estimate.rounds == pytest.approx(cost.rounds, rel=0.2)
    assert told.low.bytes < cost.bytes < told.high.bytes < 6 * told.low.bytes
    assert told.low.rounds < cost.rounds < told.high.rounds
    assert told.high.bytes <= told.enough


@pytest.mark.parametrize(("name", "wanted", "epsilon"), [("car", 8, None), ("nursery", 4, 1)])
def test_the_forecast_holds_trees_of_few_leaves(name, wanted, epsilon):
    schema, codes = sample(name)
    plan, holdings = deal(schema, Thresholds(n_clusters=wanted, epsilon=epsilon), codes)
    cost, told = run_in_threads(plan, holdings)[0].cost, forecast(plan, plan.max_rows, joint=True)
    assert told.low.bytes < cost.bytes < told.high.bytes
    assert told.low.rounds < cost.rounds < told.high.rounds


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("min_size", [20, 100])
def test_the_shapes_bracket_real_trees(name, min_size):
    schema, codes = sample(name)
    problem, rows = Problem(schema, Thresholds(min_size), 1 << 16), codes.shape[1]
    tree = central_tree(schema, problem.thresholds, codes)
    large = [np.count_nonzero(tree.verdicts[level] != SMALL) for level in tree.levels]
    low, high = (sum(x.large for x in shape(problem, rows)) for shape in (small_shape, large_shape))
    assert low <= sum(large) <= high
    assert all(n <= x.large for n, x in zip(large, largest_shape(problem, rows), strict=False))


@pytest.mark.parametrize("run", ["vertical", "clusters"])
def test_a_run_stops_within_its_budget_and_names_one_that_is_enough(run):
    *table, how = RUNS[run]
    plan, holdings = deal(*table, **how, budget=4_500_000)
    links = []

    class Watched(Network):
        def __enter__(self):
            links.extend(self._links.values())
            return super().__enter__()

    with pytest.raises(InputError, match=r"budget of 4.5 MB.*Cheaper: ") as stop:
        run_in_threads(plan, holdings, network_type=Watched)
    assert 0 < sum(link.bytes_sent for link in links) < 4_500_000
    enough = int(re.search(r"`budget_bytes=(\d+)`", str(stop.value))[1])
    plan = replace(plan, method=replace(plan.method, budget=enough))
    assert run_in_threads(plan, holdings)[0].cost.bytes <= enough


def test_a_forecast_warns_of_the_budget_and_names_the_cheaper_setting():
    plan, _ = deal(SCHEMA, Thresholds(), CODES, max_rows=200_000, **VERTICAL)
    assert re.search(r"budget of 4,000 MB .* stop it.*`reveal='sizes'`", str(forecast(plan)))
    cheaper = replace(plan, method=replace(plan.method, reveal_sizes=True))
    assert forecast(cheaper).high.bytes < forecast(plan).high.bytes / 2


def test_a_slow_level_says_how_far_it_is(monkeypatch):
    clock, network = SimpleNamespace(now=0.0), SimpleNamespace(me=0, hubs=(0, 1), traffic=0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    watch = progress.Watch(network, None, None)
    watch.whole = lambda: (2_000, 25_000)
    watch(3, 40)
    watch.expect(1_000)
    clock.now, network.traffic = 10.0, 250
    assert watch.line() == (
        "Level 3: 25% done, about 30 s of it left. The run has 70 s to 16 min left."
    )


@pytest.mark.parametrize("clusters", [None, 2, 30])
@pytest.mark.parametrize("widths", [[2] * 7, [40, 3]])
def test_a_run_is_left_unpriced_only_if_it_fits(widths, clusters):
    """In the widest rings and with the most holders, one byte less than it takes stops a run."""
    schema, thresholds = schema_of(widths), Thresholds(1, 0, clusters)
    codes = np.indices(widths).reshape(len(widths), -1)
    plan, _ = deal(schema, thresholds, codes, cuts=[0] * 99, max_rows=1 << 26)
    tree = central_tree(schema, thresholds, codes)
    needed = estimate_cost(plan, tree, plan.max_rows).bytes
    plan = replace(plan, method=replace(plan.method, budget=needed - 1))
    budget = Budget(plan, plan.max_rows, Mock())
    with pytest.raises(InputError, match="over its budget"):
        if clusters:
            for depth, level in enumerate(tree.levels):
                budget.allow_cluster_level(depth, level.stop - level.start)
        else:
            decider = CentralDecider(thresholds, Rows(schema, codes))
            grow(schema, thresholds, WithinBudget(plan, budget).guard(decider))
