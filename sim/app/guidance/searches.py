"""The slow questions that the navigator asks in the background: a way to a goal, and a place to jump to."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from sim.app.session.job import Job, Progress
from sim.arrays import Place
from sim.errors import InputError
from sim.navigation.planning.planner import WORK, plan_through
from sim.navigation.route import Route
from sim.terrain.ground import Terrain, working_copy
from sim.vehicles.places import route_start
from sim.vehicles.spec.definition import Vehicle
from sim.world import World

Point = tuple[float, float]
_REST = 0.012  # s after each few milliseconds of gentle work, since Python runs one thread at a time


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
    start = route_start(terrain, vehicle, start)
    return plan_through(terrain, vehicle, start, [goal], within=within, work=work, progress=progress)
