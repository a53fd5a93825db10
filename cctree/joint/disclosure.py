"""Who learns what under a plan, in the words shown before a run, in its report and its record."""

from collections.abc import Iterator
from typing import NamedTuple

from cctree.clusters.privacy import WEAK_EPSILON
from cctree.joint.plan import EVERYONE, Plan
from cctree.spelling import listed

_Entries = Iterator[tuple[str, str]]


class Disclosure(NamedTuple):
    """Something that some parties learn."""

    who: str
    what: str


def disclosures(plan: Plan) -> list[Disclosure]:
    """Beyond the plan itself, which is public."""
    parts = (
        plan.protocol.disclosures,
        _by_agreement,
        _by_labels,
        _by_invented_rows,
        _by_matching,
        _by_backend,
    )
    return [Disclosure(*entry) for part in parts for entry in part(plan)]


def assigning_disclosures(plan: Plan) -> list[Disclosure]:
    """When new vertical rows are labelled by a tree that all hold."""
    parts = (_by_labels, _by_matching, _by_backend)
    return [Disclosure(*entry) for part in parts for entry in part(plan)]


def trust_model(plan: Plan) -> str:
    """Whom the run holds against, in a cryptographer's words."""
    if plan.backend is None:
        return f"{len(plan.names)} parties, semi-honest, no cryptography"
    return plan.backend.trust_model(len(plan.names))


def _by_agreement(plan: Plan) -> _Entries:
    method = plan.method
    noisy = bool(method.thresholds.epsilon)
    if method.reveal_sizes:
        yield EVERYONE, "the size of each cluster" + ", with noise" * noisy
    if method.reveal_profiles:
        what = "each cluster's share of every value of every column, in whole percent"
        if noisy:
            what += " and with noise"
        if described := [attribute.name for attribute in plan.schema if attribute.described]:
            what += f". That includes {listed(described)}, though not used to form the clusters"
        if not noisy:
            what += (
                ". In a cluster of 100 rows or fewer the shares can give the counts away, "
                "and a share of 0% or 100% says something about nearly every member"
            )
        yield EVERYONE, what


def _by_labels(plan: Plan) -> _Entries:
    if receivers := plan.method.label_receivers:
        implied = "that row's values along its path"
        if plan.method.thresholds.n_clusters:
            implied = "that the row meets one of that cluster's rules"
        yield plan.named(receivers), f"each row's cluster, and so {implied}"


def _by_invented_rows(plan: Plan) -> _Entries:
    if not (epsilon := plan.method.thresholds.epsilon):
        yield (
            f"A party that brings invented rows{' or values' * plan.method.vertical}",
            "it can read the others' records off the result, which is exact and has no noise",
        )
    elif plan.backend and plan.backend.private:
        about = "any one person's values" if plan.method.vertical else "any one person"
        amount, only = ("little", "") if epsilon < WEAK_EPSILON else ("possibly much", " only")
        yield (
            f"Any party, even with invented {'values' if plan.method.vertical else 'rows'}",
            f"{amount} about {about}: the above is differentially private{only} at epsilon "
            f"{epsilon:g}. That adds up over a person's rows, and over runs on the same people",
        )


def _by_matching(plan: Plan) -> _Entries:
    method = plan.method
    if not method.vertical:
        return
    what = "whether they hold the same IDs"
    if method.intersects and plan.holders == 2:
        what = "the IDs they have in common, and the other's number of rows"
    elif method.intersects:
        what = "the IDs that all of them hold, and up to every other's number of rows"
    if method.thresholds.epsilon:
        what += ". This lies outside epsilon: no noise hides it"
    yield plan.named(range(plan.holders)), what
    if method.intersects:
        yield (
            "A party that brings invented IDs",
            "which of them all the others hold, with or without noise in the result",
        )
    if plan.helpers:
        what = ", and from the bytes sent a weighted sum of the tables' numbers of rows"
        helpers = plan.named(range(plan.holders, len(plan.names)))
        yield helpers, "the number of rows used" + what * method.intersects


def _by_backend(plan: Plan) -> _Entries:
    parties = len(plan.names)
    if plan.backend and not plan.backend.private:
        yield EVERYONE, "all inputs: this backend sends them in the clear"
    elif plan.computing and parties > 2:
        yield (
            f"{plan.named(plan.computing)}, who compute, if they pool what they receive",
            "everyone's inputs to the computation. A group without both learns nothing more",
        )
    elif plan.backend and parties > 2:
        yield (
            f"Any {(parties + 1) // 2} parties that pool what they receive",
            "everyone's inputs to the computation",
        )
