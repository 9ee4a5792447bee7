"""Finding a stage. One that has a record is rebuilt from its ghost, so no tuning of the planner moves it."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sim.arrays import Points
from sim.errors import InputError
from sim.navigation.path import SPACING, Path, heading, yaw_of
from sim.navigation.planning.costs import Costs
from sim.navigation.planning.smoothing import eased
from sim.navigation.planning.speeds import timed
from sim.navigation.route import Route
from sim.progress import Progress
from sim.rally.laying import lay_stage
from sim.rally.records import Record, Records
from sim.rally.stage import Stage, Stored, grid_from, ground_name, key_of
from sim.runs.reading import begins_on, fingerprint
from sim.runs.run import Segment
from sim.terrain.features.lines import distances, resampled
from sim.terrain.ground import Terrain, working_copy
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.traversability import TIP_MARGIN

_EASING = 1.2  # m; a run keeps a point of the track about this often, and the corners at them must go


class Found(NamedTuple):
    stage: Stage
    faults: list[str]  # of the ghosts that could not be used
    in_other_version: bool  # the stage has no record in this vehicle, but has one in another of its name


def stage_search(
    terrain: Terrain, vehicle: Vehicle, number: int, records: Records
) -> Callable[[Progress], Found]:
    """The work of finding the stage, for any thread. Ghosts are read here, since that may warn.

    It is that of the latest record that was set on this very ground in this very vehicle, or else a new one.
    """
    terrain, known = working_copy(terrain), records.all()
    names = ground_name(terrain), number, vehicle.name
    candidates = [
        (key, record, ghost)
        for key, record in reversed(known.items())
        if (record.ground, record.stage, record.vehicle) == names and (ghost := records.ghost(key))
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
        stage = lay_stage(terrain, vehicle, number, progress)
        # Release 1.1 filed a record by its track alone, but one track may be laid on unlike grounds.
        if not is_of_this_ground(stage.key):
            stage = replace(stage, key=key_of((stage.key + fingerprint(terrain)).encode()))
        return Found(stage, list(dict.fromkeys(faults)), in_other_version)

    return search


def stored_stage(terrain: Terrain, key: str, record: Record, ghost: Segment) -> Stage:
    """`terrain` is the ghost's ground. Raises `InputError` if the ghost does not hold the record's track."""
    course, vehicle, pose = ghost.course, ghost.vehicle, ghost.frame(0).pose
    damaged = InputError(f"the ghost {key}.hillrun does not hold the track of its record")
    if course is None or len(course.gates) != len(record.splits):
        raise damaged
    line = resampled(course.track @ [1, 1j], SPACING)
    line = eased(line, np.full(len(line), (SPACING / _EASING) ** 4))
    start = np.array([*pose.position[0, :2], pose.yaw[0]])
    marks = np.vstack([start, course.gates[:, :3]]) @ [1, 1j, 0]
    first, *gate_points = abs(line - marks[:, None]).argmin(axis=1).tolist()
    if (np.diff([first, *gate_points]) <= 0).any():
        raise damaged

    route = _route_along(terrain, vehicle, line)
    grid = grid_from(terrain, vehicle, route, route.distance[first])
    grid[0] = start
    stored = Stored(course, record.gold_time)
    return Stage(key, record.stage, record.ground, vehicle, route, gate_points, grid, stored)


def _route_along(terrain: Terrain, vehicle: Vehicle, line: Points) -> Route:
    """`line` is the way of the body's origin. The body faces as that line did where its pivot now is."""
    costs, along = Costs(terrain, vehicle, TIP_MARGIN, lambda: None, 0), distances(line)
    yaw = np.interp(along + costs.pivot, along, np.unwrap(yaw_of(np.gradient(line))))
    path = Path(line + costs.pivot * heading(yaw), yaw, np.ones(len(line), np.int64))
    return timed(costs, path, (line[0].real, line[0].imag, yaw[0]))
