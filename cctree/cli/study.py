"""`cctree study`: write the file that all parties agree on."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cctree.cli import in_flags
from cctree.cli.method import add_method_arguments, method_from
from cctree.files import new_file
from protocols.errors import InputError

if TYPE_CHECKING:
    from cctree.cli import Commands
    from cctree.joint.method import Method
    from cctree.schema import Schema
    from protocols.network.contact import Contact


def register(commands: Commands) -> None:
    """Add the command's parser."""
    parser = commands.add_parser(
        "study",
        help="write the public file that the parties of a real run agree on",
        description="Write a study: the schema, the method and the parties. It reads no data.",
    )
    contact = ("NAME", "HOST:PORT CERTIFICATE")
    parser.add_argument(
        "--schema", type=Path, required=True, metavar="FILE", help="from `cctree schema`"
    )
    parser.add_argument(
        "--party",
        nargs="+",
        action="append",
        required=True,
        metavar=contact,
        help="a party with data, as NAME HOST:PORT CERTIFICATE; repeat it. One that only dials, as "
        "the second of two does, is just NAME CERTIFICATE",
    )
    parser.add_argument(
        "--helper",
        nargs="+",
        action="append",
        default=[],
        metavar=contact,
        help="a party without data that helps to compute, given in the same way",
    )
    parser.add_argument(
        "--compute",
        nargs=2,
        default=[],
        metavar="NAME",
        help="with three or more parties: the two that compute for all, and must not collude "
        "(default: the first two; five or more parties must say)",
    )
    parser.add_argument(
        "--exact",
        action="store_true",
        help="add no noise, and trust every party to bring its real rows; give this or --epsilon",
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
        help="vertical: a schema file that lists this party's columns; give it for each party",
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
    """Write the study, and show its briefing."""
    from cctree.joint.forecast import forecast
    from cctree.joint.plan import Plan
    from cctree.joint.run import unprofiled_notes
    from cctree.study.briefing import Briefing
    from cctree.study.file import dump_study
    from cctree.study.study import Study, computing_pair, require_chosen_trust
    from cctree.tables import load_schema
    from protocols.network.identity import fingerprint

    _require_privacy_choice(args)
    contacts = tuple(map(_contact, args.party + args.helper))
    names = tuple(contact.name for contact in contacts)
    schema, method = load_schema(args.schema).describing(args.describe), _method(args, names)
    if args.holds and not method.vertical:
        raise InputError("--holds is for vertical data; add --partition vertical.")
    owners = _owners(schema, names[: len(args.party)], args.holds) if method.vertical else ()
    pair = computing_pair(args.compute, names, "--compute")
    plan = Plan(schema, method, args.max_rows, names, owners, len(args.helper), pair)
    require_chosen_trust(plan, bool(pair))
    study = Study(plan, contacts)
    if args.silence_limit is not None:
        study = replace(study, silence_limit=args.silence_limit)
    briefing = Briefing(study, cost=in_flags(str(forecast(plan)))).text()
    with new_file(args.out, overwrite=args.overwrite, inputs=[args.schema]) as scratch:
        scratch.write_text(dump_study(study), encoding="utf-8")
    print(briefing)
    for note in unprofiled_notes(plan):
        print(f"Note: {in_flags(note)}")
    for contact in contacts:
        print(f"Certificate of {contact.name}: {fingerprint(contact.certificate)}")
    print(f"Send {args.out} to every party, and compare the study's fingerprint by telephone.")


def _require_privacy_choice(args: argparse.Namespace) -> None:
    if args.exact and args.epsilon is not None:
        raise InputError("An exact study has no noise. Give --exact or --epsilon, not both.")
    if not args.exact and args.epsilon is None:
        raise InputError(
            "Choose --epsilon E (with --clusters K), which adds noise that protects each person "
            "whatever rows a partner brings. Or choose --exact, which adds none, so that a "
            "partner who brings invented rows can read your records."
        )


def _contact(words: list[str]) -> Contact:
    from protocols.network.contact import Address, Contact
    from protocols.network.identity import load_certificate

    match words:
        case [name, certificate] if ":" not in certificate or Path(certificate).exists():
            return Contact(name, None, load_certificate(Path(certificate)))
        case [name, address, certificate]:
            return Contact(name, Address.parse(address), load_certificate(Path(certificate)))
    raise InputError(
        f"Give a party as NAME HOST:PORT CERTIFICATE, or NAME CERTIFICATE, not {' '.join(words)!r}."
    )


def _method(args: argparse.Namespace, names: tuple[str, ...]) -> Method:
    """Labels go to nobody who is not named."""
    from cctree.study.study import party_indices

    if len(args.id) > 1:
        raise InputError(
            "Give --id once. A party whose column has another name says so to `cctree party`."
        )
    method = method_from(args)
    if method.vertical and bool(method.label_receivers) != bool(args.labels_to):
        raise InputError("To reveal labels, give both --reveal labels and --labels-to NAME.")
    return replace(method, label_receivers=party_indices(args.labels_to, names, "--labels-to"))


def _owners(schema: Schema, names: tuple[str, ...], holds: list[list[str]]) -> tuple[int, ...]:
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
