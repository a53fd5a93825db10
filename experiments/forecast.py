"""Rough seconds on two cores, from the central tree. They decide what is left out, nothing else.

No forecast is ever reported as a result. A backend that is not listed here is always run.
"""

import math

import numpy as np

from cctree.criterion import SMALL
from cctree.joint.oblivious.estimate import estimate_cost
from experiments.cases import Case

PAILLIER_WAP = 0.02  # seconds for each number
YAO_STEP = 0.001  # for each number in a comparison's range


def forecast(case: Case) -> float:
    contender, plan, tree, line = case.contender, case.plan, case.central, case.line
    schema, vertical, rows = plan.schema, plan.method.vertical, len(case.data)
    large = int(np.count_nonzero(tree.verdicts != SMALL))
    counts = large * schema.columns
    match contender.protocol, contender.backend:
        case "oblivious", "ot":
            cost = estimate_cost(plan, tree, rows)
            sending = cost.bytes * 8 / 2 / line.bits_per_second  # half goes each way
            return cost.bytes * 5e-9 + sending + cost.rounds * line.round_trip / 2
        case "oblivious", "mpyc":
            each = 4e-3 if contender.parties == 2 else 1.5e-3 * (contender.parties / 3) ** 2
            return counts * (each + vertical * rows * 5e-7)
        case "paper", "mpyc":
            return (0 if vertical else counts * 3e-5) + len(tree) * 3e-4
        case "paper", "paillier" if vertical:
            scores = 2 * math.log2(schema.widths.max()) * 10.0**plan.digits
            return 2 * large * PAILLIER_WAP + (len(tree) - tree.cluster_count) * scores * YAO_STEP
        case "paper", "paillier":
            return counts * PAILLIER_WAP + len(tree) * case.thresholds.min_size * YAO_STEP
    return 0.0
