"""Setting out a course along a recorded line."""

from itertools import pairwise

import numpy as np

from sim.arrays import Points
from sim.errors import InputError
from sim.files import as_path
from sim.navigation.recorded import along_roads, thinned
from sim.rally.courses import check_size
from sim.terrain.courses import LENGTHS, LONGEST_NAME, CoursePlan
from sim.terrain.features.feature import places_of
from sim.terrain.features.lines import distances
from sim.terrain.formats.grid import naming
from sim.terrain.formats.tracks import load_track
from sim.terrain.ground import Terrain
from sim.terrain.labels import plain_text

_JITTER = 7.0  # m; a receiver at rest wanders about this far
_GATE_EVERY = 160.0  # m along a recorded line
_CLOSED = 25.0  # m between the ends of a line that is a loop


def course_in_file(terrain: Terrain, name: str) -> CoursePlan:
    """It takes the file's name."""
    points = places_of(load_track(name, terrain))
    with naming(name):
        return course_along(terrain, as_path(name).stem, points)


def course_along(terrain: Terrain, name: str, points: Points) -> CoursePlan:
    """A recorded line without its jitter, on the roads that it runs beside, and with gates along it."""
    if not (inside := terrain.land.on_map(points.real, points.imag, -1e-6)).all():
        where = (
            f"leaves the map after {distances(points)[inside.argmin()]:,.0f} m"
            if inside[0]
            else "begins off the map"
        )
        raise InputError(
            f"the line {where if inside.any() else 'is off the map'}: open a map that holds all of it"
        )
    line = thinned(points, _JITTER)
    check_size(CoursePlan(name), length := distances(line)[-1], LENGTHS[0])
    closed = abs(line[-1] - line[0]) < _CLOSED
    line = along_roads(terrain, line).round(2)
    line[-1] = line[0] if closed else line[-1]
    marks = np.linspace(0, len(line) - 1, max(round(length / _GATE_EVERY), 3) + 1).astype(int).tolist()
    ways = {(complex(line[a]), complex(line[b])): line[a : b + 1] for a, b in pairwise(marks)}
    return CoursePlan(
        plain_text(name, LONGEST_NAME),
        tuple(line[marks[: -1 if closed else None]].tolist()),
        int(closed),
        ways,
    )
