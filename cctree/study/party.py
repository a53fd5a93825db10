"""One organisation's side of a study: every local check first, and then the run."""

import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from cctree.composition.privacy import PrivacyCheck
from cctree.joint import run as joint
from cctree.joint.outcome import Outcome
from cctree.study.file import load_study
from cctree.study.study import party_index
from cctree.tables import read_table
from cctree.tree.growth import Progress
from cctree.views.results import ResultsFolder, uninterrupted
from protocols.errors import InputError, PeerError
from protocols.network.connect import DEFAULT_WAIT, connect
from protocols.network.contact import Address
from protocols.network.identity import load_identity
from protocols.network.mesh import Network

_BYTES_A_LABEL = 16  # a row's number and its cluster, as text


class Party:
    """Making one checks the key and the table against the study, and sends nothing.

    `table` is a path, a pandas or Dask DataFrame or an array; a helper has none.
    """

    def __init__(
        self,
        study: str | Path,
        name: str,
        table: Any = None,
        *,
        key: str | Path | None = None,
        ignore: Iterable[str] = (),
        check: PrivacyCheck | None = None,
    ) -> None:
        self.study = load_study(Path(study))
        plan = self.study.plan
        self._me, self._check = party_index(name, plan.names, "`name`"), check
        if not (key := Path(key or f"{name}.key")).exists():
            raise InputError(f"There is no {key}. Say with `key` where your key is.")
        self._identity = load_identity(key)
        self.study.contacts[self._me].check_own(self._identity)
        if check:
            plan.protocol.require(["check"])
            check.attributes(plan.schema)
        self._holding = None
        self._inputs = [Path(table)] if isinstance(table, str | Path) else []
        if self._me < plan.holders:
            if table is None:
                raise InputError(f"{name} holds data in this study; name your table too.")
            id_column = plan.method.id_column
            read = read_table(table, schema=plan.schema, id_column=id_column, ignore=ignore)
            self._holding = joint.hold(read, plan, self._me)
        elif table is not None:
            raise InputError(f"{name} is a helper in this study; leave out the table.")

    def run(
        self,
        *,
        out: str | Path | None = None,
        overwrite: bool = False,
        listen: str | None = None,
        wait: float | None = None,
        notify: Callable[[str], None] = lambda _: None,
        progress: Progress | None = None,
        interrupt: Callable[[], None] | None = None,
    ) -> Outcome:
        """Connect and take part. The folder `out` is tested first, and then takes the results.

        `notify` hears how connecting goes. `interrupt` ends a computation if a peer is lost.
        """
        folder = None
        if out is not None:
            folder = ResultsFolder(Path(out), overwrite=overwrite, inputs=self._inputs)
            folder.check_room(self._label_bytes())
        plan, outcome = self.study.plan, None
        try:
            with self._connect(listen, wait, notify) as network:
                if interrupt:
                    network.interrupt_when_lost(interrupt)
                outcome = joint.take_part(
                    network, plan, self._holding, check=self._check, progress=progress
                )
        except (PeerError, KeyboardInterrupt):
            if outcome is None:  # otherwise only the parting was cut short
                raise
        with uninterrupted():
            outcome = joint.with_own_labels(outcome, plan.names[self._me], self._holding)
            if folder:
                folder.save(outcome)
        return outcome

    def _connect(
        self, listen: str | None, wait: float | None, notify: Callable[[str], None]
    ) -> Network:
        study, plan = self.study, self.study.plan
        address = None if listen is None else Address.parse(listen)
        if not 0 < (wait := DEFAULT_WAIT if wait is None else wait) < math.inf:
            raise InputError("`wait` must be a positive number of seconds.")
        if plan.backend:
            plan.backend.preload()
        notify(f"Waiting up to {wait:g} seconds for the others. Ctrl-C stops.")
        return connect(
            self._me,
            study.contacts,
            self._identity,
            study.settings,
            star=len(plan.hubs) == 1,
            listen=address,
            wait=wait,
            patience=study.silence_limit,
            notify=notify,
        )

    def _label_bytes(self) -> int:
        """About the size of labels.csv."""
        own = self._holding
        if own is None or own.codes is None:
            return 0
        return own.codes.shape[1] * _BYTES_A_LABEL + (0 if own.ids is None else own.ids.nbytes)
