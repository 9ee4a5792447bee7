"""Finding a stage. One that has a record is rebuilt from its ghost, so no tuning of the planner moves it."""

from collections.abc import Callable, MutableMapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sim.arrays import Bools, Floats, Points
from sim.errors import InputError
from sim.navigation.path import SPACING, Path, heading, yaw_of
from sim.navigation.planning.costs import Costs
from sim.navigation.planning.smoothing import eased
from sim.navigation.planning.speeds import timed
from sim.navigation.route import Route
from sim.progress import Progress
from sim.rally.courses import course_key, lay_course
from sim.rally.laying import NEAR, district_of, lay_stage
from sim.rally.names import name_of
from sim.rally.records import Record, Records
from sim.rally.stage import Stage, grid_from, ground_name, key_of
from sim.rally.ways import OVER_A_RAMP, Way
from sim.runs.grounds import fingerprint
from sim.runs.reading import begins_on
from sim.runs.run import Segment
from sim.terrain.courses import CoursePlan, Leg
from sim.terrain.features.feature import places_of
from sim.terrain.features.lines import distances, resampled
from sim.terrain.ground import Terrain, working_copy
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.traversability import TIP_MARGIN

_EASING = 1.2  # m; a run keeps a point of the track about this often, and the corners at them must go
_ON_THE_LINE = 2.5  # m
_MOST_TOLD = 3


class Found(NamedTuple):
    stage: Stage
    faults: list[str]  # of the ghosts that could not be used
    in_other_version: bool  # the stage has no record in this vehicle, but has one in another of its name


def stage_search(
    terrain: Terrain, vehicle: Vehicle, number: int, records: Records, here: complex | None
) -> Callable[[Progress], Found]:
    """The work of finding the stage, for any thread. Ghosts are read here, since that may warn.

    It is that of the latest record that was set on this very ground in this very vehicle, or else a new one.
    Where the ground has districts, either is near `here`, if that is given.
    """
    district = None if here is None else district_of(terrain, here)
    terrain, known = working_copy(terrain), records.all()
    names = ground_name(terrain), number, vehicle.name
    candidates = [
        (key, record, ghost)
        for key, record in reversed(known.items())
        if (record.ground, record.stage, record.vehicle) == names
        and (ghost := records.ghost(key))
        and (here is None or district is None or abs(ghost.places[0] - here) < NEAR)
    ]

    def search(progress: Progress) -> Found:
        faults: list[str] = []

        def is_of_this_ground(key: str) -> bool:
            """A record that has lost its ghost is taken to be."""
            try:
                return begins_on(path, terrain) if (path := records.ghost_file(key)) else key in known
            except InputError as error:
                faults.append(str(error))
                return False

        in_other_version = False
        for key, record, ghost in (each for each in candidates if is_of_this_ground(each[0])):
            if ghost.vehicle.source != vehicle.source:
                in_other_version = True
                continue
            try:
                return Found(stored_stage(terrain, key, record, ghost), faults, False)
            except InputError as error:
                faults.append(str(error))
        stage = lay_stage(terrain, vehicle, number, progress, district)
        # Release 1.1 filed a record by its track alone, but one track may be laid on unlike grounds.
        if not is_of_this_ground(stage.key):
            stage = replace(stage, key=key_of((stage.key + fingerprint(terrain)).encode()))
        return Found(stage, list(dict.fromkeys(faults)), in_other_version)

    return search


def course_search(
    terrain: Terrain, vehicle: Vehicle, plan: CoursePlan, records: Records, known: MutableMapping[Leg, Way]
) -> Callable[[Progress], Found]:
    """Likewise for a course. Its faults are the legs that the vehicle cannot drive."""
    terrain, key = working_copy(terrain), course_key(terrain, vehicle, plan)
    record = records.all().get(key)
    ghost = record and records.ghost(key)

    def search(progress: Progress) -> Found:
        if record and ghost:
            with suppress(InputError):
                return Found(stored_stage(terrain, key, record, ghost).with_course(name=plan.name), [], False)
        stage, faults = lay_course(terrain, vehicle, plan, progress, known)
        told = [
            f"{plan.name}, leg {each.leg + 1}: {each.text}" for each in faults if each.text != OVER_A_RAMP
        ]
        untold = len(told) - _MOST_TOLD
        more = [f"and {untold} more leg{'s' * (untold > 1)}, which the map shows"] * (untold > 0)
        return Found(stage, told[:_MOST_TOLD] + more, False)

    return search


def stored_stage(terrain: Terrain, key: str, record: Record, ghost: Segment) -> Stage:
    """`terrain` is the ghost's ground. Raises `InputError` if the ghost does not hold the record's track."""
    try:
        stage = stage_of(terrain, ghost)
    except InputError:
        stage = None
    if stage is None or len(stage.gate_points) != len(record.splits):
        raise InputError(f"the ghost {key}.hillrun does not hold the track of its record")
    stage = replace(stage, key=key, number=record.stage, ground=record.ground)
    return stage.with_course(gold_time=record.gold_time)


def stage_of(terrain: Terrain, ghost: Segment) -> Stage:
    """The one that a race was recorded on, with no key yet."""
    course, vehicle, pose = ghost.course, ghost.vehicle, ghost.frame(0).pose
    if course is None:
        raise InputError("it holds no race")
    line = resampled(places_of(course.track), SPACING)
    line = eased(line, np.full(len(line), (SPACING / _EASING) ** 4))
    start = np.array([*pose.position[0, :2], pose.yaw[0]])
    first, *gates = _passed_in_turn(line, np.vstack([start, course.gates[:, :3]]))
    flat_out = np.zeros(len(line), bool)
    for gate in (each for each in course.jumps if 0 < each < len(gates)):
        flat_out[gates[gate - 1] : gates[gate]] = True

    route = _route_along(terrain, vehicle, line, flat_out)
    grid = grid_from(terrain, vehicle, route, route.distance[first], route.distance[gates[-1]])
    grid[0] = start
    stage = Stage("", 0, ground_name(terrain), vehicle, route, gates, grid, course)
    stage = stage if course.gold_time else stage.with_medals()
    return stage if course.name else stage.with_course(name=name_of(terrain, stage))


def _passed_in_turn(line: Points, marks: Floats) -> list[int]:
    """For each row of x, y and yaw, the first point after the last one's at which the line passes it."""
    found, onward = [-1], np.gradient(line)
    for x, y, yaw in marks.tolist():
        first = found[-1] + 1
        gaps = abs(line[first:] - complex(x, y)) + _ON_THE_LINE * ((onward[first:] / heading(yaw)).real < 0)
        if not (gaps < _ON_THE_LINE).any():
            raise InputError("it is damaged: its gates do not lie along its track")
        near = int((gaps < _ON_THE_LINE).argmax())
        found.append(first + near + int(gaps[near : near + int(2 * _ON_THE_LINE / SPACING)].argmin()))
    return found[1:]


def _route_along(terrain: Terrain, vehicle: Vehicle, line: Points, flat_out: Bools) -> Route:
    """`line` is the way of the body's origin. The body faces as that line did where its pivot now is."""
    costs, along = Costs(terrain, vehicle, TIP_MARGIN, lambda: None, 0), distances(line)
    yaw = np.interp(along + costs.pivot, along, np.unwrap(yaw_of(np.gradient(line))))
    path = Path(line + costs.pivot * heading(yaw), yaw, np.ones(len(line), np.int64))
    return timed(costs, path, (line[0].real, line[0].imag, yaw[0]), flat_out)
