"""One organisation's side of a study: every local check first, and then the run."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from cctree.clusters.privacy import too_few_rows
from cctree.composition.privacy import PrivacyCheck
from cctree.joint import run as joint
from cctree.joint.forecast import Forecast, forecast
from cctree.joint.outcome import Outcome
from cctree.joint.plan import Plan
from cctree.joint.rows import OwnRows
from cctree.study.briefing import revealed
from cctree.study.file import load_study
from cctree.study.record import tree_digest, versions, with_record
from cctree.study.study import party_index
from cctree.tables import read_table
from cctree.tree.file import tree_file
from cctree.tree.growth import Progress
from cctree.tree.tree import Tree
from cctree.views.results import ResultsFolder, uninterrupted
from protocols.errors import InputError
from protocols.network.connect import DEFAULT_WAIT, connect
from protocols.network.contact import Address
from protocols.network.identity import load_identity
from protocols.network.mesh import Network
from protocols.network.signatures import Signer

_BYTES_A_LABEL = 16  # local: a row's number and its cluster, as text
_UNSIGNED = "The results are complete, but signing the record was cut short. Ask for a partner's."
_UNLABELLED = "Memory ran out while labelling your rows. Label them in parts with `cctree assign`."


class Party:
    """Making one checks the key and the table against the study, and sends nothing.

    `table` is a path, a data frame or an array; a helper has none. `notes` then holds what its
    owner should know before running. With a tree or its path to `assign`, a run grows nothing,
    and labels these rows by that tree for the study's `labels_to`.
    """

    def __init__(
        self,
        study: str | Path,
        name: str,
        table: Any = None,
        *,
        key: str | Path | None = None,
        id_column: str | None = None,
        ignore: Iterable[str] = (),
        separator: str | None = None,
        check: PrivacyCheck | None = None,
        assign: Tree | str | Path | None = None,
    ) -> None:
        self.study = load_study(Path(study))
        self.notes: tuple[str, ...] = ()
        plan = self.study.plan
        self._me, self._check = party_index(name, plan.names, "`name`"), check
        self._inputs = [Path(table)] if isinstance(table, str | Path) else []
        if isinstance(assign, str | Path):
            self._inputs.append(tree_file(Path(assign)))
        self.assign = None if assign is None else tree_to_assign(assign, plan)
        if not (key := Path(key or f"{name}.key")).exists():
            raise InputError(f"There is no {key}. Say with `key` where your key is.")
        self._identity = load_identity(key)
        self.study.contacts[self._me].check_own(self._identity)
        self._signer = Signer(self._identity)
        if check:
            plan.protocol.require(["check"])
            check.attributes(plan.schema)
        self._rows: OwnRows | None = None
        self._row_count: int | None = None
        if self._me < plan.holders:
            if table is None:
                raise InputError(f"{name} holds data in this study; name your table too.")
            self._read(table, id_column or plan.method.id_column, ignore, separator)
        elif table is not None:
            raise InputError(f"{name} is a helper in this study; leave out the table.")

    def forecast(self) -> Forecast:
        """What growing the tree will cost, judged by the study and this party's number of rows."""
        return forecast(self.study.plan, self._row_count)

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

        `notify` hears how connecting goes, and how far a slow level is. `interrupt` ends a
        computation if a peer is lost.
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
                outcome = self._take_part(network, progress, notify)
                learnt = revealed(plan, self.assign)
                outcome = with_record(outcome, self.study, learnt, self._signer, network)
        except Exception, KeyboardInterrupt:  # once there is a result, nothing may cost it
            if outcome is None:
                raise
            outcome = replace(outcome, notes=(*outcome.notes, _UNSIGNED))
        with uninterrupted():
            try:
                outcome = joint.with_own_labels(outcome, plan.names[self._me], self._rows)
            except MemoryError:
                outcome = replace(outcome, notes=(*outcome.notes, _UNLABELLED))
            outcome = replace(outcome, notes=(*self.notes, *outcome.notes))
            if folder:
                folder.save(outcome, report=self.assign is None)
        return outcome

    def _read(
        self, source: Any, id_column: str | None, ignore: Iterable[str], separator: str | None
    ) -> None:
        plan, method, tree = self.study.plan, self.study.plan.method, self.assign
        table = read_table(
            source,
            schema=plan.schema,
            columns=None if tree is None else [plan.schema.names[index] for index in tree.used],
            id_column=id_column,
            ignore=ignore,
            separator=separator,
        )
        self._rows = joint.hold(table, plan, self._me, id_column, tree)
        self._row_count = len(table)
        warning = too_few_rows(plan.schema, method.thresholds, len(table), method.vertical)
        self.notes = (*table.notes, warning) if warning else table.notes

    def _take_part(
        self, network: Network, progress: Progress | None, notify: Callable[[str], None]
    ) -> Outcome:
        plan = self.study.plan
        if self.assign is not None:
            return joint.assign_jointly(network, plan, self.assign, self._rows, notify=notify)
        return joint.take_part(
            network, plan, self._rows, check=self._check, progress=progress, notify=notify
        )

    def _connect(
        self, listen: str | None, wait: float | None, notify: Callable[[str], None]
    ) -> Network:
        study, plan = self.study, self.study.plan
        address = None if listen is None else Address.parse(listen)
        if not 0 < (wait := DEFAULT_WAIT if wait is None else wait) < math.inf:
            raise InputError("`wait` must be a positive number of seconds.")
        if plan.backend:
            plan.backend.preload()
        settings = study.settings | {
            "the version of cctree": versions(),
            "the tree to assign": None if self.assign is None else tree_digest(self.assign),
        }
        notify(f"Waiting up to {wait:g} seconds for the others. Ctrl-C stops.")
        return connect(
            self._me,
            study.contacts,
            self._identity,
            settings,
            hubs=plan.hubs,
            packages=["cctree"],
            listen=address,
            wait=wait,
            patience=study.silence_limit,
            notify=notify,
        )

    def _label_bytes(self) -> int:
        """About the size of labels.csv."""
        rows = self._rows
        if rows is None or rows.codes is None:
            return 0
        return rows.codes.shape[1] * _BYTES_A_LABEL + (0 if rows.ids is None else rows.ids.nbytes)


def tree_to_assign(source: Tree | str | Path, plan: Plan) -> Tree:
    """The tree, if this plan lets its parties label new rows by it."""
    if not plan.method.vertical:
        raise InputError(
            "Each party holds whole rows, so it can label them alone: `cctree assign`."
        )
    plan.protocol.require(["assign"])
    if not plan.method.label_receivers:
        raise InputError(
            "This study gives labels to nobody. Agree on an exact one with the same schema, and "
            "say with `labels_to` who gets them."
        )
    tree = source if isinstance(source, Tree) else Tree.load(source)
    theirs, ours = ([replace(a, described=False) for a in s] for s in (tree.schema, plan.schema))
    if theirs != ours:
        raise InputError(
            "The tree to assign has another schema than the study. Give a tree of this study, or "
            "write a study with the tree's file as its `schema`."
        )
    return tree
