"""What stops a vehicle: walls, ledges and a map's border, and how it glances off or rebounds.

A ledge is a face that is no wall, but rises so suddenly that a wheel hits it instead of rolling up. The
suspension can only lift, so it would turn the speed of such a hit into a leap. Driving and traversability
both ask here how fast a vehicle can meet a face.
"""

import math
from typing import Any

import numpy as np

from sim.arrays import Bools, Floats, Points, clamp, gather, scatter, turned_by, which
from sim.terrain.ground import Terrain
from sim.vehicles.contact.chassis import homogeneous
from sim.vehicles.contact.local_ground import LocalGround
from sim.vehicles.dynamics.controls import TICK
from sim.vehicles.dynamics.motion import Motion, Stance, frame_of
from sim.vehicles.dynamics.suspension import SHEER, coasted
from sim.vehicles.spec.definition import Vehicle, per_vehicle

WALL = math.tan(math.radians(55))  # rise per metre
WALL_DEPTH = 0.4  # m over which ground must keep that rise, so that the lip of a trench is no wall
TOUCHING = 0.02  # m between a bumper or a rim and the ground
_CUSHION = 0.03  # m that bumpers stand out, so that the suspension does not take a wall for a floor
_LYING_ON = math.cos(math.radians(25))  # a hull that is nearer to parallel with a face slides down on it
_HEAD_ON = math.cos(math.radians(35))  # a squarer hit stops the vehicle; any other slides
_GLANCE_RATE = 1.5  # rad/s at which a barrier turns the vehicle along itself
_FRICTION = 0.3  # m/s lost along a wall for each m/s that it stops
_REBOUND, _FASTEST_REBOUND = 0.15, 1.6  # share of the speed above a walk, and m/s
_WALK = 1.5  # m/s
_JOLT = 1.0  # m/s over a ledge's safe speed that is let pass, so that a vehicle can go on to climb it
_BORDER_BRAKING = 9.0  # m/s²

# Ledges.
_SMALLEST = 0.25  # m of radius that any wheel counts as having, since a face is a whole cell long
_SAMPLES = 8  # a metre
_ALONG = np.arange(-2 * _SAMPLES, 2 * _SAMPLES + 1)[:, None] / _SAMPLES  # m uphill of the point that is met
_RAMP = 1 / 3  # share of the next metre's rise that is forgiven, so that a ramp may start more suddenly
_CRAWL = 1.0  # m/s at which any ledge can be met, unless it is a wall
_LOW, _TALL = 0.75, 2.0  # wheel radii: a ledge that is rolled over at any speed, and one that is a wall
_LEEWAY = 3.2  # m/s more at a ledge one radius above the low one; more throws the vehicle higher


def within_border(vehicle: Vehicle, motion: Motion, extent: tuple[float, float]) -> Motion:
    """Slowed in good time to stop with the whole vehicle on the map. One off the map drives freely."""
    place, size = np.array([motion.place.real, motion.place.imag]), np.array(extent)[:, None]
    to_edge = np.minimum(place, size - place).min(axis=0)
    fastest = abs(motion.speed) + abs(motion.slip) + _BORDER_BRAKING * TICK
    near = which((to_edge >= 0) & (to_edge < vehicle.reach + fastest * fastest / (2 * _BORDER_BRAKING)))
    if not near.size:
        return motion
    some = gather(motion, near)
    for axis, along, side in zip((1, 1j), place[:, near], extent, strict=True):
        outward = np.where(along > side / 2, axis, -axis)
        room = np.minimum(along, side - along) - min(vehicle.reach, side / 4)
        # The last term is a tick's notice, so that the last step does not overshoot.
        allowed = np.sqrt(2 * _BORDER_BRAKING * np.maximum(room, 0.0)) - _BORDER_BRAKING * TICK
        some = deflected(some, outward, np.maximum(allowed, 0.0), solid=False)
    return scatter(motion, near, some)


def kept_on_map(start: Points, end: Points, extent: tuple[float, float]) -> Points:
    """`end`, held to the map where `start` was on it, however the vehicle was pushed."""

    def nearest(place: Points) -> Points:
        return clamp(place.real, 0.0, extent[0]) + 1j * clamp(place.imag, 0.0, extent[1])

    return np.where(nearest(start) == start, nearest(end), end)


