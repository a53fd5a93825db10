"""The few lines that a run prints when it is done."""

import numpy as np

from cctree.joint.disclosure import disclosures
from cctree.joint.outcome import Outcome
from cctree.tree.tree import Tree
from cctree.views.facts import Sizes, headline, known_sizes, setting, trust_model
from cctree.views.wording import byte_size, cluster_rule, counted, duration, shortened, visible

_LARGEST = 3
_LONGEST_RULE = 240  # characters; the report has every rule in full


def summarise(outcome: Outcome) -> str:
    tree, cost, plan = outcome.tree, outcome.cost, outcome.plan
    lines = [headline(tree)]
    if sizes := known_sizes(outcome):
        lines += _largest(tree, sizes[0])
    if plan is None:
        lines.append(f"{setting(plan)} in {duration(cost.seconds)}.")
    else:
        lines.append(
            f"{setting(plan)}: {duration(cost.seconds)}, {byte_size(cost.bytes)}, "
            f"{counted(cost.rounds, 'round')} ({trust_model(plan)})."
        )
        lines += ["Revealed:", *(f"  {visible(who)}: {what}." for who, what in disclosures(plan))]
    lines += [f"Note: {visible(note)}" for note in outcome.notes]
    return "\n".join(lines)


def _largest(tree: Tree, sizes: Sizes) -> list[str]:
    size = sizes.by_node
    leaves = np.flatnonzero((tree.verdicts < 0) & (size > 0))
    if not len(leaves):
        return []
    largest = leaves[np.lexsort((tree.clusters[leaves], -size[leaves]))[:_LARGEST]]
    width = len(f"{size[largest[0]]:,}")
    return [
        f"{counted(size[0], sizes.noun)} in {counted(len(leaves), 'cluster')}; the largest:",
        *(
            f"  {size[leaf]:>{width},}  cluster {tree.clusters[leaf]}: "
            f"{shortened(cluster_rule(tree, tree.clusters[leaf]), _LONGEST_RULE)}"
            for leaf in largest
        ),
    ]
