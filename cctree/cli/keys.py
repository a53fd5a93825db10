"""`cctree keys`: a party's private key, and the certificate that its partners pin."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from cctree.files import new_file
from protocols.errors import InputError

if TYPE_CHECKING:
    from cctree.cli import Commands


def register(commands: Commands) -> None:
    """Add the command's parser."""
    parser = commands.add_parser(
        "keys",
        help="make your key and certificate for joint studies",
        description="Write NAME.key, which stays with you, and NAME.crt, which you send to "
        "whoever writes the study.",
    )
    parser.add_argument("name", metavar="NAME", help="your party's name in the study")
    parser.add_argument(
        "--out", type=Path, default=Path(), metavar="DIR", help="default: the current folder"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace an existing key")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    """Write the two files, both or neither."""
    import ssl

    from protocols.network.identity import create_identity, fingerprint

    if not args.name.strip() or "/" in args.name or not args.name.isprintable():
        raise InputError(f"{args.name!r} cannot name a file. Give a plain name, such as hospital.")
    key_file, certificate_file = (args.out / f"{args.name}.{end}" for end in ("key", "crt"))
    with (
        new_file(key_file, overwrite=args.overwrite) as new_key,
        new_file(certificate_file, overwrite=args.overwrite) as new_certificate,
    ):
        certificate = create_identity(new_key).certificate
        new_certificate.write_text(ssl.DER_cert_to_PEM_cert(certificate), encoding="ascii")
    print(f"Keep {key_file} to yourself. Send {certificate_file} to whoever writes the study.")
    print(f"Its fingerprint is {fingerprint(certificate)}.")
