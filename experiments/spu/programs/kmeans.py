"""Lloyd's algorithm on two parties' one-hot rows. Centres and assignments stay in shares."""

import jax
import jax.numpy as jnp
import numpy as np

from .counting import OwnRows
from .machine import Array, Machine, Secret

STEPS = 5


def cluster(machine: Machine, holdings: list[OwnRows], clusters: int) -> Array:
    """The centres after STEPS steps from some of the first party's rows, clusters by columns."""
    for party, holding in enumerate(holdings):
        machine.put(f"rows{party}", holding.one_hot.astype(np.int64), party)
    machine.put("centres", holdings[0].one_hot[:clusters].astype(np.float64), 0)
    for _ in range(STEPS):
        machine.run("centres", _step, "centres", "rows0", "rows1")
    return machine.open(lambda centres: centres, "centres")


def _step(centres: Secret, *tables: Secret) -> Secret:
    # Products with the rows are taken on the fixed-point integers, so none needs a truncation.
    whole = jax.lax.bitcast_convert_type(centres, jnp.int64)
    norms = jax.lax.bitcast_convert_type((centres * centres).sum(axis=1), jnp.int64)
    distances = norms[:, None] - 2 * jnp.vstack([table @ whole.T for table in tables]).T
    members = jnp.stack(_nearest(distances)[1]).astype(jnp.int64)
    parts = jnp.split(members, [len(tables[0])], axis=1)
    sums = sum(table.T @ part.T for table, part in zip(tables, parts, strict=True))
    return (sums * (1 / jnp.maximum(members.sum(axis=1), 1))).T


def _nearest(distances: Secret) -> tuple[Secret, list[Secret]]:
    """The least of the rows, and for each row whether it is that one: a comparison a row."""
    if len(distances) == 1:
        return distances[0], [jnp.ones(distances.shape[1], bool)]
    half = len(distances) // 2
    (left, in_left), (right, in_right) = _nearest(distances[:half]), _nearest(distances[half:])
    nearer = right < left
    winners = [*(won & ~nearer for won in in_left), *(won & nearer for won in in_right)]
    return left + nearer * (right - left), winners
