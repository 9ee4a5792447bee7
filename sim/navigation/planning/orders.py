"""`plan_routes`: one order for many vehicles.

1. One search from the goal gives the driving time from everywhere. The vehicles are shared among the places
   from which it is least.
2. Each takes the straight line, if that is passable and nearly as quick.
3. For the rest a route is planned in full. As many as can then branch onto it and off it, and so on.
"""

import math
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Bools, Floats, Ints, Points, finite_arrays, which
from sim.errors import InputError
from sim.navigation.path import heading, yaw_of
from sim.navigation.planning.branches import Way, branches, tried, turn_and_run
from sim.navigation.planning.costs import Costs
from sim.navigation.planning.ends import FURTHEST_GOAL, check_goal, place_for_goal
from sim.navigation.planning.grid_search import nearest_heading
from sim.navigation.planning.planner import WORK, Leg, checked_costs, find_path, numbers
from sim.navigation.planning.repair import TOO_RISKY
from sim.navigation.planning.speeds import timed
from sim.navigation.planning.travel_times import Cells, TravelTimes
from sim.navigation.route import NoRoute, Route
from sim.progress import Progress, StagedProgress
from sim.terrain.features.feature import places_of, rows_of
from sim.terrain.ground import Terrain
from sim.vehicles.dynamics.outline import outline_of
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.traversability import HEADINGS, TIP_MARGIN, Assessment, passable

MOST_STARTS = 5000  # sharing out their places takes time as the cube of their number
_CELLS, _FINEST = 40_000, 4.0  # of the search; m a side
_SLOWER = 1.2  # times the least time, that a straight line may take
_SCOUT_EVERY = 9
_BRANCH_TRIES = 8  # trunks that a vehicle joins in vain, before it waits for a route of its own


def plan_routes(
    terrain: Terrain,
    vehicle: Vehicle,
    starts: ArrayLike,
    goal: ArrayLike,
    tip_margin: float = TIP_MARGIN,
    *,
    progress: Progress | None = None,
) -> list[Route | None]:
    """For each row (x, y, yaw) or (x, y) of `starts`, a route to a place of its own round `goal`, or None.

    A goal that is off the map or in deep water raises `NoRoute`.
    """
    (rows,) = finite_arrays(starts=starts)
    if rows.ndim != 2 or rows.shape[1] not in (2, 3):
        raise InputError(f"starts must be rows of (x, y, yaw) or (x, y), not of shape {rows.shape}")
    if len(rows) > MOST_STARTS:
        raise InputError(f"there are {len(rows):,} starts, and the limit is {MOST_STARTS:,}")
    middle, report = complex(*numbers("goal", goal, "(x, y)", 2)), StagedProgress(progress)
    costs = checked_costs(terrain, vehicle, tip_margin, report)
    check_goal(costs, middle, middle)
    able = which(abs(places_of(rows) - middle) <= FURTHEST_GOAL)
    if rows.shape[1] == 3:
        x, y, yaw = rows[able].T
        able = able[passable(terrain, vehicle, x, y, yaw, tip_margin)]
    routes: list[Route | None] = [None] * len(rows)
    if len(able):
        ways = _Order(costs, rows[able], middle, report).ways()
        report.stage(0.8, 1.0, "Setting speeds")
        for k, way in zip(able, ways, strict=True):
            report.advance()
            if way:
                x, y, yaw = (*rows[k], way.path.yaw[0])[:3]
                routes[k] = timed(costs, way.path, (x, y, yaw), found=Assessment(*way.found))
    report.stage(1.0, 1.0, "Setting speeds")
    return routes


def parking_space(vehicle: Vehicle) -> float:
    """Metres between two in a crowd, which leaves each room to turn."""
    return 2.4 * outline_of(vehicle).radius


