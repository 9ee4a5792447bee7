"""The checks on a route's start and goal, which are quick and say just what is wrong."""

import numpy as np

from sim.navigation.planning.costs import Costs
from sim.navigation.route import NoRoute
from sim.terrain.ground import Terrain, off_the_map
from sim.terrain.scenery.surfaces import WADING_DEPTH
from sim.vehicles.places import nearest_place
from sim.vehicles.traversability import HEADINGS, Hazard, assess

FURTHEST_GOAL = 20_000.0  # m in a straight line
_WORDS = {
    Hazard.EDGE: "is over the edge of the map",
    Hazard.WATER: "is in deep water",
    Hazard.SOLID: "meets a trunk, a boulder or a building",
    Hazard.STEEP: "is on too steep a slope",
    Hazard.WALL: "meets a wall",
    Hazard.TIP: "is too near to tipping",
    Hazard.SCRAPE: "scrapes its belly",
}


def check_start(costs: Costs, x: float, y: float, yaw: float | None) -> None:
    terrain, name = costs.terrain, costs.vehicle.name
    if _is_off(terrain, complex(x, y)):
        raise NoRoute(f"the start {off_the_map(terrain, x, y)}", "start")
    if yaw is None:
        return
    if hazards := int(assess(terrain, costs.vehicle, x, y, yaw, costs.tip_margin).hazards):
        why = hazard_words(hazards)
    elif costs.avoided and costs.avoided.touched(np.array([complex(x, y)]), np.array([yaw]))[0]:
        why = "is in an area to avoid"
    else:
        return
    raise NoRoute(f"no route can begin at {_at(complex(x, y))}: the {name} {why} at the start", "start")


def check_goal(costs: Costs, start: complex, goal: complex, what: str = "the goal") -> None:
    terrain = costs.terrain
    if _is_off(terrain, goal):
        raise NoRoute(f"{what} {off_the_map(terrain, goal.real, goal.imag)}", "off the map")
    if abs(goal - start) > FURTHEST_GOAL and not _is_off(terrain, start):
        message = f"{abs(goal - start) / 1000:,.1f} km away, past the limit of {FURTHEST_GOAL / 1000:g} km"
        raise NoRoute(f"{what} is too far: {message}", "too far")
    if (depth := terrain.water_depth(goal.real, goal.imag)) > WADING_DEPTH:
        raise NoRoute(f"{what} {_at(goal)} is in water {depth:.1f} m deep", "water")
    if costs.avoided and costs.avoided.touched(np.full(len(HEADINGS), goal), HEADINGS).all():
        raise NoRoute(f"{what} {_at(goal)} is cut off: it is in an area to avoid")


def place_for_goal(costs: Costs, goal: complex, within: float, what: str = "the goal") -> complex:
    """The goal itself if the vehicle can stand there, or else the nearest place where it can."""
    costs.report_progress()
    terrain, vehicle = costs.terrain, costs.vehicle
    if place := nearest_place(terrain, vehicle, (goal.real, goal.imag, 0.0), within, costs.tip_margin):
        return complex(*place[:2])
    hazards = assess(terrain, vehicle, goal.real, goal.imag, HEADINGS, costs.tip_margin).hazards
    commonest = max(_WORDS, key=lambda hazard: (hazards & hazard.value > 0).sum())
    message = f"{what} {_at(goal)} is cut off: the {vehicle.name} {hazard_words(commonest)} there"
    raise NoRoute(message, "off the map" if commonest is Hazard.EDGE else "cut off")


def hazard_words(hazards: int) -> str:
    return next(words for hazard, words in _WORDS.items() if hazards & hazard)


def _is_off(terrain: Terrain, point: complex) -> bool:
    return not terrain.land.on_map(np.array(point.real), np.array(point.imag), -1e-9)


def _at(point: complex) -> str:
    return f"({point.real:.7g}, {point.imag:.7g})"
