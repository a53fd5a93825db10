"""One party's side of a joint run, whichever protocol the plan names."""

from dataclasses import replace
from functools import partial

import numpy as np

from cctree.clusters.counting import cluster_histograms
from cctree.composition.privacy import PrivacyCheck
from cctree.joint.forecast import forecast
from cctree.joint.matching import matched_rows
from cctree.joint.outcome import Labels, Outcome
from cctree.joint.plan import Grown, Plan
from cctree.joint.progress import Notify, Watch
from cctree.joint.rows import OwnRows
from cctree.tables import Table, encode, id_keys
from cctree.tree.growth import Progress
from cctree.tree.nodes import NO_CLUSTER
from cctree.tree.tree import Tree
from protocols import psi
from protocols.arrays import Integers
from protocols.clear import add_up
from protocols.errors import InputError
from protocols.network.mesh import Network

_CHARTED_CELLS, _CHARTED_ROWS = 2_000_000, 1_000_000  # local: for the papers' tree


def hold(
    table: Table, plan: Plan, me: int, id_column: str | None = None, tree: Tree | None = None
) -> OwnRows:
    """Check and encode a table. Whatever can be refused offline is refused here.

    New vertical rows for a known `tree` need only the columns that it uses, and may be any number.
    """
    method, id_column = plan.method, id_column or plan.method.id_column
    if method.intersects and len(table) > psi.MAX_ITEMS:
        raise InputError(f"{table.origin}: an intersection takes at most {psi.MAX_ITEMS:,} rows.")
    if len(table) > plan.max_rows and not method.intersects and tree is None:
        raise InputError(
            f"{table.origin} has {len(table):,} rows, more than max_rows = {plan.max_rows:,}. "
            "Raise `max_rows`."
        )
    if not method.vertical:
        return OwnRows.of(table, plan.schema, id_column)
    keys = id_keys(table, method.exact_ids)
    attributes = [j for j in plan.attributes_of(me) if tree is None or j in tree.used]
    return OwnRows(
        encode(table, plan.schema, attributes, lenient=tree is not None),
        table.ids,
        id_column,
        table.origin,
        keys,
        attributes,
    )


def take_part(
    network: Network,
    plan: Plan,
    holding: OwnRows | None,
    *,
    check: PrivacyCheck | None = None,
    progress: Progress | None = None,
    notify: Notify | None = None,
) -> Outcome:
    """Grow the tree with the others. `holding` is None for a helper, which has no data.

    `progress` hears of each level. `notify` hears, in another thread, how a slow one is going.
    """
    own = holding or _no_rows(plan)
    with Watch(network, progress, notify) as watch:
        if plan.method.vertical:
            order, codes = _matched(network, plan, own)
            if codes.shape[1] > plan.max_rows:
                raise InputError(
                    f"More than max_rows = {plan.max_rows:,} IDs are in common. Raise `max_rows`."
                )
            watch.whole = partial(_bytes_in_all, plan, codes.shape[1])
            grown = plan.protocol.grow_vertical(network, plan, codes, watch)
            grown = _in_own_order(grown, plan, network.me, own, order)
        else:
            watch.whole = partial(_bytes_in_all, plan, None)
            grown = plan.protocol.grow_horizontal(network, plan, own, check, watch)
    notes = (*grown.notes, *shortfall_notes(grown.tree))
    return _finish(network, plan, own, grown._replace(notes=notes))


def assign_jointly(
    network: Network,
    plan: Plan,
    tree: Tree,
    holding: OwnRows | None,
    notify: Notify | None = None,
) -> Outcome:
    """Label new vertical rows for the plan's receivers, by a tree that every party holds."""
    own = holding or _no_rows(plan)
    plan.protocol.require(["assign"])
    with Watch(network, None, notify) as watch:
        order, codes = _matched(network, plan, own)
        grown = plan.protocol.assign(network, plan, tree, codes, watch)
    return _finish(network, plan, own, _in_own_order(grown, plan, network.me, own, order))


def with_own_labels(outcome: Outcome, name: str, holding: OwnRows | None) -> Outcome:
    """A party with whole rows can label them itself.

    Hang up first: the time that this takes shows how many there are.
    """
    if holding is None or holding.codes is None or (outcome.plan and outcome.plan.method.vertical):
        return outcome
    labels = _labels(outcome.tree, outcome.tree.assign(holding.codes), holding)
    return replace(outcome, labels={name: labels})


