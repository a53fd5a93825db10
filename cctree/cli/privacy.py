"""`cctree privacy`, and the flags of the same check in a joint run."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from protocols.errors import InputError

if TYPE_CHECKING:
    from cctree.cli import Commands
    from cctree.composition.privacy import PrivacyCheck

EXCEEDED = 3  # the exit status when the tree should not be published


def register(commands: Commands) -> None:
    """Add the command."""
    parser = commands.add_parser(
        "privacy",
        help="estimate what publishing a tree's structure gives away",
        description="Estimate how far a tree's structure helps an adversary to guess a sensitive "
        f"column of its table. The exit status is {EXCEEDED} if the limit is exceeded.",
    )
    parser.add_argument("tree", type=Path, metavar="TREE", help="your own tree.json")
    parser.add_argument("data", type=Path, metavar="DATA", help="the table that it was grown on")
    parser.add_argument("--separator", metavar="CHAR", help="what separates the cells of DATA")
    add_privacy_arguments(parser)
    parser.set_defaults(run=run)


def add_privacy_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the flags that `privacy_check_from` reads."""
    group = parser.add_argument_group("privacy check, for protocol compose")
    group.add_argument(
        "--sensitive",
        action="append",
        metavar="COLUMN",
        help="a column that the published structure must not give away; repeatable",
    )
    group.add_argument(
        "--public",
        action="append",
        metavar="COLUMN",
        help="a column that the adversary knows; repeatable (default: all other attributes)",
    )
    group.add_argument(
        "--privacy-samples",
        type=int,
        metavar="T",
        help="rows whose sensitive value the adversary has already (default: 20)",
    )
    group.add_argument(
        "--privacy-limit",
        type=float,
        metavar="P",
        help="withdraw if the adversary's error may fall by more than this (default: 0.05)",
    )


def privacy_check_from(args: argparse.Namespace) -> PrivacyCheck | None:
    """None if no flag of the check was given."""
    flags = {
        "sensitive": args.sensitive and tuple(args.sensitive),
        "public": args.public and tuple(args.public),
        "samples": args.privacy_samples,
        "limit": args.privacy_limit,
    }
    if not (given := {name: value for name, value in flags.items() if value is not None}):
        return None
    from cctree.composition.privacy import PrivacyCheck

    return PrivacyCheck(**{"sensitive": (), **given})


def run(args: argparse.Namespace) -> int:
    """Print each sensitive column's leak, and whether to publish."""
    if not (check := privacy_check_from(args)):
        raise InputError("Name the column to protect with --sensitive.")
    from cctree.composition.files import load_for_check
    from cctree.composition.privacy import estimate_leaks

    leaks = estimate_leaks(*load_for_check(args.tree, args.data, check, args.separator), check)
    print(*leaks, sep="\n")
    if any(leak.exceeds(check.limit) for leak in leaks):
        print(f"Withdraw: the gain may exceed the limit of {check.limit:g}.")
        return EXCEEDED
    print(f"Publish: the gain is within the limit of {check.limit:g}.")
    return 0
