"""What the HUD remembers of the drive: the path driven, and the last good jump."""

import math
from typing import NamedTuple

from sim.world.frame import Frame

_SPACING = 6.0  # m
_GAP = 50.0  # m from the last point; further was not driven
_MOST_POINTS = 300
_SHORTEST = 0.6, 5.0  # s and m of a jump that is worth a word
_SHOWN_FOR = 3.0  # s


class Breadcrumbs:
    """It keeps a bounded number of points by thinning the old ones."""

    def __init__(self) -> None:
        self.points: list[tuple[float, float, int]] = []  # x, y and tick; NaN breaks the line

    def record(self, frame: Frame) -> None:
        """Call after every tick, forwards or backwards."""
        points = self.points
        while points and points[-1][2] > frame.ticks:
            points.pop()
        x, y, _ = frame.pose.position.tolist()
        moved = math.dist((x, y), points[-1][:2]) if points else _SPACING
        if moved > _GAP:
            points.append((math.nan, math.nan, frame.ticks))
        if moved >= _SPACING:
            points.append((x, y, frame.ticks))
        if len(points) > _MOST_POINTS:
            half = _MOST_POINTS // 2
            old = [
                point for number, point in enumerate(points[:half]) if number % 2 == 0 or math.isnan(point[0])
            ]
            points[:half] = old[-(half - 1) :]


class Jump(NamedTuple):
    length: float  # m, seen from above
    seconds: float
    landed: float  # the frame's time


class JumpMeter:
    def __init__(self) -> None:
        self._last: Frame | None = None
        self._take_off: Frame | None = None
        self._jump: Jump | None = None

    def record(self, frame: Frame) -> None:
        """Call after every tick. Rewinding, or a change of vehicle or place, ends a jump unmeasured."""
        last, self._last = self._last, frame
        if not last or frame.ticks != last.ticks + 1 or frame.vehicle is not last.vehicle:
            self._take_off = None
        elif frame.airborne and not last.airborne:
            self._take_off = last
        elif self._take_off and not frame.airborne:
            start, self._take_off = self._take_off, None
            length, seconds = (
                math.dist(start.pose.position[:2], last.pose.position[:2]),
                last.time - start.time,
            )
            if seconds >= _SHORTEST[0] and length >= _SHORTEST[1]:
                self._jump = Jump(length, seconds, frame.time)

    def recent(self, time: float) -> Jump | None:
        return self._jump if self._jump and 0 <= time - self._jump.landed < _SHOWN_FOR else None
