"""Text, Graphviz and figures, and `cctree show`."""

import re
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import rc_context

from cctree.central import central_tree
from cctree.cli import main
from cctree.criterion import GROUPED, PURE, SMALL, Thresholds
from cctree.schema import Attribute, Schema
from cctree.tree.nodes import Grouping
from cctree.tree.tree import Tree
from cctree.views.outline import FOLDED, SPLIT, Extent, outline
from cctree.views.pruning import pruned
from cctree.views.wording import byte_size, percent, visible
from protocols.errors import InputError

# Each category, and how every view must spell it.
AWKWARD = {
    "<script>alert(1)</script>": "<script>alert(1)</script>",
    "</script><!--": "</script><!--",
    "$x$ $title $\\bad{": "$x$ $title $\\bad{",
    "a\\N\\": "a\\N\\",
    'say "x"]; &amp;': 'say "x"]; &amp;',
    "[bold]": "[bold]",
    "\x1b[31m": "'\\x1b[31m'",
    "a\nb": "'a\\nb'",
    "\u202eab": "'\\u202eab'",
    "x and b = y": "'x and b = y'",
    "": "(empty)",
    "(empty)": "'(empty)'",
}
CONDITIONS = [f"<i>$a$ = {spelt}" for spelt in AWKWARD.values()]


def awkward_tree():
    return Tree(Schema.of({"<i>$a$": AWKWARD}), Thresholds(), np.array([0] + [PURE] * len(AWKWARD)))


def shapes_tree():
    schema = Schema.of({"colour": ["blue", "green", "red"], "size": ["big", "tiny"]})
    tree = Tree(schema, Thresholds(), np.array([0, 1, SMALL, PURE, PURE, SMALL]))
    return tree.with_sizes(np.array([1200, 1, 0, 30]))


def segments_tree():
    """Three clusters of 2,000, 1,000 and 1,000 rows. The last split is inside a cluster."""
    job = Attribute("job", ("cook", "student", "tinker, tailor and spy"))
    churn = Attribute("churn", ("no", "yes"), described=True)
    schema = Schema((Attribute.binned("age", [30, 40]), job, Attribute("sex", ("f", "m")), churn))
    profiles = [
        [0.45, 0.15, 0.4, 0.4, 0.6, 0, 0.5, 0.5, 0.7, 0.3],
        [0.5, 0.5, 0, 0.5, 0, 0.5, 0.2, 0.8, 0.9, 0.1],
        [0, 0, 1, 0, 0, 1, 0.8, 0.2, 1, 0],
    ]
    leaf = (GROUPED, 0, 0)
    age, student, tinker, sex = (0, 0, 2), (1, 1, 2), (1, 2, 3), (2, 0, 1)
    nodes = np.array([age, student, tinker, leaf, leaf, leaf, sex, leaf, leaf])
    grouping = Grouping(
        (0, 1, 2, 0, 0), sizes=np.array([2000, 1000, 1000]), profiles=np.array(profiles)
    )
    return Tree(schema, Thresholds(n_clusters=3), nodes[:, 0], None, nodes[:, 1:], grouping)


def chain_tree(depth):
    schema = Schema.of({f"a{index}": "ny" for index in range(depth)})
    verdicts = [verdict for index in range(depth) for verdict in (index, SMALL)]
    return Tree(schema, Thresholds(), np.array([*verdicts, PURE]))


def svg_texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def test_text():
    assert str(shapes_tree()).splitlines() == [
        "4 clusters (2 pure, 2 small): 6 nodes on 3 levels, at min_size 20 and purity 0.3.",
        "Sizes under 20 are withheld, and a sum that holds any is rounded down and marked +.",
        "all rows  (1,230+ rows)",
        "|  colour = blue  (1,200+ rows)",
        "|  |  size = big  (cluster 0, pure, 1,200 rows)",
        "|  |  size = tiny  (cluster 1, small)",
        "|  colour = green  (cluster 2, small)",
        "|  colour = red  (cluster 3, pure, 30 rows)",
    ]


