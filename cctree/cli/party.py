"""`cctree party`: one organisation's side of a real run. `cctree check` rehearses it offline."""

import argparse
import signal
import sys
import threading
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cctree.cli import in_flags
from cctree.cli.privacy import add_privacy_arguments, privacy_check_from
from cctree.cli.selection import add_separator
from cctree.files import new_file
from protocols.errors import InputError

if TYPE_CHECKING:
    from cctree.cli import Commands
    from cctree.joint.outcome import Outcome
    from cctree.study.briefing import Briefing
    from cctree.study.party import Party


def register(commands: Commands) -> None:
    """Add the two commands' parsers."""
    check = commands.add_parser(
        "check",
        help="check your data and key against a study, offline",
        description="Make every local check of `cctree party`, and show what the study reveals. "
        "Nothing is sent. With only STUDY, it shows the briefing and needs no key.",
    )
    _add_shared_arguments(check, name_required=False)
    check.add_argument(
        "--out", type=Path, metavar="FILE", help="write the briefing as a page to print (.html)"
    )
    check.add_argument("--overwrite", action="store_true", help="replace an existing --out")
    check.set_defaults(run=run_check)

    party = commands.add_parser(
        "party",
        help="run your side of a study with the other organisations",
        description="Connect to the other parties of a study and grow the tree with them.",
    )
    _add_shared_arguments(party, name_required=True)
    party.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="for the results; without it, --assign prints its labels as CSV",
    )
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


def _add_shared_arguments(parser: argparse.ArgumentParser, name_required: bool) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="the agreed study file")
    parser.add_argument(
        "data", type=Path, nargs="?", metavar="DATA", help="your table; a helper has none"
    )
    parser.add_argument(
        "--as",
        dest="name",
        required=name_required,
        metavar="NAME",
        help="your party's name in the study",
    )
    parser.add_argument("--key", type=Path, metavar="FILE", help="your key (default: NAME.key)")
    parser.add_argument(
        "--id", metavar="COLUMN", help="your ID column (default: the one that the study names)"
    )
    add_separator(parser)
    parser.add_argument(
        "--ignore",
        action="append",
        default=[],
        metavar="COLUMN",
        help="in a file without a header, the number of a column to skip; repeatable",
    )
    parser.add_argument(
        "--assign",
        type=Path,
        metavar="TREE",
        help="vertical: grow nothing, and label the rows by this tree, which all must give",
    )
    add_privacy_arguments(parser)


def run_check(args: argparse.Namespace) -> None:
    """Show the briefing, after checking whatever the user brought."""
    if args.data and not args.name:
        raise InputError("Say with --as NAME whose table this is.")
    if args.out and args.out.suffix.lower() not in (".html", ".htm"):
        raise InputError("The briefing is a web page; give --out a name that ends in .html.")
    # The page is for approval before any data are touched, so it never asks for a table.
    party = _party(args) if args.data or (args.name and not args.out) else None
    print(_briefing(args, party).text())
    if party:
        _show_notes(party.notes)
        print(f"Your key {'and data fit' if args.data else 'fits'} the study. Nothing was sent.")
    if args.out:
        page = _briefing(args, None).page()  # it is passed on, so it must not count own rows
        with new_file(args.out, overwrite=args.overwrite) as scratch:
            scratch.write_text(page, encoding="utf-8")
        print(f"The briefing is in {args.out}, ready to print.")


def run_party(args: argparse.Namespace) -> None:
    """Brief the user, take part, and save the results before saying anything about them."""
    from cctree.views.summary import summarise

    if not (args.out or args.assign):
        raise InputError("Say with --out DIR where the results go.")
    party = _party(args)
    _say(_briefing(args, party).text())
    _show_notes(party.notes)
    outcome = party.run(
        out=args.out,
        overwrite=args.overwrite,
        listen=args.listen,
        wait=args.wait,
        notify=_say,
        progress=_show_level,
        interrupt=_interrupt,
    )
    outcome = replace(outcome, notes=tuple(map(in_flags, outcome.notes)))
    if args.assign:
        _show_labels(outcome, args.out)
        return
    print(summarise(outcome))
    print(f"The results are in {args.out}; open report.html first.")


def _show_labels(outcome: Outcome, out: Path | None) -> None:
    from cctree.tables import write_labels

    _show_notes(outcome.notes)
    if not (labels := next(iter(outcome.labels.values()), None)):
        _say("The rows are labelled. This study gives the labels to others, and not to you.")
    elif out:
        _say(f"The labels are in {out / 'labels.csv'}.")
    else:
        write_labels(sys.stdout, labels, labels.id_column)


def _party(args: argparse.Namespace) -> Party:
    from cctree.study.party import Party

    return Party(
        args.study,
        args.name,
        args.data,
        key=args.key,
        id_column=args.id,
        ignore=args.ignore,
        separator=args.separator,
        check=privacy_check_from(args),
        assign=args.assign,
    )


def _briefing(args: argparse.Namespace, party: Party | None) -> Briefing:
    from cctree.joint.forecast import forecast
    from cctree.study.briefing import Briefing
    from cctree.study.file import load_study
    from cctree.study.party import tree_to_assign

    study = party.study if party else load_study(args.study)
    if args.assign:
        return Briefing(study, party.assign if party else tree_to_assign(args.assign, study.plan))
    return Briefing(study, cost=in_flags(str(party.forecast() if party else forecast(study.plan))))


def _show_notes(notes: tuple[str, ...]) -> None:
    for note in notes:
        _say(f"Note: {in_flags(note)}")


def _show_level(depth: int, nodes: int) -> None:
    _say(f"Level {depth}: {nodes:,} node{'s' * (nodes != 1)}.")


def _interrupt() -> None:
    """`guarded` turns SIGTERM into an exception. SIGINT would be ignored in a background job."""
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
