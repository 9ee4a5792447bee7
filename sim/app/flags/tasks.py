"""What the flags set a run to do without hands. A headless run with no script ends when that is done."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from sim.app.guidance.navigator import Navigator
from sim.app.guidance.searches import Point, place_of
from sim.app.modes.replay import Replay
from sim.app.rally.stages import Stages
from sim.navigation.route import Route, check_route_file
from sim.progress import Progress
from sim.terrain.ground import Terrain, working_copy
from sim.vehicles.spec.definition import Vehicle
from sim.world import TICK, World


@dataclass(frozen=True)
class Task:
    is_done: Callable[[], bool] = lambda: True
    result: Callable[[], dict[str, Any]] = dict  # printed as the last line, in JSON, unless it is empty
    seconds: float | None = None  # that it takes, where that is known


def watch(replay: Replay) -> Task:
    return Task(lambda: replay.number == replay.last, seconds=replay.last * TICK)


def race(stages: Stages) -> Task:
    """The one that has just begun."""

    def is_done() -> bool:
        return not (stages.autopilot and stages.race) or stages.race.finished or stages.race.overdue

    return Task(is_done, stages.result)


def track_facts(terrain: Terrain, vehicle: Vehicle, file: str) -> dict[str, Any]:
    from sim.navigation.track_check import check_track
    from sim.terrain.formats.tracks import load_track

    check = check_track(terrain, vehicle, load_track(file, terrain))
    return {
        "vehicle": vehicle.name,
        "length_m": round(check.length, 1),
        "drivable_m": round(check.drivable, 1),
        "problems": check.problems,
        "notes": check.notes,
    }


def route_search(world: World, goal: Point, file: str | None) -> Callable[[Progress], Route]:
    """For any thread. Where there is no way, it raises `NoRoute`."""
    from sim.navigation.planning.planner import plan_through

    if file is not None:
        check_route_file(file, world.terrain.georeference)
    plan = partial(plan_through, working_copy(world.terrain), world.vehicle, place_of(world), [goal])
    return lambda progress: plan(progress=progress)


def follow(navigator: Navigator, world: World, route: Route, goal: Point) -> Task:
    journey = navigator.drive(route)

    def result() -> dict[str, Any]:
        return {
            "finished": journey.finished_at is not None,
            "time_s": round(journey.finished_at or world.time, 3),
            "length_m": round(route.length, 1),
            "recoveries": journey.recoveries,
            "planned_time_s": round(route.duration, 3),
            "filled_m": round(route.filled, 1),
            "from_goal_m": round(math.dist(place_of(world)[:2], goal), 2),
        }

    return Task(lambda: not navigator.driving, result)
