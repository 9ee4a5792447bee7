"""What an autopilot remembers and decides for each of its vehicles. Every array has a value for each."""

import numpy as np

from sim.arrays import Bools, Floats, which
from sim.navigation.piloting.crowds import QUEUE, Crowds, crowds_of
from sim.navigation.piloting.following import Aim, Observation, aim, pedals_for, steer_for
from sim.navigation.piloting.route_table import RouteTable
from sim.navigation.piloting.traffic import Traffic
from sim.navigation.piloting.unsticking import Unsticking
from sim.navigation.piloting.way_back import Search, search_for
from sim.navigation.route import Route
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import Pose
from sim.vehicles.dynamics.controls import TICK
from sim.vehicles.dynamics.steering import steering_of
from sim.vehicles.spec.definition import Vehicle

_THERE = 0.12  # m short of the end of a section that counts as reaching it
_AT_THE_GOAL = 1.5  # m to the side of it
_LOST = 7.0  # m from the route, beyond which a way back is planned
_A_LAP = 100.0  # m, at the least
_PLANNING_PAUSE = 0.5  # s between two such plans, for the whole fleet
_GATHERING = 0.1  # s between two turns at giving out places in a crowd


class ControllerState:
    def __init__(
        self,
        vehicle: Vehicle,
        keep_distance: bool,
        routes: list[Route],
        pace: Floats,
        overtake: Bools,
        active: Bools,
        near: Floats,
    ) -> None:
        self.vehicle, self._pace, self._active = vehicle, pace, active
        self._pivot, count = steering_of(vehicle).pivot, len(routes)
        tables = {route: RouteTable.of(route, self._pivot) for route in dict.fromkeys(routes)}
        sizes = np.array([len(table.points) for table in tables.values()], np.int64)
        spans = dict(zip(tables, np.column_stack([sizes.cumsum() - sizes, sizes.cumsum() - 1]), strict=True))
        self._table = self._routes_alone = RouteTable.joined(*tables.values())
        self._spans = np.array([spans[route] for route in routes]).T
        self._first, self._last = self._spans.copy()  # of its route, or of its way to a place in a crowd
        self._goals = np.array([complex(route.x[-1], route.y[-1]) for route in routes])

        self._rows = self._first.copy()  # where each is in the table: on its route, or on a way back to it
        for k in which(near > 0):
            self._rows[k] += self._table.progress[self._first[k] : self._last[k]].searchsorted(near[k])
        self._ends = self._last.copy()  # the last row of that route or way back
        self._joins = self._first.copy()  # the route's row at which a way back joins it
        self._may_plan, self._next_plan = np.ones(count, bool), -np.inf
        self._places, self._time = np.full(count, np.inf + 0j), np.inf
        watching = keep_distance and count > 1
        crowd = crowds_of(vehicle, self._goals) if watching else np.arange(count)
        self._traffic = Traffic(vehicle, crowd, overtake, active, watching, one_route=len(tables) == 1)
        self._unsticking, gathering = Unsticking(vehicle, count), np.bincount(crowd).max() > QUEUE
        self._crowds = Crowds(vehicle, routes, self._goals, crowd, active) if gathering else None
        self._stops, self._halted = self._goals.copy(), np.zeros(count, bool)
        self._search: Search | None = None
        self.arrived, self.stuck = np.zeros((2, count), bool)
        self.progress: Floats = np.zeros(count)

    def drive(self, terrain: Terrain, pose: Pose, speed: Floats | float, time: float) -> tuple[Floats, ...]:
        """Throttle, steer and brake."""
        observed = Observation.of(terrain, self.vehicle, pose, speed)
        elapsed, new_second = max(time - self._time, 0.0), np.floor(time) != np.floor(self._time)
        gathering = time // _GATHERING != min(self._time, time) // _GATHERING
        self._notice_jumps(observed, time, elapsed)
        if gathering and self._crowds:
            self._gather(terrain, observed, self._crowds)
        self._rows = self._table.nearest_near(self._rows, observed.pivot)
        wanted = self._aim(observed)
        if self._change_sections(observed, wanted) | (new_second and self._find_lost(observed, wanted)):
            wanted = self._aim(observed)
        if time >= self._next_plan and not self._search:
            self._search = self._seek_a_way_back(terrain, observed, wanted)
        if self._search and self._go_on_searching(terrain, self._search, elapsed):
            self._next_plan, wanted = time + _PLANNING_PAUSE, self._aim(observed)

        table, rows = self._table, self._rows
        on_route = self._ends == self._last
        onward, miss = np.where(on_route, rows, self._joins), abs(observed.origin - self._stops)
        ending = on_route & (rows + table.after[rows] == self._last) & (table.after[rows] < 10)
        there = ending & ((miss < _THERE) | ((wanted.remaining < _THERE) & (miss < _AT_THE_GOAL)))
        there |= self.arrived & ending & (miss < 2 * _AT_THE_GOAL)
        goals = self._goals
        if np.count_nonzero(self.arrived):
            # With a lap still to go, one must pass those that have arrived as if their goal were another.
            lapping = table.progress[self._last] - table.progress[rows] > _A_LAP + 2 * miss
            goals = np.where(lapping & on_route, goals + _A_LAP, goals)
        wanted, waiting, queued = self._traffic.allow(
            terrain, table, rows, observed, wanted, goals, self.arrived, onward, time
        )
        if self._crowds:
            self._halted = queued & ~self._crowds.is_near(observed.origin) & ~self.arrived
            queued = queued & ~self._halted
        self.arrived = (there | queued) & (observed.speed == 0)
        self.progress = table.progress[np.where(there, self._last, onward)]

        if self._search:  # its way will begin where it stands
            thinking = np.arange(len(rows)) == self._search.number
            waiting, wanted = waiting | thinking, wanted._replace(speed=wanted.speed * ~thinking)
        resting = there | waiting | ~self._active
        wanted = self._unsticking.free(observed, wanted, table.progress[rows], resting, elapsed)
        untroubled = on_route & (wanted.astray < 1) & ~self._unsticking.hindered & ~self._traffic.obstructed
        self._may_plan |= self._unsticking.just_backed | untroubled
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
            if self._crowds:
                self._leave_crowds(jumped & np.isfinite(self._crowds.places), self._crowds)
            if self._search and jumped[self._search.number]:
                self._search = None
            self._locate(observed, jumped)
            self._traffic.forget(jumped)
            self._unsticking.forget(jumped)
            self._may_plan |= jumped
            self.arrived = self.arrived & ~jumped

    def _gather(self, terrain: Terrain, observed: Observation, crowds: Crowds) -> None:
        table, on_route = self._table, self._ends == self._last
        left = np.where(on_route, table.progress[self._last] - table.progress[self._rows], np.inf)
        halted, count = self._halted & (observed.speed == 0), len(table.points)
        ways = crowds.gather(terrain, observed, left, self.arrived, halted)
        for k, way in ways.items():
            progress = np.linspace(self.progress[k], table.progress[self._last[k]], len(way.points))
            ways[k] = way._replace(progress=progress)
            self._first[k] = self._rows[k] = count
            count += len(way.points)
            self._last[k] = self._ends[k] = count - 1
            self._stops[k] = crowds.places[k]
        if ways:
            self._table = self._routes_alone = RouteTable.joined(table, *ways.values())
            self._traffic.forget(np.isin(np.arange(len(left)), list(ways)))

    def _leave_crowds(self, chosen: Bools, crowds: Crowds) -> None:
        crowds.forget(chosen)
        self._first[chosen], self._last[chosen] = self._spans[:, chosen]
        self._rows[chosen] = self._ends[chosen] = self._last[chosen]
        self._stops[chosen] = self._goals[chosen]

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

    def _seek_a_way_back(self, terrain: Terrain, observed: Observation, wanted: Aim) -> Search | None:
        """For one vehicle that is lost, has backed away from something, or is behind a parked one."""
        astray = (wanted.astray > _LOST) | self._unsticking.hindered | self._traffic.obstructed
        if not np.count_nonzero(astray):
            return None
        # A way back starts from rest. One that is moving and not far off does better to steer back.
        astray &= (abs(observed.speed) < 0.15 * self.vehicle.top_speed) | (wanted.astray > 3 * _LOST)
        for k in which(astray & self._may_plan & self._active & ~self.arrived)[:1].tolist():
            self._may_plan[k] = False
            self._locate(observed, np.arange(len(astray)) == k)
            parked = self._traffic.parked(observed, self.arrived)
            span = range(self._rows[k], self._last[k] + 1)
            return search_for(terrain, self.vehicle, observed, k, parked, self._table, span)
        return None

    def _go_on_searching(self, terrain: Terrain, search: Search, elapsed: float) -> bool:
        """True once it has ended."""
        k, self._search = search.number, search._replace(steps=search.steps + max(round(elapsed / TICK), 1))
        if terrain.revision != search.revision:
            self._search, self._may_plan[k] = None, True
            return True
        if not search.work.is_done_after(self._search.steps):
            return False
        self._search, one = None, np.arange(len(self._rows)) == k
        if (self._ends == self._last).all():  # earlier ways back are all finished with
            self._table = self._routes_alone
        if (found := search.work.result) and self._first[k] <= found[1] <= self._last[k]:
            self._rows[k], self._joins[k] = len(self._table.points), found[1]
            self._table = RouteTable.joined(self._table, found[0])
            self._ends[k] = len(self._table.points) - 1
            self._traffic.forget(one)
        self._unsticking.restart(one)
        return True
