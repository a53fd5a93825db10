"""`cctree study`: write the file that all parties agree on."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cctree.cli.method import add_method_arguments, method_from
from cctree.files import new_file
from protocols.errors import InputError

if TYPE_CHECKING:
    from cctree.cli import Commands
    from cctree.joint.method import Method
    from cctree.schema import Schema


def register(commands: "Commands") -> None:
    parser = commands.add_parser(
        "study",
        help="write the public file that the parties of a real run agree on",
        description="Write a study: the schema, the method and the parties. It reads no data.",
    )
    contact = ("NAME", "HOST:PORT", "CERTIFICATE")
    parser.add_argument(
        "--schema", type=Path, required=True, metavar="FILE", help="from `cctree schema`"
    )
    parser.add_argument(
        "--party",
        nargs=3,
        action="append",
        required=True,
        metavar=contact,
        help="a party with data; repeat it. Later parties dial earlier ones",
    )
    parser.add_argument(
        "--helper",
        nargs=3,
        action="append",
        default=[],
        metavar=contact,
        help="a party without data that helps to compute; it must collude with nobody",
    )
    parser.add_argument(
        "--max-rows",
        type=int,
        required=True,
        metavar="N",
        help="a public bound on the rows of the joint table: a round number, not the true count",
    )
    parser.add_argument(
        "--holds",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "DRAFT"),
        help="vertical: a schema file that lists this party's columns; give it for both parties",
    )
    parser.add_argument(
        "--labels-to",
        action="append",
        default=[],
        metavar="NAME",
        help="vertical: a party that --reveal labels tells each row's cluster; repeatable",
    )
    parser.add_argument(
        "--silence-limit",
        type=float,
        metavar="SECONDS",
        help="how long a party may give no sign of life (default: 60)",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the study file")
    parser.add_argument("--overwrite", action="store_true", help="replace an existing --out")
    add_method_arguments(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from cctree.joint.plan import Plan
    from cctree.study.briefing import brief
    from cctree.study.file import dump_study
    from cctree.study.study import Study
    from cctree.tables import load_schema
    from protocols.network.contact import Address, Contact
    from protocols.network.identity import fingerprint, load_certificate

    contacts = tuple(
        Contact(name, Address.parse(address), load_certificate(Path(certificate)))
        for name, address, certificate in args.party + args.helper
    )
    names = tuple(contact.name for contact in contacts)
    schema, method = load_schema(args.schema), _method(args, names)
    if args.holds and not method.vertical:
        raise InputError("--holds is for vertical data; add --partition vertical.")
    owners = _owners(schema, names[:2], args.holds) if method.vertical else ()
    study = Study(Plan(schema, method, args.max_rows, names, owners, len(args.helper)), contacts)
    if args.silence_limit is not None:
        study = replace(study, silence_limit=args.silence_limit)
    with new_file(args.out, overwrite=args.overwrite) as scratch:
        scratch.write_text(dump_study(study), encoding="utf-8")
    print(brief(study))
    for contact in contacts:
        print(f"Certificate of {contact.name}: {fingerprint(contact.certificate)}")
    print(f"Send {args.out} to every party, and compare the study's fingerprint by telephone.")


def _method(args: argparse.Namespace, names: tuple[str, ...]) -> "Method":
    """Labels go to nobody who is not named."""
    from cctree.study.study import party_indices

    method = method_from(args)
    if method.vertical and bool(method.label_receivers) != bool(args.labels_to):
        raise InputError("To reveal labels, give both --reveal labels and --labels-to NAME.")
    return replace(method, label_receivers=party_indices(args.labels_to, names, "--labels-to"))


def _owners(schema: "Schema", names: tuple[str, ...], holds: list[list[str]]) -> tuple[int, ...]:
    from cctree.joint.plan import owners_of
    from cctree.spelling import listed
    from cctree.tables import held_attributes, load_schema

    if sorted(name for name, _ in holds) != sorted(names):
        raise InputError(
            f"Say which columns each party has: give --holds NAME DRAFT once for each of "
            f"{listed(names)}."
        )
    drafts = {name: load_schema(draft) for name, draft in holds}
    return owners_of(schema, [held_attributes(drafts[name].names, schema) for name in names])
