"""What a run's summary and its report say."""

import re
from dataclasses import replace
from datetime import datetime
from html import unescape

import numpy as np
import pytest

from cctree.criterion import SMALL, Thresholds
from cctree.joint.method import Method
from cctree.joint.outcome import Labels, Outcome
from cctree.joint.plan import Plan
from cctree.tree.nodes import NO_CLUSTER
from cctree.tree.tree import Tree
from cctree.views.overview import Overview
from cctree.views.report import render_report, render_tree_page
from cctree.views.sizes import known_sizes
from cctree.views.summary import summarise
from protocols.network.cost import Cost
from tests.views.test_views import segments_tree, shapes_tree

COST = Cost(1.5, 2_340_000, 77)


def joint(tree, labels, method=None, owners=(), notes=(), counts=None):
    method = replace(method or Method(), thresholds=tree.thresholds)
    plan = Plan(tree.schema, method, 8192, ("north", "south"), owners)
    held = {name: Labels(np.array(own, int), counts=counts) for name, own in labels.items()}
    return Outcome(tree, COST, held, plan, notes, ("in/north.csv",), datetime(2027, 3, 9, 14, 5))


def unsized():
    return replace(shapes_tree(), sizes=None)


def unrevealed():
    tree = segments_tree()
    return replace(tree, grouping=replace(tree.grouping, sizes=None, profiles=None))


def words(page):
    body = re.sub("<script.*", "", page.partition("<body>")[2], flags=re.S)
    return " ".join(unescape(re.sub("<[^>]*>", "", body.replace("</", " </"))).split())


def totals(outcome):
    return [(sizes.own, sizes.total) for sizes in known_sizes(outcome)]


def test_only_sizes_that_the_party_may_know_are_counted():
    assert totals(joint(unsized(), {})) == []
    assert totals(joint(unsized(), {"north": [0, 3]})) == [(True, 2)]
    assert totals(joint(unsized(), {"north": [0, 3], "south": [1]})) == [(False, 3)]
    assert totals(joint(shapes_tree(), {"north": [0, 3]})) == [(False, 1231), (True, 2)]
    assert totals(joint(shapes_tree(), {"north": [0] * 1200 + [1] + [3] * 30})) == [(False, 1231)]


def test_vertical_rows_are_counted_once():
    method = Method(partition="vertical", id_column="id", label_receivers=(0, 1))
    labels = {"north": [0, NO_CLUSTER, 3], "south": [3, 0]}
    assert totals(joint(unsized(), labels, method, (0, 1))) == [(False, 2)]


def test_clusters_known_to_be_large_come_first():
    def main(tree, labels):
        return [group.cluster for group in Overview.of_run(joint(tree, labels)).main]

    assert main(shapes_tree(), {"north": [3, 3, 1]}) == [0, 3, 1]  # by joint size; 2 is empty
    assert main(unsized(), {"north": [1, 1] + [3] * 25}) == [3, 0, 1, 2]  # 0 is pure
    assert main(unsized(), {}) == [0, 3, 1, 2]


def test_summary():
    outcome = joint(segments_tree(), {}, notes=("\x1b[2Jeast withdrew",))
    lines = summarise(outcome).splitlines()
    assert lines[:9] == [
        "3 clusters in 4,000 rows. Data: the tables of north and south, which hold different rows. "
        "Yours is north.csv.",
        "churn is yes: 30% in cluster 0, against 0% in cluster 2 and 18% overall.",
        "",
        "Cluster 0: 50%, 2,000 rows",
        "  either job is student",
        '  or age ≥ 40 and job is not "tinker, tailor and spy"',
        "     30%  churn is yes (overall 18%)",
        "     60%  job is student (overall 30%)",
        "     45%  age < 30 (overall 35%)",
    ]
    assert lines[-2:] == [
        "Protocol oblivious, backend ot, on horizontal data: 1.50 s, 2.34 MB, 77 rounds "
        "(two parties, semi-honest).",
        "Note: \\x1b[2Jeast withdrew",
    ]


def test_the_report_leads_with_the_clusters_and_ends_with_the_cost():
    text = words(render_report(joint(segments_tree(), {"north": [0, 1]})))
    in_order = [
        "9 March 2027 at 14:05",
        "3 clusters in 4,000 rows",
        "north.csv",
        "churn is yes: 30% in cluster 0",
        "Cluster 1 25% 1,000 rows 1 own row age < 40 and job is not student",
        "sex is m 80% overall 50%",
        "Parties: north, south",
        "May this page be passed on? Not as it is",
        "Protocol oblivious",
        "2.34 MB",
    ]
    places = [text.index(each) for each in in_order]
    assert places == sorted(places)


