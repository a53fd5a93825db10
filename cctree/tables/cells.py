"""From cells of any type to columns of text. The work is done once for each distinct value."""

import datetime
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cctree.schema import Attribute
from cctree.spelling import NUMBER, tidy
from cctree.tables.table import Column
from protocols.arrays import Bools, Integers

_EXACT_INTEGERS = 2**53
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view())


class ColumnBuilder:
    """Collects a column batch by batch, at about one byte a cell."""

    def __init__(self, attribute: Attribute | None = None) -> None:
        self._attribute = attribute
        self._batches: list[tuple[pa.StringArray, Integers]] = []
        self._typed = self._dated = False
        self._order: dict[str, None] = {}

    def add(self, cells: pa.Array) -> None:
        values, indices = _distinct(cells)
        self._typed |= values.type not in (*_TEXT_TYPES, pa.null())
        self._dated |= pa.types.is_date(values.type) or pa.types.is_timestamp(values.type)
        texts = _as_texts(values)
        if getattr(cells.type, "ordered", False):
            self._order |= dict.fromkeys(filter(None, tidied(texts).to_pylist()))
        if self._attribute and self._attribute.bins:  # now, as measurements hardly repeat
            texts, positions = _distinct(in_bins(tidied(texts), self._attribute))
            indices = positions[indices]
        self._batches.append((texts, _narrow(indices, len(texts))))

    def finish(self) -> Column:
        every = pa.chunked_array([texts for texts, _ in self._batches], pa.string())
        texts, positions = _distinct(tidied(every.combine_chunks()))
        positions = _narrow(positions, len(texts))
        parts, start = [positions[:0]], 0
        for batch_texts, indices in self._batches:
            parts.append(positions[start:].take(indices))
            start += len(batch_texts)
        self._batches.clear()
        return Column(texts, np.concatenate(parts), self._typed, self._dated, (*self._order,))


def as_ids(batches: Iterable[pa.Array]) -> pa.StringArray:
    """IDs do not repeat, so a dictionary would gain nothing."""
    return pa.chunked_array([tidied(_as_texts(b)) for b in batches], pa.string()).combine_chunks()


def cell_text(value: Any) -> str:
    """What a CSV file would hold. A whole number has no point, even if it is stored as a float."""
    match value:
        case str():
            return value
        case None:
            return ""
        case float() | np.floating():
            if value != value:
                return ""
            whole = float(value).is_integer() and abs(float(value)) < _EXACT_INTEGERS
            return str(int(value)) if whole else str(value)
        case bytes():
            return value.decode()
        case datetime.datetime():
            return str(value).removesuffix(" 00:00:00")
        case list() | dict() | set() | np.ndarray():
            raise TypeError("a cell holds several values")
    return str(value)


def tidied(texts: pa.StringArray) -> pa.StringArray:
    """`tidy` for each text. Printable ASCII needs only trimming, which Arrow does far faster."""
    texts = pc.ascii_trim_whitespace(texts)
    unusual = pc.invert(pc.ascii_is_printable(texts))
    if not unusual.true_count:
        return texts
    replacements = [tidy(text) for text in texts.filter(unusual).to_pylist()]
    return pc.replace_with_mask(texts, unusual, pa.array(replacements, pa.string()))


def are_blank(cells: pa.Array) -> Bools:
    if pa.types.is_dictionary(cells.type):
        return are_blank(cells.dictionary).take(cells.indices.to_numpy())
    return pc.binary_length(pc.utf8_trim_whitespace(cells)).to_numpy() == 0


def in_bins(texts: pa.StringArray, attribute: Attribute) -> pa.StringArray:
    """Each number replaced by the name of its interval."""
    # Only before exactly three digits could a comma be separating thousands.
    pointed = pc.replace_substring_regex(texts, r"^([+-]?\d+),(\d{1,2}|\d{4,})$", r"\1.\2")
    numeric = pc.match_substring_regex(pointed, f"^{NUMBER}$")
    numbers = pointed.filter(numeric).cast(pa.float64()).to_numpy()
    intervals = np.searchsorted(attribute.bins, numbers, side="right")
    return pc.replace_with_mask(texts, numeric, pa.array(attribute.intervals).take(intervals))


def _distinct(cells: pa.Array) -> tuple[pa.Array, Integers]:
    encoded = cells if pa.types.is_dictionary(cells.type) else cells.dictionary_encode()
    values, indices = encoded.dictionary, encoded.indices
    if indices.null_count:
        indices = indices.cast(pa.int32()).fill_null(len(values))
        values = pa.concat_arrays([values, pa.nulls(1, values.type)])
    return values, indices.to_numpy()


def _as_texts(values: pa.Array) -> pa.StringArray:
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if values.type in _TEXT_TYPES or pa.types.is_integer(values.type):
        texts = values.cast(pa.string())
        return texts.fill_null("") if texts.null_count else texts
    floats = pa.types.is_floating(values.type)  # NumPy prints each width with its own precision
    scalars = values.to_numpy(zero_copy_only=False) if floats else values.to_pylist()
    return pa.array(map(cell_text, scalars), pa.string())


def _narrow(indices: Integers, bound: int) -> Integers:
    return indices.astype(np.min_scalar_type(bound))
