"""A stage: a route that the vehicle can drive, with its gates and its starting grid.

The ground, the vehicle and a number decide it, so it is the same every time.
"""

import hashlib
import math
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from sim.app.rally.sketch import Points, sketches
from sim.app.runs.run import Course
from sim.app.session.job import Progress
from sim.app.settings.settings import MOST_RIVALS
from sim.arrays import Floats
from sim.errors import InputError
from sim.navigation.planner import plan_through
from sim.navigation.route import NoRoute, Route
from sim.terrain.ground import Terrain
from sim.vehicles.dynamics.outline import outline_of
from sim.vehicles.passable import passable
from sim.vehicles.places import nearest_place
from sim.vehicles.spec.definition import Vehicle

LAST_STAGE = 9_999
_LONGEST, _LONG_ENOUGH = 100.0, 64.0  # s at the route's speeds
_SHORTEST = 100.0  # m; less is no stage
_GATE_EVERY = 9.0  # s
_PLACES = 5  # that are tried
_WORK = 150_000  # of the planner on one line, before the next is tried


@dataclass(frozen=True, eq=False)
class Stage:
    number: int
    ground: str  # its name, for a list of records
    vehicle: Vehicle
    route: Route  # from the back of the grid to beyond the finish, where there is room to stop
    gate_points: list[int]  # the route's points at the gates, from the start line to the finish
    grid: Floats  # (vehicles, 3): x, y and yaw. The first place is the user's

    @property
    def length(self) -> float:
        """Metres from the start line to the finish."""
        return float(np.ptp(self.route.distance[self.gate_points]))

    @property
    def duration(self) -> float:
        return float(np.ptp(self.route.time[self.gate_points]))

    @cached_property
    def course(self) -> Course:
        route, at = self.route, self.gate_points
        widths = np.full(len(at), max(12.0, 3.4 * _lane(self.vehicle)))
        gates = np.column_stack([route.x[at], route.y[at], route.yaw[at], widths])
        return Course(np.column_stack([route.x, route.y])[::3], gates)

    @cached_property
    def key(self) -> str:
        """Times are compared only where this is the same: one track, on one ground, in one vehicle."""
        track = np.rint(10 * np.array([self.route.x, self.route.y, self.route.z])[:, ::20]).astype("<i8")
        words = f"{self.ground}/{self.number}/{self.vehicle.source}".encode(errors="replace")
        return hashlib.sha256(words + track.tobytes()).hexdigest()[:16]


def lay_stage(terrain: Terrain, vehicle: Vehicle, number: int, progress: Progress = lambda *_: None) -> Stage:
    """Or else an `InputError` that says why this ground has none."""
    length = 1.15 * _LONGEST * min(0.8 * vehicle.top_speed, 13.0)
    if length < 2 * _SHORTEST:
        raise InputError(
            f"there is no stage for the {vehicle.name}: it is too slow to finish one in two minutes"
        )
    if terrain.extent and (min(terrain.extent) < 30 or sum(terrain.extent) < 1.4 * _SHORTEST):
        width, depth = terrain.extent
        raise InputError(f"there is no stage on this map: {width:.0f} by {depth:.0f} m is too small for one")

    steepest = math.tan(min(vehicle.handling.climb / 2, 0.36))
    best: Stage | None = None
    done = 0.0

    def report(*_: object) -> None:
        """Nobody knows how many lines it will take, so the bar only ever nears its end."""
        nonlocal done
        done += 0.01 * (1 - done)
        progress(done, "Laying the track")

    for lines in islice(sketches(terrain, number, length, steepest), _PLACES):
        for line in lines:
            stage = _along(terrain, vehicle, number, line, report)
            best = stage if stage and (not best or stage.duration > best.duration) else best
            small = terrain.extent and sum(terrain.extent) < length
            if best and (small or best.duration >= _LONG_ENOUGH):
                return best
    if best is None:
        raise InputError(
            f"there is no stage on this ground: it is too steep, rough or wet for the {vehicle.name}"
        )
    return best


def _along(terrain: Terrain, vehicle: Vehicle, number: int, line: Points, progress: Progress) -> Stage | None:
    row = _row(vehicle)
    heading = float(np.angle((line[1] - line[0]) / 1j))
    start = nearest_place(
        terrain, vehicle, (line[0].real, line[0].imag, heading), 12.0, run=np.arange(0, 3 * row, 2.0)
    )
    if start is None:
        return None
    waypoints = np.column_stack([line.real, line.imag])[1:]
    try:
        route = plan_through(
            terrain, vehicle, start, waypoints, within=20, reversing=False, work=_WORK, progress=progress
        )
    except NoRoute:
        return None

    distance, time = route.distance, route.time
    run_out = min(15 + (MOST_RIVALS + 1) * row, route.length / 5)
    first, last = np.searchsorted(distance, [3 * row, route.length - run_out]).clip(0, len(time) - 1).tolist()
    last = min(last, int(np.searchsorted(time, time[first] + _LONGEST)))
    if distance[last] - distance[first] < _SHORTEST:
        return None
    gaps = max(round((time[last] - time[first]) / _GATE_EVERY), 3)
    gates = np.searchsorted(time, np.linspace(time[first], time[last], gaps + 1)).tolist()
    return Stage(
        number, _name_of(terrain), vehicle, route, gates, _grid(terrain, vehicle, route, distance[first])
    )


def _grid(terrain: Terrain, vehicle: Vehicle, route: Route, line: float) -> Floats:
    """Up to three abreast behind the line. Where trees or slopes take places, there are fewer rivals."""
    nose, row = outline_of(vehicle).corners.imag.max(), _row(vehicle)
    at = np.searchsorted(route.distance, line - nose - 0.5 - row * np.arange(3))[:, None]
    aside = _lane(vehicle) * np.array([0, -1, 1])
    yaw = route.yaw[at] + 0 * aside
    x, y = route.x[at] + aside * np.cos(yaw), route.y[at] + aside * np.sin(yaw)
    ahead = np.arange(0, row + 1, 2.0)[:, None, None]
    free = passable(terrain, vehicle, x - ahead * np.sin(yaw), y + ahead * np.cos(yaw), yaw).all(axis=0)
    return np.dstack([x, y, yaw])[free | (aside == 0)]


def _lane(vehicle: Vehicle) -> float:
    """Metres between vehicles that stand abreast."""
    return float(np.ptp(outline_of(vehicle).corners.real)) + 1.4


def _row(vehicle: Vehicle) -> float:
    """Metres between vehicles that stand in line."""
    return float(np.ptp(outline_of(vehicle).corners.imag)) + 2.5


def _name_of(terrain: Terrain) -> str:
    seed = f" {terrain.seed}" if hasattr(terrain, "seed") else ""
    return f"{terrain.name}{seed}, {terrain.scenery}"
