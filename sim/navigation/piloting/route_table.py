"""Routes laid end to end in one set of arrays, so that a whole fleet can look up its own places at once."""

from typing import NamedTuple

import numpy as np

from sim.arrays import Floats, Ints, Points
from sim.navigation.path import SPACING, heading
from sim.navigation.route import Route
from sim.terrain.features.lines import distances

_NEARBY = np.arange(-3, 9)  # rows round the last one, among which the nearest is looked for


class RouteTable(NamedTuple):
    """A row for each point of the pivot's path. A section is a run in one gear, from rest to rest.

    Where two sections meet, each has its own row. Turns on the spot have none: they happen between sections.
    """

    points: Points
    direction: Points  # of travel, which in reverse is opposite to the heading
    curvature: Floats  # of travel; left is positive
    speed: Floats  # never negative
    acceleration: Floats  # m/s² on the way to the next row
    gear: Ints
    along: Floats  # m; only differences within a section have a meaning
    progress: Floats  # m from the route's start, as `Route.distance`
    before: Ints  # rows of the same section before this one
    after: Ints  # and after it

    @staticmethod
    def of(route: Route, pivot: float) -> "RouteTable":
        points, distance = route.x + 1j * route.y + pivot * heading(route.yaw), route.distance
        gears = np.sign(route.speed[:-1] + route.speed[1:]).astype(np.int64)
        sections = []
        for steps in np.split(np.arange(len(gears)), np.flatnonzero(np.diff(gears)) + 1):
            gear, rows = gears[steps[0]], np.append(steps, steps[-1] + 1)
            if gear or (not gears.any()):
                along, speed = distances(points[rows]) + 1e-9 * np.arange(len(rows)), abs(route.speed[rows])
                sections.append(
                    RouteTable(
                        points[rows],
                        (gear or 1) * heading(route.yaw[rows]),
                        np.gradient(np.unwrap(route.yaw[rows]), along) * abs(gear),
                        speed,
                        np.append(np.diff(speed**2) / np.diff(along) / 2, 0.0),
                        np.full(len(rows), gear or 1),
                        along,
                        distance[rows],
                        np.arange(len(rows)),
                        np.arange(len(rows))[::-1],
                    )
                )
        return RouteTable.joined(*sections)

    @staticmethod
    def joined(*tables: "RouteTable") -> "RouteTable":
        return RouteTable(*(np.concatenate(columns) for columns in zip(*tables, strict=True)))  # type: ignore[arg-type]

    def ahead(self, rows: Ints, metres: Floats | float) -> Ints:
        """The rows about so far ahead, or the last ones of their sections."""
        return rows + np.minimum(np.rint(np.divide(metres, SPACING)).astype(np.int64), self.after[rows])

    def nearest_near(self, rows: Ints, points: Points) -> Ints:
        """For each point, the nearest row close to its last one and in the same section."""
        steps = np.minimum(np.maximum(_NEARBY, -self.before[rows, None]), self.after[rows, None])
        nearest = abs(self.points[rows[:, None] + steps] - points[:, None]).argmin(axis=1)
        return rows + steps[np.arange(len(rows)), nearest]

    def nearest_anywhere(self, first: int, last: int, row: int, point: complex, facing: complex) -> int:
        """From `first` to `last`. Where a route passes twice, the heading and then the last `row` decide."""
        rows = slice(first, last + 1)
        askew = 1 - (self.direction[rows] * self.gear[rows] / facing).real
        apart = abs(self.progress[rows] - self.progress[row])
        jump = np.minimum(0.05 * apart, 2.0) + 0.002 * apart  # the second part tells one lap from the next
        return first + int((abs(self.points[rows] - point) + 3 * askew + jump).argmin())
