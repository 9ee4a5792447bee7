"""Scenery as it meets a vehicle: the surface under each wheel, water, trunks, boulders and walls."""

import math
from collections.abc import Callable

import numpy as np

from sim.arrays import ONE, Floats, Ints, Points, clamp, gather, scatter, turned_by, which
from sim.terrain.scenery.land import Land
from sim.terrain.scenery.surfaces import WADING_DEPTH
from sim.vehicles.dynamics.barriers import deflected, pushed
from sim.vehicles.dynamics.controls import TICK
from sim.vehicles.dynamics.motion import GRAVITY, Bodies, Motion, Stance
from sim.vehicles.dynamics.outline import outline_of
from sim.vehicles.spec.definition import Vehicle

_FULL_DRAG = 0.5  # share of the top speed from which soft ground has all its drag, so that it never traps
_WATER_DRAG = 0.12  # m/s² at 1 m/s and the wading depth; it grows with depth, and the square of the speed
_MOST_WATER_DRAG, _WATER_BRAKING = 30.0, 120.0  # m/s² in a ford, and where deep water stops a vehicle
_NEAR_WATER = 1.0  # m above it; more than a vehicle falls in one tick
_BACKING_OUT = math.cos(math.radians(60))  # of the angle from the way by which it came in
_SWEEP = 0.1  # m between the places on a tick's path that are tried against a trunk


def surface_under(land: Land, vehicle: Vehicle, motion: Motion, stance: Stance) -> tuple[Floats, Floats]:
    """The grip, and the drag in m/s². Each wheel's surface counts by its load."""
    surfaces = land.surfaces(stance.contacts[0], stance.contacts[1], stance.contacts[2])
    loads = stance.loads + 1e-9
    shares = loads / loads.sum(axis=0)
    grip, drags = (land.grip.take(surfaces) * shares).sum(axis=0), land.drag.take(surfaces)
    if not np.count_nonzero(drags):
        return grip, np.zeros(len(grip))
    drag = (drags * shares).sum(axis=0)
    pace = np.minimum(abs(motion.speed) / (_FULL_DRAG * vehicle.top_speed), ONE)
    return grip, drag * pace * stance.grounded * GRAVITY


def wading(land: Land, motion: Motion, bodies: Bodies) -> tuple[Motion, Points]:
    """Slowed by water, and the new `way_in`. Deep water lets a vehicle go only uphill, or back out."""
    sunk = land.water_levels(motion.place.real, motion.place.imag) - bodies.stance.attitude[0]
    way_in = bodies.way_in
    if not np.count_nonzero(near := sunk > -_NEAR_WATER):
        return motion, way_in
    deep, velocity = (sunk > 0) & (bodies.water_depth > WADING_DEPTH), motion.velocity
    way_in = np.where(near & ~deep, velocity, way_in)
    pace = np.hypot(motion.speed, motion.slip)
    grade, bank = np.sin(bodies.stance.support_plane)
    uphill = motion.speed * grade - motion.slip * bank > 0.01 * pace
    backing = -(velocity * way_in.conj()).real > _BACKING_OUT * abs(velocity) * abs(way_in)
    stopped = deep & ~uphill & ~backing

    # The shallows brake in time for the deep, so that a vehicle stops with its roof above the water.
    if (shallow := which((sunk > 0) & ~deep)).size:
        stop = motion.place + velocity * (pace / (2 * _WATER_BRAKING))
        stopped[shallow] = land.water_depth(stop.real[shallow], stop.imag[shallow]) > WADING_DEPTH
    drag = np.minimum(_WATER_DRAG * clamp(sunk / WADING_DEPTH, 0.0, 1.0) * pace * pace, _MOST_WATER_DRAG)
    kept = np.maximum(1 - np.where(stopped, _WATER_BRAKING, drag) * TICK / np.maximum(pace, 1e-30), 0.0)
    return motion._replace(speed=motion.speed * kept + 0.0, slip=motion.slip * kept), way_in


