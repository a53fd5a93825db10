"""`cctree schema`: draft a schema from tables, or merge drafts. Nothing leaves the machine."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from cctree.cli import in_flags
from cctree.cli.selection import add_column_options, add_separator
from cctree.files import new_file
from protocols.errors import InputError

if TYPE_CHECKING:
    from cctree.cli import Commands
    from cctree.drafting import Draft

_REVIEW = (
    "Review this draft before you share it: each value that it lists tells your partner that "
    "the value occurs in your data. To hide that, list every possible value, used or not."
)


def register(commands: Commands) -> None:
    """Add the command's parser."""
    parser = commands.add_parser(
        "schema",
        help="draft a schema from a table, or merge drafts",
        description="List the columns and values of your tables, for you to review before you "
        "share them; or merge such drafts into the schema that all parties use. Amounts and dates "
        "are cut at round edges; identifiers, free text and rare values are left out. Works "
        "offline. Options that name a column may be repeated.",
    )
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="a table, or a draft ending in .json"
    )
    parser.add_argument(
        "--partition",
        choices=("horizontal", "vertical"),
        default="horizontal",
        help="whether the files have the same columns (default) or different ones",
    )
    parser.add_argument(
        "--id",
        action="append",
        default=[],
        metavar="COLUMN",
        help="the row ID, which is no attribute",
    )
    add_column_options(parser)
    parser.add_argument(
        "--keep-rare", action="store_true", help="list even the values of fewer than 10 rows"
    )
    add_separator(parser)
    parser.add_argument("--out", type=Path, metavar="FILE", help="write here instead of printing")
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    """Write the schema, and tell the user what was done."""
    if args.out:
        tables = [path for path in args.files if not _is_schema(path)]
        with new_file(args.out, overwrite=args.overwrite, inputs=tables) as scratch:
            text, notes = _settle(args)
            scratch.write_text(text, encoding="utf-8")
    else:
        text, notes = _settle(args)
        print(text, end="", flush=True)
    for note in notes:
        print(in_flags(note), file=sys.stderr)


def _settle(args: argparse.Namespace) -> tuple[str, list[str]]:
    from cctree.drafting import drafting_notes, fold_rare, settle_schema
    from cctree.tables import dump_schema

    drafts, notes = _drafts(args)
    vertical = args.partition == "vertical"
    schema = settle_schema(drafts, vertical=vertical, merge=args.merge, keep=args.keep)
    notes += drafting_notes(drafts, schema, vertical=vertical)
    keep = schema.names if args.keep_rare else args.keep
    schema, rare = fold_rare(drafts, schema, vertical=vertical, keep=keep)
    review = [_REVIEW] if any(draft.rows for draft in drafts) else []
    return dump_schema(schema), [*notes, *rare, *review]


def _drafts(args: argparse.Namespace) -> tuple[list[Draft], list[str]]:
    """One for each file, and what reading the tables had to remark."""
    from cctree.drafting import Draft, check_named
    from cctree.schema import Attribute
    from cctree.spelling import listed, name_key
    from cctree.tables import draft_schema, load_schema, read_table

    bins, aside = dict(args.bins), [*args.ignore, *args.id]
    chosen = {name_key(name): Attribute.binned(name, edges).bins for name, edges in bins.items()}
    wanted = args.columns and set(map(name_key, args.columns))
    drafts, held, notes = [], list[str](), list[str]()
    for path in args.files:
        if _is_schema(path):
            schema = load_schema(path)
            unwanted = [name for name in schema.names if wanted and name_key(name) not in wanted]
            drafts.append(Draft.of_schema(schema, str(path), ignore=[*aside, *unwanted]))
            held += schema.names
            if fixed := [a.name for a in schema if chosen.get(name_key(a.name), a.bins) != a.bins]:
                raise InputError(
                    f"--bins cuts a table's numbers, and cannot change a draft. Draft "
                    f"{listed(fixed)} again from the table, or edit {path}."
                )
        else:
            table = read_table(path, ignore=aside, columns=args.columns, separator=args.separator)
            drafts.append(draft_schema(table, bins))
            held += [*table.names, *table.ignored]
            notes += table.notes
    ids = args.id if any(draft.rows for draft in drafts) else []  # a draft no longer has its ID
    check_named([*ids, *args.ignore, *args.merge, *args.keep, *bins, *(args.columns or ())], held)
    return drafts, notes


def _is_schema(path: Path) -> bool:
    return path.suffix.lower() == ".json"
