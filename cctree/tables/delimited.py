"""CSV, TSV and UCI's `.data`, plain or gzipped. CleverCSV finds the separator, and Arrow parses.

Arrow lets a stray quote swallow the rows below it, and it counts no lines. So it is given the file
in blocks of whole rows, whose quotes have been checked.
"""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from cctree.tables.cells import are_blank
from cctree.tables.layout import TOP_ROWS, find_header
from cctree.tables.source import Batch, Request, Source
from protocols.errors import InputError

SEPARATORS = ",;\t|"  # local: those that are found unasked
MAX_LINE = 1 << 20  # local: characters in a line, and in a block of a narrow table
_MAX_CELLS = 50_000  # local: in a row, as Arrow takes 10 kB for a column
_SAMPLE = 1 << 13  # local: characters that show the separator
_QUOTED = '"(?:[^"]|"")*"'  # local


def open_delimited(path: Path, separator: str | None, request: Request) -> Source:
    """Find the separator and the header. The rows are read when they are asked for."""
    separator = "\t" if separator in ("tab", "\\t") else separator
    if separator is not None and not re.fullmatch("[\t -!#-~]", separator):
        raise InputError(f"`separator` must be one ASCII character or tab, not {separator!r}.")
    with _open(path) as file:
        sample = file.read(_SAMPLE) + file.readline(4 * _SAMPLE)
    declared = re.match('"?sep=([\t!#-~])"?[,;\t]*\n', sample)  # Excel's way to name it
    chosen = separator or (declared[1] if declared else _sniff(path, sample))
    text = _Text(path, chosen, skip=1 if declared else 0)
    top = list(islice(text.rows(), TOP_ROWS))
    if path.name.lower().endswith((".data", ".data.gz")):
        if request.schema is None:
            raise InputError(
                f"{path}: a .data file has no header, so give a schema that names its columns in "
                "order. Or add a header row, and rename the file to end in .csv."
            )
        if top and 2 * request.names_in(first := text.cells(top[0][1])) <= len(request.schema):
            text.width = len(first)
            numbers = [str(number + 1) for number in range(text.width)]
            return Source(str(path), numbers, text.batches, numbered=True, line_of=text.line_of)
    rows = (text.cells(row) for _, row in top)
    index, header, notes = find_header(str(path), rows, request, "" if separator else chosen)
    if len(header) == 1 and not separator:  # what was found is part of the cells
        chosen = ","
    line, row = top[index]
    text = _Text(path, chosen, skip=line + row.count("\n") - 1, width=len(header))
    return Source(str(path), header, text.batches, line_of=text.line_of, notes=notes)


def _sniff(path: Path, sample: str) -> str:
    # Neither quoted cells nor bytes that are no text say anything about it.
    sample = re.sub(f"(?<![^{SEPARATORS}\n ]){_QUOTED}|[\0\udc80-\udcff]", "x", sample)
    present = [separator for separator in SEPARATORS if separator in sample]
    if len(present) < 2:  # nothing to choose, and CleverCSV is slow to import
        return "".join(present) or ","
    import clevercsv

    if dialect := clevercsv.Detector().detect(sample, delimiters=present):
        return dialect.delimiter or ","
    choices = " or ".join(map(repr, present))
    raise InputError(f"{path} could be separated by {choices}. Say which with `separator`.")


