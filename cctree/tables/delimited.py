"""CSV, TSV and UCI's `.data`, plain or gzipped. CleverCSV finds the separator, and Arrow parses.

Arrow cannot show rows of unequal length and counts no lines, so `csv` looks for the header and for
a message's line. And Arrow lets a stray quote swallow the rows below it, so quotes are checked.
"""

import csv
import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NoReturn, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

from cctree.tables.cells import are_blank
from cctree.tables.layout import TOP_ROWS, find_header
from cctree.tables.source import Batch, Request, collect
from cctree.tables.table import Table
from protocols.errors import InputError

SEPARATORS = ",;\t|"  # those that are found unasked
BLOCK = 1 << 22  # characters at once
_MAX_CELLS = 50_000  # in a row, as Arrow takes 10 kB for a column
_SAMPLE = 1 << 13  # characters that show the separator
_QUOTED = '"(?:[^"]|"")*"'
_BAD_QUOTE = 'a quote is opened and not properly closed. Inside quotes, write one twice ("").'


def read_delimited(path: Path, separator: str | None, request: Request) -> Table:
    """Find the separator and the header, and read the rows below."""
    separator = "\t" if separator in ("tab", "\\t") else separator
    if separator is not None and not re.fullmatch("[\t -!#-~]", separator):
        raise InputError(f"`separator` must be one ASCII character or tab, not {separator!r}.")
    with _open(path) as file:
        sample = file.read(_SAMPLE) + file.readline(4 * _SAMPLE)
        if "\0" in sample:  # UTF-16 without a mark decodes, but is full of these
            raise UnicodeError
    declared = re.match('"?sep=([\t!#-~])"?[,;\t]*\n', sample)  # Excel's way to name it
    chosen = separator or (declared[1] if declared else _sniff(path, sample))
    text = _Text(path, chosen, skip=1 if declared else 0)
    top = list(islice(text.rows(), TOP_ROWS))
    rows = [row for _, row in top]
    index, notes = find_header(str(path), rows, request, "" if separator else chosen)
    lines, header = top[index]
    bare = path.name.lower().endswith((".data", ".data.gz"))
    if bare and request.schema is None:
        raise InputError(f"{path} has no header, so give a schema that names its columns in order.")
    if bare and 2 * request.names_in(header) <= len(request.attributes):
        header, notes = request.numbered(str(path), range(1, len(rows[0]) + 1)), ()
    else:  # in a single column, what was found is part of the cells
        text = _Text(path, chosen if separator or header[1:] else ",", lines[-1])
    if len(header) > _MAX_CELLS:
        raise InputError(f"{path} has a row of {len(header):,} cells. Give a narrower table.")
    text = replace(text, width=len(header))
    table = collect(str(path), header, text.batches, request)
    return replace(table, line_of=text.line_of, notes=notes)


def _sniff(path: Path, sample: str) -> str:
    sample = re.sub(f"(?<![^{SEPARATORS}\n ]){_QUOTED}", "x", sample)  # quoted cells say nothing
    present = [separator for separator in SEPARATORS if separator in sample]
    if len(present) < 2:  # nothing to choose, and CleverCSV is slow to import
        return "".join(present) or ","
    import clevercsv

    if dialect := clevercsv.Detector().detect(sample, delimiters=present):
        return dialect.delimiter or ","
    choices = " or ".join(map(repr, present))
    raise InputError(f"{path} could be separated by {choices}. Say which with `separator`.")


