"""What a backend provides: `Ratios` for the first paper's protocol, `Circuits` for the default.

Every party calls the same methods in the same order, with arrays of the same shapes.
"""

from collections.abc import Sequence
from typing import Protocol

from protocols.arrays import Array, Bools, Integers
from protocols.columns import Columns, SharedColumns
from protocols.shared import Bits, Numbers

ALICE, BOB = 0, 1
MAX_NUMERATOR, MAX_DENOMINATOR = 2**56, 2**31


class Ratios(Protocol):
    """Party 0 is Alice and party 1 is Bob. Any others learn the results too."""

    def weighted_averages(self, numerators: Integers, denominators: Integers) -> Array:
        """WAP: the `Fraction` (a1 + b1) / (a2 + b2) for each entry; a row has one denominator.

        Further parties add their terms to both sums.
        """

    def at_least(self, numbers: Integers, bound: int) -> Bools:
        """SNC: where Alice's number is at least Bob's. Both are 0 to `bound`; others pass 0."""


class Circuits(Protocol):
    """Computing on shared integers. Only `reveal` tells anybody anything.

    The last axis is the batch. Given a `width`, a backend may work modulo 2^width.
    """

    def total(self, values: Integers, width: int = 64) -> Numbers:
        """Share the sum of every party's private values."""

    def constant(self, values: Integers) -> Numbers:
        """Public values, to add to shared ones."""

    def as_bits(self, numbers: Numbers) -> Bits:
        """Numbers that are all 0 or 1, and right at least modulo 2. It costs nothing."""

    def complement(self, bits: Bits) -> Bits:
        """NOT. It costs nothing."""

    def and_(self, bits: Bits, others: Bits) -> Bits:
        """n bits AND each row of (rows, n) others."""

    def running_and(self, bits: Bits) -> Bits:
        """Row i of the result is the AND of rows 0 to i of (rows, n) bits."""

    def select(self, bits: Bits, numbers: Numbers, width: int) -> Numbers:
        """n bits times each row of (rows, n) numbers."""

    def widen(self, numbers: Numbers, bits: int, width: int) -> Numbers:
        """n numbers from 0 to below 2^bits, right modulo 2^(bits + 1), made right in `width`."""

    def truncate(self, numbers: Numbers, shift: int, bits: int, width: int) -> Numbers:
        """Such numbers as `widen` takes, without their lowest `shift` bits, and perhaps 1 less.

        Whether it is 1 less may depend on the shares, so it must not show in what is opened.
        """

    def multiply(self, numbers: Numbers, others: Numbers, width: int) -> Numbers:
        """n products."""

    def square(self, numbers: Numbers, bits: int, width: int) -> Numbers:
        """The squares of such numbers as `widen` takes."""

    def to_bits(self, numbers: Numbers, width: int) -> Bits:
        """The (width, n) bits, lowest first, of n numbers from 0 to below 2^width."""

    def is_negative(self, numbers: Numbers, width: int) -> Bits:
        """For n numbers that fit in `width` bits with their sign."""

    def look_up(self, index: Bits, tables: Sequence[Array], width: int) -> Numbers:
        """A row for each public table: its entry at the index, whose bits come lowest first.

        Entries are from 0 to below 2^45. A table of 2^k entries is read at the lowest k bits.
        A table of Booleans may give numbers that are right only modulo 2.
        """

    def share_columns(self, columns: Columns) -> SharedColumns:
        """Take in the columns that the parties hold between them, to count in."""

    def reveal(self, shared: Numbers | Bits, width: int, to: int | None = None) -> Array:
        """Open values from 0 to below 2^width, to all or to one party. The others get zeros."""
