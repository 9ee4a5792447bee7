"""What ground costs one vehicle. A cost is for a metre of travel: 1 on level grass, and infinite where it
is not passable. Its `risk` part rises near the limits of traversability, so that routes leave room for error.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from sim.arrays import Bools, Floats, Ints, Points
from sim.navigation.path import Path, heading, yaw_of
from sim.navigation.planning.avoided import Avoided
from sim.terrain.ground import Terrain
from sim.terrain.heightmap import HeightMap
from sim.terrain.scenery.surfaces import WADING_DEPTH
from sim.vehicles.contact.settle import settle
from sim.vehicles.dynamics.steering import steering_of
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.traversability import HEADINGS, Assessment, Hazard, assess

_OCTANT = np.array([1j, -1 + 2j, -1 + 1j, -2 + 1j])
DIRECTIONS = np.concatenate([_OCTANT * turn for turn in (1, 1j, -1, -1j)])
"""The steps to 16 neighbours on a grid, in order of yaw. The searches use only these headings."""
YAWS = yaw_of(DIRECTIONS)
DOUBTFUL = 40.0  # the cost of ground that is impassable by its slope alone, but has not been tried
HOPELESS = 400.0  # and of ground that would be so still, if it were a little less steep
_SLOPE_STEP, _SLOPE_STEPS = 0.025, 60  # the table of planes: rise per metre between rows, and rows each way
_SLOPES = np.linspace(0, _SLOPE_STEP * _SLOPE_STEPS, _SLOPE_STEPS + 1)
_FOR_BUMPS = 0.09  # rad of tip margin that a plane should leave, since real ground is not a plane
_STEERING_USED = 0.85  # share of the lock that a route may use; the rest is left to correct errors
_TIGHTEST_ON_TRACKS = 0.6  # per metre; for anything tighter they turn on the spot
_FILL_RISK = 2.5  # enough that smoothing cuts no corner across a void, and too little to need repair
_POSES_AT_ONCE = 2000  # between two reports of progress


class Costs:
    """Poses are given by their pivot, as in `Path`. `report_progress` is called between pieces of work."""

    def __init__(
        self,
        terrain: Terrain,
        vehicle: Vehicle,
        tip_margin: float,
        report_progress: Callable[[], object],
        budget: int,
        racing: bool = False,
        avoided: Avoided | None = None,
        max_speed: float = np.inf,
    ) -> None:
        self.terrain, self.vehicle, self.tip_margin = terrain, vehicle, tip_margin
        self.report_progress, self.racing = report_progress, racing
        """A route for racing never reverses, and keeps to the middle of a road."""
        self.avoided, self.max_speed = avoided, max_speed
        self.shuns_fill = False
        """Whether the coarse search takes a map's filled voids for closed, and not only for costly."""
        steering = steering_of(vehicle)
        self.pivot, self.turns_on_the_spot = steering.pivot, steering.by_sides
        self.tightest = _TIGHTEST_ON_TRACKS if steering.by_sides else _STEERING_USED * steering.tightest
        """The greatest curvature of a path."""
        self.on_planes, self.steepest = _plane_costs(vehicle, tip_margin)
        """Costs by `slope_row` and by direction; and the rise per metre that is hopeless in all."""
        self.easiest_on_planes = self.on_planes.min(axis=1)
        self._nodes: dict[tuple[complex, int], float] = {}  # since later searches often ask again
        self._budget, self.work = budget, 0
        """Poses tried, or other work that takes as long. Unlike a clock, it ends a search repeatably."""

    @property
    def spent(self) -> bool:
        return self.work > self._budget

    def allow(self, work: int) -> None:
        """So much more, from now on."""
        self._budget = self.work + work

    def origins(self, points: Points, yaw: Floats) -> Points:
        return points - self.pivot * heading(yaw)

    def assess(self, points: Points, yaw: Floats) -> Assessment:
        origins, parts = self.origins(points, yaw), []
        for first in range(0, max(len(points), 1), _POSES_AT_ONCE):
            self.report_progress()
            at, facing = (each[first : first + _POSES_AT_ONCE] for each in (origins, yaw))
            parts.append(vars(assess(self.terrain, self.vehicle, at.real, at.imag, facing, self.tip_margin)))
        found = Assessment(**{name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
        if self.avoided:
            found.hazards[self.avoided.touched(origins, yaw)] |= Hazard.SOLID.value
        scraping = int(np.count_nonzero(found.clearance <= 0))  # those take far longer to settle
        size = max(len(self.vehicle.wheels) / 5, 1.0)  # and so do many wheels
        self.work += int(size * (300 + len(points) + 40 * scraping + 2000 * bool(scraping)))
        return found

    def at(self, points: Points, yaw: Floats) -> Floats:
        found = self.assess(points, yaw)
        return effort(found) + risk(found, self.tip_margin)

    def is_hopeless(self, points: Points, yaw: Floats) -> Bools:
        """A quick test for poses that are half way up a wall, which are very slow to settle."""
        origins = self.origins(points, yaw)
        pose = settle(self.terrain, self.vehicle, origins.real, origins.imag, yaw, "basic")
        x, y, _ = np.moveaxis(pose.wheel_centers, -1, 0)
        return np.asarray(
            np.ptp(self.terrain.height(x, y), axis=1) > 2 * self.vehicle.reach * self.steepest
        ) | (pose.clearance < -3 * self.vehicle.wheels[0].bump - 0.1)

    def of_nodes(self, points: Points, headings: Ints) -> Floats:
        """As `at`, for poses of a lattice."""
        keys = list(zip(points.tolist(), headings.tolist(), strict=True))
        costs = np.array([self._nodes.get(key, np.nan) for key in keys])
        if (new := np.isnan(costs)).any():
            costs[new] = self.at(points[new], YAWS[headings[new]])
            self._nodes.update(zip(keys, costs.tolist(), strict=True))
        return costs

    def risk_at(self, points: Points, yaw: Floats) -> Floats:
        guessed = _FILL_RISK * self.terrain.is_filled(points.real, points.imag)
        return risk(self.assess(points, yaw), self.tip_margin) + guessed

    def risk_along(self, path: Path, every: int = 1) -> Floats:
        """At each point, counting too tight a bend as infinite. With `every`, only so many are tried."""
        tried = self.risk_at(path.points[::every], path.yaw[::every])
        return np.where(self.too_tight(path), np.inf, tried.repeat(every)[: len(path)])

    def too_tight(self, path: Path) -> Bools:
        return abs(path.curvature) > 1.02 * self.tightest  # steps are chords, a little shorter than arcs


def effort(found: Assessment) -> Floats:
    """The part of the cost that prefers quick and gentle ground."""
    climbing = np.maximum(found.grade, 0.0)
    slope = 1.5 * found.steepness**2 + 1.5 * climbing**2 + 2.5 * (1 - steadiness(found)) ** 3
    return 1 + slope + surface_effort(found.grip, found.drag)


def steadiness(found: Assessment) -> Floats:
    """The share of the load that the wheels could lose, as on a crest, before the slope tips the hull."""
    slope = np.arccos(np.cos(found.grade) * np.cos(found.bank))
    tips_at = np.minimum(slope + np.maximum(found.tip_margin, 0.02), 1.5)
    return np.maximum(1 - np.tan(slope) / np.tan(tips_at), 0.01)


def risk(found: Assessment, tip_margin: float) -> Floats:
    near_limits = (
        _slope_risk(found.steepness)
        + 3 * _nearness(found.tip_margin - tip_margin, 0.08)
        + 8 * _nearness(found.clearance, 0.07)
        + solid_risk(found.gap)
        + water_risk(found.depth)
    )
    return np.where(found.hazards, np.inf, near_limits)


def solid_risk(gap: Floats) -> Floats:
    return np.where(gap > 0, 12 * _nearness(gap, 1.0), np.inf)


def water_risk(depth: Floats) -> Floats:
    return 8 * _nearness(WADING_DEPTH - depth, WADING_DEPTH)


def slope_row(east: Floats, north: Floats) -> Ints:
    """The row of `Costs.on_planes` for ground that rises so much a metre each way."""
    i, j = (np.rint(np.clip(rise / _SLOPE_STEP, -_SLOPE_STEPS, _SLOPE_STEPS)) for rise in (east, north))
    return ((j + _SLOPE_STEPS) * (2 * _SLOPE_STEPS + 1) + i + _SLOPE_STEPS).astype(np.int32)


def _nearness(spare: Floats, wanted: float) -> Floats:
    """0 with all that is wanted to spare, rising to 1 with nothing."""
    return np.clip(1 - spare / wanted, 0.0, 1.0) ** 2


def _slope_risk(steepness: Floats) -> Floats:
    """Near its steepest climb a vehicle hardly moves, and a little beyond it slides."""
    return 20 * _nearness(1 - steepness, 0.35)


def surface_effort(grip: Floats, drag: Floats) -> Floats:
    return 0.5 * np.maximum(1 - grip, 0.0) + 4 * drag


@lru_cache(maxsize=8)
def tried_on_planes(vehicle: Vehicle, tip_margin: float) -> Assessment:
    """With a row for each of `_SLOPES`, which rise north, and a column for each of `HEADINGS`."""
    side = 2 * int(vehicle.reach + 3)
    # A ramp that steepens by one step in each stretch, with the vehicle in the middle of the stretch.
    profile = np.append(0.0, np.cumsum(_SLOPES.repeat(side)))
    ramp = HeightMap(np.repeat(profile[:, None], side + 1, axis=1))
    return assess(
        ramp, vehicle, side / 2, side * (np.arange(len(_SLOPES))[:, None] + 0.5), HEADINGS, tip_margin
    )


def by_slope_row(tried: Floats) -> Floats:
    """Positive values on those planes, as a table by `slope_row` and by direction."""
    steps = np.arange(-_SLOPE_STEPS, _SLOPE_STEPS + 1) * _SLOPE_STEP
    uphill = (steps + 1j * steps[:, None]).ravel()
    row = np.minimum(np.rint(abs(uphill) / _SLOPE_STEP), _SLOPE_STEPS).astype(np.intp)[:, None]
    column, share = np.divmod((YAWS - yaw_of(uphill)[:, None]) / HEADINGS[1], 1)
    left, right = (column.astype(np.intp) + each for each in (0, 1))
    table = tried[row, left % len(HEADINGS)] ** (1 - share) * tried[row, right % len(HEADINGS)] ** share
    return np.asarray(table, np.float32)


@lru_cache(maxsize=8)
def _plane_costs(vehicle: Vehicle, tip_margin: float) -> tuple[Floats, float]:
    found = tried_on_planes(vehicle, tip_margin)
    bumps = 20 * _nearness(found.tip_margin - tip_margin, _FOR_BUMPS)
    tried = np.minimum(effort(found) + risk(found, tip_margin) + bumps, DOUBTFUL)
    tried[3:][found.hazards[:-3] > 0] = HOPELESS
    tried = np.maximum.accumulate(tried, axis=0)
    return by_slope_row(tried), float(_SLOPES[np.count_nonzero(tried[:-1].min(axis=1) < HOPELESS)])