@dataclass(frozen=True)
class _Text:
    """The rows below the first `skip` lines of a file, each of `width` cells."""

    path: Path
    separator: str
    skip: int
    width: int = 0

    def batches(self, positions: list[int]) -> Iterator[Batch]:
        types = dict.fromkeys(map(str, range(self.width)), pa.string())
        filler = f'{self.separator}" \t'  # a row of only these may have any length
        parsing = ParseOptions(delimiter=self.separator)
        parsing.invalid_row_handler = lambda row: "error" if row.text.strip(filler) else "skip"
        converting = ConvertOptions(check_utf8=False, column_types=types)
        for block in self._blocks():
            reading = ReadOptions(use_threads=False, block_size=len(block), column_names=[*types])
            try:
                columns = read_csv(pa.BufferReader(block), reading, parsing, converting).columns
            except pa.ArrowInvalid:
                self._refuse(strict=False)
            blank = np.ones(len(columns[0]), bool)
            if self.width == 1:  # only here is "" a row; Arrow has skipped the empty lines
                blank = pc.binary_length(columns[0]).to_numpy() > 0
            for cells in columns:
                if blank.any():
                    blank &= are_blank(cells)
            kept = [columns[p].filter(~blank) if blank.any() else columns[p] for p in positions]
            yield len(blank) - int(np.count_nonzero(blank)), kept

    def rows(self, strict: bool = False) -> Iterator[tuple[range, list[str]]]:
        """The lines and the cells of each row that is not blank."""
        with _open(self.path) as file:
            below, last, sep = islice(file, self.skip, None), self.skip, self.separator
            reader = csv.reader(below, delimiter=sep, skipinitialspace=sep != " ", strict=strict)
            try:
                for row in reader:
                    first, last = last + 1, self.skip + reader.line_num
                    if "".join(row).strip() or len(row) == self.width == 1:
                        yield range(first, last + 1), row
            except csv.Error:
                raise InputError(f"{self.path}, line {last + 1}: {_BAD_QUOTE}") from None

    def line_of(self, row: int) -> int:
        return next(islice(self.rows(), row, None))[0][0]

    def _blocks(self) -> Iterator[bytes]:
        """Whole rows, without the spaces before a quote, which Arrow would take for text."""
        sep, pad = f"\\x{ord(self.separator):02x}", "" if self.separator == " " else " *"
        # Text may follow a closing quote, but only on the line where the quote was opened.
        cell = rf'{pad}(?:{_QUOTED}{pad}|(?:"(?:[^"\n]|"")*"{pad})?[^" {sep}\n][^{sep}\n]*|)'
        whole, rest = rf"^(?:{cell}(?:{sep}{cell})*\n)*", b""
        size = BLOCK * min(1 + self.width // 64, 4)  # each column of a block costs some calls
        with _open(self.path) as file:
            head = "".join(islice(file, self.skip)).removesuffix("\n") + "\n"
            if not pc.match_substring_regex(head, f"{whole}$").as_py():
                raise InputError(f"{self.path}, in or above the header: {_BAD_QUOTE}")
            while (text := file.read(size) + file.readline()) or rest:
                rows = block = rest + text.encode() + b"\n" * (not text.endswith("\n"))
                if b'"' in block and not pc.match_substring_regex(block, f"{whole}$").as_py():
                    rows = re.findall(whole.encode(), block)[0] or self._refuse(strict=True)
                rest = block[len(rows) :]
                if b'"' in rows and b' "' in rows:  # the first test is far faster
                    rows = re.sub(f"(?m)(^|{sep}){pad}({_QUOTED})".encode(), rb"\1\2", rows)
                yield rows

    def _refuse(self, strict: bool) -> NoReturn:
        for lines, row in self.rows(strict):
            if len(row) != self.width:
                raise InputError(
                    f"{self.path}, line {lines[0]}: expected {self.width:,} cells in this row, but "
                    f"found {len(row):,}. Give every row one cell for each column, put quotes "
                    f"around a cell that contains {self.separator!r}, and leave out any note. If "
                    "another character separates the cells, name it with `separator`."
                )
        raise InputError(f"{self.path}: {_BAD_QUOTE}")


@contextmanager
def _open(path: Path) -> Iterator[TextIO]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            yield file
    except UnicodeError:
        raise InputError(f'{path} is not UTF-8, or holds a NUL. Save it as "CSV UTF-8".') from None
    except gzip.BadGzipFile, EOFError, zlib.error:
        raise InputError(f"{path} is not a complete gzip file. Copy or pack it again.") from None
