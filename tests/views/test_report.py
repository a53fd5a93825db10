"""A run's summary, its files, and its report as a browser shows it."""

import json
import re
import shutil
import subprocess
from dataclasses import replace
from html import escape, unescape

import numpy as np
import pytest

from cctree.criterion import PURE, Thresholds
from cctree.joint.outcome import Labels, Outcome
from cctree.joint.plan import Method, Plan
from cctree.schema import Schema
from cctree.tree.tree import NO_CLUSTER, Tree
from cctree.views.facts import known_sizes
from cctree.views.report import render_report, render_tree_page
from cctree.views.summary import summarise
from protocols.network.cost import Cost
from tests.views.test_views import CONDITIONS, awkward_tree, shapes_tree

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
COST = Cost(1.5, 2_340_000, 77)


def joint(tree, labels, method=None, owners=(), notes=()):
    plan = Plan(tree.schema, method or Method(), 2048, ("north", "south"), owners)
    held = {name: Labels(np.array(clusters, int)) for name, clusters in labels.items()}
    return Outcome(tree, COST, held, plan, notes)


def unsized():
    return replace(shapes_tree(), sizes=None)


def totals(outcome):
    return [(sizes.own, sizes.by_node[0]) for sizes in known_sizes(outcome)]


def test_only_sizes_that_the_party_may_know_are_counted():
    assert totals(joint(unsized(), {})) == []
    assert totals(joint(unsized(), {"north": [0, 3]})) == [(True, 2)]
    assert totals(joint(unsized(), {"north": [0, 3], "south": [1]})) == [(True, 3)]
    assert totals(joint(shapes_tree(), {"north": [0, 3]})) == [(False, 1231), (True, 2)]
    assert totals(joint(shapes_tree(), {"north": [0] * 1200 + [1] + [3] * 30})) == [(False, 1231)]


def test_vertical_rows_are_counted_once():
    method = Method(partition="vertical", id_column="id", label_receivers=(0, 1))
    labels = {"north": [0, NO_CLUSTER, 3], "south": [3, 0]}
    assert totals(joint(unsized(), labels, method, (0, 1))) == [(True, 2)]


def test_summary():
    outcome = joint(unsized(), {"north": [3, 0, 3]}, notes=("\x1b[2Jeast withdrew",))
    assert summarise(outcome).splitlines()[1:] == [
        "3 own rows in 2 clusters; the largest:",
        "  2  cluster 3: colour = red",
        "  1  cluster 0: colour = blue and size = big",
        "Protocol oblivious, backend ot, on horizontal data: 1.50 s, 2.34 MB, 77 rounds "
        "(two parties, semi-honest).",
        "Revealed:",
        "  Every party: the tree, with each leaf marked small or pure.",
        "  Every party: whether they hold more than max_rows rows in all.",
        "Note: '\\x1b[2Jeast withdrew'",
    ]


def test_a_tree_alone_claims_nothing_about_its_run():
    page = render_tree_page(shapes_tree())
    assert "Not recorded" in page
    assert "was sent" not in page
    assert unescape(re.search('srcdoc="([^"]*)"', shapes_tree()._repr_html_())[1]) == page


def in_browser(page, script, folder):
    """What `script` returns. It runs outside the page, whose own policy stays in force."""
    (folder / "outer.html").write_text(
        f"""<meta charset="utf-8"><pre></pre><script>
        function probe(page) {{
          const one = (selector) => page.querySelector(selector);
          const texts = (query) => [...page.querySelectorAll(query)].map((e) => e.textContent);
          const search = (text) => {{ one("#search").value = text; one("#search").oninput(); }};
          {script}
        }}
        function report(frame) {{
          document.querySelector("pre").append(JSON.stringify(probe(frame.contentDocument)));
        }}
        </script><iframe onload="report(this)" srcdoc="{escape(page)}"></iframe>""",
        encoding="utf-8",
    )
    options = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
    dom = subprocess.run(
        [CHROMIUM, *options, f"--user-data-dir={folder}/profile", (folder / "outer.html").as_uri()],
        capture_output=True,
        encoding="utf-8",
        check=True,
        timeout=60,
    ).stdout
    return json.loads(unescape(re.search("<pre>(.*?)</pre>", dom)[1]))


needs_browser = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")


@needs_browser
def test_the_report_can_be_searched_and_unfolded(tmp_path):
    script = """
        const seen = {headings: texts("#clusters th"), first: texts("#rules tr:first-child td")};
        seen.folded = texts("#nodes .value");
        one("#nodes [aria-expanded=false]").click();
        seen.unfolded = texts("#nodes .value");
        one("#collapse").click();
        search("Colour=blue, tin");
        seen.found = texts("#rules .link");
        one("#rules .link").click();
        return {...seen, chosen: texts(".chosen .outcome"), learned: texts("#revealed td")};"""
    outcome = joint(shapes_tree(), {"north": [0, 0, 3]}, Method(reveal_sizes=True))
    seen = in_browser(render_report(outcome), script, tmp_path)
    assert "the size of each cluster" in seen.pop("learned")
    assert seen == {
        "headings": ["Cluster", "Kind", "Rows", "Own rows", "Rule"],
        "first": ["0", "pure", "1,200", "2", "colour = blue and size = big"],
        "folded": ["blue", "red"],
        "unfolded": ["blue", "big", "tiny", "red"],
        "found": ["1"],
        "chosen": ["cluster 1"],
    }


@needs_browser
def test_categories_stay_text_in_the_report(tmp_path):
    outcome = joint(awkward_tree(), {}, notes=("<img src=x> withdrew",))
    script = 'return [texts("#rules td:last-child"), texts("p.note"), texts("img, i")];'
    seen = in_browser(render_report(outcome), script, tmp_path)
    assert seen == [CONDITIONS, ["<img src=x> withdrew"], []]


@needs_browser
def test_a_huge_tree_builds_only_what_is_on_show(tmp_path):
    schema = Schema.of({name: map(str, range(320)) for name in "ab"})
    tree = Tree(schema, Thresholds(), np.repeat([0, 1, PURE], [1, 320, 320 * 320]))
    script = """
        const built = texts("#nodes .node").length;
        search("102399");
        return [built, texts("#rules td:last-child")];"""
    assert in_browser(render_tree_page(tree), script, tmp_path) == [321, [tree.rule(102_399)]]