def shortfall_notes(tree: Tree) -> tuple[str, ...]:
    """Says so if there are fewer clusters than were asked for."""
    wanted, found = tree.thresholds.n_clusters or 0, tree.cluster_count
    if found >= wanted:
        return ()
    remedy = "More columns" + " or a lower `min_size`" * (not tree.thresholds.epsilon)
    return (f"The data allow only {found} of the {wanted} clusters asked for. {remedy} may help.",)


def unprofiled_notes(plan: Plan) -> tuple[str, ...]:
    """Says so if a column is set aside for profiles that the run will not reveal."""
    if plan.method.reveal_profiles or not any(attribute.described for attribute in plan.schema):
        return ()
    return (
        "A described column is profiled only in a party's own labelled rows. "
        "For the joint profiles.csv, add `reveal='profiles'`.",
    )


def _labels(tree: Tree, clusters: Integers, own: OwnRows) -> Labels:
    """With the counts for a report's charts, unless the tree has profiles or they would be slow."""
    assert own.codes is not None
    schema, counts = tree.schema, None
    cheap = tree.cluster_count * schema.columns <= _CHARTED_CELLS and len(clusters) <= _CHARTED_ROWS
    if tree.profiles is None and (tree.grouping or cheap):
        labelled = clusters != NO_CLUSTER
        codes = own.codes if labelled.all() else own.codes[:, labelled]
        counts = cluster_histograms(schema, codes, clusters[labelled], tree.cluster_count)
        if own.attributes is not None:
            counts *= np.isin(schema.column_attributes, own.attributes)
    return Labels(clusters, own.ids, own.id_column, counts)


def _bytes_in_all(plan: Plan, rows: int | None) -> tuple[float, float]:
    whole = forecast(plan, rows)
    return whole.low.bytes, whole.high.bytes


def _no_rows(plan: Plan) -> OwnRows:
    return OwnRows(np.zeros((len(plan.schema), 0), np.uint16))


def _matched(network: Network, plan: Plan, own: OwnRows) -> tuple[Integers, Integers]:
    """The positions of the rows to use, in an order that all share, and their codes."""
    assert own.codes is not None
    order: Integers = np.zeros(0, np.intp)
    if holds := network.me < plan.holders:
        keys = own.ids if own.keys is None else own.keys
        order = matched_rows(
            network.among(range(plan.holders)) if plan.helpers else network, plan.method.match, keys
        )
    codes = own.codes.take(order, axis=1)
    if plan.helpers:
        (rows,) = add_up(network, np.array([len(order) * (network.me == 0)]))
        if not 0 <= rows <= max(plan.max_rows, psi.MAX_ITEMS):
            raise network.malformed(0, "an impossible number of rows")
        if not holds:
            codes = np.zeros((len(codes), rows), codes.dtype)
    if plan.method.intersects and not codes.shape[1]:
        raise InputError("The parties have no ID in common. Check that all name the right column.")
    return order, codes


def _in_own_order(grown: Grown, plan: Plan, me: int, own: OwnRows, order: Integers) -> Grown:
    """With any labels in the order of the party's table, and a note on how many rows matched."""
    assert own.codes is not None
    (tree, matched, notes), rows = grown, own.codes.shape[1]
    if plan.method.intersects and me < plan.holders:
        notes = (f"{len(order):,} of the {rows:,} rows of {plan.names[me]} matched by ID.", *notes)
    if matched is None:
        return Grown(tree, None, notes)
    clusters = np.full(rows, NO_CLUSTER)
    clusters[order] = matched
    return Grown(tree, clusters, notes)


def _finish(network: Network, plan: Plan, own: OwnRows, grown: Grown) -> Outcome:
    # Without a backend, messages are the parties' own trees, whose sizes the total would show.
    cost = network.finish(share_total=plan.backend is not None)
    notes = (*grown.notes, network.unconfirmed) if network.unconfirmed else grown.notes
    labels = {}
    if grown.clusters is not None:
        labels[plan.names[network.me]] = _labels(grown.tree, grown.clusters, own)
    return Outcome(grown.tree, cost, labels, plan, notes, (own.origin,) if own.origin else ())