def parking_places(vehicle: Vehicle, goal: complex, count: int) -> Points:
    """A lattice of triangles with room for several times so many, from the goal outwards."""
    steps = np.arange(-(most := int(1.5 * math.sqrt(count)) + 4), most + 1)
    offsets = (steps + np.exp(1j * np.pi / 3) * steps[:, None]).ravel()
    return goal + parking_space(vehicle) * offsets[abs(offsets).round(6).argsort(kind="stable")]


def shared_out(starts: Points, places: Points) -> Points:
    """One for each start. The least sum of squared distances keeps a formation, so that ways seldom cross."""
    from scipy.optimize import linear_sum_assignment

    starts, ends = (rows_of(each - each.mean()) for each in (starts, places))
    return places[linear_sum_assignment(starts @ ends.T, maximize=True)[1]]


class _Order:
    def __init__(self, costs: Costs, starts: Floats, goal: complex, report: StagedProgress) -> None:
        self._costs, self._goal, self._report = costs, goal, report
        self._starts, self._apart = places_of(starts), parking_space(costs.vehicle)
        self._facings = heading(starts[:, 2]) if starts.shape[1] == 3 else np.zeros(len(starts), complex)
        self._pivots = self._starts + costs.pivot * self._facings

        report.stage(0.0, 0.2, "Searching")
        crowd = self._apart * math.sqrt(len(starts))
        corners = rows_of(np.append(self._starts, goal + crowd * np.array([1 + 1j, -1 - 1j])))
        margin = 20 + 0.1 * np.ptp(corners, axis=0).max()
        low, high = corners.min(axis=0) - margin, corners.max(axis=0) + margin
        side = max(math.sqrt(np.prod(high - low) / _CELLS), _FINEST)
        self._times = TravelTimes(costs, Cells.over((*low, *high), side, costs.terrain.extent))
        self._seconds = self._times.seconds(goal, towards=True)
        places = self._places(len(starts) * 5 // 4 + 8)
        self._ends, self._spares = (
            shared_out(self._starts, np.resize(places, len(starts))),
            places[len(starts) :],
        )

    def ways(self) -> list[Way | None]:
        self._report.stage(0.2, 0.4, "Checking the ways")
        ways = self._straight()
        self._report.stage(0.4, 0.8, "Searching")
        waiting = np.array([way is None for way in ways])
        tries, failures = np.zeros(len(ways), np.int64), 0
        while waiting.any():
            # The furthest goes first and to the furthest place, since that way passes the others.
            leader = int(np.where(waiting, abs(self._starts - self._goal), -1).argmax())
            beyond = abs(self._ends - self._starts[leader]) + abs(self._ends - self._goal)
            other = int(np.where(waiting, beyond, -1).argmax())
            self._ends[[leader, other]] = self._ends[[other, leader]]
            ways[leader], waiting[leader] = (trunk := self._planned(leader)), False
            if trunk is None:
                # The first to fail may only be wedged in where it stands.
                if (failures := failures + 1) > 1 and np.isinf(self._from(self._starts[leader])):
                    waiting &= ~self._shut_in_with(leader)
                continue
            some = which(waiting & (tries < _BRANCH_TRIES))
            for k, way in self._followers(trunk, some, tries).items():
                ways[k], waiting[k] = way, False
        return ways

    def _from(self, places: Points) -> Floats:
        """Seconds to the goal."""
        cells = self._times.cells.numbers(places)
        return np.where(cells < 0, np.inf, self._seconds.take(cells))

    def _places(self, count: int) -> Points:
        """Where the vehicle can turn, from the soonest reached. There may be fewer."""
        costs, places = self._costs, parking_places(self._costs.vehicle, self._goal, count)
        seconds = np.append(0.0, self._from(places[1:]))
        if np.isfinite(
            seconds[1:]
        ).any():  # or else the goal's own cell is closed, and the planner must judge
            places = places[seconds.argsort(kind="stable")[: np.isfinite(seconds).sum()]]
        found = places[:0]
        for batch in np.array_split(places, len(places) // (count + 8) + 1):
            yaws = np.tile(HEADINGS[::2], len(batch))
            risks = costs.risk_at(batch.repeat(8) + costs.pivot * heading(yaws), yaws)
            fit = risks.reshape(-1, 8).max(axis=1) < TOO_RISKY
            if len(found := np.append(found, batch[fit])) >= count:
                break
        return found if len(found) else np.array([self._goal])

    def _straight(self) -> list[Way | None]:
        """A few scouts try first, since the neighbours of one that fails would mostly fail too."""
        offsets = self._ends - self._starts
        probes = self._starts[:, None] + offsets[:, None] * np.linspace(0, 1, 100)
        pace = self._times.pace(self._times.cells.numbers(probes), nearest_heading(offsets)[:, None])
        least = self._from(self._starts) + self._from(self._ends)
        quick = which(pace.mean(axis=1) * np.maximum(abs(offsets), 1e-9) < _SLOWER * least + 2)
        scouts, others = quick[::_SCOUT_EVERY], np.delete(quick, np.s_[::_SCOUT_EVERY])
        ways = self._tried_straight(scouts)
        if len(others):
            nearest = scouts[abs(self._starts[others, None] - self._starts[scouts]).argmin(axis=1)]
            ways |= self._tried_straight(others[np.isin(nearest, list(ways))])
        return [ways.get(k) for k in range(len(offsets))]

    def _tried_straight(self, some: Ints) -> dict[int, Way]:
        lines = (
            (k, turn_and_run(self._costs, self._pivots[k], self._facings[k], self._ends[k]))
            for k in some.tolist()
        )
        paths = {k: path for k, path in lines if path}
        ways = tried(self._costs, list(paths.values()), np.full(len(paths), TOO_RISKY))
        return {k: way for k, way in zip(paths, ways, strict=True) if way}

    def _planned(self, k: int) -> Way | None:
        """To its own place, or else as near to the goal as it can."""
        costs, start = self._costs, complex(self._starts[k])
        yaw = float(yaw_of(self._facings[k])) if self._facings[k] else None
        for end in (self._ends[k], self._goal)[: 1 + np.isfinite(self._from(self._starts[k]))]:
            with suppress(NoRoute):
                leg = Leg(end, place_for_goal(costs, end, self._apart / 2), self._apart / 2)
                return Way.assessed(costs, find_path(costs, start, yaw, [leg], WORK, StagedProgress(None)))
        return None

    def _shut_in_with(self, k: int) -> Bools:
        """Those that it can get to have no way either, unless the first search found them one."""
        seconds = self._times.seconds(complex(self._starts[k])).take(self._times.cells.numbers(self._starts))
        return np.isfinite(seconds) & np.isinf(self._from(self._starts))

    def _followers(self, trunk: Way, some: Ints, tries: Ints) -> dict[int, Way]:
        """They come in file, so the first goes furthest, and none parks in a later one's way.

        Spare places stand in for those that no branch leads to.
        """
        heads = branches(self._costs, trunk, self._pivots[some], self._facings[some], gear=1)
        joined = {int(k): head for k, head in zip(some, heads, strict=True) if head}
        tries[list(joined)] += 1
        if not joined:
            return {}
        spares = 8 + len(joined) // 4
        places = np.append(self._ends[list(joined)], self._spares[:spares])
        tails = branches(self._costs, trunk, places, np.zeros(len(places), complex), gear=-1)
        left = [(number, tail) for number, tail in enumerate(tails) if tail][: len(joined)]
        left.sort(key=lambda each: each[1].joins + len(each[1].way.path))
        ways, used = {}, []
        for k, head in sorted(joined.items(), key=lambda each: len(each[1].way.path) - each[1].joins):
            if left and head.joins <= left[-1][1].joins:
                number, tail = left.pop()
                ways[k] = Way.joined(head.way, trunk.part(slice(head.joins, tail.joins + 1)), tail.way)
                used.append(number)
        places, others = np.delete(places, used), [k for k in joined if k not in ways]
        self._ends[others] = places[: len(others)]
        self._spares = np.append(self._spares[spares:], places[len(others) :])
        return ways
