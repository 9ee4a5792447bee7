"""A stage: a route that the vehicle can drive, with its gates and its starting grid."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from sim.arrays import Bools, Floats, Ints, Points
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


@dataclass(frozen=True, eq=False)
class Stage:
    key: str  # times are compared only where this is the same
    number: int  # 0 for a course or a challenge
    ground: str  # its name, for a list of records
    vehicle: Vehicle
    route: Route  # from the back of the grid to beyond the finish, where there is room to stop
    gate_points: list[int]  # the route's points at the gates, from the start line to the finish
    grid: Floats  # (vehicles, 3): x, y and yaw. The first place is the user's
    course: Course  # one that a run has stored is handed on untouched, so that racing again moves nothing
    original: str = ""  # as in `RecordedGround`

    @property
    def title(self) -> str:
        return title_of(self.number, self.course.name)

    @cached_property
    def points(self) -> Points:
        return self.route.x + 1j * self.route.y

    @property
    def length(self) -> float:
        """Metres from the start line to the finish."""
        return float(np.ptp(self.route.distance[self.gate_points]))

    @cached_property
    def profile(self) -> Floats:
        """Heights about 4 m apart, from the start line to the finish."""
        return self.route.z[self.gate_points[0] : self.gate_points[-1] + 1 : 10]

    @property
    def climb(self) -> float:
        """In metres, adding up all the rises."""
        return float(np.diff(self.profile).clip(0).sum())

    @property
    def duration(self) -> float:
        """Seconds that the autopilot plans to take, from a standing start."""
        getting_going = self.route.speed[self.gate_points[0]] / self.vehicle.handling.acceleration
        return float(np.ptp(self.route.time[self.gate_points]) + getting_going)

    def with_course(self, **changes: Any) -> "Stage":
        return replace(self, course=replace(self.course, **changes))

    def with_medals(self) -> "Stage":
        """The autopilot is careful. Gold wins back a third of the time that it loses to the top speed."""
        lost = self.duration - self.length / self.vehicle.top_speed
        return self.with_course(gold_time=None if self.course.jumps else self.duration - lost / 3)

    def places_behind(self, terrain: Terrain, gate: int) -> Floats:
        """Rows of x, y and yaw from which to set off again: the gate's middle, and then ever further back."""
        along = self.route.distance[self.gate_points[gate]] - _row(self.vehicle) * np.arange(MOST_VEHICLES)
        places, free = _rows(terrain, self.vehicle, self.route, along)
        return places[free]


def title_of(number: int, name: str) -> str:
    return "  ·  ".join(filter(None, (f"Stage {number}" * bool(number), name)))


def stage_on(terrain: Terrain, vehicle: Vehicle, number: int, route: Route) -> Stage | None:
    """With a grid at the route's beginning, and gates along it. None if it is too short for them."""
    distance, time = route.distance, route.time
    grid, line = _grid(terrain, vehicle, route)
    run_out = len(grid) * _queuing(vehicle)
    first, last = np.searchsorted(distance, [line, route.length - run_out]).clip(0, len(time) - 1).tolist()
    last = min(last, int(np.searchsorted(time, time[first] + _LONGEST)))
    if distance[last] - distance[first] < _SHORTEST:
        return None
    gates, leeway = _even_gates(route, first, last)
    gates[-1] -= leeway
    gates[1:] = _clear_places(terrain, vehicle, route, gates[1:], leeway)
    return _numbered(terrain, vehicle, number, route, gates, grid)


def circuit_on(terrain: Terrain, vehicle: Vehicle, number: int, route: Route, lap: int, laps: int) -> Stage:
    """The route repeats after `lap` points, and has room for a grid and a queue besides its `laps`."""
    grid, line = _grid(terrain, vehicle, route)
    first = int(np.searchsorted(route.distance, line))
    gates, leeway = _even_gates(route, first, first + lap)
    gates[1:-1] = _clear_places(terrain, vehicle, route, gates[1:-1], leeway)
    return _numbered(terrain, vehicle, number, route, lapped(gates, laps), grid).with_course(laps=laps)


