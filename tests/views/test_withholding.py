"""What is fit to pass on gives away no count under min_size, to a reader who does the sums."""

import json
import re
from collections import defaultdict
from dataclasses import replace
from html import unescape
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cctree.central import central_tree
from cctree.cli import main
from cctree.criterion import PURE, SMALL, Thresholds
from cctree.schema import Schema
from cctree.tree.tree import Tree
from cctree.views.report import render_tree_page
from cctree.views.withholding import lower_bounds, share_ranges
from tests.views.test_views import segments_tree, shapes_tree


def embedded(page):
    return json.loads(re.search('id="data">(.*?)</script>', page)[1])


@given(st.lists(st.integers(1, 5), min_size=1, max_size=4), st.integers(0, 300), st.integers(2, 25))
@settings(max_examples=40, deadline=None)
def test_subtraction_on_the_page_leaves_no_small_count(widths, rows, least):
    schema = Schema.of({f"a{j}": map(str, range(width)) for j, width in enumerate(widths)})
    draws = np.random.default_rng(rows).random((len(widths), rows))
    tree = central_tree(
        schema, Thresholds(least, 0.2), (draws**3 * schema.widths[:, None]).astype(int)
    )
    marked = np.array(embedded(render_tree_page(tree))["columns"][0]["byNode"])
    exact, shown = marked >= 0, np.where(marked >= 0, marked, -marked - 1)
    assert np.array_equal(shown[exact], tree.sizes[exact])
    assert (shown[exact] >= least).all()
    assert (shown <= tree.sizes).all() and (tree.sizes - shown <= least).all()
    for node in np.flatnonzero(tree.verdicts >= 0):
        # What is left for its small children is a whole multiple, so it counts none of them.
        assert (shown[node] - shown[tree.children(node)].sum()) % least == 0


@given(
    st.lists(st.sampled_from([0, 1, SMALL, SMALL, PURE]), min_size=9, max_size=9), st.integers(2, 4)
)
@settings(max_examples=30, deadline=None)
def test_no_reasoning_at_all_gives_a_small_count(draws, least):
    """Tries every filling of the small leaves, and compares those that look alike."""
    schema = Schema.of({"a": "xy", "b": "xyz"})
    verdicts, pending = [], 1
    for draw in [draws[0] % 2, *draws[1:], *[PURE] * 30]:
        if pending:
            verdicts.append(PURE if draw == SMALL and verdicts.count(SMALL) == 4 else draw)
            pending += schema.fanout(np.array(draw)) - 1
    tree = Tree(schema, Thresholds(least), np.array(verdicts))
    small = np.flatnonzero(tree.verdicts == SMALL)
    alike = defaultdict(list)
    for filling in product(range(least), repeat=len(small)):
        leaves = (tree.verdicts == PURE) * (least + 1)
        leaves[small] = filling
        sizes = tree.sum_below(leaves)
        if (sizes[tree.verdicts >= 0] >= least).all():
            alike[np.array(lower_bounds(tree, sizes)).tobytes()].append(filling)
    possible = np.array([filling for fillings in alike.values() for filling in fillings])
    subsets = [list(s) for n in range(len(small)) for s in combinations(range(len(small)), n + 1)]
    for fillings, subset in product(map(np.array, alike.values()), subsets):
        sums = set(fillings[:, subset].sum(axis=1))
        # A sum may be known only if it is large, or if the tree without any sizes tells it.
        assert len(sums) > 1 or min(sums) >= least or sums == set(possible[:, subset].sum(axis=1))
        assert fillings[:, subset[0]].max() == least - 1


@pytest.mark.parametrize(
    "view",
    [
        render_tree_page,
        Tree._repr_html_,
        Tree.to_text,
        Tree.to_graphviz,
        lambda tree: tree.to_text(limit=2),
        lambda tree: [(t.get_text(), t.get_position()) for t in tree.draw().axes[0].texts],
    ],
)
def test_no_view_of_a_tree_depends_on_a_few_rows(view):
    fillings = ([1200, 1, 0, 30], [1200, 0, 0, 30], [1200, 7, 12, 30])
    first, *others = (view(shapes_tree().with_sizes(np.array(sizes))) for sizes in fillings)
    assert others == [first, first]


@given(st.integers(3, 6), st.integers(0, 70))
@settings(max_examples=25, deadline=None)
def test_shares_times_a_size_leave_no_small_count(least, size):
    """Tries every way for three values to share a cluster, of which a reader sees any two."""
    size += least
    counts = np.array([(a, b, size - a - b) for a in range(size + 1) for b in range(size + 1 - a)])
    low, high = share_ranges(counts / size, np.full(len(counts), size), least)
    assert (low * size <= counts + 1e-6).all() and (counts <= high * size + 1e-6).all()
    alike = defaultdict(list)
    for seen, row in zip(map(tuple, high[:, :2]), counts, strict=True):
        alike[seen].append(row)
    for rows in map(np.array, alike.values()):
        for column in (*rows.T, *(size - rows.T)):
            assert len(set(column)) > 1 or column[0] >= least


def test_a_page_of_k_clusters_does_not_depend_on_a_few_rows():
    def page(churned):
        tree = segments_tree()
        tree.profiles[2, -2:] = 1 - churned / 1000, churned / 1000
        return render_tree_page(tree)

    assert page(0) == page(1) == page(19) != page(21)
    assert "≤2% in cluster 2" in unescape(page(1))


def test_a_noisy_size_under_min_size_is_withheld_too():
    noisy = replace(segments_tree(), thresholds=Thresholds(n_clusters=3, epsilon=1))
    one, other = (render_tree_page(noisy.with_sizes(np.array([900, 800, n]))) for n in (3, 17))
    assert one == other
    assert "about 1,700+ rows" in one


def test_show_charts_a_folders_profiles(tmp_path, capsys):
    tree, page = segments_tree(), tmp_path / "tree.html"
    tree.save(tmp_path / "tree.json")
    profiles = tmp_path / "profiles.csv"
    profiles.write_text("share\n" + "".join(f"{share}\n" for share in tree.profiles.flat))
    assert main(["show", str(tmp_path), "--out", str(page), "--title", "Customers"]) == 0
    assert page.read_text() == render_tree_page(tree, "Customers") + "\n"
    profiles.write_text("share\n0.5\n")
    assert main(["show", str(tmp_path), "--format", "html"]) == 1
    assert "not as the run wrote it" in capsys.readouterr().err
