"""`plan_route`: search coarsely, check finely.

1. A `CoarsePlanner` finds a rough line on cost maps of slope, roughness and water. Where there are
   roads, a `RoadPlanner` finds it, and asks for that only across country.
2. Each point of it is tried for traversability, and `LocalRepair` finds a way past each stretch that fails.
   Where it finds none, the coarse planner learns that the place is closed, and looks for another line.
3. The bends are eased where the ground allows, every point is tried again, and speeds are set.
"""

import math
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats, Points, finite_arrays, finite_number, wrapped
from sim.errors import InputError
from sim.navigation.path import SPACING, Path, curve, heading, yaw_of
from sim.navigation.planning.avoided import Avoided
from sim.navigation.planning.coarse import CoarsePlanner
from sim.navigation.planning.costs import Costs
from sim.navigation.planning.ends import (
    check_goal,
    check_start,
    place_for_goal,
)
from sim.navigation.planning.moves import arc_to
from sim.navigation.planning.repair import TOO_RISKY, LocalRepair
from sim.navigation.planning.roads import RoadPlanner, roads_round
from sim.navigation.planning.smoothing import PINNED, eased, kept_safe, smoothed
from sim.navigation.planning.speeds import timed
from sim.navigation.route import NoRoute, Route
from sim.progress import Progress, StagedProgress
from sim.terrain.features.feature import rows_of
from sim.terrain.features.lines import blurred, resampled
from sim.terrain.ground import Terrain
from sim.vehicles.contact.settle import check_setup
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.traversability import HEADINGS, TIP_MARGIN

WORK = 450_000  # that a search may do before it gives up; see `Costs.work`
_WORK_A_METRE = 25  # and more for a long way
_ONE_ARC = 12.0  # m; a nearer goal may need no search
_MOST_ATTEMPTS = 12  # rough lines to try
_FIRST_EASING, _LAST_EASING, _ON_ROADS = 3.5, 14.0, 2.5  # m over which bends are evened out
_MOST_WAYPOINTS = 1000
_Rough = CoarsePlanner | RoadPlanner


def plan_route(
    terrain: Terrain,
    vehicle: Vehicle,
    start: ArrayLike,
    goal: ArrayLike,
    tip_margin: float = TIP_MARGIN,
    *,
    within: float | None = None,
    via: ArrayLike = (),
    avoid: Iterable[ArrayLike] = (),
    max_speed: float | None = None,
    progress: Progress | None = None,
) -> Route:
    """A way that this vehicle can drive from `start` (x, y, yaw) to `goal` (x, y), or else `NoRoute`.

    Without a yaw, it sets off whichever way suits. If the vehicle cannot stand at the goal itself,
    the route ends `within` so many metres of it; by default half the vehicle's length and a metre.
    It passes the points `via` as closely, in order and without stopping, keeps out of the outlines
    `avoid`, and is nowhere faster than `max_speed` m/s.
    `progress(fraction, label)` is called often; raise to cancel.
    """
    (points,) = finite_arrays(via=via)
    if points.size and (points.ndim != 2 or points.shape[1] != 2 or len(points) > _MOST_WAYPOINTS):
        raise InputError(f"via must be up to {_MOST_WAYPOINTS} points, as [(x, y), ...], not {via!r:.60}")
    goals = [*points.reshape(-1, 2), numbers("goal", goal, "(x, y)", 2)]
    route = plan_through(
        terrain, vehicle, start, goals, tip_margin,
        within=within, avoid=avoid, max_speed=max_speed, progress=progress,
    )  # fmt: skip
    for note in route.notes:
        warnings.warn(note, stacklevel=2)
    return route


