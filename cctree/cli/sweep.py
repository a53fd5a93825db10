"""`cctree sweep`: try thresholds on one's own table before agreeing on them."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cctree.files import new_file
from cctree.spelling import listed
from protocols.errors import InputError

if TYPE_CHECKING:
    from cctree.cli import Commands


def register(commands: "Commands") -> None:
    parser = commands.add_parser(
        "sweep",
        help="compare thresholds on your own table",
        description="Cluster one table at many thresholds, offline. Prints and plots the number "
        "of clusters, their homogeneity, and an estimate of what a joint run would cost.",
    )
    add = parser.add_argument
    add("data", type=Path, metavar="DATA")
    add("--out", type=Path, default="sweep.png", metavar="FILE", help="default: %(default)s")
    several: dict[str, Any] = {"nargs": "+", "action": "extend"}
    add(
        "--min-size", type=int, metavar="N", help="default: round numbers that suit DATA", **several
    )
    add("--purity", type=float, metavar="E", help="default: 0.1 0.3 0.5 0.8", **several)
    add("--id", metavar="COLUMN", help="a column that names the rows")
    add("--ignore", action="append", default=[], metavar="COLUMN", help="a column to leave out")
    add("--schema", type=Path, metavar="FILE", help="default: drafted from DATA")
    add("--max-rows", type=int, metavar="N", help="the joint run's bound on the rows")
    add("--overwrite", action="store_true", help="replace an existing --out")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from cctree.joint.sweep import sweep
    from cctree.tables import draft_schema, encode, load_schema, read_table, settle_schema
    from cctree.views.canvas import require_picture
    from cctree.views.tradeoffs import plot, tabulate

    require_picture(args.out)
    with new_file(args.out, overwrite=args.overwrite) as scratch:
        schema = load_schema(args.schema) if args.schema else None
        table = read_table(args.data, schema=schema, id_column=args.id, ignore=args.ignore)
        if len(table.ignored) < len(set(args.ignore)):
            absent = listed(name for name in args.ignore if name not in table.ignored)
            raise InputError(f"--ignore names {absent}, but {table.origin} has no such column.")
        schema = schema or settle_schema([draft_schema(table)])
        points = sweep(schema, encode(table, schema), args.min_size, args.purity, args.max_rows)
        plot(points).savefig(scratch)
    print(f"{tabulate(points)}\nPlot: {args.out}")
