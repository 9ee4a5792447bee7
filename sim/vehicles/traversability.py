"""Traversability: whether a vehicle can be somewhere at a heading.

It can if, settled there under true gravity, it does not scrape, keeps its tip margin, is within its climb,
and meets no wall, trunk, building, deep water or edge of the map. Routes, recovery and starts all ask here.
"""

import math
from dataclasses import dataclass
from enum import IntFlag

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Bools, Floats, Ints, finite_arrays, finite_number
from sim.terrain.ground import Terrain
from sim.terrain.scenery.surfaces import WADING_DEPTH
from sim.vehicles.contact.pose import Pose
from sim.vehicles.contact.settle import check_setup, settle
from sim.vehicles.dynamics.barriers import TOUCHING, WALL, WALL_DEPTH, safe_speeds
from sim.vehicles.dynamics.driving import steepest_climb
from sim.vehicles.dynamics.outline import outline_of
from sim.vehicles.spec.definition import Vehicle

TIP_MARGIN = math.radians(5)
HEADINGS = np.arange(16) * np.pi / 8  # the yaws that `passability` tries
WIDEST_GAP = 1.5  # m; solid things further from the vehicle than this are not measured
_PLACES_AT_ONCE = 2048  # which bounds the memory of `passability`


class Hazard(IntFlag):
    """Each reason that a pose is not passable."""

    SCRAPE = 1
    TIP = 2
    STEEP = 4
    WALL = 8
    SOLID = 16
    WATER = 32
    EDGE = 64


@dataclass(frozen=True, eq=False)
class Assessment:
    """The hazards and the measurements behind them, with one value for each pose."""

    hazards: Ints  # a sum of `Hazard`s; 0 where the vehicle can be
    height: Floats  # m, of the body's origin
    grade: Floats  # rad of the plane under the wheels; rising ahead is positive
    bank: Floats  # rad; falling to the right is positive
    steepness: Floats  # of that plane, as a share of the steepest that the vehicle can climb there
    tip_margin: Floats  # rad
    clearance: Floats  # m under the belly
    gap: Floats  # m to the nearest solid thing, up to `WIDEST_GAP`
    depth: Floats  # m of water under the origin; 0 on land
    grip: Floats  # as a share of that on grass
    drag: Floats  # as a share of the weight


def passability(
    terrain: Terrain, vehicle: Vehicle, x: ArrayLike, y: ArrayLike, tip_margin: float = TIP_MARGIN
) -> Floats:
    """The share of 16 headings at which the vehicle can stand at x, y and drive on, from 0 to 1."""
    check_setup(terrain, vehicle, "sprung")
    x, y = finite_arrays(x=x, y=y)
    east, north, shares = x.reshape(-1, 1), y.reshape(-1, 1), np.empty(x.size)
    for first in range(0, x.size, _PLACES_AT_ONCE):
        batch = slice(first, first + _PLACES_AT_ONCE)
        shares[batch] = passable(terrain, vehicle, east[batch], north[batch], HEADINGS, tip_margin).mean(1)
    return shares.reshape(x.shape)[()]


def passable(
    terrain: Terrain,
    vehicle: Vehicle,
    x: ArrayLike,
    y: ArrayLike,
    yaw: ArrayLike,
    tip_margin: float = TIP_MARGIN,
) -> Bools:
    """Whether the vehicle can be at x, y, facing `yaw`. The three broadcast."""
    return assess(terrain, vehicle, x, y, yaw, tip_margin).hazards == 0


def assess(
    terrain: Terrain,
    vehicle: Vehicle,
    x: ArrayLike,
    y: ArrayLike,
    yaw: ArrayLike,
    tip_margin: float = TIP_MARGIN,
) -> Assessment:
    """As `passable`, with the reasons and with how near to each limit the vehicle is."""
    tip_margin = finite_number("tip_margin", tip_margin, 0.0, math.pi / 2)
    x, y, yaw = finite_arrays(x=x, y=y, yaw=yaw)
    shape, x, y, yaw = x.shape, x.ravel(), y.ravel(), yaw.ravel()
    pose = settle(terrain, vehicle, x, y, yaw, gravity="vertical")

    grade, bank = _support_plane(terrain, pose, yaw)
    grip, drag, depth = _surface(terrain, pose)
    steepness = np.arccos(np.cos(grade) * np.cos(bank)) / steepest_climb(vehicle.handling, grip)
    gap = gap_to_solids(terrain, vehicle, x, y, yaw[:, None])[:, 0]
    margin = pose.tip_margin
    broken = {
        Hazard.SCRAPE: pose.scraping,
        Hazard.TIP: margin < tip_margin,
        Hazard.STEEP: steepness >= 1,
        Hazard.WALL: _meets_wall(terrain, vehicle, pose),
        Hazard.SOLID: gap <= 0,
        Hazard.WATER: depth > WADING_DEPTH,
        Hazard.EDGE: room_on_map(terrain, vehicle, x, y) < 0,
    }
    hazards = sum(hazard.value * where for hazard, where in broken.items())
    measured = pose.position[:, 2], grade, bank, steepness, margin, pose.clearance, gap, depth, grip, drag
    return Assessment(np.reshape(hazards, shape), *(each.reshape(shape) for each in measured))