def test_the_rule_that_most_rows_meet_comes_first():
    tree = segments_tree()
    tree.profiles[0, :6] = 0.05, 0.05, 0.9, 0.9, 0.1, 0
    first, _ = Overview.of_run(joint(tree, {})).main[0].alternatives
    assert str(first[0]) == "age ≥ 40"


def test_a_chart_leads_with_what_the_rules_do_not_say():
    group = Overview.of_run(joint(segments_tree(), {})).main[2]
    assert [trait.condition.name for trait in group.traits] == ["sex", "job", "age"]


def test_charts_from_own_rows_say_so():
    own = np.array([100, 50, 5])
    counts = np.rint(segments_tree().profiles * own[:, None]).astype(int)
    outcome = joint(unrevealed(), {"north": np.repeat(range(3), own)}, counts=counts)
    text = words(render_report(outcome))
    assert "shares are of your 155 own rows" in text
    assert "What sets it apart, in your own rows" in text
    assert "23% overall (in your own rows)" in text
    assert text.count("Too few rows to chart") == 1


def test_a_vertical_party_charts_only_its_own_columns():
    tree, sizes = segments_tree(), segments_tree().cluster_sizes
    counts = np.rint(tree.profiles * sizes[:, None]) * (tree.schema.column_attributes == 2)
    method = Method(partition="vertical", id_column="id", label_receivers=(0,))
    labels = {"north": np.repeat(range(3), sizes)}
    overview = Overview.of_run(joint(unrevealed(), labels, method, (1, 1, 0, 1), counts=counts))
    assert overview.profiles.source == "your own columns"
    assert not overview.findings
    assert [str(t.condition) for g in overview.main for t in g.traits] == ["sex is m", "sex is f"]


def test_noise_is_mentioned_wherever_it_is():
    noisy = replace(segments_tree(), thresholds=Thresholds(n_clusters=3, epsilon=0.5))
    outcome = joint(noisy, {})
    for text in (render_report(outcome), render_tree_page(noisy), summarise(outcome)):
        assert "noise was added to protect each person (epsilon 0.5)" in text
        assert "about 2,000 rows" in text
    assert "noise was added" not in words(render_report(joint(segments_tree(), {})))


def test_a_difference_that_noise_explains_sets_no_cluster_apart():
    def traits(epsilon):
        tree = replace(segments_tree(), thresholds=Thresholds(n_clusters=3, epsilon=epsilon))
        return [trait for group in Overview.of_run(joint(tree, {})).main for trait in group.traits]

    assert traits(10) == traits(None) != []
    assert traits(0.02) == []


@pytest.mark.parametrize(("epsilon", "doubted"), [(None, False), (10, False), (0.02, True)])
def test_a_finding_that_noise_explains_says_so(epsilon, doubted):
    tree = replace(segments_tree(), thresholds=Thresholds(n_clusters=3, epsilon=epsilon))
    (finding,) = Overview.of_run(joint(tree, {})).findings
    assert finding.endswith("Noise alone could explain that.") == doubted


def test_a_report_says_whether_it_may_be_passed_on():
    def may(outcome):
        return "May this page be passed on? Yes." in render_report(outcome)

    assert may(joint(unsized(), {}))
    assert may(joint(unrevealed().with_sizes(np.array([20, 30, 40])), {}))
    assert not may(joint(unsized(), {"north": [0] * 50}))
    assert not may(joint(unsized(), {}, notes=("3 of your 9 rows matched.",)))
    assert not may(joint(shapes_tree(), {}))
    assert not may(joint(segments_tree(), {}))


def test_a_table_of_no_rows_gets_a_report():
    tree = Tree(shapes_tree().schema, Thresholds(), np.array([SMALL]), np.array([0]))
    outcome = Outcome(tree, COST, {"all": Labels(np.array([], int), counts=np.zeros((1, 5)))})
    assert "1 cluster in 0 rows" in words(render_report(outcome))
    assert "under 20 rows All rows" in words(render_tree_page(tree))


def test_a_tree_alone_claims_nothing_about_its_run():
    page = render_tree_page(shapes_tree())
    assert "does not record how it was grown" in page
    assert "Nobody else" not in page
    assert unescape(re.search('srcdoc="([^"]*)"', shapes_tree()._repr_html_())[1]) == page
