"""Who learns what under a plan, in the words shown before a run and in its report."""

from collections.abc import Iterator
from typing import NamedTuple

from cctree.joint.plan import Plan

_EVERYONE = "Every party"


class Disclosure(NamedTuple):
    who: str
    what: str


def disclosures(plan: Plan) -> list[Disclosure]:
    """Beyond the plan itself, which is public."""
    parts = (_by_protocol, _by_checks, _by_agreement, _by_backend)
    return [Disclosure(*entry) for part in parts for entry in part(plan)]


def _by_protocol(plan: Plan) -> Iterator[tuple[str, str]]:
    method = plan.method
    if method.protocol == "compose":
        yield _EVERYONE, "the composed tree, in which many of the agents' own splits show"
        yield (
            plan.names[0],
            "who withdrew, and each other agent's splits, without sizes or leaf marks",
        )
        return
    yield _EVERYONE, "the tree, with each leaf marked small or pure"
    if method.protocol == "paper" and method.vertical:
        yield _EVERYONE, "the purity of each node that is not small"
        yield (
            _holders(plan),
            "each node and which rows are in it, "
            "and so the partner's value of every attribute on a row's path",
        )
    elif method.protocol == "paper":
        yield _EVERYONE, "every joint proportion at every node that is not small, and so its counts"
        yield _holders(plan), "the partner's counts there, by subtracting their own"


def _by_checks(plan: Plan) -> Iterator[tuple[str, str]]:
    if not plan.method.vertical:
        if plan.method.protocol == "oblivious":
            yield _EVERYONE, "whether they hold more than max_rows rows in all"
        return
    if plan.method.match == "intersection":
        yield _holders(plan), "the IDs they have in common, and the other's number of rows"
    else:
        yield _holders(plan), "whether they hold the same IDs"
    if helpers := plan.names[plan.holders :]:
        both = ", and of those in both tables together" * (plan.method.match == "intersection")
        yield ", ".join(helpers), f"the number of rows used{both}"


def _by_agreement(plan: Plan) -> Iterator[tuple[str, str]]:
    method = plan.method
    if method.reveal_sizes:
        yield _EVERYONE, "the size of each cluster"
    if method.vertical and method.label_receivers:
        receivers = " and ".join(plan.names[party] for party in method.label_receivers)
        yield receivers, "each row's cluster, and so that row's values along its path"


def _by_backend(plan: Plan) -> Iterator[tuple[str, str]]:
    if plan.backend and not plan.backend.private:
        yield _EVERYONE, "all inputs: this backend sends them in the clear"
    elif plan.backend and len(plan.names) > 2:
        yield (
            f"Any {(len(plan.names) + 1) // 2} parties that pool what they receive",
            "everyone's inputs to the computation",
        )


def _holders(plan: Plan) -> str:
    return " and ".join(plan.names[:2])
