"""Where the parties run: all on this machine, or one on each host."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Protocol

from experiments.cases import LOOPBACK, Link
from experiments.jobs import Job, Needs, play
from experiments.options import Options
from protocols.errors import InputError
from protocols.network.connect import connect
from protocols.network.contact import Address, Contact
from protocols.network.identity import load_certificate, load_identity
from protocols.network.launch import Wiring, launch

MPYC_BASE_PORT = 11365


class Hosts(Protocol):
    """Where a run's parties are started."""

    link: Link  # what the parties are joined by, unless a suite imitates another

    def run[Result](
        self, jobs: Sequence[Job[Result]], needs: Needs, link: Link = LOOPBACK
    ) -> list[Result]:
        """Given one job a party, the results of the parties that are here."""


class OneMachine:
    """Each run gets new processes, so its cost is that of a user's only run."""

    link = LOOPBACK

    def __init__(self, modules: Sequence[str], base_port: int | None) -> None:
        self._modules, self._base_port = modules, base_port

    def run[Result](
        self, jobs: Sequence[Job[Result]], needs: Needs, link: Link = LOOPBACK
    ) -> list[Result]:
        """See `Hosts`."""
        plays = [partial(play, job, self._modules, needs) for job in jobs]
        wiring = Wiring(self._base_port, link.relay())
        return launch(plays, hubs=needs.hubs, wiring=wiring, preload=needs.modules)


class SeveralHosts:
    """This process is one party. Each run gets new TLS connections, and so a meter of its own."""

    link = Link("hosts")

    def __init__(self, options: Options, agreed: Mapping[str, object]) -> None:
        assert options.index is not None
        if options.key is None or len(options.certificates) != options.party_count:
            raise InputError(
                "Parties that are started apart meet by TLS. Let each run `cctree keys NAME`; then "
                "give your key with --key, and every party's certificate in order with --cert."
            )
        self._me, self._agreed = options.index, agreed
        self._identity = load_identity(options.key)
        hosts = options.addresses or ["127.0.0.1"] * options.party_count
        base_port = options.base_port or MPYC_BASE_PORT
        self._contacts = [
            Contact(f"party {index}", _address(host, base_port + index), load_certificate(file))
            for index, (host, file) in enumerate(zip(hosts, options.certificates, strict=True))
        ]
        self._runs = 0

    def run[Result](
        self, jobs: Sequence[Job[Result]], needs: Needs, link: Link = LOOPBACK
    ) -> list[Result]:
        """See `Hosts`."""
        needs.load()
        self._runs += 1
        settings = {**self._agreed, "the run that comes next": self._runs}
        network = connect(
            self._me, self._contacts, self._identity, settings, hubs=needs.hubs, packages=["cctree"]
        )
        with network:
            return [jobs[self._me](network)]


def _address(text: str, default_port: int) -> Address:
    has_port = ":" in text.rpartition("]")[2]
    return Address.parse(text if has_port else f"{text}:{default_port}")
