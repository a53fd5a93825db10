"""`cctree sample`: a bundled table, or one party's share of it, as a CSV file."""

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING

from cctree.cli.selection import ColumnNames
from cctree.files import new_file
from cctree.samples import SAMPLES, write_sample
from protocols.errors import InputError

if TYPE_CHECKING:
    from cctree.cli import Commands


def register(commands: Commands) -> None:
    """Add the command's parser."""
    parser = commands.add_parser(
        "sample",
        help="write a bundled table to try things on",
        description="Write a bundled UCI table as CSV. Its column `class` is the donors' label: "
        "leave it out of a run with --ignore class.",
    )
    parser.add_argument("name", choices=SAMPLES, metavar="NAME", help=", ".join(SAMPLES))
    parser.add_argument(
        "--part", type=_part, default=(1, 1), metavar="I/N", help="the I-th of N blocks of rows"
    )
    parser.add_argument(
        "--columns",
        nargs="+",
        action=ColumnNames,
        default=[],
        metavar="COLUMN",
        help="only these columns, separated by spaces or commas; `id` numbers the rows",
    )
    parser.add_argument(
        "--id",
        nargs="?",
        const="id",
        metavar="COLUMN",
        help="add a first column that numbers the rows of the whole table (default name: id)",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE")
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    """Write the table."""
    if args.out.suffix.lower() not in (".csv", ".txt", ""):
        raise InputError("A sample is written as CSV; give --out a name that ends in .csv.")
    with new_file(args.out, overwrite=args.overwrite) as scratch:
        write_sample(args.name, scratch, part=args.part, columns=args.columns, id_column=args.id)


def _part(text: str) -> tuple[int, int]:
    match = re.fullmatch("([0-9]{1,9})/([0-9]{1,9})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise argparse.ArgumentTypeError("give I/N with I from 1 to N, such as 1/2")
    return int(match[1]), int(match[2])
