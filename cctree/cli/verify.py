"""`cctree verify`: check the signed record of a run, offline."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cctree.cli import Commands


def register(commands: Commands) -> None:
    """Add the command's parser."""
    parser = commands.add_parser(
        "verify",
        help="check the signed record of a study's run, offline",
        description="Check that every party of STUDY signed the record.json in DIR, and that the "
        "record, the tree and the study are unchanged. It needs no key and no data.",
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help="the results of `cctree party`")
    parser.add_argument("study", type=Path, metavar="STUDY", help="the agreed study file")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    """Print what was signed, or fail naming what was changed."""
    from cctree.study.file import load_study
    from cctree.study.record import summarise_record, verify

    print(summarise_record(verify(args.folder, load_study(args.study))))
