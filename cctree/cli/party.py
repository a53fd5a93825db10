"""`cctree party`: one organisation's side of a real run. `cctree check` rehearses it offline."""

import argparse
import math
import signal
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from cctree.cli.fit import show_level
from cctree.cli.privacy import add_privacy_arguments, privacy_check_from
from cctree.output import new_results
from protocols.errors import InputError

if TYPE_CHECKING:
    from cctree.cli import Commands
    from cctree.composition.privacy import PrivacyCheck
    from cctree.joint import Holding
    from cctree.study import Study
    from protocols.network.identity import Identity


def register(commands: "Commands") -> None:
    check = commands.add_parser(
        "check",
        help="check your data and key against a study, offline",
        description="Make every local check of `cctree party`, and show what the study reveals. "
        "Nothing is sent.",
    )
    _add_shared_arguments(check)
    check.set_defaults(run=run_check)

    party = commands.add_parser(
        "party",
        help="run your side of a study with the other organisations",
        description="Connect to the other parties of a study and grow the tree with them.",
    )
    _add_shared_arguments(party)
    party.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the results")
    party.add_argument("--overwrite", action="store_true", help="replace earlier results in --out")
    party.add_argument(
        "--listen",
        metavar="HOST:PORT",
        help="listen here, if the study's address for you is a router's (default: that address)",
    )
    party.add_argument(
        "--wait",
        type=float,
        metavar="SECONDS",
        help="how long to wait for the others to come (default: 600)",
    )
    party.set_defaults(run=run_party)


def _add_shared_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="the agreed study file")
    parser.add_argument(
        "data", type=Path, nargs="?", metavar="DATA", help="your table; a helper has none"
    )
    parser.add_argument(
        "--as", dest="name", required=True, metavar="NAME", help="your party's name in the study"
    )
    parser.add_argument("--key", type=Path, metavar="FILE", help="your key (default: NAME.key)")
    parser.add_argument(
        "--ignore",
        action="append",
        default=[],
        metavar="COLUMN",
        help="in a file without a header, the number of a column to skip; repeatable",
    )
    add_privacy_arguments(parser)


def run_check(args: argparse.Namespace) -> None:
    from cctree.briefing import brief

    study, me, _, _ = _prepare(args)
    holding = _hold(args, study, me)
    print(brief(study))
    print(f"Your key {'fits' if holding is None else 'and data fit'} the study. Nothing was sent.")


def run_party(args: argparse.Namespace) -> None:
    from cctree.briefing import brief
    from cctree.joint import take_part, with_own_labels
    from cctree.results import write_results
    from cctree.views.summary import summarise
    from protocols.network.connect import DEFAULT_WAIT, connect
    from protocols.network.contact import Address

    listen = None if args.listen is None else Address.parse(args.listen)
    wait = DEFAULT_WAIT if args.wait is None else args.wait
    if not 0 < wait < math.inf:
        raise InputError("--wait must be a positive number of seconds.")
    study, me, identity, check = _prepare(args)
    plan = study.plan
    with new_results(args.out, overwrite=args.overwrite) as folder:
        holding = _hold(args, study, me)
        _say(brief(study))
        if plan.backend:
            plan.backend.preload()
        _say(f"Waiting up to {wait:g} seconds for the others. Ctrl-C stops.")
        with connect(
            me,
            study.contacts,
            identity,
            study.settings,
            star=plan.method.protocol == "compose",
            listen=listen,
            wait=wait,
            patience=study.silence_limit,
            notify=_say,
        ) as network:
            network.interrupt_when_lost(_interrupt)
            outcome = take_part(network, plan, holding, check=check, progress=show_level)
        outcome = with_own_labels(outcome, args.name, holding)
        write_results(outcome, folder, plan.method.id_column)
    print(summarise(outcome))
    print(f"The results are in {args.out}; open report.html first.")


def _prepare(args: argparse.Namespace) -> tuple["Study", int, "Identity", "PrivacyCheck | None"]:
    """The quick checks, which come before the table is read."""
    from cctree.study import party_index
    from cctree.studyfile import load_study
    from protocols.network.identity import load_identity

    study = load_study(args.study)
    me = party_index(args.name, study.plan.names, "--as")
    key_file = args.key or Path(f"{args.name}.key")
    if not key_file.exists():
        raise InputError(f"There is no {key_file}. Say with --key where your key is.")
    identity = load_identity(key_file)
    study.contacts[me].check_own(identity)
    if check := privacy_check_from(args):
        if study.plan.method.protocol != "compose":
            raise InputError("The privacy check is for protocol compose; leave out its flags.")
        check.attributes(study.plan.schema)
    return study, me, identity, check


def _hold(args: argparse.Namespace, study: "Study", me: int) -> "Holding | None":
    from cctree.joint import hold
    from cctree.tables import read_table

    plan = study.plan
    if me >= study.holders:
        if args.data:
            raise InputError(f"{args.name} is a helper in this study; leave out {args.data}.")
        return None
    if not args.data:
        raise InputError(f"{args.name} holds data in this study; name your table after the study.")
    table = read_table(
        args.data, schema=plan.schema, id_column=plan.method.id_column, ignore=args.ignore
    )
    return hold(table, plan, me)


def _interrupt() -> None:
    """`guarded` turns SIGTERM into an exception. SIGINT would be ignored in a background job."""
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
