"""Finding a place for a vehicle to stand: to start, to land, to begin or end a route, and to recover."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Bools, Floats, Place, Points, sunflower, turned_by, which, wrapped
from sim.errors import InputError
from sim.progress import Progress
from sim.terrain.ground import Terrain
from sim.terrain.scenery.surfaces import WADING_DEPTH
from sim.vehicles.contact.settle import settle
from sim.vehicles.dynamics.outline import outline_of
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.traversability import HEADINGS, TIP_MARGIN, assess, passable, room_on_map

_CANDIDATES = 192
_AT_ONCE = 32  # candidates; the nearest are tried first, and usually do
_START_RADII = (20.0, 100.0, 600.0)  # m, tried in turn
_START_RUN = np.arange(0.0, 6.1, 1.5)  # m ahead of a start that must be passable too
_LANDING_RADII = (10.0, 60.0, 400.0)  # m, tried in turn
_ROUTE_RADIUS = 10.0  # m from a vehicle within which its route may begin
_SHORT_RUN = (0.0, 2.0, 4.0)  # m ahead of either of those that must be passable too

# Recovery.
_FAR = 100  # samples each way; ground that leads so far from a place is open country
_SPACINGS = (1.0, 4.0, 16.0, 128.0)  # m between samples, tried in turn
_CLIMBABLE, _GENTLE = 0.9, 0.6  # shares of the steepest climb: for the way out, and to set off on
_ELBOW_ROOM = 4.0  # m of run ahead, besides its own length, so that it is not put back facing the same wall
_RUN_SHARES = np.linspace(0.0, 1.0, 9)
_TURNS = np.pi / 4 * np.array([0, 1, -1, 2, -2, 3, -3, 4])  # from its heading, the least first
_RANKS = np.split(np.array(sorted({int(rank) - 1 for rank in np.geomspace(1, 30_000, 100)})), [1, 9, 25, 50])


def start_for(terrain: Terrain, vehicle: Vehicle) -> Place:
    """`terrain.start()` if this vehicle can set off from there, or else a place nearby from which it can."""
    x, y, yaw = start = terrain.start()
    if passable(terrain, vehicle, x, y, yaw):
        return start
    found = (nearest_place(terrain, vehicle, start, radius, run=_START_RUN) for radius in _START_RADII)
    return next(filter(None, found), start)


def landing_near(near: Place, terrain: Terrain, vehicle: Vehicle, progress: Progress) -> Place:
    """Where to put a vehicle that is sent to a place on the map."""
    for number, radius in enumerate(_LANDING_RADII):
        progress(number / len(_LANDING_RADII), "Searching")
        if place := nearest_place(terrain, vehicle, near, radius, run=_SHORT_RUN):
            return place
    raise InputError(f"the {vehicle.name} can stand nowhere within {_LANDING_RADII[-1]:g} m of that place")


def route_start(terrain: Terrain, vehicle: Vehicle, parked: Place) -> Place:
    """People park where it is not passable, such as against a tree. A route then begins close by."""
    if passable(terrain, vehicle, *parked):
        return parked
    return nearest_place(terrain, vehicle, parked, _ROUTE_RADIUS, run=_SHORT_RUN) or parked


def nearest_place(
    terrain: Terrain,
    vehicle: Vehicle,
    near: Place,
    radius: float,
    tip_margin: float = TIP_MARGIN,
    run: ArrayLike = 0.0,
) -> Place | None:
    """The nearest passable place within `radius` metres, facing as nearly the same way as it can.

    The vehicle must also be able to stand at each of the distances `run` straight ahead of it.
    """
    yaws = near[2] + np.angle(np.exp(1j * HEADINGS))
    yaws = yaws[np.argsort(abs(yaws - near[2]), kind="stable")]
    places = complex(*near[:2]) + radius * sunflower(_CANDIDATES)
    for batch in np.split(places, [1, *range(_AT_ONCE, _CANDIDATES, _AT_ONCE)]):
        batch = batch[room_on_map(terrain, vehicle, batch.real, batch.imag) >= 0]
        place, yaw = batch.repeat(len(yaws)), np.tile(yaws, len(batch))
        # A hull that scrapes is slow to settle. So those that `basic` buries deeper than the wheels can
        # travel are dropped first, and each of the rest as soon as it fails.
        clear = (
            settle(terrain, vehicle, place.real, place.imag, yaw, "basic").clearance > -vehicle.wheels[0].bump
        )
        place, yaw = place[clear], yaw[clear]
        for distance in np.atleast_1d(run):
            if not len(place):
                break
            at = place + distance * 1j * np.exp(1j * yaw)
            good = passable(terrain, vehicle, at.real, at.imag, yaw, tip_margin)
            place, yaw = place[good], yaw[good]
        if len(place):
            return float(place[0].real), float(place[0].imag), float(yaw[0])
    return None


def recovery_places(
    terrain: Terrain, vehicle: Vehicle, places: Points, yaws: Floats, others: Points | None
) -> tuple[Points, Floats]:
    """For vehicles that are stuck, the nearest places and headings from which they can drive away.

    The ground must be passable there and for some way ahead. That is not enough on the floor of a pit, so
    the place must also be joined to distant ground by slopes that the vehicle can climb. Given `others`, the
    places keep clear of those and of each other.
    """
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
    """Where no place is passable, the first that was tried: that is the nearest gentle and open one."""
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
        usable = (room >= 0) & ~_is_shut(terrain, grid, heights, spacing)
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
    for run in (_RUN_SHARES[:1], _RUN_SHARES[1:]):  # most places that fail do so where they are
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
    shut = _is_shut(terrain, at, heights, 1.0) | (room_on_map(terrain, vehicle, at.real, at.imag) < 0)
    return not (steep | shut[..., 1:]).any(axis=(1, 2)).all()


def _is_shut(terrain: Terrain, places: Points, heights: Floats, spacing: float) -> Bools:
    """By deep water or by a building. On a fine grid, those also close the gaps that are too narrow."""
    land, x, y = terrain.land, places.real, places.imag
    built = np.isfinite(land.roofs(x, y, margin=0.9 * (spacing == 1)))
    return built | (heights < land.water_levels(x, y) - WADING_DEPTH)


def _is_free(vehicle: Vehicle, places: Points, others: Points | None) -> Bools:
    if others is None:
        return np.ones(len(places), bool)
    return np.asarray((abs(places[:, None] - others) > 2 * outline_of(vehicle).radius).all(axis=1))