def test_text_with_small_sizes():
    assert shapes_tree().to_text(small=True).splitlines()[1:] == [
        "Not shown: 1 empty cluster.",
        "all rows  (1,231 rows)",
        "|  colour = blue  (1,201 rows)",
        "|  |  size = big  (cluster 0, pure, 1,200 rows)",
        "|  |  size = tiny  (cluster 1, small, 1 row)",
        "|  colour = red  (cluster 3, pure, 30 rows)",
    ]
    assert shapes_tree().to_text(depth=1, empty=True).splitlines()[2:4] == [
        "|  colour = blue  (1,201 rows in 2 clusters)",
        "|  colour = green  (cluster 2, small, 0 rows)",
    ]


def test_a_tree_without_sizes_shows_every_cluster_and_no_count():
    text = str(replace(shapes_tree(), sizes=None))
    assert re.findall(r"cluster (\d)", text) == list("0123")
    assert not re.search(r"\d rows?", text)


def test_text_of_k_clusters():
    assert str(segments_tree()).splitlines() == [
        "3 clusters: 9 nodes on 4 levels, at min_size 20.",
        "Not shown: 1 split inside a single cluster.",
        "all rows",
        "|  age < 40",
        "|  |  job = student  (cluster 0)",
        "|  |  job != student  (cluster 1)",
        "|  age >= 40",
        "|  |  job = tinker, tailor and spy  (cluster 2)",
        "|  |  job != tinker, tailor and spy  (cluster 0)",
        "cluster 0 (2,000 rows): job = student; or age >= 40 and job != tinker, tailor and spy",
        "cluster 1 (1,000 rows): age < 40 and job != student",
        "cluster 2 (1,000 rows): age >= 40 and job = tinker, tailor and spy",
    ]
    assert segments_tree().to_text(depth=1).endswith("|  age >= 40  (2 clusters)")
    assert "job != student" in segments_tree().to_graphviz()
    assert "job != student" in [text.get_text() for text in segments_tree().draw().axes[0].texts]


@given(st.integers(0, 1000), st.integers(2, 5))
@settings(max_examples=10, deadline=None)
def test_pruning_changes_no_rows_cluster(seed, wanted):
    schema = Schema.of({"a": "xyz", "b": "xy", "c": "wxyz"})
    codes = np.random.default_rng(seed).integers(0, schema.widths, (200, 3)).T
    tree = central_tree(schema, Thresholds(5, n_clusters=wanted), codes)
    short = pruned(tree)
    assert np.array_equal(short.assign(codes), tree.assign(codes))
    for node in np.flatnonzero(short.verdicts >= 0):
        first, second = short.clusters[short.children(node)]
        assert first != second or first < 0


def test_rules():
    assert shapes_tree().rule(1) == "colour = blue and size = tiny"
    assert Tree(shapes_tree().schema, Thresholds(), np.array([SMALL])).rule(0) == "all rows"
    with pytest.raises(InputError, match="from 0 to 3"):
        shapes_tree().rule(-1)


@given(
    st.lists(st.integers(1, 9), min_size=1, max_size=4),
    st.integers(0, 200),
    st.builds(
        Extent,
        st.none() | st.integers(0, 3),
        st.none() | st.integers(2, 20),
        st.just(True),
        st.booleans(),
    ),
)
def test_an_outline_keeps_its_limits_and_accounts_for_every_row(widths, rows, extent):
    schema = Schema.of({f"a{j}": map(str, range(width)) for j, width in enumerate(widths)})
    codes = np.random.default_rng(rows).integers(0, widths, (rows, len(widths))).T
    tree = central_tree(schema, Thresholds(5, 0), codes)
    entries = outline(tree.with_sizes(tree.count(tree.assign(codes))), extent)
    ends = [entry for entry in entries if entry.kind != SPLIT]
    assert sum(int(re.search(r"(\d+) row", end.detail)[1]) for end in ends) == rows
    assert len(ends) <= (extent.limit or len(tree))
    assert extent.depth is None or max(end.depth for end in ends) <= extent.depth
    assert all(entries[entry.parent].depth == entry.depth - 1 for entry in entries[1:])
    if extent.depth is None and extent.limit is None:
        assert FOLDED not in {end.kind for end in ends}


