"""`cctree compose`: merge terms and trees that were exchanged by hand."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from protocols.errors import InputError

if TYPE_CHECKING:
    from cctree.cli import Commands


def register(commands: Commands) -> None:
    """Add the command."""
    parser = commands.add_parser(
        "compose",
        help="merge term files and trees into one tree, offline",
        description="Compose CCTrees into one that refines them all. With one tree and --term, "
        "print the term to send to others: it holds no sizes and no leaf marks.",
    )
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a term or a tree.json")
    parser.add_argument("--schema", type=Path, help="the agreed schema (default: the first tree's)")
    parser.add_argument("--out", type=Path, metavar="TREE", help="write the composed tree here")
    parser.add_argument("--overwrite", action="store_true", help="replace --out if it exists")
    parser.add_argument("--term", action="store_true", help="print the composed tree's term")
    parser.add_argument("--derivation", action="store_true", help="print each rule as it applies")
    parser.add_argument("--ascii", action="store_true", help="print terms in ASCII")
    parser.add_argument(
        "--any-term",
        action="store_true",
        help="also take a term that is not a CCTree, such as a sum of several",
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    """Compose the files, and write or print what was asked for."""
    if not (args.out or args.term or args.derivation):
        raise InputError("Say what to make: --out TREE, --term or --derivation.")
    from contextlib import nullcontext

    from cctree.algebra import term_of
    from cctree.algebra.notation import ASCII, PAPER
    from cctree.composition.files import derive, load_inputs
    from cctree.composition.merge import compose_trees
    from cctree.files import new_file
    from cctree.tables.schemafile import load_schema
    from cctree.tree.file import dump_tree

    notation = ASCII if args.ascii else PAPER
    with new_file(args.out, overwrite=args.overwrite) if args.out else nullcontext() as scratch:
        schema = load_schema(args.schema) if args.schema else None
        trees, derivations = load_inputs(args.files, schema, any_term=args.any_term)
        composed = compose_trees(trees)
        lines = []
        if args.derivation:
            if len(trees) > 1 or not derivations:
                derivations.append(derive(trees))
            lines += [line for derivation in derivations for line in derivation.lines(notation)]
        if args.term:
            lines.append(term_of(composed).write(notation))
        if scratch:
            scratch.write_text(dump_tree(composed), encoding="utf-8")
    print("\n".join(lines) or f"Wrote {composed.cluster_count:,} clusters to {args.out}.")
