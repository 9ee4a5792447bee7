"""What the flags set a run to do without hands. A headless run with no script ends when that is done."""

import math
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from sim.app.guidance.searches import place_of
from sim.app.runs.replay import Replay
from sim.app.session.job import Job
from sim.navigation.planning.planner import plan_route
from sim.navigation.route import check_route_file
from sim.terrain.ground import working_copy
from sim.world import TICK

if TYPE_CHECKING:
    from sim.app.loop import MainLoop


@dataclass(frozen=True)
class Errand:
    is_done: Callable[[], bool] = lambda: True
    result: Callable[[], dict[str, Any]] = dict  # printed as the last line, in JSON, unless it is empty
    seconds: float | None = None  # that it takes, where that is known


def start_errand(app: "MainLoop", arguments: Namespace) -> Errand:
    world = app.session.world
    if isinstance(world, Replay):
        return Errand(lambda: world.frame == world.last_frame, seconds=world.last_frame * TICK)
    if arguments.rally:
        return _rally(app, arguments.rally, arguments.autopilot)
    if arguments.goto:
        return _goto(app, arguments.goto, arguments.route)
    return Errand()


def _goto(app: "MainLoop", goal: tuple[float, float], file: str | None) -> Errand:
    """Where there is no way, this raises `NoRoute`."""
    session, world = app.session, app.session.world
    if file is not None:
        check_route_file(file, world.terrain.georeference)
    plan = partial(plan_route, working_copy(world.terrain), world.vehicle, place_of(world), goal)
    route = app.wait_for(Job("Planning a route", lambda progress: plan(progress=progress)))
    if route is None:
        session.running = False
        return Errand()
    if file is not None:
        route.save(file)
        session.notices.tell(f"Saved {file}")
    journey, navigator = session.navigator.drive(route), session.navigator

    def result() -> dict[str, Any]:
        return {
            "finished": journey.finished_at is not None,
            "time_s": round(journey.finished_at or world.time, 3),
            "length_m": round(route.length, 1),
            "recoveries": journey.recoveries,
            "planned_time_s": round(route.duration, 3),
            "from_goal_m": round(math.dist(place_of(world)[:2], goal), 2),
        }

    return Errand(lambda: not navigator.driving, result)


def _rally(app: "MainLoop", number: int, autopilot: bool) -> Errand:
    app.rally.autopilot = autopilot
    race = app.rally.start_at_once(number)
    return Errand(
        lambda: race.finished or race.overdue or not autopilot, lambda: (app.rally.attempt or race).result()
    )
