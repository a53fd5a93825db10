"""Telling the user how a slow step of a run is getting on."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from cctree.tree.growth import Progress
from protocols.network.mesh import Network

Notify = Callable[[str], None]

_INTERVAL = 5.0  # local: seconds between two lines
_UNITS = ((1, "s"), (60, "min"), (3600, "h"), (86_400, "days"))  # local


@dataclass
class _Step:
    name: str
    began: float
    traffic: int  # on this party's links when it began
    expected: float = 0.0  # how much more there will be; 0 if that is not known


class Watch:
    """A `Progress` that also reports, while it is entered, on any step that takes long.

    It compares the bytes on this party's links with those that the protocol expects.
    """

    def __init__(self, network: Network, progress: Progress | None, notify: Notify | None) -> None:
        self._network, self._progress, self._notify = network, progress, notify
        self._done = threading.Event()
        self._began, hubs = time.monotonic(), network.hubs
        # Of all bytes, those that pass this party. One that is no hub sees too few to judge by.
        self._share = 2 / max(len(hubs), 2) if network.me in hubs else 0
        self.whole: Callable[[], tuple[float, float]] | None = None  # the run's bytes, as a range
        self.begin("Starting")

    def __enter__(self) -> Self:
        if self._notify:
            threading.Thread(target=self._report, args=(self._notify,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()

    def __call__(self, depth: int, nodes: int) -> None:
        self.begin(f"Level {depth}")
        if self._progress:
            self._progress(depth, nodes)

    def begin(self, name: str) -> None:
        """A new step starts."""
        self._step = _Step(name, time.monotonic(), self._network.traffic)

    def expect(self, sent: float) -> None:
        """All parties together will send so many bytes more in this step."""
        self._step.expected += sent * self._share

    def line(self) -> str:
        """How far the step is, and how long it and the run may yet take."""
        step, traffic, now = self._step, self._network.traffic, time.monotonic()
        taken, moved, left = now - step.began, traffic - step.traffic, 0.0
        text = f"{step.name}: at work for {rough_time(taken)}."
        if 0 < moved < step.expected:
            done, left = moved / step.expected, taken * (step.expected / moved - 1)
            text = f"{step.name}: {int(100 * done)}% done, about {rough_time(left)} of it left."
        if not (self.whole and traffic and self._share):
            return text
        least, most = (sent * self._share / traffic for sent in self.whole())
        low, high = ((now - self._began) * (times - 1) for times in (least, most))
        if high <= left or least > 10:  # the start is mostly set-up, and says little of the pace
            return text
        return f"{text} The run has {rough_time(max(low, left))} to {rough_time(high)} left."

    def _report(self, notify: Notify) -> None:
        while not self._done.wait(_INTERVAL):
            if time.monotonic() - self._step.began > _INTERVAL / 5:
                notify(self.line())


def rough_time(seconds: float) -> str:
    """Such as "0.4 s" or "25 min"."""
    size, unit = next((u for u in reversed(_UNITS) if seconds >= 2 * u[0]), _UNITS[0])
    return f"{rough(max(seconds / size, 0.1))} {unit}"


def rough(number: float) -> str:
    """To two digits."""
    rounded = float(f"{number:.2g}")
    return f"{rounded:,.0f}" if rounded >= 10 else f"{round(rounded, 1) or rounded:g}"
