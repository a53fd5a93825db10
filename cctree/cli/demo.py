"""`cctree demo`: from nothing to a report, by the real protocol on a bundled table."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from cctree.cli.method import cluster_count
from cctree.samples import LABEL, SAMPLES, ignored_columns, sample_path
from protocols.errors import Error

if TYPE_CHECKING:
    from cctree.cli import Commands

_PARTIES = ("alice", "bob")


def register(commands: Commands) -> None:
    """Add the command's parser."""
    parser = commands.add_parser(
        "demo",
        help="run two parties on a bundled table, and write a report",
        description="Deal a bundled table's rows to two processes, which find their joint segments "
        "by the default protocol. Check them against the whole table's, and write a report.",
    )
    parser.add_argument(
        "name",
        nargs="?",
        default="adult",
        choices=SAMPLES,
        metavar="NAME",
        help=f"{', '.join(SAMPLES)} (default: %(default)s)",
    )
    parser.add_argument(
        "--out", type=Path, default="cctree-demo", metavar="DIR", help="default: %(default)s"
    )
    parser.add_argument(
        "--clusters", type=cluster_count, default=6, metavar="K", help="default: %(default)s"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results in --out")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    """The table's known classes take no part, but the report shows how they fall."""
    from tempfile import TemporaryDirectory

    from cctree.criterion import Thresholds
    from cctree.joint.fitting import fit
    from cctree.joint.method import Method
    from cctree.joint.selection import Selection
    from cctree.views.results import ResultsFolder
    from cctree.views.summary import summarise

    whole = sample_path(args.name)
    method = Method.of(Thresholds(n_clusters=args.clusters), reveal=["sizes", "profiles"])
    ignore = [name for name in ignored_columns(args.name) if name != LABEL]
    selection = Selection(ignore=ignore, describe=[LABEL])
    folder = ResultsFolder(args.out, overwrite=args.overwrite)
    folder.check_room()
    with TemporaryDirectory() as scratch:
        print(f"Alice and Bob each hold half of the rows of {args.name}.", flush=True)
        outcome = fit(_deal(whole, Path(scratch)), method, selection)
        if outcome.tree != fit([whole], method, selection).tree:
            raise Error("The joint tree is not the whole table's tree. Please report this bug.")
    folder.save(outcome)
    print(summarise(outcome))
    print("These are the same clusters as the whole table gives, yet neither saw the other's rows.")
    print(f"Open {(args.out / 'report.html').resolve().as_uri()}")


def _deal(table: Path, folder: Path) -> list[Path]:
    """A file for each party, with every other row. Bundled tables have one row a line."""
    import gzip

    header, *rows = gzip.decompress(table.read_bytes()).splitlines(keepends=True)
    files = [folder / f"{party}.csv" for party in _PARTIES]
    for index, file in enumerate(files):
        file.write_bytes(b"".join([header, *rows[index :: len(files)]]))
    return files
