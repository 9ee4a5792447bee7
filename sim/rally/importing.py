"""Setting out a course along a recorded line."""

from itertools import pairwise

import numpy as np

from sim.arrays import Points
from sim.errors import InputError
from sim.files import as_path
from sim.rally.courses import check_size
from sim.terrain.construction import onto_road
from sim.terrain.courses import LENGTHS, LONGEST_NAME, CoursePlan
from sim.terrain.features.feature import places_of
from sim.terrain.features.lines import blurred, directions, distances, resampled
from sim.terrain.formats.grid import naming
from sim.terrain.formats.tracks import load_track
from sim.terrain.ground import Terrain
from sim.terrain.labels import plain_text

_JITTER = 7.0  # m; a receiver at rest wanders about this far
_OFF_ROAD = 9.0  # m from a road's edge, within which a line that runs along it is taken to be on it
_GATE_EVERY, _STEP = 160.0, 4.0  # m along a recorded line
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
    kept = [complex(points[0])]
    for point in points.tolist():
        if abs(point - kept[-1]) > _JITTER:
            kept.append(point)
    line = np.append(kept[: max(len(kept) - 1, 1)], points[-1])
    check_size(CoursePlan(name), length := distances(line)[-1], LENGTHS[0])
    closed = abs(line[-1] - line[0]) < _CLOSED
    line = blurred(_onto_roads(terrain, blurred(resampled(line, _STEP), 1.0)), 0.8).round(2)
    line[-1] = line[0] if closed else line[-1]
    marks = np.linspace(0, len(line) - 1, max(round(length / _GATE_EVERY), 3) + 1).astype(int).tolist()
    ways = {(complex(line[a]), complex(line[b])): line[a : b + 1] for a, b in pairwise(marks)}
    return CoursePlan(
        plain_text(name, LONGEST_NAME),
        tuple(line[marks[: -1 if closed else None]].tolist()),
        int(closed),
        ways,
    )


def _onto_roads(terrain: Terrain, line: Points) -> Points:
    """Not onto one that it only crosses."""
    moved, ways = onto_road(terrain, line, _OFF_ROAD)
    along = abs((ways * directions(line).conj()).real) > 0.7
    return np.where((blurred(1.0 * along, 3.0) > 0.6) & (ways != 0), moved, line)
