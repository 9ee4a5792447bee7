"""Laying a stage: along roads, or else by growing a line over the ground and keeping what can be driven.

The ground, the vehicle, a number and perhaps a district decide the stage, so it is the same every time.
For the same reason the search is bounded by the metres that it has tried, and never by a clock.
"""

import math
from collections.abc import Iterator
from itertools import cycle

import numpy as np

from sim.arrays import Ints
from sim.errors import InputError
from sim.navigation.path import SPACING, Path
from sim.navigation.planning.costs import Costs
from sim.navigation.planning.smoothing import eased
from sim.navigation.planning.speeds import timed
from sim.progress import Progress
from sim.rally.area import DISTRICT, SIDE, Area, corners, middle_of
from sim.rally.line import grow_line, is_loop
from sim.rally.names import name_of
from sim.rally.roads import box_round, road_stage
from sim.rally.stage import Stage, stage_on
from sim.terrain.features.feature import ROADS
from sim.terrain.features.lines import resampled
from sim.terrain.ground import Terrain
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.traversability import TIP_MARGIN

NEAR = 2000.0  # m
_ROAD_WORK = 150_000  # for a stage on roads; see `Costs.work`
_LONG_ENOUGH = 62.0  # s
_AIM = 100.0  # s that a line would take, at the speed that is usual on easy ground
_SHORTEST = 160.0  # m of line; less is no stage
_SMALL = 0.8 * SIDE  # m; a map that is no larger gets a loop
_WORK = 6000.0  # m of line that may be grown; a new area counts as the length that takes as long
_TOO_RISKY = 10.0  # see `risk`; it is infinite where the rule is broken
_WANTED_MARGIN = 1.5 * TIP_MARGIN  # by which lines are grown, so that few fail the rule by a bump
_EASING = 4.0  # m over which the joins between arcs are evened out


def district_of(terrain: Terrain, place: complex) -> complex | None:
    """The middle of the square that a place is in, whose stages all start within `NEAR` of that place.

    None where stages lie the same from everywhere: on a small map, or a landscape with no road built near.
    """
    side = 2**0.5 * (NEAR - DISTRICT)
    district = side * complex(place.real // side + 0.5, place.imag // side + 0.5)
    if terrain.extent:
        return district if math.hypot(*terrain.extent) > NEAR else None
    own = terrain.edits.features.near(ROADS, box_round(district))
    return district if any(each.kind == "road" for each in own) else None


def lay_stage(
    terrain: Terrain,
    vehicle: Vehicle,
    number: int,
    progress: Progress = lambda *_: None,
    district: complex | None = None,
) -> Stage:
    """Or else an `InputError` that says why this ground has none."""
    length = _AIM * min(0.8 * vehicle.top_speed, 14.0)
    if length < _SHORTEST:
        raise InputError(
            f"there is no stage for the {vehicle.name}: it is too slow to finish one in two minutes"
        )
    if terrain.extent and (min(terrain.extent) < 30 or sum(terrain.extent) < 140):
        width, depth = terrain.extent
        raise InputError(f"there is no stage on this map: {width:.0f} by {depth:.0f} m is too small for one")

    done = 0.0

    def report() -> None:
        """Nobody knows how many lines it will take, so the bar only ever nears its end."""
        nonlocal done
        done += 0.008 * (1 - done)
        progress(done, "Laying the track")

    costs = Costs(terrain, vehicle, TIP_MARGIN, report, _ROAD_WORK)
    middle = complex(*terrain.extent) / 2 if terrain.extent else middle_of(number)
    stage = road_stage(costs, number, middle if district is None else district, length)
    stage = stage or _across_country(costs, number, length, district)
    return stage.with_course(name=name_of(terrain, stage))


def _across_country(costs: Costs, number: int, length: float, district: complex | None) -> Stage:
    terrain, vehicle = costs.terrain, costs.vehicle
    small = bool(terrain.extent and max(terrain.extent) <= _SMALL)
    best: Stage | None = None
    for path in _paths(costs, number, length, small, district):
        stage = stage_on(terrain, vehicle, number, timed(costs, path))
        if stage and (stage.duration >= _LONG_ENOUGH or (small and is_loop(path.points))):
            return stage
        if stage and (not best or stage.duration > best.duration):
            best = stage
    if best is None:
        where = "on this ground" if district is None else f"within {NEAR / 1000:g} km of here"
        raise InputError(
            f"there is no stage {where}: it is too steep, rough, wooded or wet for the {vehicle.name}"
        )
    return best


def _paths(costs: Costs, number: int, length: float, loop: bool, district: complex | None) -> Iterator[Path]:
    """Paths that keep the rule. Where a line breaks it, the next is grown alike but avoids those places."""
    wary = Costs(costs.terrain, costs.vehicle, _WANTED_MARGIN, costs.report_progress, 0)
    places = cycle(corners(wary, number, district))
    area, fresh_starts, work = Area(wary, next(places)), 0, 0.0
    while work < _WORK:
        line = grow_line(wary, area, np.random.default_rng([number, fresh_starts]), length, loop)
        line, faults = resampled(line, SPACING), np.zeros(0, np.int64)
        metres = len(line) * SPACING
        if metres >= _SHORTEST:
            path = Path.through(eased(line, np.full(len(line), (SPACING / _EASING) ** 4)))
            faults = np.flatnonzero(costs.risk_along(path) > _TOO_RISKY)
            area.avoid(path.points[faults])
            if len(path := _longest_between(path, faults)) * SPACING >= _SHORTEST:
                yield path
        work += max(metres, _SHORTEST)
        if metres < length / 2 or not len(faults):
            fresh_starts += 1
            if (corner := next(places)) != area.corner:
                area, work = Area(wary, corner), work + 2 * SIDE


def _longest_between(path: Path, faults: Ints) -> Path:
    ends = np.concatenate([[-1], faults, [len(path)]])
    longest = int(np.diff(ends).argmax())
    return path[ends[longest] + 1 : ends[longest + 1]]