def room_on_map(terrain: Terrain, vehicle: Vehicle, x: Floats, y: Floats) -> Floats:
    """Metres that the vehicle could go before a map's border stops it; negative beyond that line."""
    if terrain.extent is None:
        return np.full(np.broadcast_shapes(x.shape, y.shape), np.inf)
    east, north = (
        np.minimum(along, side - along) - min(vehicle.reach, side / 4)
        for along, side in zip((x, y), terrain.extent, strict=True)
    )
    return np.minimum(east, north)


def gap_to_solids(
    terrain: Terrain, vehicle: Vehicle, x: Floats, y: Floats, yaw: Floats, ahead: float = 0.0
) -> Floats:
    """Metres from the vehicle's outline to the nearest solid thing; negative where they overlap.

    x and y have shape (places,), and `yaw` and the result (places, headings). The body's origin is
    `ahead` metres in front of x, y.
    """
    gaps = np.full(yaw.shape, WIDEST_GAP)
    outline = outline_of(vehicle)
    reach = outline.radius + abs(ahead) + WIDEST_GAP
    places, solids = terrain.land.solids_near(x, y, reach)
    if len(places):
        offsets = (solids.x - x[places] + 1j * (solids.y - y[places]))[:, None] * np.exp(-1j * yaw[places])
        offsets -= 1j * ahead
        apart = abs(offsets) - outline.radius - solids.radius[:, None]  # at the least
        close = apart < WIDEST_GAP
        apart[close] += outline.gaps(offsets[close])[0] - abs(offsets[close]) + outline.radius
        _lower(gaps, places, apart)
    if terrain.land.has_features:
        places, walls = terrain.land.walls_near(x + 1j * y, reach)
        for part in np.array_split(np.arange(len(places)), len(places) * yaw.shape[1] // 16_384 + 1):
            here, turn = (x + 1j * y)[places[part], None], np.exp(-1j * yaw[places[part]])
            ends = (((each[part, None] - here) * turn - 1j * ahead).ravel() for each in walls[:2])
            _lower(gaps, places[part], outline.gaps_to_walls(*ends)[0].reshape(turn.shape))
        gaps[np.isfinite(terrain.land.roofs(x, y))] = -outline.inner_radius
    return gaps


def _lower(gaps: Floats, places: Ints, apart: Floats) -> None:
    if len(places):
        firsts = np.flatnonzero(np.diff(places, prepend=-1))
        gaps[places[firsts]] = np.minimum(np.minimum.reduceat(apart, firsts), gaps[places[firsts]])


def _support_plane(terrain: Terrain, pose: Pose, yaw: Floats) -> tuple[Floats, Floats]:
    """The grade and the bank of the plane that best fits the ground at the rims. The hull leans further."""
    x, y, _ = np.moveaxis(pose.contact_points, -1, 0)
    offsets, rises = (each - each.mean(axis=1, keepdims=True) for each in (x + 1j * y, terrain.height(x, y)))
    offsets *= np.exp(-1j * yaw)[:, None]  # right + i ahead
    # Least squares for rise = (offset * conj(uphill)).real, in closed form.
    spread, skew, moment = ((offsets * each).sum(axis=1) for each in (offsets.conj(), offsets, rises))
    uphill = 2 * (spread * moment - skew * moment.conj()) / (abs(spread) ** 2 - abs(skew) ** 2)
    return np.arctan(uphill.imag), np.arctan(-uphill.real / np.hypot(1, uphill.imag))


def _surface(terrain: Terrain, pose: Pose) -> tuple[Floats, Floats, Floats]:
    """The grip and the drag under the wheels, weighted by their loads, and the depth of water."""
    land, count = terrain.land, len(pose.loads)
    if land.plain or not count:
        return np.ones(count), np.zeros(count), np.zeros(count)
    x, y, z = np.moveaxis(pose.contact_points, -1, 0)
    surfaces, shares = land.surfaces(x, y, z), pose.loads + 1e-9
    grip, drag = (np.average(table[surfaces], 1, shares) for table in (land.grip, land.drag))
    return grip, drag, land.water_depth(*pose.position[:, :2].T)


def _meets_wall(terrain: Terrain, vehicle: Vehicle, pose: Pose) -> Bools:
    """Whether a rim touches a wall, or a ledge that is as good as one."""
    forward = pose.rotation[:, None, :, 1] * vehicle.hubs[:, 2:]
    rims = np.hstack([pose.contact_points, pose.wheel_centers + forward, pose.wheel_centers - forward])
    x, y, z = np.moveaxis(rims, -1, 0)
    ground = terrain.height(x, y)
    met = ground > z - TOUCHING
    east, north, up = terrain.normal(x[met], y[met]).T
    slope = np.hypot(east, north) / up
    steep = slope > math.tan(vehicle.handling.climb)
    met[met] = steep
    if steep.any():
        places, uphill = x[met] + 1j * y[met], -((east + 1j * north) / up)[steep] / slope[steep]
        beyond = places + WALL_DEPTH * uphill
        rise = terrain.height(beyond.real, beyond.imag) - ground[met]
        wall = (slope[steep] > WALL) & (rise > WALL * WALL_DEPTH)
        soles = np.tile(pose.wheel_centers[..., 2] - vehicle.hubs[:, 2], 3)[met]
        met[met] = wall | (safe_speeds(terrain, vehicle, places, uphill, soles) == 0)
    return np.asarray(met.any(axis=1))
