"""The report as a browser shows it: search, order, history, focus, print and phones."""

import shutil

import numpy as np
import pytest

from cctree.criterion import PURE, Thresholds
from cctree.schema import Schema
from cctree.tree.tree import Tree
from cctree.views.report import render_report, render_tree_page
from tests.views.test_report import joint
from tests.views.test_views import CONDITIONS, awkward_tree, segments_tree, shapes_tree

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")


@pytest.fixture(scope="module")
def tab():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM).new_page()


@pytest.fixture
def show(tab, tmp_path):
    errors = []

    def show(html, width=1280):
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(media="screen")
        tab.goto((tmp_path / "page.html").as_uri())
        return tab

    for event in ("pageerror", "console"):
        tab.on(event, lambda error: errors.append(error))
    yield show
    assert not errors


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def listed(page):
    return list(map(int, texts(page, "#rules .link")))


def found(page, query):
    page.fill("#find", query)
    return listed(page)


def focused(page):
    return page.evaluate("document.activeElement.id")


def grid_tree(width):
    schema = Schema.of({name: map(str, range(width)) for name in "ab"})
    return Tree(schema, Thresholds(), np.repeat([0, 1, PURE], [1, width, width * width]))


def test_search_in_k_clusters(show):
    tree = segments_tree()
    page = show(render_tree_page(tree))
    for query, clusters in {
        "tinker, tailor and spy": [0, 2],
        "JOB IS tinker, tailor and spy AND age>=40": [2],
        "job = Tinker, tailor and spy, age ≥ 40": [2],
        "job != student": [1],
        "age < 40 or job is student": [0, 1],
        "Cluster 2": [2],
        tree.rule(0): [0],
        "plumber": [],
        "": [0, 1, 2],
    }.items():
        assert found(page, query) == clusters, query


def test_a_huge_tree_builds_only_what_is_on_show(show):
    page = show(render_tree_page(grid_tree(320)))
    assert page.locator("#nodes .node").count() == 321
    for query in ("102399", "cluster 102,399", "a = 319 AND b = 319"):
        assert found(page, query) == [102_399]


def test_order_history_and_focus(show):
    page = show(render_report(joint(shapes_tree(), {"north": [3, 3, 0]})))
    assert texts(page, "#clusters th")[1:3] == ["Rows", "Your own rows"]
    assert listed(page) == [0, 3, 1]
    page.select_option("#sort", label="Most of your own rows first")
    assert listed(page) == [3, 0, 1]
    page.locator("#find").press_sequentially("tiny")
    page.click("#collapse")
    page.click("#link-1")
    assert (focused(page), texts(page, ".chosen .value")) == ("node-5", ["tiny"])
    page.go_back()
    assert (focused(page), texts(page, ".chosen"), listed(page)) == ("link-1", [], [1])
    page.go_back()
    assert (page.input_value("#find"), listed(page)) == ("", [3, 0, 1])
    page.go_forward()
    page.reload()
    assert (page.input_value("#find"), listed(page)) == ("tiny", [1])
    page.click("nav >> text=Who learned what")
    assert focused(page) == "learned"


def test_print_says_what_is_filtered_or_cut(show):
    page = show(render_tree_page(grid_tree(20)))
    page.click("#more")
    assert focused(page) == "link-15"
    found(page, "a = 3")
    page.emulate_media(media="print")
    printed = page.inner_text("body")
    assert "Showing 15 of 20 clusters matching “a = 3”, out of 400" in printed
    assert "Showing 21 of 421 nodes; the rest are in closed branches" in printed
    assert "Show more" not in printed


@pytest.mark.parametrize("tree", [shapes_tree(), segments_tree()])
def test_rules_have_a_phones_whole_width(show, tree):
    page = show(render_report(joint(tree, {"north": [0, 1]})), width=320)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert min(rule.bounding_box()["width"] for rule in page.locator(".rule").all()) > 280


def test_categories_stay_text(show):
    page = show(render_report(joint(awkward_tree(), {}, notes=("<img src=x> withdrew",))))
    expected = [condition.replace(" = ", " is ", 1) for condition in CONDITIONS]
    assert texts(page, "#rules .condition") == expected
    assert texts(page, "#groups .condition") == expected[:6]
    assert texts(page, "#notes li") == ["<img src=x> withdrew"]
    assert not texts(page, "img, .condition i")
    assert [found(page, rule) for rule in CONDITIONS] == [[n] for n in range(len(CONDITIONS))]


def test_a_notebooks_frame_works_without_history(show):
    frame = show(shapes_tree()._repr_html_()).frames[1]
    assert found(frame, "tiny") == [1]
    frame.click("#link-1")
    assert focused(frame) == "node-5"
