"""What an autopilot remembers and decides for each of its vehicles. Every array has a value for each."""

import numpy as np

from sim.arrays import Bools, Floats, Place, which
from sim.navigation.path import SPACING, yaw_of
from sim.navigation.piloting.following import Aim, Observation, aim, pedals_for, steer_for
from sim.navigation.piloting.route_table import RouteTable
from sim.navigation.piloting.traffic import Traffic
from sim.navigation.piloting.unsticking import Unsticking
from sim.navigation.planning.planner import plan_through
from sim.navigation.route import NoRoute, Route
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import Pose
from sim.vehicles.dynamics.steering import steering_of
from sim.vehicles.spec.definition import Vehicle

_THERE = 0.12  # m short of the end of a section that counts as reaching it
_AT_THE_GOAL = 1.5  # m to the side of it
_LOST = 7.0  # m from the route, beyond which a way back is planned
_A_LAP = 100.0  # m, at the least
_PLANNING_PAUSE = 2.0  # s between two such plans, for the whole fleet

_STRIDE = 14.0  # m along the route between the three points that the way back passes
_WORK = 60_000  # so that a search that fails holds up the driving for well under a second


class ControllerState:
    def __init__(
        self,
        vehicle: Vehicle,
        routes: list[Route],
        pace: Floats,
        active: Bools,
        near: Floats,
        traffic: Traffic,
    ) -> None:
        self.vehicle, self._pace, self._active = vehicle, pace, active
        self._pivot, count = steering_of(vehicle).pivot, len(routes)
        tables = {route: RouteTable.of(route, self._pivot) for route in dict.fromkeys(routes)}
        sizes = np.array([len(table.points) for table in tables.values()], np.int64)
        spans = dict(zip(tables, np.column_stack([sizes.cumsum() - sizes, sizes.cumsum() - 1]), strict=True))
        self._table = self._routes_alone = RouteTable.joined(*tables.values())
        self._first, self._last = np.array([spans[route] for route in routes]).T
        self._goals = np.array([complex(route.x[-1], route.y[-1]) for route in routes])

        self._rows = self._first.copy()  # where each is in the table: on its route, or on a way back to it
        for k in which(near > 0):
            self._rows[k] += self._table.progress[self._first[k] : self._last[k]].searchsorted(near[k])
        self._ends = self._last.copy()  # the last row of that route or way back
        self._joins = self._first.copy()  # the route's row at which a way back joins it
        self._may_plan, self._next_plan = np.ones(count, bool), -np.inf
        self._places, self._time = np.full(count, np.inf + 0j), np.inf
        self._traffic, self._unsticking = traffic, Unsticking(vehicle, count)
        self.arrived, self.stuck = np.zeros((2, count), bool)
        self.progress: Floats = np.zeros(count)

    def drive(self, terrain: Terrain, pose: Pose, speed: Floats | float, time: float) -> tuple[Floats, ...]:
        """Throttle, steer and brake."""
        observed = Observation.of(terrain, self.vehicle, pose, speed)
        elapsed, new_second = max(time - self._time, 0.0), np.floor(time) != np.floor(self._time)
        self._notice_jumps(observed, time, elapsed)
        self._rows = self._table.nearest_near(self._rows, observed.pivot)
        wanted = self._aim(observed)
        if self._change_sections(observed, wanted) | (new_second and self._find_lost(observed, wanted)):
            wanted = self._aim(observed)
        if time >= self._next_plan and self._plan_a_way_back(terrain, observed, wanted):
            self._next_plan, wanted = time + _PLANNING_PAUSE, self._aim(observed)

        table, rows = self._table, self._rows
        on_route = self._ends == self._last
        miss = abs(observed.origin - self._goals)
        ending = on_route & (rows + table.after[rows] == self._last) & (table.after[rows] < 10)
        there = ending & ((miss < _THERE) | ((wanted.remaining < _THERE) & (miss < _AT_THE_GOAL)))
        there |= self.arrived & ending & (miss < 2 * _AT_THE_GOAL)
        # With a lap still to go, a vehicle must pass those that have arrived as if their goal were another.
        lapping = table.progress[self._last] - table.progress[rows] > _A_LAP + 2 * miss
        goals = np.where(lapping & on_route & self.arrived.any(), self._goals + _A_LAP, self._goals)
        wanted, waiting, queued = self._traffic.allow(
            terrain, table, rows, observed, wanted, goals, self.arrived, time
        )
        self.arrived = (there | queued) & (observed.speed == 0)
        self.progress = table.progress[np.where(there, self._last, np.where(on_route, rows, self._joins))]

        resting = there | waiting | ~self._active
        wanted = self._unsticking.free(observed, wanted, table.progress[rows], resting, elapsed)
        self._may_plan |= self._unsticking.just_backed | (on_route & (wanted.astray < 1))
        self.stuck = self._unsticking.hopeless
        throttle, brake = pedals_for(self.vehicle, observed, wanted, there | queued)
        steer = np.where(there | queued, 0.0, steer_for(self.vehicle, observed, wanted))
        return throttle * self._active, steer * self._active, brake * self._active

    def _aim(self, observed: Observation) -> Aim:
        return aim(self.vehicle, self._table, self._rows, observed, self._pace, self._traffic.lane)

    def _notice_jumps(self, observed: Observation, time: float, elapsed: float) -> None:
        """Start afresh with vehicles that have been rewound or put somewhere else."""
        driven = 1.0 + 2 * elapsed * (self.vehicle.top_speed + abs(observed.speed))
        jumped = (abs(observed.origin - self._places) > driven) | (time < self._time) | (elapsed > 1)
        if time < self._time:  # no plan is made while time keeps running back
            self._next_plan = time if self._time == np.inf else time + 0.1
        self._places, self._time = observed.origin, time
        if np.count_nonzero(jumped):
            self._locate(observed, jumped)
            self._traffic.forget(jumped)
            self._unsticking.forget(jumped)
            self._may_plan |= jumped
            self.arrived = self.arrived & ~jumped

    def _locate(self, observed: Observation, chosen: Bools) -> None:
        last_rows = np.where(self._ends == self._last, self._rows, self._joins)
        for k in which(chosen):
            span = self._first[k], self._last[k], last_rows[k]
            self._rows[k] = self._table.nearest_anywhere(*span, observed.pivot[k], observed.facing[k])
        self._ends[chosen] = self._last[chosen]

    def _find_lost(self, observed: Observation, wanted: Aim) -> bool:
        """A vehicle that is far from its place on the route may be nearer to another."""
        lost = wanted.astray > _LOST
        self._locate(observed, lost)
        return bool(lost.any())

    def _change_sections(self, observed: Observation, wanted: Aim) -> bool:
        """Go on from the end of a section to the next, and from the end of a way back to the route."""
        ends = self._rows + self._table.after[self._rows]
        skipped = (wanted.gear < 0) & (wanted.astray > _LOST / 2)  # reversing is of use only in its own place
        done = ((wanted.remaining < _THERE) | skipped) & (ends != self._last)
        if not np.count_nonzero(done):
            return False
        joining = done & (ends == self._ends)
        self._rows = np.where(joining, self._joins, np.where(done, ends + 1, self._rows))
        self._ends[joining] = self._last[joining]
        self._unsticking.restart(done)
        return True

    def _plan_a_way_back(self, terrain: Terrain, observed: Observation, wanted: Aim) -> bool:
        """For one vehicle that is lost, or has backed away from something. True if it has tried."""
        astray = (wanted.astray > _LOST) | self._unsticking.hindered
        # A way back starts from rest. One that is moving and not far off does better to steer back.
        astray &= (abs(observed.speed) < 0.15 * self.vehicle.top_speed) | (wanted.astray > 3 * _LOST)
        for k in which(astray & self._may_plan & self._active & ~self.arrived)[:1]:
            self._may_plan[k], one = False, np.arange(len(astray)) == k
            self._locate(observed, one)
            if (self._ends == self._last).all():  # earlier ways back are all finished with
                self._table = self._routes_alone
            place = observed.origin[k].real, observed.origin[k].imag, float(yaw_of(observed.facing[k]))
            if found := _way_back(terrain, self.vehicle, place, self._table, self._rows[k], self._last[k]):
                self._rows[k], self._joins[k] = len(self._table.points), found[1]
                self._table = RouteTable.joined(self._table, found[0])
                self._ends[k] = len(self._table.points) - 1
                self._traffic.forget(one)
            self._unsticking.restart(one)
            return True
        return False


def _way_back(
    terrain: Terrain,
    vehicle: Vehicle,
    place: Place,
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
