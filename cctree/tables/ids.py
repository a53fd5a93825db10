"""Row IDs, and the keys by which those of different tables match."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cctree.drafting.tally import scrambled
from cctree.spelling import shown
from cctree.tables.cells import are_blank
from cctree.tables.table import Table
from protocols.arrays import slices
from protocols.errors import InputError

_SCIENTIFIC = r"^[0-9]([.,][0-9]+)?[eE]\+[0-9]+$"
_SPREADSHEET_DIGITS = 15  # it turns the further digits of a number into zeros
_TOO_MANY_ZEROS = 6  # so many last digits are all zero by chance once in a million
_MOST_WORDS = 16  # local: of eight bytes, in a key that is hashed
_ROWS_AT_ONCE = 1 << 16  # local: fits in the cache


def id_keys(table: Table, exact: bool = False) -> pa.StringArray:
    """Each row's ID without leading zeros, a trailing .0 or capitals; if `exact`, as written.

    Refuses IDs that are empty, rounded or repeated, since rows would match wrongly or not at all.
    """
    if not table.in_memory:
        raise InputError(f"{table.origin}: a vertical run needs one file or a pandas DataFrame.")
    if (ids := table.ids) is None:
        raise InputError("Vertical rows are matched by an ID column. Name it with `id_column`.")
    if (empty := np.flatnonzero(are_blank(ids))).size:
        raise InputError(
            f"{table.origin}, {table.place(int(empty[0]))}: the ID is empty. "
            "Give every row an ID, or delete the row."
        )
    _refuse_scientific(table, ids)
    keys = ids if exact else _keys(ids)
    if not exact:
        _refuse_zeroed(table, ids, keys)
    _refuse_repeats(table, ids, keys)
    return keys


def _keys(ids: pa.StringArray) -> pa.StringArray:
    if pc.string_is_ascii(ids).false_count:
        keys = pc.utf8_lower(pc.utf8_upper(ids))  # both ways, since Greek has two small sigmas
    else:
        keys = pc.ascii_lower(ids)
    keys = _without_point(pc.ascii_ltrim(keys, "0"))
    zero = pc.equal(keys, "")
    return pc.if_else(zero, "0", keys) if zero.true_count else keys


def _without_point(keys: pa.StringArray) -> pa.StringArray:
    """Drop a point that only zeros follow. Trimming is far faster than a pattern."""
    trimmed = pc.ascii_rtrim(keys, "0")
    pointed = pc.and_(pc.ends_with(trimmed, "."), pc.ends_with(keys, "0"))
    if not pointed.true_count:
        return keys
    return pc.if_else(pointed, pc.utf8_slice_codeunits(trimmed, 0, -1), keys)


def _refuse_scientific(table: Table, ids: pa.StringArray) -> None:
    signed = np.flatnonzero(pc.match_substring(ids, "+"))
    rows = signed[np.flatnonzero(pc.match_substring_regex(ids.take(signed), _SCIENTIFIC))]
    if rows.size:
        raise InputError(_rounded(table, ids, int(rows[0])))


def _refuse_zeroed(table: Table, ids: pa.StringArray, keys: pa.StringArray) -> None:
    """One long number may end in zeros. If they all do, digits were lost."""
    lengths = pc.binary_length(keys).to_numpy()
    long = np.flatnonzero(lengths > _SPREADSHEET_DIGITS)
    long = long[np.flatnonzero(pc.ascii_is_decimal(keys.take(long)))]
    kept = pc.binary_length(pc.ascii_rtrim(keys.take(long), "0")).to_numpy()
    zeros = (lengths[long] - _SPREADSHEET_DIGITS).sum()
    if zeros >= _TOO_MANY_ZEROS and kept.max() == _SPREADSHEET_DIGITS:
        raise InputError(
            f"{_rounded(table, ids, int(long[0]))} If your long IDs really all end in zeros, "
            "match them as written with `exact_ids=True`."
        )


def _rounded(table: Table, ids: pa.StringArray, row: int) -> str:
    return (
        f"{table.origin}, {table.place(row)}: the ID {shown(ids[row].as_py())} has been rounded, "
        "as a spreadsheet does to long numbers. Export the table again with its IDs as text."
    )


def _refuse_repeats(table: Table, ids: pa.StringArray, keys: pa.StringArray) -> None:
    if _surely_distinct(keys):
        return
    encoded = keys.dictionary_encode()
    if len(encoded.dictionary) == len(keys):
        return
    firsts = encoded.indices.to_numpy()  # numbered in order of first appearance
    row = int(np.argmax(firsts != np.arange(len(keys))))
    first = int(firsts[row])
    one, other = ids[first].as_py(), ids[row].as_py()
    places = f"{table.place(first)} and {table.place(row)}"
    if one == other:
        raise InputError(
            f"{table.origin}: duplicate ID {shown(one)} in {places}. Keep one row for each ID."
        )
    raise InputError(
        f"{table.origin}: {shown(one)} and {shown(other)}, in {places}, count as one ID, since "
        "leading zeros, a trailing .0 and letter case are ignored. If they are one person, keep "
        "one row. If not, have all parties match IDs exactly as written, with `exact_ids=True`."
    )


def _surely_distinct(keys: pa.StringArray) -> bool:
    """Sorting a 64-bit hash of each key is several times as fast as a table of the keys."""
    words = -(-int(pc.binary_length(keys).to_numpy().max(initial=1)) // 8)
    if words > _MOST_WORDS:
        return False
    hashes = np.zeros(len(keys), np.uint64)
    for rows in slices(len(keys), _ROWS_AT_ONCE):
        padded, part = pc.ascii_rpad(keys[rows], 8 * words), hashes[rows]
        cells = np.frombuffer(padded.buffers()[2], np.uint64, len(part) * words)
        for word in cells.reshape(-1, words).T:
            part[:] = scrambled(part ^ word)
    hashes.sort()
    return bool((hashes[1:] != hashes[:-1]).all())
