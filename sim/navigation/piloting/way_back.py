"""A short way back to a route, which is planned a step in each tick so that no tick is held up."""

from functools import partial
from typing import NamedTuple

import numpy as np

from sim.arrays import Bools, Floats, Place
from sim.jobs import Stepwise
from sim.navigation.path import SPACING, yaw_of
from sim.navigation.piloting.following import Observation
from sim.navigation.piloting.route_table import RouteTable
from sim.navigation.planning.planner import plan_through
from sim.navigation.route import NoRoute
from sim.progress import Progress
from sim.terrain.features.feature import rows_of
from sim.terrain.ground import Terrain
from sim.vehicles.dynamics.outline import outline_of
from sim.vehicles.dynamics.steering import steering_of
from sim.vehicles.spec.definition import Vehicle

_STRIDE = 14.0  # m along the route between the three points that it passes
_WORK = 60_000  # so that a search that fails holds the vehicle for only a few seconds


class Search(NamedTuple):
    number: int  # of the vehicle
    work: Stepwise[tuple[RouteTable, int] | None]  # the way, and the route's row at which it joins
    revision: int  # of the ground
    steps: int = 0


def search_for(
    terrain: Terrain,
    vehicle: Vehicle,
    observed: Observation,
    k: int,
    parked: Bools,
    table: RouteTable,
    span: range,
) -> Search:
    """For vehicle `k`, whose route has the rows `span` left. It keeps clear of those that are `parked`."""
    origin = observed.origin[k]
    place, near = (
        (origin.real, origin.imag, float(yaw_of(observed.facing[k]))),
        abs(observed.origin - origin) < 4 * _STRIDE,
    )
    outlines = (
        observed.origin[parked & near] - 1j * observed.facing[parked & near] * outline_of(vehicle).corners
    )
    work = partial(_way_back, terrain, vehicle, place, list(rows_of(outlines.T)), table, span)
    return Search(k, Stepwise(work), terrain.revision)


def _way_back(
    terrain: Terrain,
    vehicle: Vehicle,
    place: Place,
    parked: list[Floats],
    table: RouteTable,
    span: range,
    progress: Progress,
) -> tuple[RouteTable, int] | None:
    pivot, last = steering_of(vehicle).pivot, span[-1]
    rows = np.minimum(span[0] + np.arange(1, 4) * int(_STRIDE / SPACING), last)
    to_the_goal = rows[-1] == last
    rows = rows[-1:] if to_the_goal else rows
    origins = table.points[rows] - pivot * table.gear[rows] * table.direction[rows]
    points = rows_of(origins[-2:] if parked else origins[::2])  # the first may lie under a vehicle
    try:
        route = plan_through(terrain, vehicle, place, points, 0, avoid=parked, work=_WORK, progress=progress)
    except NoRoute:
        return None
    way = RouteTable.of(route, pivot)
    if to_the_goal:
        return way, last
    # It is cut at the middle point, so that it joins the route at speed.
    end = int(abs(way.points - table.points[rows[1]]).argmin())
    way = way._replace(after=np.minimum(way.after, end - np.arange(len(way.after))))
    return RouteTable(*(column[: end + 1] for column in way)), int(rows[1])  # type: ignore[arg-type]