def plan_through(
    terrain: Terrain,
    vehicle: Vehicle,
    start: ArrayLike,
    waypoints: Sequence[ArrayLike] | Floats,
    tip_margin: float = TIP_MARGIN,
    *,
    within: float | None = None,
    avoid: Iterable[ArrayLike] = (),
    max_speed: float | None = None,
    work: int = WORK,
    racing: bool = False,
    progress: Progress | None = None,
) -> Route:
    """As `plan_route` to the last waypoint. Less `work` gives up sooner. For `racing`, see `Costs`."""
    x, y, *given = numbers("start", start, "(x, y, yaw) or (x, y)", 2, 3).tolist()
    stops = [complex(x, y), *(complex(*numbers("each waypoint", each, "(x, y)", 2)) for each in waypoints)]
    report = StagedProgress(progress)
    costs = checked_costs(terrain, vehicle, tip_margin, report, avoid, max_speed, racing)
    within = vehicle.reach + 1 if within is None else finite_number("within", within, 0.0, 100.0)
    names = [*(f"waypoint {number}" for number in range(1, len(stops) - 1)), "the goal"]
    for (before, goal), name in zip(pairwise(stops), names, strict=True):
        check_goal(costs, before, goal, name)
    check_start(costs, x, y, given[0] if given else None)
    legs = [
        Leg(goal, place_for_goal(costs, goal, within, name), within, name)
        for goal, name in zip(stops[1:], names, strict=True)
    ]

    def planned() -> Route:
        path = find_path(costs, stops[0], given[0] if given else None, legs, work, report)
        report.stage(0.9, 1.0, "Setting speeds")
        return timed(costs, path, (x, y, given[0] if given else float(path.yaw[0])))

    route = planned()
    if route.notes and not terrain.is_filled(*rows_of(np.array(stops)).T).any():
        costs.shuns_fill = True  # it may go a long way round, if there is one
        with suppress(NoRoute):
            route = min(route, planned(), key=lambda each: each.filled)
    report.stage(1.0, 1.0, "Setting speeds")
    return route


def checked_costs(
    terrain: Terrain,
    vehicle: Vehicle,
    tip_margin: float,
    report: StagedProgress,
    avoid: Iterable[ArrayLike] = (),
    max_speed: float | None = None,
    racing: bool = False,
) -> Costs:
    check_setup(terrain, vehicle, "sprung")
    tip_margin = finite_number("tip_margin", tip_margin, 0.0, math.pi / 2)
    limit = math.inf if max_speed is None else finite_number("max_speed", max_speed, 0.01, 1000.0)
    avoided = None if isinstance(avoid, list | tuple) and not avoid else Avoided(avoid, vehicle)
    return Costs(terrain, vehicle, tip_margin, report.advance, 0, racing, avoided, limit)


class Leg(NamedTuple):
    goal: complex
    place: complex  # at or near it, where the vehicle can stand
    within: float  # m from the goal that it may end
    name: str = "the goal"


def find_path(
    costs: Costs, start: complex, yaw: float | None, legs: list[Leg], work: int, report: StagedProgress
) -> Path:
    """Each leg sets off in the pose in which the last arrived, and the whole is then smoothed."""
    costs.allow(work + int(_WORK_A_METRE * abs(legs[0].place - start)))
    planner, yaw = (None, yaw) if yaw is not None else _best_yaw(costs, start, legs[0].place)
    path = Path(np.array([start + costs.pivot * heading(yaw)]), np.array([yaw]), np.ones(1, np.int64))
    risk: Floats = np.zeros(1)
    pins: list[int] = []
    for number, leg in enumerate(legs):
        report.stage(0.8 * number / len(legs), 0.8 * (number + 1) / len(legs), "Searching")
        here = complex(costs.origins(path.points[-1], path.yaw[-1]))
        onward = legs[number + 1].place - here if number + 1 < len(legs) else 0j
        if abs(leg.goal - here) <= leg.within + 1e-9 and (onward or abs(leg.place - here) < SPACING):
            continue
        if number:
            costs.allow(work + int(_WORK_A_METRE * abs(leg.place - here)))
            # Turning about its pivot swings the body off the waypoint, so a strict one keeps its heading too.
            planner, strict = None, leg.within < 2 * abs(costs.pivot)
            pins += range(max(len(path) - 1 - strict, 0), len(path) + strict)
        first, rolling = path[-1:], len(path) > 1
        found = _one_curve(costs, first, leg, onward, rolling)
        way, its_risk = found or _searched(costs, planner, first, leg, rolling)
        path, risk = Path.joined(path, way[1:]), np.append(risk, its_risk[1:])
    if len(path) == 1:
        return Path.joined(path, path)
    report.stage(0.8, 0.9, "Smoothing")
    return kept_safe(costs, path, risk, smoothed(costs, path, risk, _easing(costs.terrain, path), pins))


def _rough_planner(costs: Costs, start: complex, facing: Points, goal: complex, either_way: bool) -> _Rough:
    if roads := roads_round(costs.terrain, start, goal):
        return RoadPlanner(costs, roads, start, None if either_way else facing, goal)
    return CoarsePlanner(costs, start, facing, goal)


