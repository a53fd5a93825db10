"""The flags that say how a table is read, and what is done with each column."""

import argparse
import csv
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cctree.joint.selection import Selection

_COLUMN_OPTIONS = {
    "ignore": "leave this column out",
    "merge": "values that look alike in this column, such as Yes and yes, are one category",
    "keep": "every value in this column is its own category, whatever it looks like",
}


def add_selection_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the flags that `selection_from` reads."""
    columns = parser.add_argument_group("the columns")
    columns.add_argument(
        "--schema", type=Path, metavar="FILE", help="from `cctree schema` (default: drafted)"
    )
    add_column_options(columns)
    add_separator(columns)


def selection_from(args: argparse.Namespace, describe: Sequence[str] = ()) -> Selection:
    """What the flags say."""
    from cctree.joint.selection import Selection
    from cctree.tables import load_schema

    return Selection(
        args.schema and load_schema(args.schema),
        ignore=args.ignore,
        columns=args.columns,
        describe=describe,
        bins=dict(args.bins),
        keep=args.keep,
        merge=args.merge,
        separator=args.separator,
    )


def add_column_options(parser: argparse._ActionsContainer) -> None:
    """The options that say what drafting does with a column."""
    parser.add_argument(
        "--columns",
        nargs="+",
        action=ColumnNames,
        metavar="COLUMN",
        help="use only these columns, separated by spaces or commas",
    )
    for name, text in _COLUMN_OPTIONS.items():
        parser.add_argument(f"--{name}", action="append", default=[], metavar="COLUMN", help=text)
    parser.add_argument(
        "--bins",
        action="append",
        default=[],
        type=_bins,
        metavar="COLUMN=EDGES",
        help="cut a column at these edges, as in age=18,40,65 or seen=2024-01-01,2024-07-01",
    )


class ColumnNames(argparse.Action):
    """Collects names that spaces or commas part. One that holds a comma goes in double quotes."""

    def __call__(self, _: Any, args: argparse.Namespace, texts: Any, flag: Any = None) -> None:
        rows = csv.reader(text.replace("\n", " ").replace("\r", " ") for text in texts)
        names = [name.strip() for row in rows for name in row if name.strip()]
        setattr(args, self.dest, [*(getattr(args, self.dest) or ()), *names])


def add_separator(parser: argparse._ActionsContainer) -> None:
    """The option of every command that reads a text table."""
    parser.add_argument(
        "--separator",
        metavar="CHAR",
        help="what parts the cells of a text table, if it is in doubt",
    )


def _bins(text: str) -> tuple[str, list[str]]:
    name, _, edges = text.rpartition("=")
    if not (name and edges):
        raise argparse.ArgumentTypeError("give a column and its edges, as in age=18,40,65")
    return name, edges.split(",")
