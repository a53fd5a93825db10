"""`cctree show`: a saved tree as text, a graph, a figure or a page."""

import argparse
import sys
import warnings
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cctree.files import new_file
from protocols.errors import InputError

if TYPE_CHECKING:
    from cctree.cli import Commands
    from cctree.tree.tree import Tree

_FORMATS = ("txt", "dot", "html", "png", "svg", "pdf")


def register(commands: Commands) -> None:
    """Add the command."""
    parser = commands.add_parser(
        "show",
        help="print or draw a saved tree",
        description="Show a tree as text, Graphviz source, a page or a figure. Each is fit to pass "
        "on: no count under min_size can be read from it, unless you add --small or --empty.",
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
    parser.add_argument("--small", action="store_true", help="also show sizes under min_size")
    parser.add_argument("--empty", action="store_true", help="as --small, with empty clusters")
    parser.add_argument("--title", default="", help="for a page: which data these are")
    parser.add_argument("--overwrite", action="store_true", help="replace an existing --out")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    """Print the view, or write it to --out."""
    from cctree.tree.tree import Tree
    from cctree.views.graphviz import render_graphviz
    from cctree.views.report import render_tree_page
    from cctree.views.text import render_text

    kind = _format(args)
    extent = {name: getattr(args, name) for name in ("depth", "limit", "small", "empty")}
    if kind == "html" and any(
        value is not None and value is not False for value in extent.values()
    ):
        raise InputError(
            "A page holds the whole tree, and no size under min_size. "
            "Leave out --depth, --limit, --small and --empty."
        )
    if args.title and kind != "html":
        raise InputError("Only a page takes --title. Leave it out, or add --out tree.html.")
    tree = Tree.load(args.tree)
    if kind == "txt":
        _emit(render_text(tree, **extent), args)
    elif kind == "dot":
        _emit(render_graphviz(tree, **extent), args)
    elif kind == "html":
        _emit(render_tree_page(_with_profiles(tree, args.tree), args.title), args)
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


def _with_profiles(tree: Tree, folder: Path) -> Tree:
    """A run's folder may have them beside the tree."""
    from cctree.views.results import PROFILES

    if not tree.grouping or not (path := folder / PROFILES).exists():
        return tree
    import pandas as pd

    try:
        shares = pd.read_csv(path, usecols=["share"], dtype=float).to_numpy()
        profiles = shares.reshape(tree.cluster_count, tree.schema.columns)
        if ((profiles >= 0) & (profiles <= 1)).all():
            return replace(tree, grouping=replace(tree.grouping, profiles=profiles))
    except ValueError:
        pass
    raise InputError(f"{path} is not as the run wrote it. For no charts, name tree.json instead.")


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
