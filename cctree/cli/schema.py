"""`cctree schema`: draft a schema from tables, or merge drafts. Nothing leaves the machine."""

import argparse
import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from cctree.files import new_file
from protocols.errors import InputError

if TYPE_CHECKING:
    from cctree.cli import Commands

_COLUMN_OPTIONS = {
    "ignore": "leave this column out",
    "merge": "values that look alike in this column, such as Yes and yes, are one category",
    "keep": "every value in this column is its own category, whatever it looks like",
}


def register(commands: "Commands") -> None:
    parser = commands.add_parser(
        "schema",
        help="draft a schema from a table, or merge drafts",
        description="List the columns and values of your tables, for you to review before you "
        "share them; or merge such drafts into the schema that all parties use. Works offline. "
        "Options that name a column may be repeated.",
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
    parser.add_argument("--id", metavar="COLUMN", help="the row ID, which is no attribute")
    for name, text in _COLUMN_OPTIONS.items():
        parser.add_argument(f"--{name}", action="append", default=[], metavar="COLUMN", help=text)
    parser.add_argument(
        "--bins",
        action="append",
        default=[],
        type=_bins,
        metavar="COLUMN=EDGES",
        help="cut a numeric column at public edges, as in age=18,40,65",
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="write here instead of printing")
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    if args.out:
        tables = [path for path in args.files if path.suffix.lower() != ".json"]
        with new_file(args.out, overwrite=args.overwrite, inputs=tables) as scratch:
            text, warning = _draft(args)
            scratch.write_text(text, encoding="utf-8")
    else:
        text, warning = _draft(args)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # like a file, whatever the locale
        print(text, end="", flush=True)
    print(warning, end="", file=sys.stderr)


def _draft(args: argparse.Namespace) -> tuple[str, str]:
    from cctree.spelling import listed, name_key
    from cctree.tables import Draft, draft_schema, dump_schema, read_table, settle_schema
    from cctree.tables.review import disclosure_warning, overlap_notes
    from cctree.tables.schemafile import load_schema

    schemas = {path: load_schema(path) for path in args.files if path.suffix.lower() == ".json"}
    bins = dict(args.bins) | {a.name: a for schema in schemas.values() for a in schema if a.bins}
    drafts, held = [], list[str]()
    for path in args.files:
        if path in schemas:
            aside = args.ignore if args.id is None else [*args.ignore, args.id]
            drafts.append(Draft.of_schema(schemas[path], str(path), ignore=aside))
            held += schemas[path].names
        else:
            table = read_table(path, id_column=args.id, ignore=args.ignore)
            drafts.append(draft_schema(table, bins))
            held += [*table.names, *table.ignored]
    known = set(map(name_key, held))
    named = [*args.ignore, *args.merge, *args.keep, *bins]
    if unknown := [name for name in named if name_key(name) not in known]:
        choices = listed(dict.fromkeys(held), 20)
        raise InputError(f"No file has a column {listed(unknown)}. Choose from {choices}.")
    vertical = args.partition == "vertical"
    schema = settle_schema(drafts, vertical=vertical, merge=args.merge, keep=args.keep)
    edges = {name_key(attribute.name): attribute.bins for attribute in schema}
    if unbinned := [n for n, given in args.bins if edges.get(name_key(n), given) != given]:
        raise InputError(
            f"--bins cuts a table's numbers, and cannot change a draft. Draft {listed(unbinned)} "
            "again from the table."
        )
    notes = overlap_notes([draft.names for draft in drafts]) if vertical else ()
    warning = "".join(f"{note}\n" for note in notes) + disclosure_warning(drafts, schema)
    return dump_schema(schema), warning


def _bins(text: str) -> tuple[str, tuple[float, ...]]:
    name, _, edges = text.rpartition("=")
    try:
        if name:
            return name, tuple(map(float, edges.split(",")))
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("give a column and its edges, as in age=18,40,65")
