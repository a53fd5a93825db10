"""`cctree show`: a saved tree as text, a graph, a figure or a page."""

import argparse
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from cctree.files import new_file
from protocols.errors import InputError

if TYPE_CHECKING:
    from cctree.cli import Commands

_FORMATS = ("txt", "dot", "html", "png", "svg", "pdf")


def register(commands: "Commands") -> None:
    parser = commands.add_parser(
        "show",
        help="print or draw a saved tree",
        description="Show a tree as text, Graphviz source, a page or a figure.",
    )
    parser.add_argument("tree", type=Path, metavar="TREE", help="a tree.json, or a run's folder")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write here instead of printing")
    parser.add_argument(
        "--format", choices=_FORMATS, help="default: the ending of --out, or else txt"
    )
    parser.add_argument("--depth", type=int, metavar="N", help="show at most N splits of each path")
    parser.add_argument(
        "--limit", type=int, metavar="N", help="show at most N branches, the largest first"
    )
    parser.add_argument("--empty", action="store_true", help="also show clusters with no rows")
    parser.add_argument("--overwrite", action="store_true", help="replace an existing --out")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from cctree.tree.file import load_tree
    from cctree.views.graphviz import render_graphviz
    from cctree.views.report import render_tree_page
    from cctree.views.text import render_text

    kind, extent = _format(args), {"depth": args.depth, "limit": args.limit, "empty": args.empty}
    if kind == "html" and (args.empty or (args.depth, args.limit) != (None, None)):
        raise InputError("A page holds the whole tree; leave out --depth, --limit and --empty.")
    tree = load_tree(args.tree)
    if kind == "txt":
        _emit(render_text(tree, **extent), args)
    elif kind == "dot":
        _emit(render_graphviz(tree, **extent), args)
    elif kind == "html":
        _emit(render_tree_page(tree), args)
    elif args.out is None:
        raise InputError(f"A figure needs a file; add --out tree.{kind}.")
    else:
        from cctree.views.figure import draw_tree

        with (
            new_file(args.out, overwrite=args.overwrite) as scratch,
            warnings.catch_warnings(record=True) as caught,
        ):
            draw_tree(tree, **extent).savefig(scratch, format=kind)
        if any("missing from font" in str(warning.message) for warning in caught):
            print("No font has some of these characters; try --format html.", file=sys.stderr)


def _format(args: argparse.Namespace) -> str:
    kind = args.format or (args.out.suffix[1:].lower() if args.out else "txt")
    if kind not in _FORMATS:
        raise InputError(
            f"The name {args.out} gives no format. "
            f"End it in one of {', '.join(_FORMATS)}, or add --format."
        )
    return kind


def _emit(text: str, args: argparse.Namespace) -> None:
    if args.out is None:
        print(text)
        return
    with new_file(args.out, overwrite=args.overwrite) as scratch:
        scratch.write_text(f"{text}\n", encoding="utf-8")
