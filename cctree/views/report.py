"""`report.html`, and the page of a tree that is fit to pass on."""

from datetime import datetime
from html import escape
from typing import Any

from cctree.criterion import COMPOSED, PURE, SMALL
from cctree.joint.disclosure import disclosures, trust_model
from cctree.joint.outcome import Outcome
from cctree.tree.tree import Tree
from cctree.views import facts
from cctree.views.browsing import browsing_data
from cctree.views.overview import Overview
from cctree.views.page import render_page
from cctree.views.wording import counted, day

_MARKS = {  # local
    PURE: "A pure cluster has at least {rows}, which are much alike.",
    SMALL: "A small cluster has fewer than {rows}, perhaps none.",
    COMPOSED: "A composed cluster comes from merging the parties' own trees.",
}


def render_report(outcome: Outcome) -> str:
    """All that this user knows of a run."""
    plan, overview, finished = outcome.plan, Overview.of_run(outcome), outcome.finished.astimezone()
    method = {"Run": [facts.setting(plan)], "Cost": [facts.cost(outcome)]}
    learned: dict[str, list[str]] = {}
    lede = "Nobody else learned anything. The table stayed where it was."
    if plan:
        method["Run"].append(f"Trust model: {trust_model(plan)}")
        for who, what in disclosures(plan):
            learned.setdefault(who, []).append(f"{what[:1].upper()}{what[1:]}.")
        lede = (
            f"Parties: {', '.join(plan.names)}. They agreed beforehand on the columns, the "
            f"categories, the settings and a limit of {counted(plan.max_rows, 'row')}. "
            "Beyond that, a party that kept to the protocol learned only this."
        )
    return _render(
        overview,
        dateline=f"Run on {day(finished)} at {finished:%H:%M %Z}",
        origin=facts.origin(outcome),
        learned_lede=lede,
        learned=learned,
        secrets=_secrets(outcome, overview),
        notes=outcome.notes,
        method=method,
    )


def render_tree_page(tree: Tree, title: str = "") -> str:
    """The report, less what only the run knew, and with no count under `min_size`."""
    return _render(
        Overview.to_pass_on(tree),
        title=title,
        dateline=f"Page made on {day(datetime.now())}",
        origin="",
        learned_lede="A tree does not record how it was grown. Its run's report says.",
        method={},
    )


def render_frame(tree: Tree) -> str:
    """For a notebook. The frame keeps the page's styles and the notebook's apart."""
    return (
        '<iframe title="CCTree" sandbox="allow-scripts" style="width:100%;height:40rem;border:0" '
        f'srcdoc="{escape(render_tree_page(tree))}"></iframe>'
    )


def _render(overview: Overview, *, method: dict[str, list[str]], **values: Any) -> str:
    tree = overview.tree
    rows = counted(tree.thresholds.min_size, "row")
    return render_page(
        "report.html",
        style="report.css",
        script="report.js",
        overview=overview,
        columns=facts.columns(tree),
        min_size=tree.thresholds.min_size,
        marks=" ".join(_MARKS[mark] for mark in _MARKS if mark in tree.verdicts).format(rows=rows),
        method={"Tree": [facts.headline(tree).removesuffix(".")], **method},
        data=browsing_data(overview),
        **{"title": "", "learned": {}, "secrets": (), "notes": ()} | values,
    )


def _secrets(outcome: Outcome, overview: Overview) -> list[str]:
    """Why a run's report may not be passed on; nothing if it may."""
    tree, least = outcome.tree, outcome.tree.thresholds.min_size
    own_sizes = len(overview.known) > (tree.cluster_sizes is not None)
    own_charts = overview.profiles and tree.profiles is None
    reasons = {
        "figures counted from your own rows": own_sizes or own_charts,
        f"sizes of fewer than {counted(least, 'row')}": any(
            (sizes.clusters.rows < least).any() for sizes in overview.known
        ),
        "shares from which a count of very few rows could be worked out": overview.known
        and overview.profiles,
        "notes on your data": outcome.notes,
    }
    return [reason for reason, holds in reasons.items() if holds]