def outside_walls(
    terrain: Terrain, vehicle: Vehicle, ground: LocalGround, start: Motion, end: Motion, stance: Stance
) -> Motion:
    """`end`, pushed back out of any wall or ledge that it has hit, and turned along it or slowed."""
    bumpers, wheel_of_bumper = _bumpers_of(vehicle)
    frame = frame_of(ground, end, coasted(stance))
    points = bumpers @ frame
    points[:, -len(wheel_of_bumper) :] += frame[:, 2, None] * stance.travel[wheel_of_bumper]
    depth, (east, north) = ground.height(points) - points[2], ground.slopes(points)
    slope = np.sqrt(east * east + north * north + 1e-12)
    touching = (slope > min(lowest_ledge(vehicle), WALL)) & (depth > -TOUCHING)
    if not np.count_nonzero(touching):
        return end
    uphill, depth, velocity = (east + 1j * north) / slope, depth / slope, end.velocity  # depth is now level
    closing = (velocity * uphill.conj()).real
    met = touching & (slope > WALL)
    if np.count_nonzero(met):
        beyond = ground.height(points[:2] + np.array([east, north]) * (WALL_DEPTH / slope)) - points[2]
        met &= (beyond > WALL * WALL_DEPTH - TOUCHING) | ((slope > SHEER) & (closing <= 0))

    safe, ledge = np.zeros(met.shape), touching & ~met & (closing > 0)
    ledge &= (closing > _CRAWL + _JOLT) | (slope > math.tan(vehicle.handling.climb))
    if np.count_nonzero(ledge):
        x, y, z = (points + ground.origin[:, None])[:, ledge]
        soles = z - bumpers[ledge.nonzero()[0], 2]
        safe[ledge] = safe_speeds(terrain, vehicle, x + 1j * y, uphill[ledge], soles)
        ledge &= (closing > safe + _JOLT) | (safe == 0)
    if not np.count_nonzero(met | ledge):
        return end

    # Opposite walls, as in a trench, cancel each other.
    facing = (frame[2, 2] - east * frame[0, 2] - north * frame[1, 2]) / np.sqrt(1 + slope * slope)
    solid = ledge | (met & ((facing < _LYING_ON) | (slope > SHEER)))
    pushes = -uphill * np.maximum(depth, 0.0) * solid
    push = _combined(pushes.real) + 1j * _combined(pushes.imag)

    # The wall that the vehicle presses into most deeply takes its speed, and throws a falling one outwards.
    allowed = np.where(ledge, safe, np.minimum(stance.rates[0], 0.0) / slope * (solid & ~stance.grounded))
    pressing = (met | ledge) & (closing > allowed)
    deepest = np.where(pressing, depth, -np.inf).argmax(axis=0), np.arange(len(velocity))
    inward = np.where(pressing[deepest], uphill[deepest], 1.0).astype(complex)
    limit = np.where(pressing[deepest], allowed[deepest], np.inf)
    return deflected(pushed(start, end, push), inward / abs(inward), limit)


def pushed(start: Motion, end: Motion, push: Points) -> Motion:
    """`end` after a push out of something. A square hit goes back the way it came, and does not creep."""
    step, size = end.place - start.place, abs(push)
    against = -(step * push.conj()).real  # the step's part against the push, times the push's size
    square = (against > _HEAD_ON * abs(step) * size) & (size * size <= against * 1.001)
    back = -step * (size * size / np.where(square, against, 1.0))
    most = abs(step) + WALL_DEPTH / 2  # what is deeper than that comes out over several ticks
    return end._replace(place=end.place + np.where(square, back, push * (most / np.maximum(size, most))))


