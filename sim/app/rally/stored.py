"""A record's stage, rebuilt from its ghost. It asks the planner only for speeds, so no tuning moves it."""

import numpy as np

from sim.app.rally.records import Record, ghost_path
from sim.app.rally.stage import Stage, Stored, grid_from
from sim.app.runs.run import Scene
from sim.arrays import Points
from sim.errors import InputError
from sim.navigation.path import SPACING, Path, distances, heading, resampled, yaw_of
from sim.navigation.planning.costs import Costs
from sim.navigation.planning.smoothing import eased
from sim.navigation.planning.speeds import timed
from sim.navigation.route import Route
from sim.terrain.ground import Terrain
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.traversability import TIP_MARGIN

_EASING = 1.2  # m; a run keeps a point of the track about this often, and the corners at them must go


def stored_stage(terrain: Terrain, key: str, record: Record, ghost: Scene) -> Stage:
    """`terrain` is the ghost's ground. Raises `InputError` if the ghost does not hold the record's track."""
    course, vehicle, pose = ghost.course, ghost.vehicle, ghost.fleet(0, 0).pose
    damaged = InputError(f"{ghost_path(key)}: it does not hold the track of its record")
    if course is None or len(course.gates) != len(record.splits):
        raise damaged
    line = resampled(course.track @ [1, 1j], SPACING)
    line = eased(line, np.full(len(line), (SPACING / _EASING) ** 4))
    start = np.array([*pose.position[0, :2], pose.yaw[0]])
    marks = np.vstack([start, course.gates[:, :3]]) @ [1, 1j, 0]
    first, *gate_points = abs(line - marks[:, None]).argmin(axis=1).tolist()
    if (np.diff([first, *gate_points]) <= 0).any():
        raise damaged

    route = _route_along(terrain, vehicle, line)
    grid = grid_from(terrain, vehicle, route, route.distance[first])
    grid[0] = start
    stored = Stored(key, course, record.gold_time)
    return Stage(record.stage, record.ground, vehicle, route, gate_points, grid, stored)


def _route_along(terrain: Terrain, vehicle: Vehicle, line: Points) -> Route:
    """`line` is the way of the body's origin. The body faces as that line did where its pivot now is."""
    costs, along = Costs(terrain, vehicle, TIP_MARGIN, lambda: None, 0), distances(line)
    yaw = np.interp(along + costs.pivot, along, np.unwrap(yaw_of(np.gradient(line))))
    path = Path(line + costs.pivot * heading(yaw), yaw, np.ones(len(line), np.int64))
    return timed(costs, path, (line[0].real, line[0].imag, yaw[0]))
