"""The checks on a route's start and goal, which are quick and say just what is wrong."""

import numpy as np

from sim.arrays import sunflower
from sim.navigation.planning.costs import DOUBTFUL, Costs
from sim.navigation.route import NoRoute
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


def check_start(costs: Costs, x: float, y: float, yaw: float) -> None:
    if hazards := int(assess(costs.terrain, costs.vehicle, x, y, yaw, costs.tip_margin).hazards):
        message = (
            f"no route can begin at {_at(complex(x, y))}: the {costs.vehicle.name} {hazard_words(hazards)}"
        )
        raise NoRoute(message + " at the start", "start")


def check_distance(distance: float) -> None:
    if distance > FURTHEST_GOAL:
        message = f"{distance / 1000:,.1f} km away, past the limit of {FURTHEST_GOAL / 1000:g} km"
        raise NoRoute(f"the goal is too far: {message}", "too far")


def check_goal(costs: Costs, goal: complex) -> None:
    terrain = costs.terrain
    if terrain.extent and not (0 <= goal.real <= terrain.extent[0] and 0 <= goal.imag <= terrain.extent[1]):
        size = _at(complex(*terrain.extent))
        raise NoRoute(f"the goal {_at(goal)} is off the map, which runs from (0, 0) to {size}", "off the map")
    if (depth := terrain.water_depth(goal.real, goal.imag)) > WADING_DEPTH:
        raise NoRoute(f"the goal {_at(goal)} is in water {depth:.1f} m deep", "water")


def place_for_goal(costs: Costs, goal: complex, within: float) -> complex:
    """The goal itself if the vehicle can stand there, or else the nearest place where it can."""
    costs.report_progress()
    terrain, vehicle = costs.terrain, costs.vehicle
    if place := nearest_place(terrain, vehicle, (goal.real, goal.imag, 0.0), within, costs.tip_margin):
        return complex(*place[:2])
    hazards = assess(terrain, vehicle, goal.real, goal.imag, HEADINGS, costs.tip_margin).hazards
    commonest = max(_WORDS, key=lambda hazard: (hazards & hazard.value > 0).sum())
    message = f"the goal {_at(goal)} is cut off: the {vehicle.name} {hazard_words(commonest)} there"
    raise NoRoute(message, "off the map" if commonest is Hazard.EDGE else "cut off")


def place_to_pass(costs: Costs, waypoint: complex, within: float) -> complex:
    """Near a waypoint, the place that is easiest to turn in, since the route may have a corner there."""
    places = waypoint + within * sunflower(40)
    yaws = np.tile(HEADINGS[::2], len(places))
    cost = np.minimum(costs.at(places.repeat(8), yaws), DOUBTFUL).reshape(-1, 8).mean(axis=1)
    if cost.min() < DOUBTFUL:
        return complex(places[(cost + abs(places - waypoint) / 30).argmin()])
    check_goal(costs, waypoint)
    return place_for_goal(costs, waypoint, within)


def hazard_words(hazards: int) -> str:
    return next(words for hazard, words in _WORDS.items() if hazards & hazard)


def _at(point: complex) -> str:
    return f"({point.real:.7g}, {point.imag:.7g})"