def outside_solids(land: Land, vehicle: Vehicle, start: Motion, end: Motion, z: Floats) -> Motion:
    """`end`, stopped or turned by the first trunk or boulder on the way from `start`. `z` may clear one."""
    outline, step = outline_of(vehicle), end.place - start.place
    swept = float(abs(step).max()) + _SWEEP
    owners, solids = land.solids_near(end.place.real, end.place.imag, outline.radius + swept)
    if not owners.size:
        return end
    centres, radii = solids.x + 1j * solids.y, solids.radius
    offsets = (centres - end.place[owners]) / turned_by(end.yaw[owners])
    if not np.count_nonzero(outline.least_gaps(offsets) < radii + swept):  # most are only driven past
        return end
    radii = np.where(z[owners] < solids.z + solids.height, radii, -np.inf)

    def overlaps(places: Points, heading: Points) -> tuple[Floats, Points]:
        gaps, outward = outline.gaps(((centres - places) / heading).ravel())
        return radii - gaps.reshape(places.shape), outward.reshape(places.shape) * heading

    return _stopped_by(overlaps, owners, start, end)


def outside_buildings(land: Land, vehicle: Vehicle, start: Motion, end: Motion, z: Floats) -> Motion:
    """Likewise for walls. They stop only what is outside, so a vehicle that is put inside can drive out."""
    outline = outline_of(vehicle)
    owners, walls = land.walls_near(
        end.place, outline.radius + float(abs(end.place - start.place).max()) + _SWEEP
    )
    facing = which(
        (((start.place[owners] - walls.start) / (walls.end - walls.start)).imag < 0) & (z[owners] < walls.top)
    )
    if not facing.size:
        return end
    owners, (first, last, _) = owners[facing], gather(walls, facing)

    def overlaps(places: Points, heading: Points) -> tuple[Floats, Points]:
        gaps, inward = outline.gaps_to_walls(*(((each - places) / heading).ravel() for each in (first, last)))
        return -gaps.reshape(places.shape), inward.reshape(places.shape) * heading

    return _stopped_by(overlaps, owners, start, end)


def _stopped_by(
    overlaps: Callable[[Points, Points], tuple[Floats, Points]], owners: Ints, start: Motion, end: Motion
) -> Motion:
    """`overlaps` gives, for a place and a heading, each solid's depth in its owner and its direction."""
    step, heading = end.place - start.place, turned_by(end.yaw[owners])
    # Each pair of a vehicle and a solid is tried along the whole step, so that no speed is enough to pass.
    lengths = abs(step[owners]) + 1e-30
    shares = np.minimum(np.arange(1, lengths.max() / _SWEEP + 2)[:, None] * _SWEEP / lengths, 1.0)
    places = start.place[owners] + step[owners] * shares
    depths, inward = overlaps(places, heading)
    first = (depths > 0).argmax(axis=0), np.arange(len(owners))
    hits = which(depths[first] > 0)
    if not hits.size:
        return end
    hits = hits[np.lexsort((-depths[first][hits], first[0][hits]))]
    struck, earliest = np.unique(owners[hits], return_index=True)
    depth, inward, place = (each[first][hits[earliest]] for each in (depths, inward, places))

    before, some = gather(start, struck), gather(end, struck)
    if_clear = np.where(abs(place - before.place) < abs(step[struck]) - 1e-9, place, some.place)
    some = deflected(
        pushed(before, some._replace(place=if_clear), -inward * depth), inward, np.zeros_like(depth)
    )
    end = scatter(end, struck, some)

    # A vehicle that is caught between two stays where it was.
    now, _ = overlaps(end.place[owners], turned_by(end.yaw[owners]))
    then, _ = overlaps(start.place[owners], turned_by(start.yaw[owners]))
    caught = np.unique(owners[(now > 1e-3) & (now > then)])
    return scatter(end, caught, gather(start, caught).stopped()._replace(steer=end.steer[caught]))