def deflected(motion: Motion, inward: Points, allowed: Floats, solid: bool = True) -> Motion:
    """With no more than `allowed` m/s towards a barrier that lies in the unit direction `inward`."""
    velocity = motion.velocity / inward  # real towards the barrier, imaginary along it
    closing, along = velocity.real, velocity.imag
    hit = closing > allowed
    if not np.count_nonzero(hit):
        return motion
    allowed = np.minimum(allowed, closing)
    head_on: Bools = (closing > _HEAD_ON * abs(velocity)) & (abs(motion.speed) > abs(motion.slip))
    along = along * np.where(head_on, np.maximum(allowed, 0.0) / np.maximum(closing, 1e-30), 1.0)
    if solid:
        along = np.copysign(np.maximum(abs(along) - _FRICTION * (closing - allowed), 0.0), along)
        rebound = clamp(_REBOUND * (closing - _WALK), 0.0, _FASTEST_REBOUND) * head_on
        allowed = np.where(allowed > 0, allowed, np.minimum(allowed, -rebound))
    left = allowed + 1j * along
    glance = np.angle(left * velocity.conj()) * np.minimum(abs(motion.speed), 1.0)
    glancing = hit & ~head_on & (along != 0) & (closing > 0)
    yaw_rate = clamp(motion.yaw_rate + glance * 4, -_GLANCE_RATE, _GLANCE_RATE)
    own = left * inward / turned_by(motion.yaw)
    return motion._replace(
        speed=np.where(hit, own.imag / np.cos(motion.grade) + 0.0, motion.speed),
        slip=np.where(hit, own.real, motion.slip),
        yaw_rate=np.where(glancing, yaw_rate, motion.yaw_rate),
    )


def _combined(pushes: Floats) -> Any:
    return np.maximum(pushes.max(axis=0), 0.0) + np.minimum(pushes.min(axis=0), 0.0)


@per_vehicle
def _bumpers_of(vehicle: Vehicle) -> tuple[Floats, Any]:
    """The skids round the hull's edge, then points round the lower half of each rim; and each one's wheel."""
    x, y, _ = vehicle.skids.T
    edge = (abs(x) >= vehicle.hull.width / 2 - 1e-9) | np.isin(y, vehicle.hull.underside[:, 0])
    angles = np.radians([-85, -60, 0, 60, 85])
    rims = [
        (wheel.x, wheel.y + wheel.radius * math.sin(angle), wheel.radius * (1 - math.cos(angle)))
        for wheel in vehicle.wheels
        for angle in angles
    ]
    points = np.vstack([vehicle.skids[edge], rims])
    points[:, :2] += np.sign(points[:, :2]) * min(_CUSHION, vehicle.reach / 20)
    return homogeneous(points), np.arange(len(vehicle.wheels)).repeat(len(angles))


@per_vehicle
def lowest_ledge(vehicle: Vehicle) -> float:
    """The metres of sudden rise that it can meet at any speed, even half as much again as its top one."""
    return _smallest_wheel(vehicle) * min(_LOW + _LEEWAY / (1.5 * vehicle.top_speed), _TALL)


def safe_speeds(terrain: Terrain, vehicle: Vehicle, places: Points, uphill: Points, soles: Floats) -> Floats:
    """The m/s at which the faces at these places can be met: any for a slope, and 0 for a wall.

    `uphill` are unit directions, and `soles` the heights of the wheels' bottoms. All have shape (places,).
    """
    line = places + _ALONG * uphill
    heights = terrain.height(line.real, line.imag)
    rises = heights[_SAMPLES:] - heights[:-_SAMPLES]

    # Each metre that holds the place is tried as the face, against the metres before and after it.
    before, face, after = (rises[k * _SAMPLES :][: _SAMPLES + 1] for k in range(3))
    before = np.maximum(before, 0.0)
    sudden = (face - before - _RAMP * np.maximum(after - before, 0.0)).max(axis=0)
    radii = np.minimum(sudden, heights[3 * _SAMPLES] - soles) / _smallest_wheel(vehicle)

    wall = (radii > _TALL) & (face.max(axis=0) > math.tan(vehicle.handling.climb))
    return np.where(wall, 0.0, _CRAWL + _LEEWAY / np.maximum(radii - _LOW, 1e-9))


def _smallest_wheel(vehicle: Vehicle) -> float:
    return max(float(vehicle.hubs[:, 2].min()), _SMALLEST)
