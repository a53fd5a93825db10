"""Rough seconds on two cores, from the central tree. They decide what is left out, nothing else.

No forecast is ever reported as a result. A backend that is not listed here is always run.
"""

import numpy as np

from cctree.criterion import SMALL
from cctree.oblivious.estimate import estimate_cost
from experiments.cases import Case

PAILLIER_WAP = 0.02  # seconds for each number
YAO_STEP = 0.001  # for each number in a comparison's range
_OT_BYTE = 8e-9


def forecast(case: Case) -> float:
    contender, plan, tree = case.contender, case.plan, case.central
    schema, vertical = plan.schema, plan.method.vertical
    large, splits = (int(np.count_nonzero(f)) for f in (tree.verdicts != SMALL, tree.verdicts >= 0))
    counts = large * schema.columns
    match contender.protocol, contender.backend:
        case "oblivious", "ot":
            cost = estimate_cost(plan, tree, len(case.data))
            waiting = cost.rounds * case.line.round_trip / 2
            return cost.bytes * (_OT_BYTE + 4 / case.line.bits_per_second) + waiting
        case "oblivious", "mpyc":
            return counts * 1e-3
        case "paper", "paillier" if vertical:
            scores = 2 * np.log2(schema.widths.max()) * 10**plan.digits
            return 2 * large * PAILLIER_WAP + splits * float(scores) * YAO_STEP
        case "paper", "paillier":
            return counts * PAILLIER_WAP + len(tree) * case.thresholds.min_size * YAO_STEP
    return 0.0
