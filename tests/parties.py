"""Joint runs on tables of codes: in threads for speed, or in a process for each party."""

from functools import partial

import numpy as np
import pyarrow as pa

from cctree.joint.method import Method
from cctree.joint.plan import Plan
from cctree.joint.rows import OwnRows
from cctree.joint.run import take_part, with_own_labels
from protocols.network.launch import launch
from tests.support import in_threads


def deal(
    schema,
    thresholds,
    codes,
    *,
    owners=None,
    cuts=None,
    helpers=0,
    computing=(),
    max_rows=None,
    **choices,
):
    """A plan and each party's holding. With `owners` it is vertical, odd parties' rows reversed."""
    rows = codes.shape[1]
    if owners is None:
        parts = np.split(codes, [rows // 3] if cuts is None else cuts, axis=1)
        holdings = [OwnRows(part.copy()) for part in parts]
    else:
        choices |= {"partition": "vertical", "id_column": "id"}
        holdings = [
            OwnRows(
                (codes * np.equal(owners, party)[:, None])[:, order],
                pa.array(order.astype(str), pa.string()),
            )
            for party in range(max(*owners, 1) + 1)
            for order in [np.arange(rows)[:: -1 if party % 2 else 1]]
        ]
    holdings += [None] * helpers
    names = tuple(f"party {index}" for index in range(len(holdings)))
    method = Method(thresholds, **choices)
    plan = Plan(
        schema, method, max_rows or max(rows, 1), names, tuple(owners or ()), helpers, computing
    )
    return plan, holdings


def halves(schema):
    return [int(j >= len(schema) // 2) for j in range(len(schema))]


def run_in_threads(plan, holdings, **options):
    return in_threads([partial(_run, plan, own) for own in holdings], hubs=plan.hubs, **options)


def run_in_processes(deals):
    """For each deal, every party's outcome. A process is given only its own holdings."""
    jobs = [
        partial(_play, [(plan, holdings[me]) for plan, holdings in deals])
        for me in range(len(deals[0][1]))
    ]
    return list(zip(*launch(jobs, hubs=deals[0][0].hubs), strict=True))


def _play(runs, worker):
    with worker.connect() as network:
        return [_run(plan, holding, network) for plan, holding in runs]


def _run(plan, holding, network):
    return with_own_labels(take_part(network, plan, holding), plan.names[network.me], holding)
