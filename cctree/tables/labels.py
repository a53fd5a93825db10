"""Each row's ID and cluster, as a CSV file."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from protocols.arrays import Integers, slices

_ROWS_AT_ONCE = 1 << 16  # local: fits in the cache
_THREADS = 2


class Labelled(Protocol):
    """Rows in their table's order, such as an outcome's `Labels`."""

    @property
    def clusters(self) -> Integers: ...

    @property
    def ids(self) -> Sequence[str] | None: ...


def write_labels(file: Path | str | TextIO, labels: Labelled, id_column: str | None) -> None:
    """CSV of each row's ID, or else its number, and its cluster: empty if it has none."""
    if isinstance(file, str | os.PathLike):
        with Path(file).open("wb") as stream:
            stream.writelines(_blocks(labels, id_column, terminal=False))
    else:
        file.writelines(str(block, "utf-8") for block in _blocks(labels, id_column, file.isatty()))


def _blocks(labels: Labelled, id_column: str | None, terminal: bool) -> Iterator[bytes]:
    """The header, and then many lines at a time, in UTF-8."""
    ids = labels.ids
    if ids is not None and not isinstance(ids, pa.Array):
        ids = pa.array(ids, pa.string())
    name = "row" if ids is None else id_column or "id"
    heading = as_cells(pa.array([name]), terminal)[0].as_py()
    yield f"{heading},{'cctree_cluster' if name.lower() == 'cluster' else 'cluster'}\n".encode()
    # Each cluster's end of line is spelled once. NO_CLUSTER, which is -1, takes the first.
    numbers = range(int(labels.clusters.max(initial=0)) + 1)
    endings = pa.array([",\n", *(f",{number}\n" for number in numbers)])

    def lines(part: slice) -> bytes:
        if ids is None:
            keys = pa.array(np.arange(part.start + 1, part.stop + 1)).cast(pa.string())
        else:
            keys = as_cells(ids[part].cast(pa.string()), terminal)
        ends = endings.take(labels.clusters[part].astype(np.int64) + 1)
        _, offsets, text = pc.binary_join_element_wise(keys, ends, "").buffers()
        return text[: np.frombuffer(offsets, np.int32)[len(keys)]]  # its texts lie end to end

    with ThreadPoolExecutor(_THREADS) as pool:
        yield from pool.map(lines, slices(len(labels.clusters), _ROWS_AT_ONCE))


def as_cells(texts: pa.StringArray, terminal: bool = False) -> pa.StringArray:
    """Change only what a spreadsheet would run as a formula, and in a way that can be undone.

    Such a text gains an apostrophe, as does one that already starts with apostrophes before it.
    """
    if not pc.match_substring_regex(texts, r"""^['=+\-@]|[",;\p{Cc}]""").true_count:
        return texts
    formula = pc.and_not(
        pc.match_substring_regex(texts, r"^'*[=+\-@\t\r]"),
        pc.match_substring_regex(texts, r"^-[0-9]+$"),
    )
    texts = pc.if_else(formula, pc.binary_join_element_wise("'", texts, ""), texts)
    if terminal:
        texts = pc.replace_substring_regex(texts, r"\p{Cc}", "\ufffd")
    special = pc.match_substring_regex(texts, '[",;\t\r\n]')  # any spreadsheet's separator
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(special, quoted, texts)
