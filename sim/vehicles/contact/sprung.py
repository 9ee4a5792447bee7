r"""`sprung` contact: the rest position of a hull on springs, bump stops and skids.

         ______________________
        /         hull         \      Each wheel is a disc on a spring. It slides along the body's z
        '--.--·--·--·--·--·--.--'     from full droop to a bump stop. Skids (·) are points of the
          (o)      ___      (o)       hull that may touch the ground. All push, and none pulls.
    ________'__.--'   '--.___'____

A pass measures how deep each of them is, finds the lift, pitch and roll that balance the weight on them,
and makes that move. The move carries them over slightly different ground, so passes repeat until it is
tiny. Most vehicles need two, with wheels alone; only those that scrape or are slow to rest pay for more.
"""

from functools import partial

import numpy as np

from sim.arrays import Bools, Floats
from sim.terrain.ground import Terrain
from sim.vehicles.contact.chassis import STEADYING, upness, upright, vertical
from sim.vehicles.contact.gravity import BODY_WEIGHT, lean_stiffness, leaning, vertical_weight
from sim.vehicles.contact.hulls import Hulls
from sim.vehicles.contact.pose import Pose
from sim.vehicles.spec.definition import Vehicle

TOLERANCE = 0.002  # m; a move smaller than this ends the passes, and what is left is smaller again
_WHEEL_PASSES, _SKID_PASSES = 4, 24
_GREATEST_TURN = 0.3  # rad a pass; the measured depths say little about ground further round


def settle_sprung(
    terrain: Terrain, vehicle: Vehicle, x: Floats, y: Floats, yaw: Floats, gravity: str
) -> Pose:
    """Poses for x, y and yaw of shape (poses,)."""
    hulls = Hulls.level(terrain, vehicle, x, y, yaw, gravity)
    _stand_on_wheels(hulls)
    hulls.repeat(partial(_relax, with_skids=True), _SKID_PASSES)
    hulls.repeat(_lift_clear, 1)
    return hulls.pose()


def settle_on_wheels(
    terrain: Terrain, vehicle: Vehicle, x: Floats, y: Floats, yaw: Floats, gravity: str
) -> tuple[Pose, Bools]:
    """The first half of that, and which hulls it has not brought to rest."""
    hulls = Hulls.level(terrain, vehicle, x, y, yaw, gravity)
    _stand_on_wheels(hulls)
    return hulls.pose(), hulls.restless


def _stand_on_wheels(hulls: Hulls) -> None:
    _lie_on_best_plane(hulls)
    hulls.repeat(partial(_relax, with_skids=False), _WHEEL_PASSES)
    _find_scrapes(hulls)


def _lie_on_best_plane(hulls: Hulls) -> None:
    """A first guess: the plane that best fits the ground under the wheels."""
    chassis = hulls.chassis
    hulls.z, rise_ahead, rise_left = chassis.plane_fit @ hulls.ground.height(chassis.hubs @ hulls.frame())
    pitch, roll = upright(np.arctan(rise_ahead), np.arctan2(rise_left, np.sqrt(1 + rise_ahead**2)))
    if hulls.gravity == "vertical":
        lift, pitch, roll, hulls.travel, hulls.loads = leaning(chassis.vehicle, pitch, roll)
        hulls.z += lift
    hulls.pitch, hulls.roll = pitch, roll


def _relax(hulls: Hulls, with_skids: bool) -> None:
    """One pass."""
    chassis, frame, wheels = hulls.chassis, hulls.frame(), len(hulls.travel)

    # Measure how far the springs, the bump stops and the skids are pressed, along the body's z.
    touch = chassis.touch(hulls.ground, frame, hulls.travel)
    depths = [touch.travel + chassis.droop, touch.travel - chassis.bump]
    if with_skids:
        depths.append(chassis.skid_depths(hulls.ground, frame) * upness(frame))

    # Balance the weight on them.
    weight, stiffness = BODY_WEIGHT, STEADYING
    if hulls.gravity == "vertical":
        mass_height = chassis.mass_above_supports(hulls.travel, hulls.loads, hulls.skid_loads)
        weight = vertical_weight(chassis.vehicle, vertical(frame), mass_height)
        stiffness = lean_stiffness(weight, vertical(frame))
    supports = chassis.on_skids if with_skids else chassis.on_wheels
    move, pressed = supports.balance(np.concatenate(depths), weight, stiffness)
    shares = supports.shares(pressed)
    hulls.sines, hulls.loads = touch.sines, shares[:wheels] + shares[wheels : 2 * wheels]
    if with_skids:
        hulls.skid_loads, hulls.clearance = shares[2 * wheels :], chassis.clearance(pressed[2 * wheels :])

    # Move the hull, and slide each wheel to the ground.
    rise = supports.levers[:wheels] @ move
    slide = chassis.within_limits(touch.travel - rise) - hulls.travel
    size = np.maximum(abs(rise), abs(slide)).max(axis=0)
    hulls.restless = size > TOLERANCE
    turn = np.maximum(abs(move[1:]).max(axis=0), _GREATEST_TURN)
    part = np.where(hulls.restless, hulls.step_scale * _GREATEST_TURN / turn, 1.0)
    lift, nose_up, right_down = move * part
    hulls.z += lift / upness(frame)
    hulls.pitch, hulls.roll = upright(hulls.pitch + nose_up / np.cos(hulls.roll), hulls.roll + right_down)
    hulls.travel += slide * part
    _damp_overshoot(hulls, move, size)


def _damp_overshoot(hulls: Hulls, move: Floats, size: Floats) -> None:
    """On steep, broken ground a hull may swing back and forth. Shorter moves bring it in."""
    swinging = size > 0.9 * hulls.last_size
    if hulls.gravity == "vertical":  # near tipping a hull creeps on one way, which is no overshoot
        swinging &= (move * hulls.last_move).sum(axis=0) < 0
    hulls.step_scale = np.where(swinging, np.maximum(0.7 * hulls.step_scale, 0.25), hulls.step_scale)
    hulls.last_move, hulls.last_size = move, size


def _find_scrapes(hulls: Hulls) -> None:
    """A hull that rests on its wheels with a skid in the ground is not at rest yet."""
    chassis, frame = hulls.chassis, hulls.frame()
    depths, belly = chassis.skid_depths(hulls.ground, frame), len(chassis.vehicle.belly)
    deepest = depths[:belly].max(axis=0, keepdims=True)
    hulls.clearance = chassis.clearance(deepest * upness(frame))
    hulls.restless |= (deepest[0] > 0) | (depths[belly:] > 0).any(axis=0)


def _lift_clear(hulls: Hulls) -> None:
    """Stand hulls that found no balance, on a cliff or a spike, on whatever touches first."""
    chassis, frame, wheels = hulls.chassis, hulls.frame(), len(hulls.travel)
    touch = chassis.touch(hulls.ground, frame, hulls.travel)
    depths = np.concatenate([touch.depth, chassis.skid_depths(hulls.ground, frame)])
    lift = depths.max(axis=0)
    touching = depths >= lift - 0.01
    assert hulls.skid_loads is not None
    loads = (np.concatenate([hulls.loads, hulls.skid_loads]) + 1e-9) * touching
    hulls.loads, hulls.skid_loads = np.split(loads / loads.sum(axis=0), [wheels])
    hulls.clearance = chassis.clearance(np.where(touching, 0.0, depths - lift)[wheels:] * upness(frame))
    hulls.z, hulls.sines = hulls.z + lift, touch.sines
