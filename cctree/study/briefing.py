"""What a party is told about a study before it takes part: as text, or as a page to approve."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cctree.clusters.privacy import WEAK_EPSILON
from cctree.joint.disclosure import Disclosure, assigning_disclosures, disclosures, trust_model
from cctree.joint.plan import Plan
from cctree.study.study import Study
from cctree.tree.tree import Tree
from cctree.views.facts import setting
from cctree.views.page import render_page
from cctree.views.wording import counted, visible

_COLUMNS_IN_TEXT, _COLUMNS_ON_PAGE = 10, 60  # local: any more are only counted


@dataclass(frozen=True)
class Briefing:
    """A study in plain words. With a tree to `assign`, the run only labels rows by it."""

    study: Study
    assign: Tree | None = None
    cost: str | None = None  # the forecast, in the words of whoever shows it

    def text(self) -> str:
        """For a terminal."""
        plan = self.study.plan
        parties = [name + " (helper)" * (at >= plan.holders) for at, name in enumerate(plan.names)]
        return "\n".join(
            [
                f"Study {self.study.fingerprint}: {', '.join(parties)}.",
                *(f"{heading}: {text}" for heading, text in self._terms(_COLUMNS_IN_TEXT)),
                "Who will learn what, beyond the study itself:",
                *(f"  {who}: {what}." for who, what in revealed(plan, self.assign)),
            ]
        )

    def page(self) -> str:
        """One page to print and sign."""
        study, plan = self.study, self.study.plan
        return render_page(
            "briefing.html",
            style="briefing.css",
            parties=len(plan.names),
            fingerprint=study.fingerprint,
            terms=[("Parties", _parties(study)), *self._terms(_COLUMNS_ON_PAGE)],
            revealed=revealed(plan, self.assign),
        )

    def _terms(self, most_columns: int) -> Iterator[tuple[str, str]]:
        plan, tree = self.study.plan, self.assign
        if tree is None:
            yield "Result", _result(plan)
            yield "Data", _data(plan, f"at most {counted(plan.max_rows, 'row')}")
            yield from _columns(plan, most_columns)
            yield "Privacy", _privacy(plan)
        else:
            clusters = counted(tree.cluster_count, "cluster")
            yield "Result", f"Labels for new rows, by an agreed tree of {clusters}."
            yield "Data", _data(plan, "any number of them")
            yield "Columns", _some((plan.schema.names[j] for j in tree.used), most_columns)
        yield "Trust", _trust(plan)
        if self.cost:
            yield "Cost", self.cost


def revealed(plan: Plan, assign: Tree | None) -> list[Disclosure]:
    """Who learns what, in the words of the briefing and of the record."""
    return disclosures(plan) if assign is None else assigning_disclosures(plan)


def _result(plan: Plan) -> str:
    thresholds = plan.method.thresholds
    rows = counted(thresholds.min_size, "row")
    if thresholds.n_clusters is None:
        return (
            f"A tree of groups. A group is split until it has fewer than {rows}, or a mean "
            f"entropy of at most {thresholds.purity:g} bits."
        )
    floor = "" if thresholds.epsilon else f" No rule covers fewer than {rows}."
    return f"Up to {thresholds.n_clusters} clusters, each defined by a few rules.{floor}"


def _data(plan: Plan, bound: str) -> str:
    method = plan.method
    if not method.vertical:
        checked = ", though each checks only its own" * bool(method.thresholds.epsilon)
        return f"Different rows with the same columns; {bound} in all{checked}."
    which = "Only IDs that all hold are used" if method.intersects else "All hold the same IDs"
    how = "to the letter" if method.exact_ids else "without leading zeros, a trailing .0 or case"
    return f"Different columns of the same rows; {bound}. {which}, compared {how}."


def _columns(plan: Plan, most: int) -> Iterator[tuple[str, str]]:
    schema = plan.schema
    if plan.method.vertical:
        for party in range(plan.holders):
            names = (schema.names[index] for index in plan.attributes_of(party))
            yield f"Columns of {plan.names[party]}", _some(names, max(most // plan.holders, 5))
    else:
        yield "Columns", _some(schema.names, most)
    if described := [attribute.name for attribute in schema if attribute.described]:
        yield "Only profiled", _some(described, most)


def _some(names: Iterable[str], most: int) -> str:
    names = list(names)
    more = f" and {len(names) - most:,} more" * (len(names) > most)
    return f"{', '.join(map(visible, names[:most])) or 'none'}{more}."


def _privacy(plan: Plan) -> str:
    if (epsilon := plan.method.thresholds.epsilon) is None:
        return "Exact, without noise. Take part only if you trust every party to bring real rows."
    does = "protects each person" if epsilon < WEAK_EPSILON else "is too weak to protect a person"
    return (
        f"Noise at epsilon {epsilon:g} {does}. It does not cover the values that the study itself "
        "lists. Reruns add up, so run it once."
    )


def _trust(plan: Plan) -> str:
    pair = ""
    if plan.computing and len(plan.names) > 2:
        pair = f" {plan.named(plan.computing)} compute for all, and must not collude."
    return f"Every party must run cctree unchanged.{pair} {setting(plan)} ({trust_model(plan)})."


def _parties(study: Study) -> str:
    plan = study.plan
    text = f"{plan.named(range(plan.holders))} bring data."
    if plan.helpers:
        text += f" Helping, without data: {plan.named(range(plan.holders, len(plan.names)))}."
    ports = (f"{plan.names[party]} at {study.contacts[party].address}" for party in study.listeners)
    return f"{text} Only these open a port: {', '.join(ports)}."
