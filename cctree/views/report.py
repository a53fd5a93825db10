"""`report.html`: one file that loads nothing else.

The tree travels as flat arrays, and `assets/report.js` builds only the rows on show, so the page
opens as quickly as the arrays can be read.
"""

import base64
import hashlib
import json
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from string import Template

from cctree.joint.disclosure import disclosures
from cctree.joint.outcome import Outcome
from cctree.joint.plan import Plan
from cctree.tree.tree import LEAF_MARKS, Tree
from cctree.views import facts
from cctree.views.facts import Sizes
from cctree.views.wording import WHOLE_TABLE, byte_size, counted, duration, visible

_Card = tuple[str, str, str]  # a name, a figure and a detail


def render_report(outcome: Outcome) -> str:
    sizes = facts.known_sizes(outcome)
    return _page(
        outcome.tree,
        sizes,
        setting=facts.setting(outcome.plan),
        cards=[_cost_card(outcome)],
        notes=outcome.notes,
        labelled=outcome.labels,
        learned=_learned(outcome.plan),
    )


def render_tree_page(tree: Tree) -> str:
    """The report, less what only the run knew."""
    return _page(
        tree,
        facts.revealed_sizes(tree),
        setting="A tree on its own, without the run that grew it",
        learned=[("Not recorded", "A tree does not say how it was grown. See its run's report.")],
    )


def render_frame(tree: Tree) -> str:
    """For a notebook. The frame keeps the page's styles and the notebook's apart."""
    return (
        '<iframe title="CCTree" sandbox="allow-scripts" style="width:100%;height:40rem;border:0" '
        f'srcdoc="{escape(render_tree_page(tree))}"></iframe>'
    )


def _page(
    tree: Tree,
    sizes: list[Sizes],
    *,
    setting: str,
    learned: Iterable[tuple[str, str]],
    cards: Iterable[_Card] = (),
    notes: Iterable[str] = (),
    labelled: Iterable[str] = (),
) -> str:
    style, script = _asset("report.css"), _asset("report.js")
    return Template(_asset("report.html")).substitute(
        # The policy lets nothing run or load but these two, whatever a category is called.
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}",
        style=style,
        script=script,
        title=counted(tree.cluster_count, "cluster"),
        setting=_text(setting),
        cards="".join(
            f"<div><dt>{name}</dt><dd><b>{figure}</b>{_text(detail)}</dd></div>"
            for name, figure, detail in (*_tree_cards(tree, sizes), *cards)
        ),
        notes="".join(f'<p class="note">{_text(note)}</p>' for note in notes),
        sizes=_about_sizes(sizes, labelled),
        disclosures="".join(
            f'<tr><th scope="row">{_text(who)}</th><td>{_text(what)}</td></tr>'
            for who, what in learned
        ),
        data=_data(tree, sizes),
    )


def _tree_cards(tree: Tree, sizes: list[Sizes]) -> list[_Card]:
    marks = f"{facts.leaf_marks(tree)}; {facts.shape(tree)}"
    cards = [("Clusters", f"{tree.cluster_count:,}", marks)]
    for known in sizes:
        filled = counted(int((known.by_node[tree.verdicts < 0] > 0).sum()), "cluster")
        cards.append((_heading(known), f"{known.by_node[0]:,}", f"in {filled}"))
    thresholds = f"{tree.thresholds.min_size:,} · {tree.thresholds.purity:g}"
    return [*cards, ("Thresholds", thresholds, "min_size in rows · purity in bits")]


def _cost_card(outcome: Outcome) -> _Card:
    cost = outcome.cost
    if outcome.plan is None:
        return "Cost", duration(cost.seconds), "nothing was sent"
    spent = duration(cost.seconds), byte_size(cost.bytes), counted(cost.rounds, "round")
    return "Cost", " · ".join(spent), facts.trust_model(outcome.plan)


def _about_sizes(sizes: list[Sizes], labelled: Iterable[str]) -> str:
    joint = "<strong>Rows</strong> counts all the rows that were clustered."
    own = (
        f"<strong>Own rows</strong> counts only those of {', '.join(map(_text, labelled))}, from "
        "the labels. To keep these counts private, share <code>tree.json</code> and not this page."
    )
    sentences = [own if known.own else joint for known in sizes]
    if all(known.own for known in sizes):
        sentences.insert(0, "The tree itself carries no sizes.")
    return " ".join(sentences)


def _learned(plan: Plan | None) -> list[tuple[str, str]]:
    if plan is None:
        return [("Nobody else", "One table was clustered where it lay. Nothing was sent.")]
    public = f"the schema, both thresholds, and a bound of {counted(plan.max_rows, 'row')}"
    return [
        ("Parties", ", ".join(plan.names)),
        ("Agreed beforehand", public),
        *((entry.who, entry.what) for entry in disclosures(plan)),
    ]


def _data(tree: Tree, sizes: list[Sizes]) -> str:
    verdicts = tree.verdicts.tolist()
    used = set(verdicts)
    data = {
        "names": [visible(name) for name in tree.schema.names],
        "values": [
            [visible(value) for value in attribute.values] if index in used else []
            for index, attribute in enumerate(tree.schema)
        ],
        "marks": LEAF_MARKS,
        "wholeTable": WHOLE_TABLE,
        "verdicts": verdicts,
        "counts": [
            {"heading": _heading(known), "own": known.own, "byNode": known.by_node.tolist()}
            for known in sizes
        ],
    }
    # Without "<", no text can end the script element that holds the data.
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")


def _heading(sizes: Sizes) -> str:
    return f"{sizes.noun.capitalize()}s"


def _text(text: str) -> str:
    return escape(visible(text))


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
