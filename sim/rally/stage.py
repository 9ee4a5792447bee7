"""A stage: a route that the vehicle can drive, with its gates and its starting grid."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sim.arrays import Bools, Floats, Ints
from sim.navigation.route import Route
from sim.runs.run import MOST_VEHICLES, Course
from sim.terrain.ground import Terrain
from sim.vehicles.dynamics.outline import outline_of
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.traversability import TIP_MARGIN, assess

LAST_STAGE = 9_999
MOST_RIVALS = MOST_VEHICLES - 1
_LONGEST = 100.0  # s at the route's speeds
_SHORTEST = 100.0  # m; less is no stage
_GATE_EVERY = 9.0  # s
_FEWEST = 4  # places on a grid
_STOP, _STOPPING = 30.0, 4.0  # m beyond the queue if there is room, and m/s² of braking


class Stored(NamedTuple):
    """What a record fixes of its stage. It is handed on untouched, so that racing again moves nothing."""

    course: Course
    gold_time: float


@dataclass(frozen=True, eq=False)
class Stage:
    key: str  # times are compared only where this is the same
    number: int
    ground: str  # its name, for a list of records
    vehicle: Vehicle
    route: Route  # from the back of the grid to beyond the finish, where there is room to stop
    gate_points: list[int]  # the route's points at the gates, from the start line to the finish
    grid: Floats  # (vehicles, 3): x, y and yaw. The first place is the user's
    stored: Stored | None = None  # None where the track was laid afresh

    @property
    def length(self) -> float:
        """Metres from the start line to the finish."""
        return float(np.ptp(self.route.distance[self.gate_points]))

    @property
    def duration(self) -> float:
        """Seconds that the autopilot plans to take, from a standing start."""
        getting_going = self.route.speed[self.gate_points[0]] / self.vehicle.handling.acceleration
        return float(np.ptp(self.route.time[self.gate_points]) + getting_going)

    @property
    def gold_time(self) -> float:
        """The autopilot is careful. Gold wins back a third of the time that it loses to the top speed."""
        if self.stored:
            return self.stored.gold_time
        return self.duration - (self.duration - self.length / self.vehicle.top_speed) / 3

    @cached_property
    def course(self) -> Course:
        if self.stored:
            return self.stored.course
        route, at = self.route, self.gate_points
        widths = np.full(len(at), _gate_width(self.vehicle))
        gates = np.column_stack([route.x[at], route.y[at], route.yaw[at], widths])
        return Course(np.column_stack([route.x, route.y])[::3], gates)

    def places_behind(self, terrain: Terrain, gate: int) -> Floats:
        """Rows of x, y and yaw from which to set off again: the gate's middle, and then ever further back."""
        along = self.route.distance[self.gate_points[gate]] - _row(self.vehicle) * np.arange(MOST_VEHICLES)
        places, free = _rows(terrain, self.vehicle, self.route, along)
        return places[free]


def stage_on(terrain: Terrain, vehicle: Vehicle, number: int, route: Route) -> Stage | None:
    """With a grid at the route's beginning, and gates along it. None if it is too short for them."""
    distance, time = route.distance, route.time
    grid, line = _grid(terrain, vehicle, route)
    run_out = len(grid) * _queuing(vehicle)
    first, last = np.searchsorted(distance, [line, route.length - run_out]).clip(0, len(time) - 1).tolist()
    last = min(last, int(np.searchsorted(time, time[first] + _LONGEST)))
    if distance[last] - distance[first] < _SHORTEST:
        return None
    gaps = max(round((time[last] - time[first]) / _GATE_EVERY), 3)
    gates = np.searchsorted(time, np.linspace(time[first], time[last], gaps + 1))
    leeway = (last - first) // (5 * gaps)
    gates[-1] -= leeway
    gates[1:] = _clear_places(terrain, vehicle, route, gates[1:], leeway)
    route = _stopped_at(route, int(np.searchsorted(distance, distance[gates[-1]] + run_out + _STOP)))
    track = np.rint(10 * np.array([route.x, route.y, route.z])[:, ::20]).astype("<i8")
    words = f"{ground_name(terrain)}/{number}/{vehicle.source}".encode(errors="replace")
    return Stage(
        key_of(words + track.tobytes()), number, ground_name(terrain), vehicle, route, gates.tolist(), grid
    )


