"""What sharing a drafted schema would disclose."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from cctree.schema import MERGE, Attribute, Schema
from cctree.spelling import likeness, listed, name_key, shown
from cctree.tables.draft import Draft

RARE_ROWS = 10
_SHOWN = 30


def rare_values(drafts: Sequence[Draft], schema: Schema) -> list[tuple[int, str, str]]:
    """Rows, attribute and value for what is listed because of only a few rows; rarest first."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for draft in drafts:
        for column in draft.columns:
            counts[name_key(column.name)].update(column.counts)
    return sorted(
        (rows, attribute.name, value)
        for attribute in schema
        for value, rows in _rows_by_value(attribute, counts[name_key(attribute.name)]).items()
        if 0 < rows < RARE_ROWS and value not in attribute.intervals  # listed whatever the data
    )


def disclosure_warning(drafts: Sequence[Draft], schema: Schema) -> str:
    """Empty if nothing was drawn from a table."""
    if not any(draft.rows for draft in drafts):
        return ""
    lines = [
        "Review this draft before you share it: each value that it lists tells your partner that",
        "the value occurs in your data. To hide that, list every possible value, used or not.",
    ]
    if rare := rare_values(drafts, schema):
        lines.append(f"Rare values (fewer than {RARE_ROWS} rows) can point to a single person:")
        lines += [
            f"  {shown(name)}: {shown(value)} in {rows} row{'s' * (rows > 1)}"
            for rows, name, value in rare[:_SHOWN]
        ]
    for name, more in Counter(name for _, name, _ in rare[_SHOWN:]).items():
        lines.append(f"  {shown(name)}: {more:,} more")
    return "\n".join(lines) + "\n"


def _rows_by_value(attribute: Attribute, counts: Counter[str]) -> dict[str, int]:
    same = likeness if attribute.spellings == MERGE else str
    rows: Counter[Hashable] = Counter()
    for value, count in counts.items():
        rows[same(value)] += count
    return {value: rows[same(value)] for value in attribute.values}


def overlap_notes(headers: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """For vertical tables, where two columns may share a name and nothing else."""
    earlier = {name_key(name) for header in headers[:-1] for name in header}
    if not (shared := [name for name in headers[-1] if name_key(name) in earlier]):
        return ()
    return (
        f"Both tables have {listed(shared)}, so only the second's is used. "
        "If they mean different things, rename one.",
    )
