"""A study: a plan, and who takes part. It is public, and every party holds the same one."""

import json
from dataclasses import dataclass
from typing import Any

from cctree.joint.plan import Plan
from cctree.spelling import listed, shown
from protocols.errors import InputError
from protocols.network.contact import Contact, check_distinct
from protocols.network.identity import fingerprint
from protocols.network.mesh import DEFAULT_PATIENCE

MAX_SILENCE = 86_400


@dataclass(frozen=True)
class Study:
    """What the organisations agree on before any of them touches its data."""

    plan: Plan
    contacts: tuple[Contact, ...]  # in the order of `plan.names`
    silence_limit: float = DEFAULT_PATIENCE

    def __post_init__(self) -> None:
        plan = self.plan
        check_distinct(self.contacts)
        if plan.backend and not plan.backend.private:
            raise InputError(
                f"Backend {plan.backend.name} sends the data in the clear, so no study may use "
                "it. Leave the backend out for a private one."
            )
        if not 1 <= self.silence_limit <= MAX_SILENCE:
            raise InputError(f"silence_limit must be from 1 to {MAX_SILENCE:,} seconds.")

    @property
    def settings(self) -> dict[str, Any]:
        """All that the parties must agree on, under the names by which a mismatch is reported."""
        plan = self.plan
        settings = self.choices() | {"backend": plan.backend and plan.backend.name}
        settings["the list of parties"] = plan.names, plan.helpers
        for name, contact in zip(plan.names, self.contacts, strict=True):
            settings[f"the address of {name}"] = str(contact.address)
            settings[f"the certificate of {name}"] = contact.certificate.hex()
        settings["the list of attributes"] = plan.schema.names
        for entry in plan.schema.to_json():
            settings[f"the values of {entry['name']!r}"] = entry
        for name, owner in zip(plan.schema.names, plan.owners, strict=False):
            settings[f"who holds {name!r}"] = owner
        return settings

    @property
    def fingerprint(self) -> str:
        """The same for two files that differ only in layout and comments."""
        return fingerprint(json.dumps(self.settings, sort_keys=True).encode())

    def choices(self) -> dict[str, Any]:
        """The plain settings, by their keys in the file. None stands for a default."""
        plan, method = self.plan, self.plan.method
        return {
            "partition": method.partition,
            "protocol": method.protocol,
            "backend": method.backend,
            "min_size": method.thresholds.min_size,
            "purity": float(method.thresholds.purity),
            "max_rows": plan.max_rows,
            "id_column": method.id_column,
            "match": method.match,
            "reveal_sizes": method.reveal_sizes,
            "labels_to": [plan.names[party] for party in method.label_receivers],
            "digits": method.digits,
            "budget": method.budget,
            "silence_limit": float(self.silence_limit),
        }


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
