"""One party's side of a joint run, whichever protocol the plan names."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from cctree.composition.privacy import PrivacyCheck
from cctree.joint.compose.workflow import compose_jointly
from cctree.joint.matching import matched_rows
from cctree.joint.oblivious import protocol as oblivious
from cctree.joint.outcome import Labels, Outcome
from cctree.joint.pacing import FixedTimeCounter
from cctree.joint.paper import horizontal, vertical
from cctree.joint.plan import Plan
from cctree.schema import Schema
from cctree.tables import Table, check_ids, encode, open_counter
from cctree.tree.counting import RowCounter, Rows
from cctree.tree.growth import Progress
from cctree.tree.tree import NO_CLUSTER, Tree
from protocols import psi
from protocols.arrays import Integers
from protocols.backends import EXACT_DIGITS
from protocols.clear import add_up
from protocols.errors import InputError
from protocols.network.mesh import Network

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class OwnRows:
    """One party's rows: as codes, attributes by rows, or behind a counter if they are too many."""

    rows: Integers | RowCounter
    ids: "pa.Array | None" = None

    @classmethod
    def of(cls, table: Table, schema: Schema) -> "OwnRows":
        return cls((encode if table.in_memory else open_counter)(table, schema), table.ids)

    @property
    def codes(self) -> Integers | None:
        return self.rows if isinstance(self.rows, np.ndarray) else None

    def counter(self, schema: Schema) -> RowCounter:
        return Rows(schema, self.rows) if isinstance(self.rows, np.ndarray) else self.rows


def hold(table: Table, plan: Plan, me: int) -> OwnRows:
    """Check and encode a table. Whatever can be refused offline is refused here."""
    if plan.method.vertical:
        check_ids(table)
    if len(table) > plan.max_rows and plan.method.match == "same":
        raise InputError(
            f"{table.origin} has {len(table):,} rows, more than max_rows = {plan.max_rows:,}. "
            "Raise max_rows."
        )
    if plan.method.match == "intersection" and len(table) > psi.MAX_ITEMS:
        raise InputError(f"{table.origin}: an intersection takes at most {psi.MAX_ITEMS:,} rows.")
    if plan.method.vertical:
        return OwnRows(encode(table, plan.schema, plan.attributes_of(me)), table.ids)
    return OwnRows.of(table, plan.schema)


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
    if not plan.method.vertical:
        tree, notes = _horizontal(network, plan, own, check, progress)
        # Under compose, the total would tell an agent who withdrew and how large their trees are.
        return Outcome(tree, network.finish(share_total=plan.backend is not None), {}, plan, notes)
    tree, clusters = _vertical(network, plan, own, progress)
    labels = {} if clusters is None else {plan.names[network.me]: Labels(clusters, own.ids)}
    return Outcome(tree, network.finish(), labels, plan, _rounding_note(plan))


def with_own_labels(outcome: Outcome, name: str, holding: OwnRows | None) -> Outcome:
    """A party with whole rows can label them itself.

    Hang up first: the time that this takes shows how many there are.
    """
    if holding is None or holding.codes is None or (outcome.plan and outcome.plan.method.vertical):
        return outcome
    return replace(outcome, labels={name: Labels(outcome.tree.assign(holding.codes), holding.ids)})


def _horizontal(
    network: Network,
    plan: Plan,
    own: OwnRows,
    check: PrivacyCheck | None,
    progress: Progress | None,
) -> tuple[Tree, tuple[str, ...]]:
    counter = own.counter(plan.schema)
    if plan.backend is None:
        composed = compose_jointly(network, plan, counter, own.codes, check, progress)
        return composed.tree, composed.notes
    if plan.backend.private:
        counter = FixedTimeCounter(counter, plan)
    if plan.method.protocol == "oblivious":
        return oblivious.grow_horizontal(network, plan, counter, progress), ()
    ratios = plan.backend.open_ratios(network)
    return horizontal.grow_horizontal(ratios, plan, network.me, counter, progress), ()


def _vertical(
    network: Network, plan: Plan, own: OwnRows, progress: Progress | None
) -> tuple[Tree, Integers | None]:
    assert plan.backend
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
    if plan.method.match == "intersection" and network.me < plan.holders and not len(order):
        raise InputError("The parties have no ID in common. IDs are text, so 007 is not 7.")
    if plan.method.protocol == "oblivious":
        tree, matched = oblivious.grow_vertical(network, plan, codes, progress)
    else:
        ratios = plan.backend.open_ratios(network)
        tree, matched = vertical.grow_vertical(network, ratios, plan, codes, progress)
    if matched is None:
        return tree, None
    clusters = np.full(own.codes.shape[1], NO_CLUSTER)
    clusters[order] = matched
    return tree, clusters


def _rounding_note(plan: Plan) -> tuple[str, ...]:
    if plan.method.protocol != "paper" or plan.digits >= EXACT_DIGITS:
        return ()
    return (
        f"Entropies were rounded to {plan.digits} decimal digits, so this tree may differ from "
        "the central one. Backend mpyc with --digits 7 orders all that are 1e-6 bits apart.",
    )
