"""CSV, TSV and UCI's `.data`, plain or gzipped.

Arrow streams the rows straight into dictionary codes. Python's `csv` knows lines and is strict
about quotes, so it reads the top of the file, and says where a fault is.
"""

import csv
import gzip
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, tee
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from cctree.tables.cells import are_blank
from cctree.tables.layout import TOP_ROWS, Row, batches_of, filled, find_header, is_blank
from cctree.tables.source import Batch, Request, Source
from protocols.errors import InputError

SEPARATORS = "\t;|,"
MAX_LINE = 1 << 20  # Arrow needs each row to fit in one block
_COLUMNS_PER_BLOCK = 64  # small blocks stay in cache, but each costs some calls for each column
_CATEGORY = pa.dictionary(pa.int32(), pa.string())
_UNDECODED = re.compile("[\udc80-\udcff]")


def open_delimited(path: Path, request: Request) -> Source:
    top_lines = list(islice(_lines(path), TOP_ROWS))
    # A comma loses a tie, as it may be a decimal one, but it is the default.
    fits = {separator: _fit(top_lines, separator) for separator in SEPARATORS}
    separator = max(fits, key=fits.__getitem__) if any(fits.values()) else ","
    text = _Text(path, separator := request.separator or separator)
    top = list(islice(text.records(), TOP_ROWS))
    rows = [row for _, _, row in top]
    uci = path.name.lower().endswith((".data", ".data.gz"))
    if uci and request.schema is None:
        raise InputError(
            f"{path}: a .data file has no header, so give a schema that names its columns in "
            "order. Or add a header row, and rename the file to end in .csv."
        )
    numbered = uci and bool(rows) and 2 * request.names_in(rows[0]) <= len(request.attributes)
    if numbered:
        header: Row = [str(number + 1) for number in range(len(rows[0]))]
        skip = 0
    else:
        index = find_header(str(path), rows, request)
        header, skip = rows[index], top[index][1]
    # Arrow would take a quote after a space as part of the cell.
    padded = any(re.search(f'(^|{re.escape(separator)}) +"', line) for line in top_lines)
    text = replace(text, skip=skip, width=len(header))
    batches = text.batches_by_line if padded or len(header) == 1 else text.batches
    return Source(str(path), header, batches, numbered, text.line_of)


@dataclass(frozen=True)
class _Text:
    path: Path
    separator: str
    skip: int = 0  # lines above the data
    width: int = 0

    def records(self) -> Iterator[tuple[int, int, Row]]:
        """Each row that is not blank, after the numbers of its first and last line."""
        parse = partial(csv.reader, delimiter=self.separator, skipinitialspace=True)
        lines, again = tee(islice(_lines(self.path), self.skip, None))
        reader, end = parse(lines), self.skip
        try:
            for row in reader:
                own_lines = list(islice(again, self.skip + reader.line_num - end))
                if len(own_lines) > 1:  # a line break in a cell, or a quote left open
                    next(parse(own_lines, strict=True))
                start, end = end + 1, end + len(own_lines)
                # A file with one column has no other way to tell an empty cell from an empty line.
                if not is_blank(row) or (self.width == 1 and own_lines[0].strip() == '""'):
                    yield start, end, row
        except csv.Error:
            raise InputError(
                f"{self.path}, line {end + 1}: a quote is opened and not properly closed, or a "
                f"cell is longer than {csv.field_size_limit():,} characters. Close the quote, "
                'and write a quote inside a quoted cell twice ("").'
            ) from None

    def rows(self) -> Iterator[Row]:
        for line, _, row in self.records():
            if len(row) != self.width:
                raise InputError(
                    f"{self.path}, line {line}: expected {self.width:,} cells in this row, "
                    f"but found {len(row):,}. Give every row one cell for each column, put "
                    f"quotes around a cell that contains {self.separator!r}, and delete any "
                    "title or note."
                )
            yield row

    def line_of(self, row: int) -> int:
        return next(islice(self.records(), row, None))[0]

    def batches_by_line(self, positions: list[int], done: int = 0) -> Iterator[Batch]:
        return batches_of(islice(self.rows(), done, None), self.width, positions)

    def batches(self, positions: list[int]) -> Iterator[Batch]:
        done, settled = 0, True
        try:
            for batch in self._stream(positions):
                columns = batch.columns
                for texts in map(_texts, columns):
                    texts.validate(full=True)  # the encoding, once for each distinct text
                    # Arrow lets a stray quote swallow the rows below it.
                    settled = settled and not _holds_line_break(texts)
                rows, cells = _without_blank_rows(columns, positions)
                done += rows
                yield rows, cells
        except (pa.ArrowInvalid, OSError):  # a fault, or merely a line of spaces
            settled = False
        if not settled:  # go over the lines, to name the fault or read what is left
            yield from self.batches_by_line(positions, done)

    def _stream(self, positions: list[int]) -> Iterator[pa.RecordBatch]:
        # Unwanted columns are still split off, since they decide whether a row is blank.
        wanted = set(positions)
        types = {str(p): _CATEGORY if p in wanted else pa.string() for p in range(self.width)}
        with pa.input_stream(self.path, "gzip" if _is_gzip(self.path) else None) as stream:
            yield from arrow_csv.open_csv(
                stream,
                arrow_csv.ReadOptions(
                    column_names=list(types),
                    skip_rows=self.skip,
                    block_size=MAX_LINE * min(1 + self.width // _COLUMNS_PER_BLOCK, 8),
                    use_threads=False,
                ),
                arrow_csv.ParseOptions(delimiter=self.separator, newlines_in_values=True),
                arrow_csv.ConvertOptions(column_types=types, check_utf8=False),
            )


def _is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _lines(path: Path) -> Iterator[str]:
    opener = gzip.open if _is_gzip(path) else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
                utf16 = number == 1 and "\0" in line
                if utf16 or (not line.isascii() and _UNDECODED.search(line)):
                    raise InputError(
                        f"{path}, line {number}: this is not text in the UTF-8 encoding. Save "
                        'the table as "CSV UTF-8", or give it the suffix of its real format.'
                    )
                if len(line) == MAX_LINE:
                    raise InputError(
                        f"{path}, line {number} is longer than {MAX_LINE:,} characters. "
                        "Give a table with one row on each line."
                    )
                yield line
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{path} is not a complete gzip file. Copy or pack it again.") from None


def _fit(lines: list[str], separator: str) -> int:
    """How many rows agree on a number of cells above one."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        widths.update(len(row) for row in rows if filled(row))
    for width, times in widths.most_common():
        if width > 1 and times >= widths[1] / 4:  # else the one column has it in a few cells
            return times
    return 0


def _texts(cells: pa.Array) -> pa.StringArray:
    return cells.dictionary if pa.types.is_dictionary(cells.type) else cells


def _holds_line_break(texts: pa.StringArray) -> bool:
    characters = bytes(texts.buffers()[2] or b"")
    return b"\n" in characters or b"\r" in characters


def _without_blank_rows(columns: list[pa.Array], positions: list[int]) -> Batch:
    blank = np.ones(len(columns[0]), bool)
    for cells in columns:
        blank &= are_blank(cells)
        if not blank.any():
            return len(blank), [columns[position] for position in positions]
    return int(np.count_nonzero(~blank)), [columns[p].filter(~blank) for p in positions]
