"""Who learns what under a plan, in the words shown before a run and in its report."""

from dataclasses import dataclass

from cctree.plan import Plan


@dataclass(frozen=True)
class Disclosure:
    who: str
    what: str


def disclosures(plan: Plan) -> list[Disclosure]:
    """Beyond the plan itself, which is public."""
    method, names = plan.method, plan.names
    everyone, holders = "Every party", " and ".join(names[:2])
    listed = []
    if method.protocol == "compose":
        listed += [
            (everyone, "the composed tree"),
            (names[0], "who withdrew, and each other agent's splits, without sizes or leaf marks"),
        ]
    else:
        listed.append((everyone, "the tree, with each leaf marked small or pure"))
    if plan.backend and not plan.backend.private:
        listed.append((everyone, "all inputs: this backend sends them in the clear"))
    if method.protocol == "paper" and method.vertical:
        listed.append(
            (
                everyone,
                "each node's purity and which rows are in it, "
                "and so the partner's value of every attribute on a row's path",
            )
        )
    elif method.protocol == "paper":
        listed.append(
            (
                everyone,
                "every joint proportion at every node that is not small, "
                "from which the partner's counts can be worked out",
            )
        )
    if method.vertical and method.match == "intersection":
        listed.append((holders, "the IDs they have in common, and the other's number of rows"))
    elif method.vertical:
        listed.append((holders, "whether they hold the same IDs"))
    if len(names) > plan.holders and method.vertical:
        listed.append((", ".join(names[2:]), "the number of rows"))
    if method.reveal_sizes:
        listed.append((everyone, "the size of each cluster"))
    if method.vertical and method.label_receivers:
        listed.append(
            (
                " and ".join(names[party] for party in method.label_receivers),
                "each row's cluster, and so that row's values along its path",
            )
        )
    return [Disclosure(*entry) for entry in listed]
