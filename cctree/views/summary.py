"""What a run prints when it is done: the report's gist, in the same order."""

from collections.abc import Iterator

from cctree.joint.disclosure import disclosures, trust_model
from cctree.joint.outcome import Outcome
from cctree.views import facts
from cctree.views.conditions import WHOLE_TABLE, in_words
from cctree.views.overview import Group, Overview
from cctree.views.wording import counted, printable, shortened

_RULES, _TRAITS = 2, 3  # local: for each cluster; the report has the rest
_LONGEST_RULE = 240  # local: characters


def summarise(outcome: Outcome) -> str:
    """The main clusters, who learned what, and the cost, as lines of text."""
    overview, plan = Overview.of_run(outcome), outcome.plan
    lines = [f"{overview.title}. {facts.origin(outcome)}"]
    lines += filter(None, [overview.caption, overview.noise, *overview.findings])
    for group in overview.main:
        lines += ["", *_describe(group, overview)]
    lines.append("")
    if plan:
        lines.append("Who learned what:")
        lines += (f"  {who}: {what}." for who, what in disclosures(plan))
    trust = f" ({trust_model(plan)})" if plan else ""
    lines.append(f"{facts.setting(plan)}: {facts.cost(outcome)}{trust}.")
    lines += (f"Note: {note}" for note in outcome.notes)
    return "\n".join(map(printable, lines))


def _describe(group: Group, overview: Overview) -> Iterator[str]:
    sizes = ", ".join(filter(None, [group.share, *group.sizes]))
    yield f"Cluster {group.cluster}{sizes and f': {sizes}'}"
    common, *alternatives = (
        shortened(in_words(rule), _LONGEST_RULE) for rule in (group.common, *group.alternatives)
    )
    if common or not alternatives:
        yield f"  {common or WHOLE_TABLE}{', and' * bool(alternatives)}"
    yield from (
        f"  {'or' if n else 'either'} {rule}" for n, rule in enumerate(alternatives[:_RULES])
    )
    if more := len(alternatives[_RULES:]):
        yield f"  or {counted(more, 'more rule')}"
    if overview.profiles and overview.tree.grouping:
        among = overview.profiles.source and f" in {overview.profiles.source}"
        for trait in [*group.described, *(group.traits or ())][:_TRAITS]:
            compared = f"({overview.baseline} {trait.overall}{among})"
            yield f"  {trait.share!s:>6}  {shortened(str(trait.condition), 80)} {compared}"
