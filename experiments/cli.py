"""The command line of `run_experiments.py` and `cctree-experiments`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from cctree.cli import guarded
from experiments.options import SETTINGS, SUITES, Options


def main(argv: Sequence[str] | None = None) -> int:
    """Returns the exit status."""
    parser = _parser()
    arguments = vars(parser.parse_args(argv))

    def run() -> None:
        options = Options(**{name: v for name, v in arguments.items() if v is not None})
        from experiments.harness import conduct  # late, so that --help answers at once

        conduct(options)

    return guarded(parser.prog, run, SETTINGS)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description="Measure cctree's protocols, and check each tree against the central one."
    )
    add = parser.add_argument_group("parties, as in MPyC").add_argument
    add("-M", dest="parties", type=int, metavar="m", help="the number of parties (default: 2)")
    add("-I", "--index", type=int, metavar="i", help="play only party i, counted from 0")
    add("-P", dest="addresses", action="append", metavar="HOST:PORT", help="once for each party")
    add("-B", "--base-port", type=int, metavar="b", help="party i is reached on port b + i")
    add("--no-log", action="store_true", help="show no progress")
    add("--key", type=Path, metavar="FILE", help="with -I: your key, from `cctree keys`")
    add(
        "--cert",
        dest="certificates",
        type=Path,
        action="append",
        metavar="FILE",
        help="with -I: once for each party, in order",
    )

    add = parser.add_argument_group("what to measure").add_argument

    def add_list(flag: str, dest: str, metavar: str, text: str) -> None:
        add(flag, dest=dest, nargs="+", action="extend", metavar=metavar, help=text)

    add("--full", action="store_true", help="run every suite; this takes about 20 minutes")
    add_list("--suite", "suites", "NAME", f"run only these suites: {', '.join(SUITES)}")
    add("--quick", action="store_true", help="tiny sizes, to see that everything works")
    add_list("--protocol", "protocols", "NAME", "only these: oblivious, paper, compose")
    add_list("--backend", "backends", "NAME", "only these: ot, mpyc, paillier, plain or your own")
    add_list("--datasets", "datasets", "SET", "bundled tables by name, `all`, or your own files")
    add_list("--ignore", "ignore", "COLUMN", "columns of your own files to leave out")
    add("--label", metavar="COLUMN", help="the class column of your own files, for scoring only")
    add_list("--import", "imports", "MODULE", "import in every party, to register your backend")
    add("--min-size", type=int, metavar="N", help="default: 20, or 50 from 5,000 rows on")
    add("--purity", type=float, metavar="E", help="default: 0.3")
    add("--clusters", type=int, metavar="K", help="compare only trees of K clusters (suites: 6)")
    add("--epsilon", type=float, metavar="E", help="compare only those with noise (suites: 1)")
    add("--seed", type=int, metavar="N", help="decides who holds which rows (default: 0)")
    add("--repeats", type=int, metavar="N", help="of each timed run (default: 1 or 3)")
    add("--limit", type=float, metavar="SECONDS", help="leave out runs forecast to take longer")

    add = parser.add_argument_group("output").add_argument
    add(
        "--out",
        type=Path,
        metavar="DIR",
        help="default: results, or a folder in it named by the flags",
    )
    add("--overwrite", action="store_true", help="replace what --out holds, and do not resume")
    add("--plots-only", action="store_true", help="redraw everything from the CSV files in --out")
    return parser
