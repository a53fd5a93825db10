"""What is public about a party: its name, where it is reached, and its certificate."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from protocols.errors import InputError
from protocols.network.identity import Identity, is_certificate
from protocols.network.topology import Hubs, listeners

_LONGEST_NAME = 64


class Address(NamedTuple):
    """A host's name or IP address, and a TCP port."""

    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """From HOST:PORT, with an IPv6 address in brackets."""
        try:
            parts = urlsplit(f"//{text}")
            if parts.hostname and parts.port and parts.hostname.encode("idna"):
                address = cls(parts.hostname, parts.port)
                if str(address).lower() == text.lower() and text.isprintable() and " " not in text:
                    return address
        except ValueError:
            pass
        raise InputError(
            f"{text!r} is not an address; write HOST:PORT, as in 192.0.2.1:7400 or [::1]:7400."
        )

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


@dataclass(frozen=True)
class Contact:
    """One party, as all the others know it."""

    name: str
    address: Address | None  # None for a party that only dials
    certificate: bytes  # DER

    def __post_init__(self) -> None:
        if not (self.name.strip() and self.name.isprintable() and len(self.name) <= _LONGEST_NAME):
            raise InputError(
                f"A party's name has 1 to {_LONGEST_NAME} printable characters, "
                f"unlike {self.name[:80]!r}."
            )
        if not is_certificate(self.certificate):
            raise InputError(f"The certificate of {self.name} is damaged; ask for it again.")

    def check_own(self, identity: Identity) -> None:
        """Refuse a key that is not this party's."""
        if identity.certificate != self.certificate:
            raise InputError(
                f"{identity.key_file} does not belong to the agreed certificate of {self.name}. "
                "Give that party's key, or agree on the new certificate."
            )


def check_contacts(contacts: Sequence[Contact], hubs: Hubs = None) -> None:
    """Refuse parties that cannot be told apart, and one that is dialled but has no address."""
    for party in listeners(len(contacts), hubs):
        if contacts[party].address is None:
            raise InputError(
                f"{contacts[party].name} needs an address, because other parties dial it. "
                "Give its HOST:PORT."
            )
    for index, contact in enumerate(contacts):
        for earlier in contacts[:index]:
            if earlier.name == contact.name:
                raise InputError(f"Two parties are called {contact.name}; rename one.")
            if earlier.certificate == contact.certificate:
                raise InputError(
                    f"{earlier.name} and {contact.name} have the same certificate; "
                    "each party makes its own with `cctree keys`."
                )
