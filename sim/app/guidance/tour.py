"""Choosing where a tour goes next: by turns a height, a shore, a wood and a valley, and somewhere new.

Where there are roads, it goes to places on them.
"""

from collections.abc import Sequence

import numpy as np

from sim.app.guidance.searches import route_from
from sim.arrays import Floats, Place, Points
from sim.navigation.path import heading
from sim.navigation.route import NoRoute, Route
from sim.progress import Progress
from sim.terrain.features.feature import JUNCTION, NO_LINE, places_of
from sim.terrain.ground import Terrain
from sim.vehicles.spec.definition import Vehicle

_LEG_SECONDS, _LONGEST_LEG = 45.0, 800.0  # at top speed; m
_SHARES = (1.0, 0.7, 0.4, 0.25, 0.12, 0.05)  # of that length, tried in turn; a first leg skips two
_CANDIDATES = 96
_WORK = 70_000  # for each try, which is about a second
_AROUND = np.exp(1j * np.arange(8) * np.pi / 4)
_ALONG = np.linspace(0, 1, 25)


def next_leg(
    start: Place,
    visited: Sequence[complex],
    number: int,
    terrain: Terrain,
    vehicle: Vehicle,
    progress: Progress,
) -> Route:
    """The same arguments always give the same leg. Leg 0 is short, so that the tour sets off soon."""
    random = np.random.default_rng([number, *(abs(round(each)) for each in start[:2])])
    longest = min(_LEG_SECONDS * vehicle.top_speed, _LONGEST_LEG, 0.6 * max(terrain.extent or (np.inf,)))
    refusal = NoRoute(f"the {vehicle.name} has no room for a tour here")
    for share in _SHARES if number else _SHARES[2:]:
        reach = max(share * longest, 4 * vehicle.reach)
        shares, turns = random.random((2, 8 * _CANDIDATES))  # on a small map, most fall outside it
        goals = complex(*start[:2]) + reach * (1 + shares) / 2 * heading(2 * np.pi * turns)
        goals = goals[terrain.land.on_map(goals.real, goals.imag, 0.1 * reach)][:_CANDIDATES]
        on_roads = _road_goals(terrain, complex(*start[:2]), reach) if share > _SHARES[-3] else goals[:0]
        goals = random.choice(on_roads, _CANDIDATES) if len(on_roads) else goals
        if not len(goals):
            continue
        scores = 3 * _interest(terrain, goals, reach, number)
        if len(on_roads):  # a road takes care of the slopes, but has little room to turn round in
            scores += 4 * np.cos(np.angle((goals - complex(*start[:2])) / heading(start[2])))
        else:
            scores -= _effort(terrain, vehicle, start, goals)
        scores += np.minimum(abs(goals[:, None] - np.array(visited)).min(axis=1) / reach, 1.0) * 2
        goal = goals[np.argmax(scores + random.uniform(0, 0.5, len(goals)))]
        try:
            within = min(0.2 * reach, 30.0)
            return route_from(start, (goal.real, goal.imag), within, terrain, vehicle, progress, _WORK)
        except NoRoute as error:
            if error.reason == "start":
                raise
    raise refusal


def _road_goals(terrain: Terrain, start: complex, reach: float) -> Points:
    """Places in the middle of roads, from half of `reach` away to all of it, and clear of their junctions."""
    from sim.navigation.planning.roads import roads_round

    lines = np.concatenate(
        [NO_LINE, *(road.line for road in roads_round(terrain, start - reach / 2, start + reach / 2))]
    )
    places = places_of(lines)
    away = abs(places - start) / reach
    return places[
        (away > 0.5)
        & (away < 1)
        & (lines[:, JUNCTION] == 0)
        & terrain.land.on_map(places.real, places.imag, 10.0)
    ]


def _interest(terrain: Terrain, goals: Points, reach: float, number: int) -> Floats:
    """From 0 to 1, by what this leg is looking for."""
    here, around = _heights(terrain, goals), _heights(terrain, goals[:, None] + 0.12 * reach * _AROUND)
    prominence = 0.5 + 0.5 * np.tanh((here - around.mean(axis=1)) / (0.01 * reach))
    height = (here - here.min()) / (np.ptp(here) + 1.0)
    match number % 4:
        case 1 if terrain.water_level is not None:
            return np.minimum(3 * (around < terrain.water_level).mean(axis=1), 1.0)
        case 2 if terrain.land.has_solids:
            woods = terrain.land.cover(goals.real, goals.imag, here, 0 * here, 8.0).woods
            return np.asarray(woods, float)
        case 1 | 3:
            return 1 - (prominence + height) / 2
        case _:
            return (prominence + height) / 2


def _effort(terrain: Terrain, vehicle: Vehicle, start: Place, goals: Points) -> Floats:
    """A guess from the straight line to each goal: turning round, steep ground and water all count."""
    offsets = goals - complex(*start[:2])
    heights = _heights(terrain, complex(*start[:2]) + offsets[:, None] * _ALONG)
    rises = abs(np.diff(heights)) / (abs(offsets)[:, None] * _ALONG[1])
    effort = 0.5 * (1 - (offsets / abs(offsets) / heading(start[2])).real)
    effort += 3 * np.maximum(rises.max(axis=1) / np.tan(vehicle.handling.climb) - 0.4, 0.0)
    if terrain.water_level is not None:
        wet = heights < terrain.water_level
        effort += 4 * wet.mean(axis=1) + 10 * wet[:, -1]
    return np.asarray(effort)


def _heights(terrain: Terrain, places: Points) -> Floats:
    x, y = places.real, places.imag
    if terrain.extent:
        x, y = x.clip(0, terrain.extent[0]), y.clip(0, terrain.extent[1])
    return terrain.survey(x, y, 4.0)