class _Text:
    """The rows below the first `skip` lines of a file, each of `width` cells."""

    def __init__(self, path: Path, separator: str, skip: int, width: int = 0) -> None:
        self.path, self.separator, self.skip, self.width = path, separator, skip, width
        sep, pad = f"\\x{ord(separator):02x}", "" if separator == " " else " *"
        # Text may follow a closing quote, but only on the line where the quote was opened.
        cell = rf'{pad}(?:{_QUOTED}{pad}|(?:"(?:[^"\n]|"")*"{pad})?[^" {sep}\n][^{sep}\n]*|)'
        self._row = rf"{cell}(?:{sep}{cell})*\n"
        self._quoted = f"(?m)(^|{sep}){pad}({_QUOTED})"

    def batches(self, positions: list[int]) -> Iterator[Batch]:
        for line, block in self._blocks():
            columns = self._parse(line, block, self.width)
            blank = np.ones(len(columns[0]), bool)
            if self.width == 1:  # only here is "" a row; Arrow has skipped the empty lines
                blank = pc.binary_length(columns[0]).to_numpy() > 0
            for cells in columns:
                if blank.any():
                    blank &= are_blank(cells)
            kept = [columns[p].filter(~blank) if blank.any() else columns[p] for p in positions]
            yield len(blank) - int(np.count_nonzero(blank)), kept

    def rows(self) -> Iterator[tuple[int, str]]:
        """The first line and the text of each row that is not blank."""
        for line, block in self._blocks():
            yield from self._rows_of(line, block)

    def line_of(self, row: int) -> int:
        return next(islice(self.rows(), row, None))[0]

    def cells(self, row: str) -> list[str]:
        width = 1 + re.sub(self._quoted, r"\1", row).count(self.separator)
        if width > _MAX_CELLS:
            raise InputError(f"{self.path} has a row of {width:,} cells. Give a narrower table.")
        return [cells[0].as_py() for cells in self._parse(0, row.encode(), width)]

    def _rows_of(self, line: int, block: bytes) -> Iterator[tuple[int, str]]:
        for row in (match[0] for match in re.finditer(self._row, block.decode())):
            if not self._is_blank(row) or (self.width == 1 and row == '""\n'):
                yield line, row
            line += row.count("\n")

    def _is_blank(self, row: str) -> bool:
        return not re.sub(r'"\s*"', "", row.replace(self.separator, "\n")).strip()

    def _parse(self, line: int, block: bytes, width: int) -> list[pa.ChunkedArray]:
        misfits: list[csv.InvalidRow] = []

        def skip_if_blank(row: csv.InvalidRow) -> str:
            misfits.append(row)
            return "skip" if self._is_blank(row.text) else "error"

        types = dict.fromkeys(map(str, range(width)), pa.string())
        try:
            table = csv.read_csv(
                pa.BufferReader(block),
                csv.ReadOptions(use_threads=False, block_size=len(block), column_names=list(types)),
                csv.ParseOptions(delimiter=self.separator, invalid_row_handler=skip_if_blank),
                csv.ConvertOptions(column_types=types, check_utf8=False),
            )
        except pa.ArrowInvalid:
            misfit = misfits[-1]
            raise self._fault(
                next((n for n, row in self._rows_of(line, block) if row[:-1] == misfit.text), line),
                f"expected {width:,} cells in this row, but found {misfit.actual_columns:,}. Give "
                "every row one cell for each column, put quotes around a cell that contains "
                f"{self.separator!r}, and leave out any note. If another character separates "
                "the cells, name it with `separator`.",
            ) from None
        return table.columns

    def _blocks(self) -> Iterator[tuple[int, bytes]]:
        """Whole rows, about a block's worth at a time, after the number of their first line."""
        size = MAX_LINE * min(1 + self.width // 16, 8)  # each column of a block costs some calls
        with _open(self.path) as file:
            line, rest = 1 + sum(1 for _ in islice(file, self.skip)), b""
            while (text := file.read(size) + (last := file.readline(MAX_LINE))) or rest:
                if len(last) == MAX_LINE:
                    message = f"this is over {MAX_LINE:,} characters long. Put one row on a line."
                    raise self._fault(line + text.count("\n", 0, -1), message)
                try:  # UTF-16 without a mark decodes, but is full of NULs
                    block = rest + text.replace("\0", "\udc80").encode()
                except UnicodeEncodeError as error:
                    raise self._fault(
                        line + rest.count(b"\n") + text.count("\n", 0, error.start),
                        'this is not UTF-8 text, or holds a NUL. Save the table as "CSV UTF-8", '
                        "or give it the suffix of its real format.",
                    ) from None
                block += b"" if block.endswith(b"\n") else b"\n"
                block, rest = self._whole_rows(line, block) if b'"' in block else (block, b"")
                yield line, block
                line += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))

    def _whole_rows(self, line: int, block: bytes) -> tuple[bytes, bytes]:
        """The rows up to a quote that is still open, and the rest."""
        rows, pattern = block, f"^(?:{self._row})*"
        if not pc.match_substring_regex(block, f"{pattern}$").as_py():  # far faster than `re`
            rows = re.findall(pattern.encode(), block)[0]
        if not rows:
            raise self._fault(
                line,
                "a quote is opened and not properly closed. Close it, and write a quote inside a "
                'quoted cell twice ("").',
            )
        rest = block[len(rows) :]
        if b' "' in rows:  # Arrow would take a quote after a space as part of the cell
            rows = re.sub(self._quoted.encode(), rb"\1\2", rows)
        return rows, rest

    def _fault(self, line: int, message: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {message}")


@contextmanager
def _open(path: Path) -> Iterator[TextIO]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{path} is not a complete gzip file. Copy or pack it again.") from None
