"""What stops a vehicle: walls of ground, and a map's border.

Points and directions seen from above are complex numbers, east + i north.
"""

import cmath
import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from sim.arrays import Floats
from sim.vehicles.contact.local_ground import LocalGround
from sim.vehicles.contact.pose import Pose
from sim.vehicles.dynamics.controls import TICK
from sim.vehicles.dynamics.driving import Motion, advance, turned_by
from sim.vehicles.spec.definition import Vehicle

WALL = math.tan(math.radians(55))  # rise per metre
WALL_DEPTH = 0.4  # m over which ground must keep that rise, so that the lip of a trench is no wall
_TOUCHING = 0.02  # m between a bumper and the ground
_HEAD_ON = math.cos(math.radians(35))  # a squarer hit stops the vehicle; any other slides
_GLANCE_RATE = 1.5  # rad/s at which a barrier turns the vehicle along itself
_BORDER_BRAKING = 9.0  # m/s²


def within_border(vehicle: Vehicle, motion: Motion, extent: tuple[float, float] | None) -> Motion:
    """Slowed in good time to stop with the whole vehicle on the map."""
    if extent is None:
        return motion
    for axis, place, side in ((1, motion.x, extent[0]), (1j, motion.y, extent[1])):
        margin = min(vehicle.reach, side / 4)
        for outward, room in ((axis, side - margin - place), (-axis, place - margin)):
            # The last term is a tick's notice, so that the last step does not overshoot.
            allowed = math.sqrt(2 * _BORDER_BRAKING * max(room, 0.0)) - _BORDER_BRAKING * TICK
            motion = _deflected(motion, outward, max(allowed, 0.0))
    return motion


def advance_to_walls(
    vehicle: Vehicle, motion: Motion, pose: Pose, ground_at: Callable[[Motion], LocalGround]
) -> Motion:
    """The place a tick later: straight on if it is free, else along the wall, else where it stands."""
    for attempt in range(3):
        moved = advance(vehicle, motion)
        uphill = _wall_met(vehicle, pose, motion, moved, ground_at(moved))
        if uphill is None:
            return moved
        motion = _deflected(motion, uphill, 0.0)
        if attempt:  # it may be the turn that swings a corner into the wall
            motion = motion._replace(yaw_rate=0.0)
    return motion._replace(speed=0.0, slip=0.0)


def _deflected(motion: Motion, inward: complex, allowed: float) -> Motion:
    """With no more than `allowed` m/s towards a barrier that lies in the unit direction `inward`."""
    velocity = motion.velocity / inward  # real towards the barrier, imaginary along it
    if velocity.real <= allowed:
        return motion
    if velocity.real > _HEAD_ON * abs(velocity) and abs(motion.speed) > abs(motion.slip):
        share = allowed / velocity.real
        return motion._replace(speed=motion.speed * share + 0.0, slip=motion.slip * share)
    sliding = complex(allowed, velocity.imag)
    glance = cmath.phase(sliding / velocity) * min(abs(motion.speed), 1.0)
    yaw_rate = max(-_GLANCE_RATE, min(motion.yaw_rate + glance * 4, _GLANCE_RATE))
    return motion.with_velocity(sliding * inward)._replace(yaw_rate=yaw_rate)


def _wall_met(
    vehicle: Vehicle, pose: Pose, start: Motion, end: Motion, ground: LocalGround
) -> complex | None:
    """The uphill direction of a wall that this move would press a bumper into."""
    if ground.steepest <= WALL:
        return None
    east, north, up = pose.rotation @ _bumpers(vehicle).T
    before = east + 1j * north
    after = before * turned_by(end.yaw - start.yaw)
    step = after - before + complex(end.x - start.x, end.y - start.y)

    origin_x, origin_y, origin_z = ground.origin[:, 0]
    after += complex(end.x - origin_x, end.y - origin_y)
    level = up + (pose.position[2] - origin_z)
    rise_east, rise_north = ground.slopes(_in_patch(after))
    slope = (rise_east + 1j * rise_north)[:, 0]
    uphill = slope / np.maximum(abs(slope), 1e-9)
    here, beyond = (ground.height(_in_patch(at))[:, 0] - level for at in (after, after + WALL_DEPTH * uphill))

    pressing = (step / np.where(slope, uphill, 1)).real > 1e-6
    met = pressing & (abs(slope) > WALL) & (here > -_TOUCHING) & (beyond > WALL * WALL_DEPTH - _TOUCHING)
    return complex(uphill[np.argmax(np.where(met, here, -np.inf))]) if met.any() else None


def _in_patch(points: Floats) -> Floats:
    return np.array([points.real, points.imag], np.float32)[..., None]


@lru_cache(maxsize=32)
def _bumpers(vehicle: Vehicle) -> Floats:
    """The skids, and the points round the lower half of each rim where a wall could meet it."""
    rims = [
        (wheel.x, wheel.y + wheel.radius * math.sin(angle), wheel.radius * (1 - math.cos(angle)))
        for wheel in vehicle.wheels
        for angle in np.radians([-85, -60, 0, 60, 85])
    ]
    return np.vstack([vehicle.skids, rims])