def lapped(gates: Ints, laps: int) -> Ints:
    """The points of one lap's gates, which end where they begin, for all the laps."""
    return np.append(gates[0], gates[1:] + np.ptp(gates) * np.arange(laps)[:, None])


def stage_through(terrain: Terrain, vehicle: Vehicle, route: Route, gates: Ints) -> Stage:
    """With gates at these points of the route, and as large a grid as there is room for. It has no key."""
    distance = route.distance
    grid = grid_from(terrain, vehicle, route, distance[gates[0]] - _nose(vehicle), distance[gates[-1]])
    return _stage(terrain, vehicle, route, gates, grid)


def _numbered(
    terrain: Terrain, vehicle: Vehicle, number: int, route: Route, gates: Ints, grid: Floats
) -> Stage:
    stage = _stage(terrain, vehicle, route, gates, grid)
    track = np.rint(10 * np.array([stage.route.x, stage.route.y, stage.route.z])[:, ::20]).astype("<i8")
    words = f"{stage.ground}/{number}/{vehicle.source}".encode(errors="replace")
    return replace(stage, key=key_of(words + track.tobytes()), number=number)


def _stage(terrain: Terrain, vehicle: Vehicle, route: Route, at: Ints, grid: Floats) -> Stage:
    end = route.distance[at[-1]] + len(grid) * _queuing(vehicle) + _STOP
    route = _stopped_at(route, int(np.searchsorted(route.distance, end)))
    gates = np.column_stack([route.x[at], route.y[at], route.yaw[at], np.full(len(at), _gate_width(vehicle))])
    course = Course(np.column_stack([route.x, route.y])[::3], gates)
    return Stage("", 0, ground_name(terrain), vehicle, route, at.tolist(), grid, course).with_medals()


def _even_gates(route: Route, first: int, last: int) -> tuple[Ints, int]:
    """Their points, and by how many each may move."""
    time = route.time
    gaps = max(round((time[last] - time[first]) / _GATE_EVERY), 3)
    gates = np.searchsorted(time, np.linspace(time[first], time[last], gaps + 1))
    return gates, (last - first) // (5 * gaps)


def room_at_ends(vehicle: Vehicle) -> tuple[float, float]:
    """Metres of route that a full field likes to have before the start line, and after the finish."""
    return 5 * _row(vehicle), MOST_VEHICLES * _queuing(vehicle) + _STOP / 2


def key_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def grid_from(terrain: Terrain, vehicle: Vehicle, route: Route, front: float, finish: float) -> Floats:
    """The grid whose first row stands `front` metres along the route. It fits the room past the `finish`."""
    places, free = _rows(terrain, vehicle, route, np.arange(max(front, 0.0), -1, -_row(vehicle)))
    return _in_order(places, free)[: min(int((route.length - finish) / _queuing(vehicle)) + 1, MOST_VEHICLES)]


def _grid(terrain: Terrain, vehicle: Vehicle, route: Route) -> tuple[Floats, float]:
    """A place for every vehicle, and the metres along the route to the start line.

    They stand three abreast. Where trees or slopes take the outer places, there are more rows.
    """
    count, row = MOST_VEHICLES, _row(vehicle)
    places, free = _rows(terrain, vehicle, route, row * np.arange(count))
    front = int(np.searchsorted(free.sum(axis=1).cumsum(), count))
    grid = _in_order(places[front::-1], free[front::-1])
    return grid[: _field_size(vehicle, route)], front * row + _nose(vehicle)


def _in_order(places: Floats, free: Bools) -> Floats:
    """Row by row, but last of all the place right behind the user's, which is under the chase camera."""
    ranks = np.arange(free.size).reshape(free.shape)
    ranks[1:2, 0] = free.size
    return places[free][ranks[free].argsort()]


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


def _nose(vehicle: Vehicle) -> float:
    """Metres from the first row to the start line."""
    return float(outline_of(vehicle).corners.imag.max()) + 0.5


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
