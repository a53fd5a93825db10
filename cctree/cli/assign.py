"""`cctree assign`: the cluster of each row of a table, from a finished tree."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from cctree.cli import in_flags
from cctree.cli.selection import add_separator
from cctree.files import new_file
from protocols.errors import InputError

if TYPE_CHECKING:
    from cctree.cli import Commands
    from cctree.joint.outcome import Labels


def register(commands: Commands) -> None:
    """Add the command's parser."""
    parser = commands.add_parser(
        "assign",
        help="print the cluster of each row, as CSV",
        description="Print the cluster of each row of DATA as CSV, in the order of its rows. "
        "DATA needs the columns that the tree splits on; no others are read.",
    )
    parser.add_argument("tree", type=Path, metavar="TREE", help="a tree.json, or its folder")
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--id", metavar="COLUMN", help="name rows by this column, not by number")
    parser.add_argument(
        "--ignore",
        action="append",
        default=[],
        metavar="COLUMN",
        help="in a .data file, the number of a column that is not in the schema; may be repeated",
    )
    parser.add_argument(
        "--unseen",
        choices=("refuse", "mark"),
        default="refuse",
        help="on a value outside the schema, stop (default), or go on and leave the cluster "
        "empty if the row's path has no branch for that value",
    )
    add_separator(parser)
    parser.add_argument("--out", type=Path, metavar="FILE", help="write a CSV file instead")
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    """Write or print the labels."""
    from cctree.tables import write_labels

    if args.out:
        if args.out.suffix.lower() not in (".csv", ".txt", ""):
            raise InputError("Labels are written as CSV; give --out a name that ends in .csv.")
        inputs = [args.data, args.tree]
        with new_file(args.out, overwrite=args.overwrite, inputs=inputs, private=True) as scratch:
            write_labels(scratch, _labels(args), args.id)
    else:
        write_labels(sys.stdout, _labels(args), args.id)


def _labels(args: argparse.Namespace) -> Labels:
    import numpy as np
    import pyarrow as pa

    from cctree.joint.outcome import Labels
    from cctree.spelling import listed
    from cctree.tables import encoder, held_attributes, read_table
    from cctree.tables.codes import UnlistedValueError
    from cctree.tree.tree import Tree

    tree = Tree.load(args.tree)
    table = read_table(
        args.data,
        schema=tree.schema,
        id_column=args.id,
        ignore=args.ignore,
        columns=[tree.schema.names[attribute] for attribute in tree.used],
        separator=args.separator,
    )
    for note in table.notes:
        print(in_flags(note), file=sys.stderr)
    held = held_attributes(table.names, tree.schema)
    if held and (missing := [tree.schema.names[j] for j in tree.used if j not in held]):
        raise InputError(
            f"{table.origin} lacks {listed(missing)}, which the tree tests. Correct the header or, "
            "if a partner holds that, label the rows together with `cctree party --assign`."
        )
    encode = encoder(table, tree.schema, tree.used, unseen=args.unseen, lenient=True)
    clusters, ids = [], []
    for piece in table.pieces():
        try:
            clusters.append(tree.assign(encode(piece)))
        except UnlistedValueError as error:
            raise InputError(f"{error} To go on regardless, add --unseen mark.") from None
        ids.append(piece.ids)
    labels = Labels(np.concatenate(clusters), None if args.id is None else pa.concat_arrays(ids))
    if unplaced := np.count_nonzero(labels.clusters < 0):
        print(
            f"{unplaced:,} of {len(table):,} rows have no cluster: "
            "their paths need a value outside the schema.",
            file=sys.stderr,
        )
    return labels
