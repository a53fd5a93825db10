"""Settling drafts into one schema: each column is listed, cut into bins, or left out."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from cctree.bins import misread
from cctree.drafting.draft import Draft, DraftColumn, givens, grouped, pooled
from cctree.drafting.edges import merged_edges, round_edges
from cctree.drafting.kinds import Kind, kind_of
from cctree.drafting.scales import natural_order
from cctree.drafting.tally import Tally
from cctree.schema import (
    AMOUNTS,
    DATES,
    KEEP,
    MAX_VALUES,
    MERGE,
    PLAIN,
    POINT,
    YEAR_FIRST,
    Attribute,
    Schema,
    edge_text,
)
from cctree.spelling import is_missing, likeness, listed, name_key, setting, shown
from protocols.errors import InputError

# The ways of writing that may replace a draft's own, since they read none of its cells otherwise.
_WIDER = {PLAIN: (PLAIN, POINT), YEAR_FIRST: DATES}
_NAMED_AT_ONCE = 12


def settle_schema(
    drafts: Sequence[Draft],
    *,
    vertical: bool = False,
    merge: Iterable[str] = (),
    keep: Iterable[str] = (),
) -> Schema:
    """One schema for all drafts, with the columns in the first one's order.

    Amounts and dates are cut at round edges, and identifiers and free text are left out.
    Vertical drafts follow each other, and a column that both hold goes to the later one.
    In the columns named by `merge`, values that look alike become one. In those named by `keep`,
    each value stays a category, whatever it looks like.
    """
    choices = dict.fromkeys(map(name_key, keep), KEEP) | dict.fromkeys(map(name_key, merge), MERGE)
    kept = set(map(name_key, keep))
    attributes, reasons, doubts = [], [], {}
    for group in grouped(drafts, vertical):
        key = name_key(group[0].name)
        column = _Column(group, choices.get(key))
        if column.tally.complete and not (column.givens or column.tally.counts):
            origins = " or ".join(draft.origin for draft in drafts)
            raise InputError(f"There are no rows to draft a schema from in {origins}. Give one.")
        kind = column.kind(kept=key in kept)
        if kind in (Kind.CATEGORY, Kind.QUANTITY):
            attributes.append(column.binned() if kind == Kind.QUANTITY else column.categorical())
        else:
            reasons.append(f"{shown(column.name)} {kind.value}")
        if column.doubts:
            doubts[column.name] = column.doubts
    if doubts:
        raise _ambiguous(doubts)
    if attributes:
        return Schema(tuple(attributes))
    cause = f"No column of {drafts[0].origin} is left to cluster on"
    if not reasons:
        raise InputError(f"{cause}. Ignore fewer.")
    raise InputError(
        f"{cause}: {'; '.join(reasons[:6])}. If a column does hold categories, say so with `keep`."
    )


class _Column:
    """All that the drafts say about one column."""

    def __init__(self, group: Sequence[DraftColumn], spellings: str | None) -> None:
        self.group, self.name, self.tally = group, group[0].name, pooled(group)
        self.givens = givens(group)
        self.listed = {value for given in self.givens for value in given.values}
        self.same = dict(pair for given in self.givens for pair in given.same)
        self.other = next((given.other for given in self.givens if given.other is not None), None)
        self.doubts: list[list[str]] = []  # spellings that look alike, with no choice made
        recorded = {given.spellings for given in self.givens if given.spellings}
        if len(recorded) > 1 and not spellings:
            raise InputError(
                f"One draft merges the spellings in {shown(self.name)} and another keeps them. "
                f"Settle it with {setting('merge', [self.name])} or {setting('keep', [self.name])}."
            )
        self.spellings = spellings or next(iter(recorded), None)
        if len(self.same) < len({pair for given in self.givens for pair in given.same}):
            raise InputError(
                f'The drafts give a word in {shown(self.name)} two meanings under "same". Keep one.'
            )

    def kind(self, kept: bool) -> Kind:
        """What was chosen, listed or reviewed is never second-guessed."""
        if any(given.bins for given in self.givens):
            return Kind.QUANTITY
        if kept or self.spellings == KEEP:
            if self.tally.complete:
                return Kind.CATEGORY
            raise InputError(
                f"Column {shown(self.name)} has over {MAX_VALUES:,} different values, too many to "
                "keep as categories. Cut it with `bins`, or leave it out with `ignore`."
            )
        known = all(value in self.listed or is_missing(value) for value in self.tally.counts)
        return Kind.CATEGORY if known and self.tally.complete else kind_of(self.name, self.tally)

    def categorical(self) -> Attribute:
        """Values are sorted, unless they have an order or all drafts list them alike."""
        lists = [column.values for column in self.group]
        alike = all(values == lists[0] for values in lists)
        values = self._distinct(lists[0] if alike else sorted(set().union(*lists)))
        order = self._order(values)
        return self._attribute(order or values, ordered=bool(order))

    def binned(self) -> Attribute:
        """Values that a draft lists as categories go into the bins too."""
        binned = [given for given in self.givens if given.bins]
        words = [v for c in self.group if c.given for v in c.values if v in self.listed]
        tally = self.tally + Tally(dict.fromkeys(words, 1)) if words else self.tally
        written = tally.best_way(self._ways())
        if written is None or (binned and self._missed(written)):
            raise self._unfit(tally, written)
        reading = tally.readings[written]
        if binned:
            edges = merged_edges([given.bins for given in binned])
        else:
            edges = round_edges(self.tally.readings[written].spread, written in DATES)
        attribute = Attribute.binned(self.name, [edge_text(e, written) for e in edges], written)
        named = (given.intervals for given in binned if given.bins == attribute.bins)
        intervals = next((own for own in named if own != attribute.values), attribute.values)
        others = self._distinct(sorted(set(reading.words) - set(intervals)))
        return self._attribute([*intervals, *others], bins=attribute.bins, written=written)

    def _ways(self) -> list[str]:
        """The ways of writing that every draft with bins allows."""
        ways = list(AMOUNTS + DATES)
        for column in self.group:
            if (given := column.given) and given.bins:
                fitting = DATES if given.written in DATES else AMOUNTS
                allowed = _WIDER.get(given.written, [given.written]) if column.reviewed else fitting
                ways = [way for way in ways if way in allowed]
        if not ways:
            examples = dict.fromkeys(given.written for given in self.givens if given.bins)
            raise InputError(
                f"The drafts write {shown(self.name)} in ways that could be mistaken for each "
                f'other, as in {listed(examples)}. If one is wrong, correct its "written". If '
                f"not, export one table with plain numbers, or with dates as in {YEAR_FIRST}."
            )
        return ways

    def _missed(self, written: str) -> bool:
        """Whether bins that someone chose would miss the tables' cells."""
        reading = self.tally.readings[written]
        words = {w: rows for w, rows in reading.words.items() if w not in self.listed}
        none_read = not reading.spread and any(map(str.isdigit, "".join(words)))
        return none_read or misread(words, reading.rows)

    def _unfit(self, tally: Tally, written: str | None) -> InputError:
        words = tally.readings[written].words if written else tally.counts
        example = next((shown(w) for w in words if any(map(str.isdigit, w))), "most cells")
        return InputError(
            f"Column {shown(self.name)}: {example} cannot be put in a bin. Amounts need numbers "
            f"as edges, and cells without units. Dates need edges such as {YEAR_FIRST}."
        )

    def _distinct(self, values: list[str]) -> list[str]:
        """One value for each category, but for the catch-all."""
        others = {given.other for given in self.givens} - {None}
        values = [value for value in values if value not in self.same and value not in others]
        alike: dict[Hashable, list[str]] = defaultdict(list)
        for value in values:
            alike[likeness(value)].append(value)
        if self.spellings == MERGE:
            # A spelling that a schema already lists comes first, and then the commonest.
            meant, rows = set(self.same.values()), Counter(self.tally.counts)
            chosen = {
                max(spellings, key=lambda v: (v in meant, v in self.listed, rows[v]))
                for spellings in alike.values()
            }
            values = [value for value in values if value in chosen]
        elif self.spellings is None:
            self.doubts = [s for s in alike.values() if len(s) > 1 and not self._padded(s)]
        return values

    def _padded(self, spellings: list[str]) -> bool:
        """In one table, 007 and 7 are two codes. Between tables, one may have lost its zeros."""
        return all(map(str.isdecimal, spellings)) and any(
            all(s in c.tally.counts or (c.given and s in c.given.values) for s in spellings)
            for c in self.group
        )

    def _order(self, values: list[str]) -> list[str] | None:
        """A draft's own order if it places every value; or else a natural one."""
        for given in (given for given in self.givens if given.ordered):
            rising = [value for value in given.values[: given.ranked] if value not in self.same]
            rest = sorted(set(values) - set(rising))
            if all(map(is_missing, rest)):
                return [*rising, *rest]
        declined = any(
            not given.ordered and natural_order(self.name, _without_catch_all(given))
            for given in self.givens
        )
        return None if self.spellings == KEEP or declined else natural_order(self.name, values)

    def _attribute(self, values: list[str], **settings: Any) -> Attribute:
        return Attribute(
            self.name,
            tuple(values if self.other is None else [*values, self.other]),
            spellings=self.spellings,
            same=tuple(self.same.items()),
            other=self.other,
            described=any(given.described for given in self.givens),
            **settings,
        )


def _without_catch_all(attribute: Attribute) -> list[str]:
    return [value for value in attribute.values if value != attribute.other]


def _ambiguous(doubts: dict[str, list[list[str]]]) -> InputError:
    """All columns at once, so that one more run is enough."""
    names, findings = list(doubts)[:_NAMED_AT_ONCE], []
    for name in names:
        examples = "; ".join(listed(spellings) for spellings in doubts[name][:4])
        more = f"; and {len(doubts[name]) - 4:,} more" if len(doubts[name]) > 4 else ""
        findings.append(f"Column {shown(name)} has spellings that look alike: {examples}{more}.")
    return InputError(
        f"{' '.join(findings)} Draft the schema with {setting('merge', names)} if they mean the "
        f"same, or {setting('keep', names)} if they differ."
    )
