"""Vehicles that share a goal gather round it. In one queue, most of them would end far away."""

import numpy as np

from sim.arrays import Bools, Floats, Ints, Points, which
from sim.navigation.path import SPACING
from sim.navigation.piloting.following import Observation
from sim.navigation.piloting.neighbours import lane_width
from sim.navigation.piloting.route_table import RouteTable
from sim.navigation.planning.branches import tried, turn_and_run
from sim.navigation.planning.costs import Costs
from sim.navigation.planning.orders import MOST_STARTS, parking_places, parking_space, shared_out
from sim.navigation.planning.repair import TOO_RISKY
from sim.navigation.planning.speeds import timed
from sim.navigation.route import Route
from sim.terrain.features.feature import rows_of
from sim.terrain.ground import Terrain
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.traversability import TIP_MARGIN, Assessment

QUEUE = 8  # vehicles with one goal, up to which they just queue; so do a race's
_APPROACH = 2.2  # times the crowd's radius, from which they spread out
_MOST_TRIES, _CANDIDATES = 30, 300  # turns at finding a place; places that are looked at in one
_AT_ONCE, _CHOICES = 3, 2  # vehicles that are given a place in one call, and places that each tries


def crowds_of(vehicle: Vehicle, goals: Points) -> Ints:
    """One number for all whose goals are the same, or neighbours as those of `plan_routes` are."""
    return _linked(goals, 1.3 * parking_space(vehicle))


def _linked(goals: Points, within: float) -> Ints:
    if (goals == goals[0]).all():  # as in a race, which then need not wait for these imports at its start
        return np.zeros(len(goals), np.int64)
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    distinct, each = np.unique(goals, return_inverse=True)
    tree = KDTree(rows_of(distinct))
    return np.asarray(connected_components(tree.sparse_distance_matrix(tree, within).tocsr())[1][each])


