"""Who learns what under a plan, in the words shown before a run and in its report."""

from collections.abc import Iterator
from typing import NamedTuple

from cctree.joint.plan import EVERYONE, Plan


class Disclosure(NamedTuple):
    """Something that some parties learn."""

    who: str
    what: str


def disclosures(plan: Plan) -> list[Disclosure]:
    """Beyond the plan itself, which is public."""
    parts = (plan.protocol.disclosures, _by_matching, _by_agreement, _by_labels, _by_backend)
    return [Disclosure(*entry) for part in parts for entry in part(plan)]


def assigning_disclosures(plan: Plan) -> list[Disclosure]:
    """When new vertical rows are labelled by a tree that all hold."""
    parts = (_by_matching, _by_labels, _by_backend)
    return [Disclosure(*entry) for part in parts for entry in part(plan)]


def trust_model(plan: Plan) -> str:
    """Whom the run holds against, in a cryptographer's words."""
    if plan.backend is None:
        return f"{len(plan.names)} parties, semi-honest, no cryptography"
    return plan.backend.trust_model(len(plan.names))


def _by_matching(plan: Plan) -> Iterator[tuple[str, str]]:
    if not plan.method.vertical:
        return
    holders = plan.named(range(plan.holders))
    if plan.method.intersects:
        yield holders, "the IDs they have in common, and the other's number of rows"
    else:
        yield holders, "whether they hold the same IDs"
    if helpers := plan.names[plan.holders :]:
        both = ", and of those in both tables together" * plan.method.intersects
        yield ", ".join(helpers), f"the number of rows used{both}"


def _by_agreement(plan: Plan) -> Iterator[tuple[str, str]]:
    if plan.method.reveal_sizes:
        yield EVERYONE, "the size of each cluster"


def _by_labels(plan: Plan) -> Iterator[tuple[str, str]]:
    if receivers := plan.method.label_receivers:
        yield plan.named(receivers), "each row's cluster, and so that row's values along its path"


def _by_backend(plan: Plan) -> Iterator[tuple[str, str]]:
    if plan.backend and not plan.backend.private:
        yield EVERYONE, "all inputs: this backend sends them in the clear"
    elif plan.computing and len(plan.names) > 2:
        yield (
            f"{plan.named(plan.computing)}, if these two computing parties pool what they receive",
            "everyone's inputs to the computation. Any other group learns nothing more",
        )
    elif plan.backend and len(plan.names) > 2:
        yield (
            f"Any {(len(plan.names) + 1) // 2} parties that pool what they receive",
            "everyone's inputs to the computation",
        )
