"""How deep the rims and skids of a moving hull are, with an allowance for sheer faces.

Depths are measured vertically. A point that is a millimetre inside a cliff may then be metres deep, and
the suspension would throw the hull up. So there it is given only the depth that it would have in a face
as steep as `SHEER`. `barriers` pushes it out sideways.
"""

import math

import numpy as np

from sim.arrays import Bools, Floats
from sim.vehicles.contact.chassis import MAX_TILT, Chassis, Touch
from sim.vehicles.contact.local_ground import LocalGround
from sim.vehicles.dynamics.motion import clamp, which

SHEER = math.tan(MAX_TILT)  # rise per metre; no hull can lie on a steeper face
_LIP = 0.001  # m; a point this near to the top edge of a face rests on the ground above it


def measured(
    chassis: Chassis, ground: LocalGround, frame: Floats, travel: Floats, sheer: Bools
) -> tuple[Touch, Floats]:
    """The rims, and the skids' depths. `sheer` tells which hulls have such a face near them."""
    touch, skids = chassis.touch(ground, frame, travel), chassis.skid_depths(ground, frame)
    if not (near := which(sheer)).size:
        return touch, skids
    ground, frame, travel, wheels = ground[near], frame[..., near], travel[:, near], len(travel)
    _, rims = chassis.wheel_points(frame[:, 3], frame[:, :3], travel, touch.sines[:, near])
    points = np.concatenate([rims[:2], chassis.skids @ frame[:2]], axis=1, dtype=np.float32)
    uphill = np.array(ground.slopes(points))
    slope = np.maximum(np.hypot(*uphill), SHEER)
    slope = np.minimum(slope, np.hypot(*ground.slopes(points + uphill * (_LIP / slope))))
    buried = np.concatenate([touch.depth[:, near], skids[:, near]]) > 0
    shares = SHEER / np.maximum(slope * buried, SHEER)

    # A wheel that slides towards a face meets it far sooner than its height above the face suggests.
    facing = frame[2, 2] - (uphill[:, :wheels] * frame[:2, 2, None]).sum(axis=0)
    soonest = abs(touch.depth[:, near]) / np.maximum(facing * (slope[:wheels] > SHEER), 1e-3)
    slide = (touch.travel[:, near] - travel) * shares[:wheels]
    touch.travel[:, near] = travel + clamp(slide, -soonest, soonest)
    touch.depth[:, near] *= shares[:wheels]
    skids[:, near] *= shares[wheels:]
    return touch, skids
