"""A `Circuits` that only counts what backend `ot` would send, for forecasts.

No operation's cost is written down here. The first time that one is asked for with some widths,
both parties' real code runs on a few zeros, with no connection and no secrets, and notes each step
that it takes. The steps are then scaled to the batch, and played through on two Lamport clocks.
"""

import math
from collections import deque
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Literal

import numpy as np

from protocols.arrays import Array, Integers
from protocols.backends.ot import OtCircuits
from protocols.backends.plain import ClearCircuits
from protocols.columns import Columns
from protocols.network.frames import HEADER
from protocols.ot import ferret, transfers
from protocols.ot.blocks import BLOCK_BYTES, CACHE_BLOCKS, Blocks, Hash
from protocols.ot.channel import Channel
from protocols.ot.columns import CountedColumns
from protocols.packing import packed_size

_SAMPLE = 16  # local: a batch whose halves fill whole bytes

# A message and its bytes, a wait for one, or how many transfers were drawn in one of the two roles.
_Step = tuple[Literal["send", "receive", "sender", "receiver"], float]


class CountingCircuits(ClearCircuits):
    """Computes on zeros. `reveal` returns zeros too, or what `opened(shape, width)` does.

    `holders` is how many parties give inputs and get results without being one of `computing`.
    """

    def __init__(
        self,
        opened: Callable[[tuple[int, ...], int], Array] | None = None,
        holders: int = 0,
        computing: Sequence[int] = (0, 1),
    ) -> None:
        self._opened, self._holders, self._computing = opened, holders, computing
        self.bytes: float = transfers.SET_UP_BYTES
        self.transfers = 0.0
        self._ahead, self._holders_clock = 1, 0
        self._clocks = [transfers.SET_UP_ROUNDS, transfers.SET_UP_ROUNDS - 1]
        self._left = [{"sender": float(ferret.YIELD), "receiver": ferret.YIELD} for _ in range(2)]

    @property
    def rounds(self) -> int:
        """So far, as `Network` counts them."""
        return max(self._clocks)

    def total(self, values: Integers, width: int = 64) -> Array:
        if self._holders:
            self.bytes += self._holders * (HEADER.size + packed_size(values.size, width))
            self._clocks = [max(clock, self._holders_clock + 1) for clock in self._clocks]
        return _zeros(*values.shape)

    def and_(self, bits: Array, others: Array) -> Array:
        self._count("and_", len(bits), [(), (len(others),)])
        return _zeros(*others.shape)

    def running_and(self, bits: Array) -> Array:
        self._count("running_and", bits.shape[1], [(len(bits),)])
        return _zeros(*bits.shape)

    def select(self, bits: Array, numbers: Array, width: int) -> Array:
        self._count("select", len(bits), [(), (len(numbers),)], width)
        return _zeros(*numbers.shape)

    def widen(self, numbers: Array, bits: int, width: int) -> Array:
        self._count("widen", len(numbers), [()], bits, width)
        return _zeros(len(numbers))

    def truncate(self, numbers: Array, shift: int, bits: int, width: int) -> Array:
        self._count("truncate", len(numbers), [()], shift, bits, width)
        return _zeros(len(numbers))

    def multiply(self, numbers: Array, others: Array, width: int) -> Array:
        self._count("multiply", len(numbers), [(), ()], width)
        return _zeros(len(numbers))

    def square(self, numbers: Array, bits: int, width: int) -> Array:
        self._count("square", len(numbers), [()], bits, width)
        return _zeros(len(numbers))

    def to_bits(self, numbers: Array, width: int) -> Array:
        self._count("to_bits", len(numbers), [()], width)
        return _zeros(width, len(numbers))

    def is_negative(self, numbers: Array, width: int) -> Array:
        self._count("is_negative", len(numbers), [()], width)
        return _zeros(len(numbers))

    def look_up(self, index: Array, tables: Sequence[Array], width: int) -> Array:
        # The cost depends only on a table's length, and on whether it is of Booleans.
        blanks = tuple((False,) * len(t) if t.dtype == bool else range(len(t)) for t in tables)
        self._count("look_up", index.shape[1], [(len(index),)], blanks, width)
        return _zeros(len(tables), index.shape[1])

    def share_columns(self, columns: Columns) -> CountedColumns:
        return CountedColumns(columns, self._tally, self._computing)

    def reveal(self, shared: Array, width: int, to: int | None = None) -> Array:
        self._count("reveal", shared.size, [()], width, to if to is None else min(to, 1))
        if to is None:
            self.bytes += self._holders * (HEADER.size + packed_size(shared.size, width))
            self._holders_clock = self.rounds + 1
        if self._opened:
            return self._opened(shared.shape, width)
        return np.zeros(shared.shape, np.int64)

    def _tally(self, bits: float, drawn: int, rounds: int) -> None:
        """Count a protocol beyond `Circuits`: its payload, its transfers and its rounds."""
        self.bytes += bits / 8
        self._play([[("sender", drawn / 2), ("receiver", drawn / 2)]] * 2)
        self._clocks = [clock + rounds for clock in self._clocks]

    def _count(self, name: str, batch: int, rows: list[tuple[int, ...]], *public: Any) -> None:
        """`rows` has the shape of each shared argument, without the batch."""
        steps, self._ahead = _rehearse(name, self._ahead, tuple(rows), public)
        if batch:
            self._play([[(kind, size * batch / _SAMPLE) for kind, size in own] for own in steps])

    def _play(self, steps: list[list[_Step]]) -> None:
        waiting = [self._with_extensions(party, own) for party, own in enumerate(steps)]
        inboxes: list[deque[int]] = [deque(), deque()]
        while any(waiting):
            for party, own in enumerate(waiting):
                while own and (own[0][0] == "send" or inboxes[party]):
                    kind, size = own.popleft()
                    if kind == "send":
                        self.bytes += HEADER.size + math.ceil(size)
                        inboxes[1 - party].append(self._clocks[party] + 1)
                    else:
                        self._clocks[party] = max(self._clocks[party], inboxes[party].popleft())

    def _with_extensions(self, party: int, steps: list[_Step]) -> deque[_Step]:
        """Only messages: drawing transfers takes one whenever Ferret has to extend."""
        messages: deque[_Step] = deque()
        for kind, size in steps:
            if kind in ("send", "receive"):
                messages.append((kind, size))
                continue
            self.transfers += size / 2
            extensions, self._left[party][kind] = divmod(
                self._left[party][kind] - size, ferret.YIELD
            )
            extension: _Step = ("send" if kind == "sender" else "receive", ferret.MESSAGE_BYTES)
            messages += [extension] * -int(extensions)
        return messages


