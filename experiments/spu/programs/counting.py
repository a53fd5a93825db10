"""From each party's rows to shares of a level's histograms, nodes by columns."""

from dataclasses import dataclass

import jax.numpy as jnp
import numpy as np

from .machine import Array, Machine, Secret


@dataclass(frozen=True)
class OwnRows:
    """One party's part of the table."""

    codes: dict[int, Array]  # by attribute
    one_hot: Array  # rows by the histogram columns of those attributes

    @classmethod
    def of(cls, codes: Array, widths: Array, attributes: range) -> "OwnRows":
        one_hot = np.hstack([codes[j, :, None] == np.arange(widths[j]) for j in attributes])
        return cls({j: codes[j] for j in attributes}, one_hot.astype(np.float32))

    def narrow(self, masks: Array, attributes: Array, values: Array) -> Array:
        """For each node, the rows that meet this party's part of the path to it."""
        for mask, attribute, value in zip(masks, attributes, values, strict=True):
            if attribute in self.codes:
                mask &= self.codes[attribute] == value
        return masks


def count_root(machine: Machine, holdings: list[OwnRows], vertical: bool) -> None:
    """Every row is in the root, so each party counts alone in either partition."""
    for party, holding in enumerate(holdings):
        machine.put(f"own{party}", holding.one_hot.sum(axis=0, dtype=np.int64)[None], party)
    join = (lambda *own: jnp.hstack(own)) if vertical else _add
    machine.run("histograms", join, *_own(holdings))


def count_horizontal(machine: Machine, holdings: list[OwnRows], masks: list[Array]) -> None:
    for party in range(len(holdings)):
        counts = masks[party].astype(np.float32) @ holdings[party].one_hot
        machine.put(f"own{party}", counts.astype(np.int64), party)
    machine.run("histograms", _add, *_own(holdings))


def count_vertical(machine: Machine, holdings: list[OwnRows], masks: list[Array]) -> None:
    def histograms(mask0: Secret, mask1: Secret, table0: Secret, table1: Secret) -> Secret:
        # This is mask0 * mask1, as shared times private: SPU has a faster product for that.
        members = (mask0 + mask1 - 1) * mask1
        return jnp.vstack([table0.T @ members.T, table1.T @ members.T]).T

    for party in range(len(holdings)):
        machine.put(f"mask{party}", masks[party].astype(np.int64), party)
        machine.put(f"table{party}", holdings[party].one_hot.astype(np.int64), party)
    machine.run("histograms", histograms, "mask0", "mask1", "table0", "table1")


def _add(*counts: Secret) -> Secret:
    return sum(counts[1:], counts[0])


def _own(holdings: list[OwnRows]) -> list[str]:
    return [f"own{party}" for party in range(len(holdings))]
