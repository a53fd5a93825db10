"""What a party is told about a study before it takes part."""

from cctree.joint.disclosure import disclosures, trust_model
from cctree.study.study import Study
from cctree.views.facts import setting
from cctree.views.wording import counted


def brief(study: Study) -> str:
    plan = study.plan
    parties = [
        f"{name} (helper)" if party >= plan.holders else name
        for party, name in enumerate(plan.names)
    ]
    return "\n".join(
        [
            f"Study {study.fingerprint}: {', '.join(parties)}.",
            f"{setting(plan)} ({trust_model(plan)}): {counted(len(plan.schema), 'attribute')}, "
            f"at most {counted(plan.max_rows, 'row')}.",
            "Who will learn what, beyond the study itself:",
            *(f"  {entry.who}: {entry.what}." for entry in disclosures(plan)),
        ]
    )
