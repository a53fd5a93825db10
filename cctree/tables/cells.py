"""From cells of any type to columns of text. The work is done once for each distinct value."""

import datetime
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cctree.bins import in_bins
from cctree.schema import Attribute
from cctree.spelling import tidy
from cctree.tables.table import Column, look_up
from protocols.arrays import Bools, Integers

type Cells = pa.Array | list[Any]  # a list may mix types, and has None for an empty cell

_EXACT_INTEGERS = 2**53
_UNSIGNED = {1: pa.uint8(), 2: pa.uint16(), 4: pa.uint32()}  # by bytes
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view(), pa.null())


class ColumnBuilder:
    """Collects a column batch by batch, at about one byte a cell."""

    def __init__(self, attribute: Attribute | None = None) -> None:
        self.attribute = attribute
        self._batches: list[tuple[pa.StringArray, Integers]] = []
        self._typed = False
        self._order: dict[str, None] = {}

    def add(self, cells: Cells) -> None:
        """Append some rows."""
        array = _as_array(cells)
        texts, indices = _distinct(array)
        if isinstance(cells, list):
            self._typed |= not set(map(type, cells)) <= {str, type(None)}
        self._typed |= getattr(array.type, "value_type", array.type) not in _TEXT_TYPES
        if getattr(array.type, "ordered", False):
            self._order |= dict.fromkeys(filter(None, tidied(texts).to_pylist()))
        if self.attribute and self.attribute.bins:  # now, as measurements hardly repeat
            texts, positions = _distinct(in_bins(tidied(texts), self.attribute))
            indices = positions[indices]
        self._batches.append((texts, indices.astype(np.min_scalar_type(len(texts)))))

    def finish(self) -> Column:
        """Merge the batches' texts."""
        every = pa.chunked_array([texts for texts, _ in self._batches], pa.string())
        texts, positions = _distinct(tidied(every.combine_chunks()))
        positions = positions.astype(np.min_scalar_type(len(texts)))
        parts, start = [positions[:0]], 0
        for batch_texts, indices in self._batches:
            parts.append(look_up(positions[start:], indices))
            start += len(batch_texts)
        self._batches.clear()
        return Column(texts, np.concatenate(parts), self._typed, (*self._order,))


def as_ids(cells: Cells) -> pa.StringArray:
    """IDs do not repeat, so a dictionary would gain nothing."""
    return tidied(_as_texts(_as_array(cells)))


def cell_text(value: Any) -> str:
    """What a CSV file would hold. A whole number has no point, even if it is stored as a float."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list | dict | set | np.ndarray):
        raise TypeError("a cell holds several values")
    if isinstance(value, float | np.floating):
        if value != value:
            return ""
        whole = float(value).is_integer() and abs(float(value)) < _EXACT_INTEGERS
        return str(int(value)) if whole else str(value)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return value.decode() if isinstance(value, bytes) else str(value)


def tidied(texts: pa.StringArray) -> pa.StringArray:
    """`tidy` for each text. Printable ASCII needs only trimming, which Arrow does far faster."""
    texts = pc.ascii_trim_whitespace(texts)
    unusual = pc.invert(pc.ascii_is_printable(texts))
    if not unusual.true_count:
        return texts
    replacements = [tidy(text) for text in texts.filter(unusual).to_pylist()]
    return pc.replace_with_mask(texts, unusual, pa.array(replacements, pa.string()))


def are_blank(cells: pa.Array) -> Bools:
    """Which texts are empty or only spaces."""
    return pc.binary_length(pc.utf8_trim_whitespace(cells)).to_numpy() == 0


def _as_array(cells: Cells) -> pa.Array:
    if isinstance(cells, list):
        return pa.array(list(map(lru_cache(None, typed=True)(cell_text), cells)), pa.string())
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    return _as_texts(cells) if isinstance(cells, pa.ExtensionArray) else cells


def _distinct(cells: pa.Array) -> tuple[pa.StringArray, Integers]:
    if (words := _as_integers(cells)) is not None:
        encoded = words.dictionary_encode()
        texts = encoded.dictionary.view(pa.binary(words.type.byte_width)).cast(pa.string())
        return texts, encoded.indices.to_numpy()
    encoded = cells.dictionary_encode()
    texts, indices = _as_texts(encoded.dictionary), encoded.indices
    if indices.null_count:
        indices = indices.cast(pa.int32()).fill_null(len(texts))
        texts = pa.concat_arrays([texts, pa.array([""])])
    return texts, indices.to_numpy()


def _as_integers(cells: pa.Array) -> pa.Array | None:
    """Short codes of one length, as integers: Arrow tells those apart three times as fast."""
    if cells.type != pa.string() or cells.null_count or not len(cells):
        return None
    _, offsets, text = cells.buffers()
    starts = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    length, spare = divmod(int(starts[-1] - starts[0]), len(cells))
    if spare or length not in _UNSIGNED or (starts[1:] - starts[:-1]).max() > length:
        return None
    return pa.Array.from_buffers(_UNSIGNED[length], len(cells), [None, text[starts[0] :]])


def _as_texts(values: pa.Array) -> pa.StringArray:
    if pa.types.is_dictionary(values.type):
        return _as_texts(values.dictionary).take(values.indices).fill_null("")
    if getattr(values.type, "extension_name", "").startswith("pandas."):  # periods, intervals
        return _as_array(values.to_pandas().to_numpy(object, na_value=None).tolist())
    if values.type in _TEXT_TYPES or pa.types.is_integer(values.type):
        return values.cast(pa.string()).fill_null("")
    if pa.types.is_timestamp(values.type) and values.type.tz is None:
        with suppress(pa.ArrowInvalid):  # it has nanoseconds
            texts = values.cast(pa.timestamp("us")).cast(pa.string()).fill_null("")
            days = pc.replace_substring(texts, " 00:00:00.000000", "")
            return pc.replace_substring(days, ".000000", "")
    if not pa.types.is_floating(values.type):
        return pa.array(map(cell_text, values.to_pylist()), pa.string())
    numbers = values.to_numpy(zero_copy_only=False)  # NumPy prints each width with its precision
    if numbers.dtype != np.float64:
        return pa.array(map(cell_text, numbers), pa.string())
    unlike = ~((abs(numbers) >= 1e-4) & (abs(numbers) < 1e9))  # where Arrow spells otherwise
    spelt = pa.array(map(cell_text, numbers[unlike]), pa.string())
    return pc.replace_with_mask(values.cast(pa.string()), pa.array(unlike), spelt)
