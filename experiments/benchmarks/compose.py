"""Composition against the time it takes to write its result out."""

import timeit
import tracemalloc
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from cctree.algebra import parse_term, term_of, tree_of
from cctree.composition.homogenise import homogenise
from cctree.composition.merge import TooLarge, compose_trees
from cctree.criterion import COMPOSED, Thresholds
from cctree.schema import Schema
from cctree.tree.file import dump_tree
from cctree.tree.tree import Tree

WIDTH = 10
SCHEMA = Schema.of({name: map(str, range(WIDTH)) for name in "abcdefgh"})


def complete_tree(names: str) -> Tree:
    """Every path splits on these attributes in turn."""
    verdicts = [*map(SCHEMA.names.index, names), COMPOSED]
    return Tree(SCHEMA, Thresholds(), np.repeat(verdicts, WIDTH ** np.arange(len(verdicts))))


def seconds(action: Callable[[], object]) -> float:
    return min(timeit.repeat(action, number=1, repeat=3))


def peak_megabytes(action: Callable[[], object]) -> float:
    tracemalloc.start()
    action()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def compose_or_refuse(first: str, second: str) -> Tree | None:
    with suppress(TooLarge):
        return compose_trees([complete_tree(first), complete_tree(second)])
    return None


def main() -> None:
    print("| Leaves in | Leaves out | Compose | Peak memory | Write tree.json |")
    print("| --- | --- | --- | --- | --- |")
    for first, second in [("abc", "bcd"), ("abc", "cde"), ("abc", "def"), ("abcd", "efgh")]:
        compose = partial(compose_or_refuse, first, second)
        tree = compose()
        leaves = f"{tree.cluster_count:,}" if tree else "refused"
        writing = f"{seconds(partial(dump_tree, tree)):.3f} s" if tree else ""
        print(
            f"| {WIDTH ** len(first):,} and {WIDTH ** len(second):,} | {leaves} "
            f"| {seconds(compose):.3f} s | {peak_megabytes(compose):.0f} MB | {writing} |"
        )

    own = complete_tree("abc")
    composed = compose_trees([own, complete_tree("cde")])
    text = term_of(composed).write()
    print(f"\nOn the tree of {composed.cluster_count:,} leaves:")
    print(f"homogenise an input  {seconds(lambda: homogenise(own, composed)):.3f} s")
    print(f"write its term       {seconds(lambda: term_of(composed).write()):.3f} s")
    print(f"read it back         {seconds(lambda: tree_of(parse_term(text, SCHEMA))):.3f} s")


if __name__ == "__main__":
    main()
