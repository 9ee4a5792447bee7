"""The slow questions that the navigator asks in the background: a way to a goal, and a place to jump to."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from sim.app.session.job import Job, Progress
from sim.errors import InputError
from sim.navigation.planning.planner import WORK, plan_through
from sim.navigation.route import Route
from sim.terrain.copies import working_copy
from sim.terrain.ground import Terrain
from sim.vehicles.passable import passable
from sim.vehicles.places import Place, nearest_place
from sim.vehicles.spec.definition import Vehicle
from sim.world import World

Point = tuple[float, float]
_REST = 0.012  # s after each few milliseconds of gentle work, since Python runs one thread at a time
_START_RADIUS = 10.0  # m
_JUMP_RADII = (10.0, 60.0, 400.0)  # m, tried in turn
_RUN = (0.0, 2.0, 4.0)  # m ahead of a place that must be passable too


class Search:
    """`work` gets a copy of the terrain, the vehicle and a function for its progress.

    While `gentle` it rests often, so that the drive stays smooth.
    """

    def __init__(
        self,
        world: World,
        name: str,
        work: Callable[[Terrain, Vehicle, Progress], Any],
        found: Callable[[Any], object],
        failed: Callable[[InputError], object],
        gentle: bool = False,
    ) -> None:
        self.gentle, self._found, self._failed = gentle, found, failed
        terrain, vehicle = working_copy(world.terrain), world.vehicle
        self.job = Job(name, lambda report: work(terrain, vehicle, partial(self._report, report)))

    def finish(self) -> None:
        """Wait for the answer, and pass it on."""
        self.gentle = False
        try:
            answer = self.job.wait()
        except InputError as error:
            self._failed(error)
        else:
            self._found(answer)

    def _report(self, report: Progress, fraction: float, label: str) -> None:
        report(fraction, label)
        if self.gentle:
            time.sleep(_REST)


def place_of(world: World) -> Place:
    x, y, _ = world.pose.position.tolist()
    return x, y, float(world.pose.yaw)


def route_from(
    start: Place,
    goal: Point,
    within: float,
    terrain: Terrain,
    vehicle: Vehicle,
    progress: Progress,
    work: int = WORK,
) -> Route:
    """People park where the rule would not, such as against a tree. The route then begins close by."""
    if not passable(terrain, vehicle, *start):
        start = nearest_place(terrain, vehicle, start, _START_RADIUS, run=_RUN) or start
    return plan_through(terrain, vehicle, start, [goal], within=within, work=work, progress=progress)


def landing_near(near: Place, terrain: Terrain, vehicle: Vehicle, progress: Progress) -> Place:
    for number, radius in enumerate(_JUMP_RADII):
        progress(number / len(_JUMP_RADII), "Searching")
        if place := nearest_place(terrain, vehicle, near, radius, run=_RUN):
            return place
    raise InputError(f"the {vehicle.name} can stand nowhere within {_JUMP_RADII[-1]:g} m of that place")