def _best_yaw(costs: Costs, start: complex, place: complex) -> tuple[_Rough | None, float]:
    """Of those at which the vehicle can stand, the nearest to that in which a rough line leaves."""
    planner, way = None, np.array(place - start or 1j)
    if abs(way) > _ONE_ARC:
        planner = _rough_planner(costs, start, way, place, either_way=True)
        if (line := planner.line(way)) is not None:
            way = resampled(line, 1.0)[: int(_ONE_ARC / 2)][-1] - start
    yaws = yaw_of(way) + wrapped(HEADINGS)
    passable = np.isfinite(costs.risk_at(start + costs.pivot * heading(yaws), yaws))
    yaw = float(wrapped(yaws)[np.where(passable, abs(wrapped(HEADINGS)), np.inf).argmin()])
    check_start(costs, start.real, start.imag, yaw)
    return planner, yaw


def _one_curve(
    costs: Costs, first: Path, leg: Leg, onward: complex, rolling: bool
) -> tuple[Path, Floats] | None:
    """To a place that is near, with the risk at each point. It arrives facing any way `onward`."""
    apart, paths = abs(leg.place - costs.origins(first.points, first.yaw)[0]), []
    if onward and apart < 2 * _ONE_ARC:
        end, yaw = leg.place + costs.pivot * onward / abs(onward), float(yaw_of(onward))
        paths.append(Path.joined(first, curve(first.points[0], first.yaw[0], end, yaw, 1)))
    if apart < _ONE_ARC and (arc := arc_to(costs, first, leg.place)) and not (rolling and arc.gear[-1] < 0):
        paths.append(arc)
    return next(((path, risk) for path in paths if (risk := costs.risk_along(path)).max() < TOO_RISKY), None)


def _searched(
    costs: Costs, planner: _Rough | None, first: Path, leg: Leg, rolling: bool
) -> tuple[Path, Floats]:
    """A passable path from the pose `first`, and the risk at each point."""
    start, facing, name = complex(first.points[0]), heading(first.yaw[0]), costs.vehicle.name
    planner = planner or _rough_planner(costs, start, facing, leg.place, either_way=False)
    repair = LocalRepair(costs, leg.goal, leg.place, leg.within, rolling)
    for _ in range(_MOST_ATTEMPTS):
        if costs.spent or (line := planner.line(facing)) is None:
            break
        if repaired := repair.repaired(_rough_path(costs, first, line)):
            return repaired
        if repair.trapped:
            where = "the waypoint before" if rolling else "the start"
            raise NoRoute(f"{leg.name} is cut off: the {name} cannot get away from {where}")
        planner.avoid(repair.closed)
    raise NoRoute(f"{leg.name} is cut off: no way was found that the {name} can drive")


def _easing(terrain: Terrain, path: Path) -> Floats | float:
    """A road's bends are eased already, and more would take the route out of its lane."""
    if not terrain.has_features:
        return _LAST_EASING
    on_road = np.zeros(len(path))
    on_road[terrain.layer.pavings(path.points, terrain.natural)[0]] = 1.0
    return _LAST_EASING * (_ON_ROADS / _LAST_EASING) ** np.minimum(2 * blurred(on_road, 4 / SPACING), 1.0)


def _rough_path(costs: Costs, first: Path, line: Points) -> Path:
    """The grid's line without its corners, from the first pose until the body's origin is at its end."""
    points = resampled(line, SPACING)
    hold = np.full(len(points), (SPACING / _FIRST_EASING) ** 4)
    hold[[0, -1]] = PINNED
    points = eased(points, hold)
    last = points[-1] + costs.pivot * heading(yaw_of(points[-1] - points[-2]))
    if len(points) > 20 + abs(costs.pivot) / SPACING:
        # Leave at the vehicle's heading and arrive straight, by holding the points next to the ends.
        points = resampled(np.append(points[: -1 - int(max(-costs.pivot, 0) / SPACING + 1)], last), SPACING)
        hold = np.full(len(points), (SPACING / _FIRST_EASING) ** 4)
        hold[[0, 1, -2, -1]] = PINNED
        points[1] = points[0] + SPACING * heading(first.yaw[0])
        points = eased(points, hold)
    return Path.joined(first, Path.through(points)[1:])


def numbers(name: str, value: ArrayLike, form: str, *sizes: int) -> Floats:
    (array,) = finite_arrays(**{name: value})
    if array.ndim != 1 or array.size not in sizes:
        raise InputError(f"{name} must be {form}, not {value!r:.60}")
    return array
