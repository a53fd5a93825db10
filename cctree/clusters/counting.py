"""Pair counts and histograms of the rows that one party holds. `codes` is attributes by rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from cctree.clusters.features import Path, Test
from cctree.schema import Schema
from protocols.arrays import Array, Bools, Integers, slices

_ROWS_AT_ONCE = 1 << 19  # local: bounds memory
_WORDS_AT_ONCE = 1 << 16  # local: keeps the working arrays in cache


def pair_counts(tests: Sequence[Test], paths: Sequence[Path], codes: Integers) -> Integers:
    """By path: how many of its rows pass both of two tests, in the order of `Features.pairs`."""
    counts = np.zeros((len(paths), len(tests) * (len(tests) + 1) // 2), np.int64)
    for node, rows in _rows_on(paths, codes):
        if size := rows.shape[1]:
            answers = np.zeros((len(tests), -(-size // 64) * 8), np.uint8)
            for bits, test in zip(answers, tests, strict=True):
                bits[: -(-size // 8)] = np.packbits(test.holds(rows[test.attribute]))
            for words in slices(answers.shape[1] // 8, max(64, _WORDS_AT_ONCE // len(tests))):
                counts[node] += _common_bits(answers.view(np.uint64)[:, words].copy())
    return counts


def histograms(schema: Schema, paths: Sequence[Path], codes: Integers) -> Integers:
    """By path: how many of its rows have each of the schema's columns."""
    counts = np.zeros((len(paths), schema.columns), np.int64)
    for node, rows in _rows_on(paths, codes):
        found = (np.bincount(v, minlength=w) for v, w in zip(rows, schema.widths, strict=True))
        counts[node] += np.concatenate(list(found))
    return counts


def cluster_histograms(
    schema: Schema, codes: Integers, labels: Integers, clusters: int
) -> Integers:
    """By cluster: how many rows have each of the schema's columns. Unknown values are left out."""
    counts = np.zeros((clusters, schema.columns), np.int64)
    for block in slices(len(labels), _WORDS_AT_ONCE):
        firsts = labels[block].astype(np.intp)
        for values, start, width in zip(codes, schema.offsets, schema.widths, strict=True):
            cells = np.bincount(firsts * (width + 1) + values[block], None, clusters * (width + 1))
            counts[:, start : start + width] += cells.reshape(clusters, -1)[:, :width]
    return counts


def _rows_on(paths: Sequence[Path], codes: Integers) -> Iterator[tuple[int, Integers]]:
    for block in slices(codes.shape[1], _ROWS_AT_ONCE):
        rows = np.ascontiguousarray(codes[:, block])
        for node, path in enumerate(paths):
            yield node, rows.take(np.flatnonzero(_members(path, rows)), axis=1) if path else rows


def _members(path: Path, rows: Integers) -> Bools:
    members = np.ones(rows.shape[1], bool)
    for test, answer in path:
        holds = test.holds(rows[test.attribute])
        members &= holds if answer else ~holds
    return members


def _common_bits(words: Array) -> Integers:
    """For each row of bits and each from it on, how many bits are set in both."""
    both = (np.bitwise_count(words[first] & words[first:]) for first in range(len(words)))
    return np.concatenate([counts.sum(axis=1, dtype=np.uint32) for counts in both])
