"""Measuring jumps, so that a good one can be shown."""

import math
from typing import NamedTuple

from sim.world import State

_SHORTEST = 0.6, 5.0  # s and m of a jump that is worth a word
_SHOWN_FOR = 3.0  # s


class Jump(NamedTuple):
    length: float  # m, seen from above
    seconds: float
    landed: float  # the world's time


class JumpMeter:
    def __init__(self) -> None:
        self._last: State | None = None
        self._take_off: State | None = None
        self._jump: Jump | None = None

    def record(self, state: State) -> None:
        """Call after every tick. Rewinding, or a change of vehicle or place, ends a jump unmeasured."""
        last, self._last = self._last, state
        if not last or state.ticks != last.ticks + 1 or state.vehicle is not last.vehicle:
            self._take_off = None
        elif state.airborne and not last.airborne:
            self._take_off = last
        elif self._take_off and not state.airborne:
            start, self._take_off = self._take_off, None
            length, seconds = (
                math.dist(start.pose.position[:2], last.pose.position[:2]),
                last.time - start.time,
            )
            if seconds >= _SHORTEST[0] and length >= _SHORTEST[1]:
                self._jump = Jump(length, seconds, state.time)

    def recent(self, time: float) -> Jump | None:
        return self._jump if self._jump and 0 <= time - self._jump.landed < _SHOWN_FOR else None