def key_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def grid_from(terrain: Terrain, vehicle: Vehicle, route: Route, front: float) -> Floats:
    """The grid whose first row stands `front` metres along the route."""
    places, free = _rows(terrain, vehicle, route, np.arange(front, -1, -_row(vehicle)))
    return places[free][: _field_size(vehicle, route)]


def _grid(terrain: Terrain, vehicle: Vehicle, route: Route) -> tuple[Floats, float]:
    """A place for every vehicle, and the metres along the route to the start line.

    They stand three abreast. Where trees or slopes take the outer places, there are more rows.
    """
    count, row = MOST_VEHICLES, _row(vehicle)
    places, free = _rows(terrain, vehicle, route, row * np.arange(count))
    front = int(np.searchsorted(free.sum(axis=1).cumsum(), count))
    nose = outline_of(vehicle).corners.imag.max()
    return places[front::-1][free[front::-1]][: _field_size(vehicle, route)], front * row + nose + 0.5


def _rows(terrain: Terrain, vehicle: Vehicle, route: Route, along: Floats) -> tuple[Floats, Bools]:
    """Three places abreast at each of these metres along the route, the middle first; and which are free."""
    at = np.searchsorted(route.distance, along).clip(0, len(route) - 1)[:, None]
    aside = _lane(vehicle) * np.array([0, -1, 1])
    yaw = route.yaw[at] + 0 * aside
    x, y = route.x[at] + aside * np.cos(yaw), route.y[at] + aside * np.sin(yaw)
    ahead = np.arange(0, 2 * _row(vehicle), 1.5)[:, None, None]
    found = assess(terrain, vehicle, x - ahead * np.sin(yaw), y + ahead * np.cos(yaw), yaw, 1.5 * TIP_MARGIN)
    free = ((found.hazards == 0) & (found.gap > 0.5) & (found.depth == 0)).all(axis=0) | (aside == 0)
    return np.dstack([x, y, yaw]), free


def _field_size(vehicle: Vehicle, route: Route) -> int:
    """Those who have finished queue beyond the line. A short stage has room for fewer of them."""
    return min(max(int(route.length / 6 / _queuing(vehicle)), _FEWEST), MOST_VEHICLES)


def _clear_places(terrain: Terrain, vehicle: Vehicle, route: Route, gates: Ints, leeway: int) -> Ints:
    """Near each gate, the point with most room across the track, and the easiest to set off from again."""
    moves = np.linspace(-1, 1, 13)
    at = (gates[:, None] + np.rint(leeway * moves).astype(np.int64)).clip(0, len(route) - 1)
    across = _gate_width(vehicle) * np.linspace(-0.5, 0.5, 7)[:, None, None]
    yaw = route.yaw[at]
    found = assess(
        terrain, vehicle, route.x[at] + across * np.cos(yaw), route.y[at] + across * np.sin(yaw), yaw
    )
    obstructed = (found.gap <= 0) | (found.depth > 0)
    trouble = (10 * obstructed + (found.hazards > 0) + found.steepness).sum(axis=0) + abs(moves)
    return at[np.arange(len(at)), trouble.argmin(axis=1)]


def _stopped_at(route: Route, end: int) -> Route:
    """Without the points after `end`, and braking to rest there."""
    x, y, z, yaw, speed, time = (
        each[: end + 1] for each in (route.x, route.y, route.z, route.yaw, route.speed, route.time)
    )
    distance = route.distance[: end + 1]
    speed = np.minimum(speed, np.sqrt(2 * _STOPPING * (distance[-1] - distance)))
    return Route(x, y, z, yaw, speed, time, route.georeference)


def _gate_width(vehicle: Vehicle) -> float:
    return max(12.0, 3.4 * _lane(vehicle))


def _lane(vehicle: Vehicle) -> float:
    """Metres between vehicles that stand abreast."""
    return float(np.ptp(outline_of(vehicle).corners.real)) + 1.4


def _row(vehicle: Vehicle) -> float:
    """Metres between vehicles that stand in line."""
    return float(np.ptp(outline_of(vehicle).corners.imag)) + 2.5


def _queuing(vehicle: Vehicle) -> float:
    """Metres between vehicles that queue beyond the finish."""
    return 1.5 * float(np.ptp(outline_of(vehicle).corners.imag)) + 0.5


def ground_name(terrain: Terrain) -> str:
    seed = f" {terrain.seed}" if hasattr(terrain, "seed") else ""
    return f"{terrain.name}{seed}, {terrain.scenery}"
