"""Planning a way back to a route, for a vehicle that cannot simply steer back to it."""

import numpy as np

from sim.navigation.path import SPACING
from sim.navigation.piloting.route_table import RouteTable
from sim.navigation.planning.planner import plan_through
from sim.navigation.route import NoRoute
from sim.terrain.ground import Terrain
from sim.vehicles.dynamics.steering import steering_of
from sim.vehicles.spec.definition import Vehicle

_STRIDE = 14.0  # m along the route between the three points that the way back passes
_WORK = 60_000  # so that a search that fails holds up the driving for well under a second


def way_back(
    terrain: Terrain,
    vehicle: Vehicle,
    place: tuple[float, float, float],
    table: RouteTable,
    row: int,
    last: int,
) -> tuple[RouteTable, int] | None:
    """A way from a place to the route ahead of `row`, and the row at which it joins. `last` is the goal's."""
    pivot = steering_of(vehicle).pivot
    rows = np.minimum(row + np.arange(1, 4) * int(_STRIDE / SPACING), last)
    to_the_goal = rows[-1] == last
    rows = rows[-1:] if to_the_goal else rows
    origins = table.points[rows] - pivot * table.gear[rows] * table.direction[rows]
    waypoints = np.column_stack([origins.real, origins.imag])[::2]
    try:
        way = RouteTable.of(plan_through(terrain, vehicle, place, waypoints, 0.0, work=_WORK), pivot)
    except NoRoute:
        return None
    if to_the_goal:
        return way, last
    # It is cut at the middle point, so that it joins the route at speed.
    end = int(abs(way.points - table.points[rows[1]]).argmin())
    way = way._replace(after=np.minimum(way.after, end - np.arange(len(way.after))))
    return RouteTable(*(column[: end + 1] for column in way)), int(rows[1])  # type: ignore[arg-type]