@given(st.text(), st.text())
def test_visible_text_is_printable_and_tells_categories_apart(one, other):
    assert visible(one).isprintable()
    assert (visible(one) == visible(other)) == (one == other)


def test_only_none_is_0_percent_and_only_all_100():
    shares = (0, 0.0001, 0.004, 0.084, 0.0999, 0.999, 1)
    assert " ".join(map(percent, shares)) == "0% <1% <1% 8% 10% >99% 100%"
    assert " ".join(percent(s, tenths=True) for s in shares) == "0% <0.1% 0.4% 8.4% 10% >99% 100%"


def test_byte_sizes():
    assert list(map(byte_size, (0, 999, 999_600, 12_345_678))) == [
        "0 B",
        "999 B",
        "1 MB",
        "12.3 MB",
    ]


def test_categories_stay_text_in_a_terminal():
    lines = str(awkward_tree()).splitlines()[2:]
    assert lines == [f"|  {text}  (cluster {n}, pure)" for n, text in enumerate(CONDITIONS)]


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_categories_stay_text_in_graphviz():
    source = awkward_tree().to_graphviz().encode()
    drawn = subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, check=True)
    assert set(CONDITIONS) <= set(svg_texts(drawn.stdout))


def test_categories_stay_text_in_a_figure(tmp_path):
    with rc_context({"svg.fonttype": "none"}):
        awkward_tree().draw().savefig(tmp_path / "tree.svg")
    assert set(CONDITIONS) <= set(svg_texts((tmp_path / "tree.svg").read_bytes()))


def test_a_deep_tree_prints_draws_and_saves(tmp_path):
    tree = chain_tree(1200)
    assert len(str(tree).splitlines()) == 1 + len(tree)
    assert tree.draw()._repr_png_().startswith(b"\x89PNG")
    tree.save(tmp_path / "tree.json")
    assert Tree.load(str(tmp_path / "tree.json")) == tree


def test_saving_replaces_a_file_only_when_asked(tmp_path):
    shapes_tree().save(path := tmp_path / "tree.json")
    with pytest.raises(InputError, match="overwrite=True"):
        awkward_tree().save(path)
    awkward_tree().save(path, overwrite=True)
    assert Tree.load(path) == awkward_tree()


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shapes_tree().save("tree.json")
    return tmp_path


def test_show_prints_the_tree_in_a_folder(saved, capsys):
    assert main(["show", "."]) == 0
    assert capsys.readouterr().out == f"{shapes_tree()}\n"


@pytest.mark.parametrize(
    ("name", "start"),
    [("t.dot", b"digraph"), ("t.html", b"<!DOCTYPE"), ("t.PNG", b"\x89PNG"), ("t.pdf", b"%PDF")],
)
def test_show_takes_the_format_from_the_name(saved, name, start):
    assert main(["show", "tree.json", "--out", name]) == 0
    assert (saved / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.json", "No such file"),
        ("tree.json --out t.xyz", "gives no format"),
        ("tree.json --format png", "needs a file"),
        ("tree.json --out t.png --limit 5000", "at most 200"),
        ("tree.json --out t.html --depth 1", "whole tree"),
        ("tree.json --out t.html --small", "no size under min_size"),
        ("tree.json --title x", "Only a page"),
        ("tree.json --depth -1", "0 or more"),
        ("tree.json --format txt --out tree.json", "exists"),
    ],
)
def test_show_refuses(saved, capsys, arguments, message):
    assert main(["show", *arguments.split()]) == 1
    assert message in capsys.readouterr().err
    assert [path.name for path in saved.iterdir()] == ["tree.json"]
