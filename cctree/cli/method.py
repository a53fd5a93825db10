"""The flags that say how to cluster, shared by `fit` and `study`."""

import argparse
import math
from typing import TYPE_CHECKING

from cctree.joint import PROTOCOLS

if TYPE_CHECKING:
    from cctree.joint.method import Method


def add_method_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the flags that `method_from` reads."""
    tree = parser.add_argument_group("the tree")
    tree.add_argument(
        "--clusters",
        type=cluster_count,
        metavar="K",
        help="find this many segments, each a few rules (default: the papers' tree, of very many)",
    )
    tree.add_argument(
        "--describe",
        action="append",
        default=[],
        metavar="COLUMN",
        help="with --clusters: profile this column, but keep it out of the clustering; repeatable",
    )
    tree.add_argument(
        "--epsilon",
        type=float,
        metavar="E",
        help="with --clusters: add noise for differential privacy; 1 is usual, and less hides more",
    )
    tree.add_argument(
        "--min-size",
        type=int,
        default=20,
        metavar="N",
        help="a node with fewer rows is a leaf; with --clusters, no leaf has fewer (default: 20)",
    )
    tree.add_argument(
        "--purity",
        type=float,
        default=0.3,
        metavar="BITS",
        help="the papers' tree: a node of no more mean entropy is a leaf (default: 0.3)",
    )
    joint = parser.add_argument_group("the joint run")
    joint.add_argument(
        "--partition",
        choices=("horizontal", "vertical"),
        default="horizontal",
        help="the parties hold different rows (the default), or different columns of the same rows",
    )
    joint.add_argument(
        "--id",
        action="append",
        default=[],
        metavar="COLUMN",
        help="the column that identifies a row; with fit, once for all files or once for each",
    )
    joint.add_argument(
        "--match",
        choices=("same", "intersection"),
        default="same",
        help="vertical: all hold the same IDs (the default), or learn and use those in common",
    )
    joint.add_argument(
        "--exact-ids",
        action="store_true",
        help="vertical: IDs must agree to the letter, so that 007 is not 7 and a1 is not A1",
    )
    joint.add_argument(
        "--protocol",
        choices=PROTOCOLS,
        default="oblivious",
        help="oblivious (the default) reveals only the tree; paper reveals the partner's counts "
        "or values; compose reveals each party's own tree",
    )
    joint.add_argument(
        "--backend", metavar="NAME", help="ot, mpyc, paillier or plain (default: by protocol)"
    )
    joint.add_argument(
        "--reveal",
        choices=("sizes", "labels", "profiles"),
        action="append",
        default=[],
        help="also reveal the clusters' sizes, each vertical row's cluster, or with --clusters "
        "each cluster's share of each value; repeatable",
    )
    joint.add_argument(
        "--digits",
        type=int,
        metavar="L",
        help="vertical paper: decimals of an entropy that are compared (default: 7; paillier: 2)",
    )
    joint.add_argument(
        "--budget",
        type=_megabytes,
        metavar="MB",
        help="oblivious: stop rather than send more than this (default: 4000)",
    )


def method_from(args: argparse.Namespace, holders: int = 2) -> Method:
    """What the flags say, for this many parties with data."""
    from cctree.criterion import Thresholds
    from cctree.joint.method import Method

    return Method.of(
        Thresholds(args.min_size, args.purity, args.clusters, args.epsilon),
        partition=args.partition,
        protocol=args.protocol,
        backend=args.backend,
        id_column=next(iter(args.id), None),
        holders=holders,
        match=args.match,
        exact_ids=args.exact_ids,
        reveal=args.reveal,
        digits=args.digits,
        budget=args.budget,
    )


def cluster_count(text: str) -> int:
    """Python also takes 1, as scikit-learn's conventions ask, but here that can only be a slip."""
    from cctree.criterion import MAX_CLUSTERS

    if not (text.isdecimal() and 2 <= int(text) <= MAX_CLUSTERS):
        raise argparse.ArgumentTypeError(
            f"give a whole number from 2 to {MAX_CLUSTERS}, not {text!r}"
        )
    return int(text)


def _megabytes(text: str) -> int:
    try:
        return math.ceil(float(text) * 1e6)
    except ValueError, OverflowError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of megabytes") from None