class Crowds:
    def __init__(
        self, vehicle: Vehicle, routes: list[Route], goals: Points, crowd: Ints, active: Bools
    ) -> None:
        """`goals` are the routes' ends, and `crowd` is from `crowds_of`."""
        self._vehicle, self._routes, self._goals = vehicle, routes, goals
        self._crowd, same = crowd, _linked(goals, vehicle.reach)
        counts = np.bincount(self._crowd)[self._crowd]
        self._gathers, self._shares = (counts > QUEUE) & active, np.bincount(same)[same] > QUEUE
        self._radius = parking_space(vehicle) * (2 + 0.8 * np.sqrt(counts))  # of half a disc that holds them
        self._failures = np.zeros(len(goals), np.int64)
        self._drawn_up, self._posts = np.zeros(len(goals), bool), np.full(len(goals), np.nan + 0j)
        self.places: Points = np.full(len(goals), np.nan + 0j)
        """Where each is to stop, once it has been told."""

    def forget(self, chosen: Bools) -> None:
        self.places[chosen], self._failures[chosen] = np.nan, 0
        self._drawn_up &= np.isfinite(self.places).any()

    def is_near(self, origins: Points) -> Bools:
        """Whether each would be part of its crowd where it is, as it is anywhere if it has found no room."""
        return ~self._gathers | (abs(origins - self._goals) < self._radius) | (self._failures >= _MOST_TRIES)

    def gather(
        self, terrain: Terrain, observed: Observation, left: Floats, arrived: Bools, halted: Bools
    ) -> dict[int, RouteTable]:
        """Ways to free places, for a few of the vehicles that have a short, straight way `left`.

        One keeps a goal of its own if it can. One that is `halted` behind the crowd gets another place.
        """
        placed, apart = np.isfinite(self.places), abs(observed.origin - self._goals)
        close = (left < _APPROACH * self._radius) & (left < 1.1 * apart + self._radius / 4)
        for crowd in np.unique(self._crowd[close & self._shares & ~self._drawn_up]).tolist():
            self._draw_up(which(self._crowd == crowd), observed, left)
        waiting, ways, searches = which(self._gathers & ~arrived & ((close & ~placed) | halted)), {}, 0
        for k in waiting[np.lexsort((left[waiting], self._failures[waiting]))[: 8 * _AT_ONCE]].tolist():
            fellows = (self._crowd == self._crowd[k]) & (np.arange(len(left)) != k)
            taken = np.where(arrived, observed.origin, self.places)[fellows]
            taken = taken[np.isfinite(taken)]
            if not (self._shares[k] or halted[k] or self._is_hidden(k, left[k], taken)):
                self.places[k] = self._goals[k]
                continue
            if way := self._way(terrain, observed, k, taken):
                ways[k] = way
            self._failures[k] += halted[k] or not way
            if (searches := searches + 1) == _AT_ONCE:
                break
        return ways

    def _draw_up(self, some: Ints, observed: Observation, left: Floats) -> None:
        """Those that come abreast keep their formation. Those in file get their places as they come."""
        self._drawn_up[some], goal = True, self._goals[some[0]]
        some = some[left[some] < 2 * _APPROACH * self._radius[some]]
        offsets = observed.origin[some] - goal
        aside = (offsets * np.exp(-1j * np.angle(offsets.sum()))).imag
        if QUEUE < len(some) <= MOST_STARTS and aside.std() > lane_width(self._vehicle):
            places = parking_places(self._vehicle, goal, len(some))[: len(some)]
            self._posts[some] = shared_out(offsets, places)

    def _is_hidden(self, k: int, left: float, taken: Points) -> bool:
        """Whether one that comes earlier will stand on what is left of its route."""
        route, rows = self._routes[k], slice(-1, -1 - int(left / SPACING) - 1, -5)
        gaps = abs((route.x[rows] + 1j * route.y[rows])[:, None] - taken)
        return bool(gaps.min(initial=np.inf) < 0.8 * lane_width(self._vehicle))

    def _way(self, terrain: Terrain, observed: Observation, k: int, taken: Points) -> RouteTable | None:
        """To the place nearest to the goal that no vehicle with a place will hide."""
        from scipy.spatial import KDTree

        vehicle, here, facing, goal = self._vehicle, observed.origin[k], observed.facing[k], self._goals[k]
        places = parking_places(vehicle, goal, len(taken))
        free = KDTree(rows_of(taken)).query(rows_of(places))[0] > 0.9 * parking_space(vehicle)
        ways = (places - here) / facing  # ahead + i left
        # It keeps to its own side of the crowd, so as not to cross the way of the others.
        kept = which(free & (ways.real > 0) & (abs(ways) > vehicle.reach))
        scores = (abs(places - goal) + abs(ways.imag) / 2)[kept]
        places = places[kept[scores.argsort(kind="stable")[:_CANDIDATES]]]
        seen = (taken - here) / (places - here)[:, None]
        gaps = abs(seen - seen.real.clip(0, 1)) * abs(places - here)[:, None]
        places = places[gaps.min(axis=1, initial=np.inf) > 0.9 * lane_width(vehicle)]
        # After a failure it looks further out.
        places = np.roll(places, -_CHOICES * (self._failures[k] % _MOST_TRIES))[:_CHOICES]
        if not self._failures[k] and np.isnan(self.places[k]) and np.isfinite(self._posts[k]):
            places = np.append(self._posts[k], places)

        costs = Costs(
            terrain, vehicle, TIP_MARGIN, lambda: None, 0, max_speed=max(self._routes[k].speed.max(), 0.1)
        )
        speed = max(float(observed.speed[k]), 0.0)
        for place in places.tolist():
            radius = min(speed**2 / 4, abs(place - here) / 3)
            path = turn_and_run(costs, observed.pivot[k], facing, place, radius=radius)
            if path and (way := tried(costs, [path], np.array([TOO_RISKY]))[0]):
                self.places[k] = place
                route = timed(costs, path, found=Assessment(*way.found), speed=speed)
                return RouteTable.of(route, costs.pivot)
        return None
