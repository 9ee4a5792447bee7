"""`plan_route`: search coarsely, check finely.

1. A `CoarsePlanner` finds a rough line on cost maps of slope, roughness and water. Where there are
   roads, a `RoadPlanner` finds it, and asks for that only across country.
2. Each point of it is tried for traversability, and `LocalRepair` finds a way past each stretch that fails.
   Where it finds none, the coarse planner learns that the place is closed, and looks for another line.
3. The bends are eased where the ground allows, every point is tried again, and speeds are set.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats, Points, finite_arrays, finite_number, wrapped
from sim.errors import InputError
from sim.navigation.path import SPACING, Path, heading, yaw_of
from sim.navigation.planning.coarse import CoarsePlanner
from sim.navigation.planning.costs import Costs
from sim.navigation.planning.ends import (
    check_distance,
    check_goal,
    check_start,
    place_for_goal,
    place_to_pass,
)
from sim.navigation.planning.moves import arc_to
from sim.navigation.planning.repair import TOO_RISKY, LocalRepair
from sim.navigation.planning.roads import RoadPlanner, roads_round
from sim.navigation.planning.smoothing import PINNED, eased, kept_safe, smoothed
from sim.navigation.planning.speeds import timed
from sim.navigation.route import NoRoute, Route
from sim.progress import Progress, StagedProgress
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


def plan_route(
    terrain: Terrain,
    vehicle: Vehicle,
    start: ArrayLike,
    goal: ArrayLike,
    tip_margin: float = TIP_MARGIN,
    *,
    within: float | None = None,
    progress: Progress | None = None,
) -> Route:
    """A way that this vehicle can drive from `start` (x, y, yaw) to `goal` (x, y), or else `NoRoute`.

    Without a yaw, it sets off whichever way suits. If the vehicle cannot stand at the goal itself,
    the route ends `within` so many metres of it; by default half the vehicle's length and a metre.
    `progress(fraction, label)` is called often; raise to cancel.
    """
    goals = [_numbers("goal", goal, "(x, y)", 2)]
    return plan_through(terrain, vehicle, start, goals, tip_margin, within=within, progress=progress)


def plan_through(
    terrain: Terrain,
    vehicle: Vehicle,
    start: ArrayLike,
    waypoints: Sequence[ArrayLike] | Floats,
    tip_margin: float = TIP_MARGIN,
    *,
    within: float | None = None,
    work: int = WORK,
    racing: bool = False,
    progress: Progress | None = None,
) -> Route:
    """As `plan_route` to the last waypoint, passing near the others on the way without stopping.

    With less `work` it gives up sooner. For `racing`, see `Costs`.
    """
    check_setup(terrain, vehicle, "sprung")
    x, y, *given = _numbers("start", start, "(x, y, yaw) or (x, y)", 2, 3).tolist()
    goals = [complex(*_numbers("each waypoint", each, "(x, y)", 2)) for each in waypoints]
    tip_margin = finite_number("tip_margin", tip_margin, 0.0, math.pi / 2)
    within = vehicle.reach + 1 if within is None else finite_number("within", within, 0.0, 100.0)
    if not goals:
        raise InputError("there must be at least one waypoint")
    if progress is not None and not callable(progress):
        raise InputError(f"progress must be a function of a fraction and a label, not {progress!r:.60}")

    report = StagedProgress(progress)
    apart = [abs(b - a) for a, b in pairwise([complex(x, y), *goals])]
    work += int(_WORK_A_METRE * sum(apart))
    costs = Costs(terrain, vehicle, tip_margin, report.advance, work, racing)
    check_distance(max(apart))
    check_goal(costs, goals[-1])
    if given:
        check_start(costs, x, y, given[0])
    places = [place_to_pass(costs, goal, within) for goal in goals[:-1]]
    places.append(place_for_goal(costs, goals[-1], within))
    planners: list[CoarsePlanner | RoadPlanner] = []
    yaw = given[0] if given else _best_yaw(costs, planners, complex(x, y), places[0])
    first = Path(
        np.array([complex(x, y) + costs.pivot * heading(yaw)]), np.array([yaw]), np.ones(1, np.int64)
    )

    if len(places) == 1 and abs(places[0] - complex(x, y)) < SPACING:
        path = Path.joined(first, first)
    elif len(places) == 1 and apart[0] < _ONE_ARC and (arc := _safe_arc(costs, first, places[0])):
        path = arc
    else:
        path = _find(
            costs, LocalRepair(costs, goals[-1], places[-1], within), planners, first, places, report
        )
    report.stage(0.9, 1.0, "Setting speeds")
    route = timed(costs, path, (x, y, yaw))
    report.stage(1.0, 1.0, "Setting speeds")
    return route


def _safe_arc(costs: Costs, first: Path, place: complex) -> Path | None:
    arc = arc_to(costs, first, place)
    return arc if arc and costs.risk_along(arc).max() < TOO_RISKY else None


def _best_yaw(
    costs: Costs, planners: list[CoarsePlanner | RoadPlanner], start: complex, place: complex
) -> float:
    """Of those at which the vehicle can stand, the nearest to that in which a rough line leaves."""
    way = np.array(place - start or 1j)
    if abs(way) > _ONE_ARC:
        roads = roads_round(costs.terrain, start, place)
        planners.append(
            RoadPlanner(costs, roads, start, None, place)
            if roads
            else CoarsePlanner(costs, start, way, place)
        )
        if (line := planners[0].line(way)) is not None:
            way = resampled(line, 1.0)[: int(_ONE_ARC / 2)][-1] - start
    yaws = yaw_of(way) + wrapped(HEADINGS)
    passable = np.isfinite(costs.risk_at(start + costs.pivot * heading(yaws), yaws))
    yaw = float(wrapped(yaws)[np.where(passable, abs(wrapped(HEADINGS)), np.inf).argmin()])
    check_start(costs, start.real, start.imag, yaw)
    return yaw


def _find(
    costs: Costs,
    repair: LocalRepair,
    planners: list[CoarsePlanner | RoadPlanner],
    first: Path,
    places: list[complex],
    report: StagedProgress,
) -> Path:
    report.stage(0.0, 0.4, "Searching")
    for _ in range(_MOST_ATTEMPTS):
        if costs.spent or (line := _rough_line(costs, planners, first, places)) is None:
            break
        report.stage(0.4, 0.8, "Checking the way")
        if repaired := repair.repaired(_rough_path(costs, first, line)):
            report.stage(0.8, 0.9, "Smoothing")
            return kept_safe(
                costs, *repaired, smoothed(costs, *repaired, _easing(costs.terrain, repaired[0]))
            )
        if repair.trapped:
            raise NoRoute(f"the goal is cut off: the {costs.vehicle.name} cannot get away from the start")
        for planner in planners:
            planner.avoid(repair.closed)
    raise NoRoute(f"the goal is cut off: no way was found that the {costs.vehicle.name} can drive")


def _easing(terrain: Terrain, path: Path) -> Floats | float:
    """A road's bends are eased already, and more would take the route out of its lane."""
    if not terrain.has_features:
        return _LAST_EASING
    on_road = np.zeros(len(path))
    on_road[terrain.layer.pavings(path.points, terrain.natural)[0]] = 1.0
    return _LAST_EASING * (_ON_ROADS / _LAST_EASING) ** np.minimum(2 * blurred(on_road, 4 / SPACING), 1.0)


def _rough_line(
    costs: Costs, planners: list[CoarsePlanner | RoadPlanner], first: Path, places: list[complex]
) -> Points | None:
    """Each leg sets off in the direction in which the last arrived. Its planner is made on first use."""
    lines, facing = [first.points], heading(first.yaw[0])
    for leg, place in enumerate(places):
        if leg == len(planners):
            ends = lines[-1][-1], facing, place
            roads = roads_round(costs.terrain, ends[0], place)
            planners.append(RoadPlanner(costs, roads, *ends) if roads else CoarsePlanner(costs, *ends))
        if (line := planners[leg].line(facing)) is None:
            return None
        lines.append(line)
        facing = line[-1] - line[-4:][0]
    return np.concatenate(lines[1:])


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


def _numbers(name: str, value: ArrayLike, form: str, *sizes: int) -> Floats:
    (array,) = finite_arrays(**{name: value})
    if array.ndim != 1 or array.size not in sizes:
        raise InputError(f"{name} must be {form}, not {value!r:.60}")
    return array
