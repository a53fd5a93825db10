"""`cctree fit`: cluster files that one user holds."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cctree.cli import in_flags
from cctree.cli.method import add_method_arguments, method_from
from cctree.cli.privacy import add_privacy_arguments, privacy_check_from
from cctree.cli.selection import add_selection_arguments, selection_from

if TYPE_CHECKING:
    from cctree.cli import Commands

_MANY = 10  # local: clusters


def register(commands: Commands) -> None:
    """Add the command's parser."""
    parser = commands.add_parser(
        "fit",
        help="cluster one file, or several by the real protocol on this machine",
        description="Cluster one file directly. With several, start a process for each, which "
        "loads only its own rows, and run the real protocol between them.",
    )
    parser.add_argument("data", type=Path, nargs="+", metavar="DATA", help="one table a party")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the results")
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results in --out")
    add_selection_arguments(parser)
    parser.add_argument(
        "--max-rows",
        type=int,
        metavar="N",
        help="the public bound on the joint rows (default: the next power of two, less 1)",
    )
    parser.add_argument(
        "--helpers",
        type=int,
        default=0,
        metavar="N",
        help="parties without data that help to compute (default: 0)",
    )
    add_method_arguments(parser)
    add_privacy_arguments(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    """Say what will be done, do it, and save the results."""
    from cctree.joint.fitting import fit
    from cctree.views.results import ResultsFolder
    from cctree.views.summary import summarise
    from cctree.views.wording import visible

    method = method_from(args, len(args.data))
    folder = ResultsFolder(args.out, overwrite=args.overwrite, inputs=args.data)
    folder.check_room()
    told = set()

    def notify(message: str) -> None:
        told.add(message := in_flags(message))
        print(visible(message), flush=True)

    outcome = fit(
        args.data,
        method,
        selection_from(args, args.describe),
        id_columns=args.id,
        max_rows=args.max_rows,
        check=privacy_check_from(args),
        helpers=args.helpers,
        notify=notify,
    )
    outcome = replace(outcome, notes=tuple(map(in_flags, outcome.notes)))
    folder.save(outcome)
    print(summarise(replace(outcome, notes=tuple(n for n in outcome.notes if n not in told))))
    if args.protocol == "oblivious" and not args.clusters and outcome.tree.cluster_count > _MANY:
        print("For a few large segments instead, give --clusters K.")
    print(f"The results are in {args.out}; open report.html first.")
