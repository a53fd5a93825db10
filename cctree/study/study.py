"""A study: a plan, and who takes part. It is public, and every party holds the same one."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cctree.joint.plan import Plan
from cctree.spelling import listed, shown
from protocols.errors import InputError
from protocols.network.contact import Contact, check_contacts
from protocols.network.identity import fingerprint
from protocols.network.mesh import DEFAULT_PATIENCE
from protocols.network.topology import listeners

MAX_SILENCE = 86_400
_MOST_WITH_DEFAULT_PAIR = 4  # up to here, any two can break an honest majority too


@dataclass(frozen=True)
class Study:
    """What the organisations agree on before any of them touches its data."""

    plan: Plan
    contacts: tuple[Contact, ...]  # in the order of `plan.names`
    silence_limit: float = DEFAULT_PATIENCE

    def __post_init__(self) -> None:
        plan = self.plan
        check_contacts(self.contacts, plan.hubs)
        if plan.backend and not plan.backend.private:
            raise InputError(
                f"Backend {plan.backend.name} sends the data in the clear, so no study may use "
                "it. Leave the backend out for a private one."
            )
        if not 1 <= self.silence_limit <= MAX_SILENCE:
            raise InputError(f"silence_limit must be from 1 to {MAX_SILENCE:,} seconds.")

    @property
    def listeners(self) -> Sequence[int]:
        """The parties that open a port. The others only dial, and need no address."""
        return listeners(len(self.contacts), self.plan.hubs)

    @property
    def settings(self) -> dict[str, Any]:
        """All that the parties must agree on, under the names by which a mismatch is reported."""
        plan = self.plan
        settings = self.choices()
        settings["the list of parties"] = plan.names, plan.helpers
        for name, contact in zip(plan.names, self.contacts, strict=True):
            settings[f"the address of {name}"] = contact.address and str(contact.address)
            settings[f"the certificate of {name}"] = contact.certificate.hex()
        settings["the list of attributes"] = plan.schema.names
        for entry in plan.schema.to_json():
            settings[f"the values of {entry['name']!r}"] = entry
        for name, owner in zip(plan.schema.names, plan.owners, strict=False):
            settings[f"who holds {name!r}"] = owner
        return settings

    @property
    def fingerprint(self) -> str:
        """The same for two files that differ only in layout, comments and spelled-out defaults."""
        # Without unused settings, so that a new one leaves the records of earlier runs valid.
        used = {k: v for k, v in self.settings.items() if v is not None and v is not False}
        return fingerprint(json.dumps(used, sort_keys=True).encode())

    def choices(self) -> dict[str, Any]:
        """The plain settings, by their keys in the file. None stands for one that is not used.

        The backend and the computing pair decide who is trusted, so they never rest on a default.
        """
        plan, method, thresholds = self.plan, self.plan.method, self.plan.method.thresholds
        many = len(plan.names) > 2
        return {
            "clusters": thresholds.n_clusters,
            "epsilon": thresholds.epsilon and float(thresholds.epsilon),
            "exact": thresholds.epsilon is None or None,
            "min_size": thresholds.min_size,
            "purity": float(thresholds.purity),
            "max_rows": plan.max_rows,
            "partition": method.partition,
            "protocol": method.protocol,
            "backend": plan.backend and plan.backend.name,
            "compute": [plan.names[party] for party in plan.computing if many] or None,
            "id_column": method.id_column,
            "match": method.match,
            "exact_ids": method.exact_ids if method.vertical else None,
            "reveal_sizes": method.reveal_sizes,
            "reveal_profiles": method.reveal_profiles,
            "labels_to": [plan.names[party] for party in method.label_receivers],
            "digits": method.digits,
            "budget": method.budget,
            "silence_limit": float(self.silence_limit),
        }


def require_chosen_trust(plan: Plan, pair_named: bool) -> None:
    """Among many, trusting one pair is neither weaker nor stronger than trusting a majority."""
    if len(plan.names) > _MOST_WITH_DEFAULT_PAIR and plan.computing and not pair_named:
        raise InputError(
            f"A study of {len(plan.names)} parties must say whom it trusts. Give `computing` the "
            "names of two parties, which is fast and private unless those two collude. Or choose "
            "`backend='mpyc'`, which is far slower and private unless half of all parties collude."
        )


def computing_pair(chosen: list[str], names: tuple[str, ...], setting: str) -> tuple[int, ...]:
    """The places of the two parties that a setting names, or none if it names nobody."""
    if len(pair := party_indices(chosen, names, setting)) != (2 if chosen else 0):
        raise InputError(f"{setting} must name two different parties.")
    return pair


def party_index(name: str, names: tuple[str, ...], setting: str) -> int:
    """The place of the party that a setting names."""
    if name not in names:
        raise InputError(
            f"{setting} names {shown(name)}, who is not a party. Choose from {listed(names)}."
        )
    return names.index(name)


def party_indices(chosen: list[str], names: tuple[str, ...], setting: str) -> tuple[int, ...]:
    """The places of the parties that a setting names, in order and once each."""
    return tuple(sorted({party_index(name, names, setting) for name in chosen}))
