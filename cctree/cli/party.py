"""`cctree party`: one organisation's side of a real run. `cctree check` rehearses it offline."""

import argparse
import signal
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from cctree.cli.fit import show_level
from cctree.cli.privacy import add_privacy_arguments, privacy_check_from

if TYPE_CHECKING:
    from cctree.cli import Commands
    from cctree.study.party import Party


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
    from cctree.study.briefing import brief

    print(brief(_party(args).study))
    print(f"Your key {'and data fit' if args.data else 'fits'} the study. Nothing was sent.")


def run_party(args: argparse.Namespace) -> None:
    from cctree.study.briefing import brief
    from cctree.views.summary import summarise

    party = _party(args)
    _say(brief(party.study))
    outcome = party.run(
        out=args.out,
        overwrite=args.overwrite,
        listen=args.listen,
        wait=args.wait,
        notify=_say,
        progress=show_level,
        interrupt=_interrupt,
    )
    print(summarise(outcome))
    print(f"The results are in {args.out}; open report.html first.")


def _party(args: argparse.Namespace) -> "Party":
    from cctree.study.party import Party

    check = privacy_check_from(args)
    return Party(args.study, args.name, args.data, key=args.key, ignore=args.ignore, check=check)


def _interrupt() -> None:
    """`guarded` turns SIGTERM into an exception. SIGINT would be ignored in a background job."""
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
