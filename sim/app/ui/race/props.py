"""What stands and lies on the ground for a course: one lap of its track, and that lap's gates."""

from functools import lru_cache

import numpy as np

from sim.app.modes.mode import Mode
from sim.render.props.items import Gate, Ribbon
from sim.runs.run import Course
from sim.terrain.features.feature import places_of
from sim.terrain.ground import Terrain
from sim.terrain.watch import GroundWatch

_OVERLAP = 3  # points by which the worn track runs onto a road, since its ends fade


class CourseProps:
    """The renderer keeps a ribbon's mesh for as long as it is the same object."""

    def __init__(self) -> None:
        self._watch = GroundWatch()
        self._ribbons: list[Ribbon] = []

    def ribbons(self, mode: Mode) -> list[Ribbon]:
        if mode.course is None:
            return []
        if self._watch.catch_up(mode.terrain, mode.course):
            self._ribbons = _ribbons(mode.terrain, mode.course)
        return self._ribbons


def gates_of(mode: Mode) -> tuple[list[Gate], int]:
    """Those of the present lap, and which of them is next. One gate both ends and begins a lap."""
    return ([], 0) if mode.course is None else _gates(mode.course, mode.next_gate)


@lru_cache(maxsize=1)
def _gates(course: Course, next_gate: int) -> tuple[list[Gate], int]:
    each, last = course.gates_a_lap, len(course.gates) - 1
    first = min(max(next_gate - 1, 0) // each, course.laps - 1) * each
    numbers = range(first, first + each + 1)
    if course.laps > 1:
        numbers = numbers[:-1] if next_gate <= 1 else numbers[1:]
    return [
        Gate(
            x,
            y,
            yaw,
            "finish" if k == last else "lap" if k and not k % each else "ordinary" if k else "start",
            width,
        )
        for k, (x, y, yaw, width) in zip(numbers, course.gates[numbers].tolist(), strict=True)
    ], next_gate - numbers[0]


def _ribbons(terrain: Terrain, course: Course) -> list[Ribbon]:
    """A road needs no worn track, but a line that tells it from the others."""
    line = course.one_lap
    on_road = np.zeros(len(line), bool)
    if terrain.has_features:
        on_road[terrain.layer.pavings(places_of(line), terrain.natural)[0]] = True
    worn = np.convolve(~on_road, np.ones(2 * _OVERLAP + 1), "full")[_OVERLAP:-_OVERLAP] > 0
    track, guide = (np.where(shown[:, None], line, np.nan) for shown in (worn, on_road))
    return [*[Ribbon(track, "track")] * bool(worn.any()), *[Ribbon(guide, "guide")] * bool(on_road.any())]
