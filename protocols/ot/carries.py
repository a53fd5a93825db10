"""The bits and the sign of a shared number: the carries when its two shares are added.

Holds:  each party, additive shares of n numbers, or XOR shares of bits.
Learns: each party, uniform XOR shares of the results.
Costs:  a sign, two layers and about 1.3 transfers a bit. All bits, a transfer each and a layer for
        every seven. A running AND, a transfer a bit and a layer for every factor of eight.
From:   Rathee et al., "CrypTFlow2" (CCS 2020), which looks up for each pair of digits whether it
        generates a carry or propagates one. Their tree over the digits is one more look-up here.
"""

from functools import cache

import numpy as np

from protocols.arrays import Array
from protocols.ot.choices import Choices
from protocols.ot.rings import BITS
from protocols.ot.transfers import Transfers
from protocols.ot.truth import bits_of, number_of, own_table, read, tabulate

# Agreed. A table doubles with each bit of its index.
FAN_IN = 8  # the bits of one AND, and so about the digits of one sign
MIN_DIGIT_BITS, MAX_DIGIT_BITS = 4, 7


def sign_bit(transfers: Transfers, shares: Array, width: int) -> Array:
    """Bit `width` - 1 of each number."""
    below, top = width - 1, (shares >> width - 1).astype(np.uint8)
    if not below:
        return top
    size = min(max(-(-below // FAN_IN), MIN_DIGIT_BITS), MAX_DIGIT_BITS)
    # The lowest digit needs only one table, so it may be a bit longer than the others.
    starts = np.arange(below - size, 1, -size, dtype=np.uint64)  # the others', from the top down
    last_size, last = below - size * len(starts), shares.astype(np.uint8)
    digits = (shares >> starts[:, None]).astype(np.uint8).ravel()

    receiver = transfers.channel.next_turn()
    lowest = Choices(transfers, receiver, bits_of(last, last_size))
    if len(starts):
        upper = Choices(transfers, receiver, bits_of(digits, size))
        both = read(upper, {size: own_table(upper, _generates_and_propagates(size), digits)})
    carry = read(lowest, {last_size: own_table(lowest, _generates(last_size), last)})
    transfers.channel.flush()
    if not len(starts):
        return top ^ carry[0]
    generates, propagates = both.reshape(2, len(starts), -1)
    return top ^ generates[0] ^ _arriving(transfers, np.vstack((generates[1:], carry)), propagates)


def all_bits(transfers: Transfers, shares: Array, width: int) -> Array:
    """The lowest `width` bits of each number. The carry ripples from one digit to the next."""
    bits = bits_of(shares.astype(np.min_scalar_type(2**width - 1)), width)
    steps = -(-(width - 1) // MAX_DIGIT_BITS)
    carry = bits[:0]  # into the digit; none into the first
    for rows in np.array_split(np.arange(width - 1), steps) if steps else ():
        index = np.vstack((carry, bits_of((shares >> int(rows[0])).astype(np.uint8), len(rows))))
        choices, ours = Choices(transfers, transfers.channel.next_turn(), index), number_of(index)
        tables = {
            size + len(carry): own_table(choices, _generates(size, len(carry)), ours)
            for size in range(1, len(rows) + 1)
        }
        carries = read(choices, tables)
        transfers.channel.flush()
        bits[rows[::-1] + 1] ^= carries
        carry = carries[:1]
    return bits


def running_and(transfers: Transfers, bits: Array) -> Array:
    """Row i is the AND of rows 0 to i: first within blocks, then as in Sklansky's adder."""
    count, batch = bits.shape
    blocks = -(-count // FAN_IN)
    span = -(-count // blocks)
    padded = bits[np.minimum(np.arange(blocks * span).reshape(blocks, span).T, count - 1)]
    within = _prefixes(transfers, padded.reshape(span, -1)).reshape(span, blocks, batch)
    bits = within.swapaxes(0, 1).reshape(blocks * span, batch)[:count].copy()
    while span < count:
        # A row takes in the last rows of the blocks before it, within FAN_IN blocks.
        rows, steps = np.arange(span, count), np.arange(min(FAN_IN, -(-count // span)))[:, None]
        ends = (rows // (span * FAN_IN) * FAN_IN + steps + 1) * span - 1
        factors = bits[np.minimum(ends, rows)].reshape(len(steps), -1)
        bits[rows] = _prefixes(transfers, factors)[-1].reshape(len(rows), batch)
        span *= FAN_IN
    return bits


def _prefixes(transfers: Transfers, bits: Array) -> Array:
    if len(bits) == 1:
        return bits
    choices = Choices(transfers, transfers.channel.next_turn(), bits)
    prefixes = read(choices, _prefix_tables(choices, number_of(bits), len(bits)))[::-1]
    transfers.channel.flush()
    return prefixes


def _arriving(transfers: Transfers, generates: Array, propagates: Array) -> Array:
    """The XOR over i of `generates[i]` AND `propagates[0]` to `propagates[i]`, in one layer.

    It is linear in `generates`. So the sender's shares of those go into one more table, and the
    receiver's multiply the running ANDs, and neither makes a table longer.
    """
    count, ours = len(propagates), number_of(propagates)
    choices = Choices(transfers, transfers.channel.next_turn(), np.vstack((propagates, generates)))
    tables = _prefix_tables(choices, ours, count)
    senders_part = np.zeros_like(tables[count])
    for size, generate in enumerate(generates & 1, 1):
        senders_part ^= own_table(choices, _all_set(size, count), ours) * generate
    tables[count] = np.concatenate((senders_part, tables[count]), axis=1)
    values = read(choices, tables)
    carry = values[0]
    for row, prefix in enumerate(values[:0:-1], count):
        carry = carry ^ choices.times(row, BITS, prefix[None])[0]
    transfers.channel.flush()
    return carry


def _prefix_tables(choices: Choices, ours: Array, count: int) -> dict[int, Array]:
    return {size: own_table(choices, _all_set(size, size), ours) for size in range(1, count + 1)}


@cache
def _all_set(size: int, index_bits: int) -> Array:
    """Whether the lowest `size` bits of u ^ v are all 1."""
    return tabulate(lambda u, v: ((u ^ v) + 1) % (1 << size) == 0, size, index_bits)


@cache
def _generates(size: int, carry_bits: int = 0) -> Array:
    """Whether two digits make a carry. Below each may stand a share of the carry that comes in."""

    def carries(u: Array, v: Array) -> Array:
        return (u >> carry_bits) + (v >> carry_bits) + ((u ^ v) & carry_bits) >> size

    return tabulate(carries, size + carry_bits, size + carry_bits)


@cache
def _generates_and_propagates(size: int) -> Array:
    return np.concatenate((_generates(size), _all_set(size, size)), axis=1)