@cache
def _rehearse(
    name: str, ahead: int, rows: tuple[tuple[int, ...], ...], public: tuple[Any, ...]
) -> tuple[list[list[_Step]], int]:
    """Both parties' steps for a batch of _SAMPLE, and who is ahead afterwards."""
    parties = [_Rehearsal(me, ahead) for me in range(2)]
    for party in parties:
        getattr(party, name)(*(_zeros(*shape, _SAMPLE) for shape in rows), *public)
    return [party.steps for party in parties], parties[0].transfers.channel.ahead


class _Rehearsal(OtCircuits):
    """One party's real circuits, on transfers and messages that are all zeros."""

    def __init__(self, me: int, ahead: int) -> None:
        self.steps: list[_Step] = []
        self.transfers = _SilentTransfers(_SilentChannel(me, ahead, self.steps))


class _SilentChannel(Channel):
    def __init__(self, me: int, ahead: int, steps: list[_Step]) -> None:
        self.me, self.ahead, self.steps = me, ahead, steps
        self._unsent, self._reading = [], False

    def read(self, size: int) -> memoryview:
        self._send()
        if size and not self._reading:
            self.steps.append(("receive", 0))
            self._reading = True
        return memoryview(bytes(size))

    def flush(self) -> None:
        self._send()
        self._reading = False

    def _send(self) -> None:
        if size := sum(map(len, self._unsent)):
            self.steps.append(("send", size))
        self._unsent.clear()


class _SilentTransfers(transfers.Transfers):
    def __init__(self, channel: _SilentChannel) -> None:
        self.channel = channel
        self.sender, self.receiver = _Zeros(channel, "sender"), _Zeros(channel, "receiver")
        self.sending = self.receiving = Hash(bytes(BLOCK_BYTES))
        self.offset, self.offsets = _zeros(2), _zeros(CACHE_BLOCKS, 2)


class _Zeros(ferret.Ferret):
    def __init__(self, channel: _SilentChannel, role: Literal["sender", "receiver"]) -> None:
        self._steps, self._role = channel.steps, role

    def take(self, count: int) -> Blocks:
        self._steps.append((self._role, count))
        return _zeros(count, 2)


def _zeros(*shape: int) -> Array:
    return np.zeros(shape, np.uint64)
