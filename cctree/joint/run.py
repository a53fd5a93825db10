"""One party's side of a joint run, whichever protocol the plan names."""

from dataclasses import replace

import numpy as np

from cctree.composition.privacy import PrivacyCheck
from cctree.joint.matching import matched_rows
from cctree.joint.outcome import Labels, Outcome
from cctree.joint.plan import Grown, Plan
from cctree.joint.rows import OwnRows
from cctree.tables import Table, check_ids, encode
from cctree.tree.growth import Progress
from cctree.tree.tree import NO_CLUSTER
from protocols import psi
from protocols.arrays import Integers
from protocols.clear import add_up
from protocols.errors import InputError
from protocols.network.mesh import Network


def hold(table: Table, plan: Plan, me: int, id_column: str | None = None) -> OwnRows:
    """Check and encode a table. Whatever can be refused offline is refused here."""
    id_column = id_column or plan.method.id_column
    if plan.method.vertical:
        check_ids(table)
    if len(table) > plan.max_rows and not plan.method.intersects:
        raise InputError(
            f"{table.origin} has {len(table):,} rows, more than max_rows = {plan.max_rows:,}. "
            "Raise max_rows."
        )
    if plan.method.intersects and len(table) > psi.MAX_ITEMS:
        raise InputError(f"{table.origin}: an intersection takes at most {psi.MAX_ITEMS:,} rows.")
    if plan.method.vertical:
        return OwnRows(
            encode(table, plan.schema, plan.attributes_of(me)), table.ids, id_column, table.origin
        )
    return OwnRows.of(table, plan.schema, id_column)


def take_part(
    network: Network,
    plan: Plan,
    holding: OwnRows | None,
    *,
    check: PrivacyCheck | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """`holding` is None for a helper, which computes but has no data."""
    own = holding or OwnRows(np.zeros((len(plan.schema), 0), np.uint16))
    if plan.method.vertical:
        tree, clusters, notes = _match_and_grow(network, plan, own, progress)
    else:
        tree, clusters, notes = plan.protocol.grow_horizontal(network, plan, own, check, progress)
    labels = (
        {}
        if clusters is None
        else {plan.names[network.me]: Labels(clusters, own.ids, own.id_column)}
    )
    # Without a backend, messages are the parties' own trees, whose sizes the total would show.
    cost = network.finish(share_total=plan.backend is not None)
    return Outcome(tree, cost, labels, plan, notes, (own.origin,) if own.origin else ())


def with_own_labels(outcome: Outcome, name: str, holding: OwnRows | None) -> Outcome:
    """A party with whole rows can label them itself.

    Hang up first: the time that this takes shows how many there are.
    """
    if holding is None or holding.codes is None or (outcome.plan and outcome.plan.method.vertical):
        return outcome
    return replace(
        outcome,
        labels={name: Labels(outcome.tree.assign(holding.codes), holding.ids, holding.id_column)},
    )


def _match_and_grow(network: Network, plan: Plan, own: OwnRows, progress: Progress | None) -> Grown:
    assert own.codes is not None
    order: Integers = np.zeros(0, np.intp)
    if network.me < plan.holders:
        order = matched_rows(network, plan.method.match, own.ids)
    codes = own.codes.take(order, axis=1)
    if network.size > plan.holders:
        (rows,) = add_up(network, np.array([len(order) * (network.me == 0)]))
        if network.me >= plan.holders:
            codes = np.zeros((len(codes), min(max(rows, 0), plan.max_rows)), codes.dtype)
    if len(order) > plan.max_rows:
        raise InputError(f"More than max_rows = {plan.max_rows:,} IDs are in common. Raise it.")
    if plan.method.intersects and network.me < plan.holders and not len(order):
        raise InputError("The parties have no ID in common. IDs are text, so 007 is not 7.")
    grown = plan.protocol.grow_vertical(network, plan, codes, progress)
    if grown.clusters is None:
        return grown
    clusters = np.full(own.codes.shape[1], NO_CLUSTER)
    clusters[order] = grown.clusters
    return grown._replace(clusters=clusters)
