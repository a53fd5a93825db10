"""`cctree sweep`: try settings on one's own table before agreeing on them."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cctree.cli import in_flags
from cctree.cli.method import cluster_count
from cctree.cli.selection import add_selection_arguments, selection_from
from cctree.files import new_file
from protocols.errors import InputError

if TYPE_CHECKING:
    from cctree.cli import Commands


def register(commands: Commands) -> None:
    """Add the command's parser."""
    parser = commands.add_parser(
        "sweep",
        help="compare numbers of clusters, or thresholds, on your own table",
        description="Cluster one table in many ways, offline. Prints and plots how good the "
        "clusters are, and an estimate of what a joint run would cost.",
    )
    add = parser.add_argument
    add("data", type=Path, metavar="DATA")
    add("--out", type=Path, default="sweep.png", metavar="FILE", help="default: %(default)s")
    add(
        "--clusters",
        type=cluster_count,
        nargs="*",
        action="extend",
        metavar="K",
        help="compare these numbers of clusters (with none: 2 to 12), not the papers' trees",
    )
    several: dict[str, Any] = {"nargs": "+", "action": "extend"}
    sizes = "default: round numbers that suit DATA; with --clusters, one number (default: 20)"
    add("--min-size", type=int, metavar="N", help=sizes, **several)
    add("--purity", type=float, metavar="E", help="default: 0.1 0.3 0.5 0.8", **several)
    add("--id", metavar="COLUMN", help="a column that names the rows")
    add_selection_arguments(parser)
    add("--max-rows", type=int, metavar="N", help="the joint run's bound on the rows")
    add("--overwrite", action="store_true", help="replace an existing --out")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    """Print a table and write a plot."""
    from cctree.criterion import Thresholds
    from cctree.joint.sweep import sweep
    from cctree.joint.sweep_clusters import sweep_clusters
    from cctree.tables import encode
    from cctree.views import tradeoffs
    from cctree.views.canvas import require_picture

    require_picture(args.out)
    min_size, *more = args.min_size or [Thresholds.min_size]
    if args.clusters is not None and (more or args.purity):
        raise InputError("With --clusters, give at most one --min-size, and no --purity.")
    with new_file(args.out, overwrite=args.overwrite) as scratch:
        selection = selection_from(args)
        table, survey = selection.read(args.data, args.id)
        schema, notes = selection.settle([survey], vertical=False)
        print("".join(f"Note: {in_flags(note)}\n" for note in notes), end="", file=sys.stderr)
        codes = encode(table, schema)
        if args.clusters is None:
            points = sweep(schema, codes, args.min_size, args.purity, args.max_rows)
            text, figure = tradeoffs.tabulate(points), tradeoffs.plot(points)
        else:
            choices = sweep_clusters(schema, codes, args.clusters, min_size, args.max_rows)
            text, figure = tradeoffs.tabulate_choices(choices), tradeoffs.plot_choices(choices)
        figure.savefig(scratch)
    print(f"{text}\nPlot: {args.out}")
