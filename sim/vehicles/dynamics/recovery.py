"""Finding ground for a vehicle that is stuck, from which it can drive away.

The rule of `passable` must hold there and for some way ahead. That is not enough on the floor of a pit,
so the place must also be joined to distant ground by slopes that the vehicle can climb.
"""

import math
from collections.abc import Iterator

import numpy as np

from sim.arrays import Bools, Floats, Points
from sim.terrain.ground import Terrain
from sim.terrain.scenery.surfaces import WADING_DEPTH
from sim.vehicles.dynamics.motion import turned_by, which, wrapped
from sim.vehicles.dynamics.outline import outline_of
from sim.vehicles.passable import assess, room_on_map
from sim.vehicles.spec.definition import Vehicle

_FAR = 100  # samples each way; ground that leads so far from a place is open country
_SPACINGS = (1.0, 4.0, 16.0, 128.0)  # m between samples, tried in turn
_CLIMBABLE, _GENTLE = 0.9, 0.6  # shares of the steepest climb: for the way out, and to set off on
_ELBOW_ROOM = 4.0  # m of run ahead, besides its own length, so that it is not put back facing the same wall
_RUN = np.linspace(0.0, 1.0, 9)
_TURNS = np.pi / 4 * np.array([0, 1, -1, 2, -2, 3, -3, 4])  # from its heading, the least first
_RANKS = np.split(np.unique(np.geomspace(1, 30_000, 100).astype(int)) - 1, [1, 9, 25, 50])


def safe_places(
    terrain: Terrain, vehicle: Vehicle, places: Points, yaws: Floats, others: Points | None
) -> tuple[Points, Floats]:
    """The nearest such places and headings. Given `others`, they keep clear of those and each other."""
    places, yaws = places.copy(), yaws.copy()
    fine = _can_set_off(terrain, vehicle, places, yaws)
    for number, place in enumerate(places):
        stays = fine[number] and _is_free(vehicle, places[number : number + 1], others)[0]
        if not (stays and _has_straight_way_out(terrain, vehicle, place)):
            places[number], yaws[number] = _search(terrain, vehicle, place, yaws[number], others)
        if others is not None:
            others = np.append(others, places[number])
    return places, wrapped(yaws)


def _search(
    terrain: Terrain, vehicle: Vehicle, place: complex, yaw: float, others: Points | None
) -> tuple[complex, float]:
    """Where no place keeps the rule, the first that was tried: that is the nearest gentle and open one."""
    if terrain.extent:
        place = complex(*np.clip([place.real, place.imag], 0.0, terrain.extent))
    tried: list[complex] = []
    for candidates in _candidates(terrain, vehicle, place):
        candidates = candidates[_is_free(vehicle, candidates, others)]
        tried.extend(candidates[:1])
        for at, turn in np.argwhere(_can_set_off(terrain, vehicle, candidates[:, None], yaw + _TURNS))[:1]:
            return candidates[at], yaw + _TURNS[turn]
    return tried[0] if tried else place, yaw


def _candidates(terrain: Terrain, vehicle: Vehicle, place: complex) -> Iterator[Points]:
    """Batches of gentle places in open country, the nearest first. Then those in the widest closed ground."""
    from scipy import ndimage

    steps, shut_in = np.arange(-_FAR, _FAR + 1), []
    for spacing in _SPACINGS:
        grid = place + spacing * (steps + 1j * steps[:, None])
        heights = terrain.height(grid.real, grid.imag)
        north, east = (
            ndimage.maximum_filter1d(
                abs(np.diff(heights, axis=axis, prepend=heights.take([0], axis))), 2, axis, origin=-1
            )
            for axis in (0, 1)
        )
        steepness = np.arctan(np.hypot(east, north) / spacing) / vehicle.handling.climb
        room = room_on_map(terrain, vehicle, grid.real, grid.imag)
        usable = (room >= 0) & ~_is_deep(terrain, heights)
        width = 1 + 2 * int(outline_of(vehicle).inner_radius / spacing + 0.5)
        regions, _ = ndimage.label(usable & (ndimage.maximum_filter(steepness, width) < _CLIMBABLE))

        edge = np.ones(grid.shape, bool)
        edge[1:-1, 1:-1] = room[1:-1, 1:-1] < spacing  # a map's border is as far as anything leads
        areas = np.bincount(regions.ravel(), minlength=2) * spacing**2
        areas[0] = 0
        leads_out = (np.bincount(regions[edge], minlength=len(areas)) > 0) & (
            areas > (6 * vehicle.reach) ** 2
        )
        gentle = (regions > 0) & (steepness < _GENTLE)
        yield from _nearest_first(grid[gentle & leads_out[regions]], place)
        shut_in.append(grid[gentle & (regions == areas.argmax())])
        shut_in.append(
            grid.ravel()[[np.where(usable, steepness, np.inf).argmin()]] if usable.any() else grid[0, :0]
        )
        if terrain.extent and spacing * _FAR > max(terrain.extent):
            break
    for places in shut_in[::2] + shut_in[1::2]:
        yield from _nearest_first(places, place)


def _nearest_first(places: Points, place: complex) -> Iterator[Points]:
    """The nearest few, and then ever fewer of those that are further."""
    places = places[abs(places - place).argsort(kind="stable")]
    return (places[ranks[ranks < len(places)]] for ranks in _RANKS if ranks[0] < len(places))


def _can_set_off(terrain: Terrain, vehicle: Vehicle, places: Points, yaws: Floats) -> Bools:
    places, yaws = np.broadcast_arrays(places, yaws)
    good = np.ones(places.size, bool)
    for run in (_RUN[:1], _RUN[1:]):  # most places that fail do so where they are
        chosen = which(good)
        yaw = yaws.ravel()[chosen, None]
        at = places.ravel()[chosen, None] + 1j * turned_by(yaw) * run * (2 * vehicle.reach + _ELBOW_ROOM)
        found = assess(terrain, vehicle, at.real, at.imag, yaw)
        good[chosen] = ((found.hazards == 0) & (found.steepness < _GENTLE)).all(axis=1)
    return good.reshape(places.shape)


def _has_straight_way_out(terrain: Terrain, vehicle: Vehicle, place: complex) -> bool:
    """A quick sign of open country: a gentle lane, as wide as the vehicle, in one of a few directions."""
    lane = 1j * np.arange(_FAR) + outline_of(vehicle).inner_radius * np.array([[-1], [1]])
    at = place + lane * turned_by(_TURNS)[:, None, None]
    heights = terrain.height(at.real, at.imag)
    steep = abs(np.diff(heights)) > math.tan(vehicle.handling.climb * _GENTLE)
    shut = (
        steep | (_is_deep(terrain, heights) | (room_on_map(terrain, vehicle, at.real, at.imag) < 0))[..., 1:]
    )
    return not shut.any(axis=(1, 2)).all()


def _is_deep(terrain: Terrain, heights: Floats) -> Bools:
    return heights < (-np.inf if terrain.water_level is None else terrain.water_level - WADING_DEPTH)


def _is_free(vehicle: Vehicle, places: Points, others: Points | None) -> Bools:
    if others is None:
        return np.ones(len(places), bool)
    return np.asarray((abs(places[:, None] - others) > 2 * outline_of(vehicle).radius).all(axis=1))
