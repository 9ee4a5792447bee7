"""Where the driver of any vehicle sits, worked out from its bodywork.

Faces are drawn from outside only. So from within a glass part, the pillars and the bonnet show, and the
glass does not.
"""

import math
from dataclasses import dataclass

import numpy as np

from sim.arrays import Floats
from sim.meshes.joints import STEERING
from sim.meshes.model import rigged
from sim.vehicles.spec.definition import Vehicle, per_vehicle

_CABIN_HEIGHT = 0.15  # of the whole vehicle's; a lower glass part is a visor or a periscope
# The driver must see out along these lines: 14 degrees each way, from 7 degrees down to 9 up.
_SIGHT_LINES = np.array([(x, 1.0, z) for x in np.linspace(-0.25, 0.25, 9) for z in (-0.12, -0.06, 0, 0.16)])


@dataclass(frozen=True)
class Seat:
    eye: Floats  # in the body frame
    look_down: float  # rad
    cabin: Floats | None  # the points of the glass around the driver; None in the open air


@per_vehicle
def driver_seat(vehicle: Vehicle) -> Seat:
    """In the largest glass part. With none, or no view from it, the eye rises until it sees over the body."""
    model = rigged(vehicle)[1]
    on_body = (model.vertices[model.triangles, 3] <= STEERING).all(axis=1)
    faces = model.vertices[model.triangles[on_body], :3].astype(float)
    height, glass = model.high[2] - model.low[2], model.window
    eye = np.array([0.0, 0.0, model.high[2]])
    if glass is not None:
        low, high = glass.min(axis=0), glass.max(axis=0)
        eye, headroom = (low + high) / 2, high[2] - low[2]
        if headroom >= _CABIN_HEIGHT * height:
            windscreen_top = glass[glass[:, 2] > eye[2], 1].max()
            eye[1:] = windscreen_top - 0.55 * headroom, low[2] + 0.68 * headroom
            if not _blocked(eye, faces):
                return Seat(eye, 0.07, glass)
    if glass is None or _blocked(eye, faces):
        # Start above the body, so that the eye is inside no part. Moving back as well shows more of it.
        for rise in np.arange(0.15, 1.0, 0.02) * height:
            if not _blocked(above := eye + rise * np.array([0.0, -2.0, 1.0]), faces):
                break
        eye = above

    # Look down far enough to show the vehicle's nose, which gives a sense of its size and place.
    ahead = faces.reshape(-1, 3) - eye
    ahead = ahead[ahead[:, 1] > 0.1 * height]
    nose = float(np.arctan2(-ahead[:, 2], ahead[:, 1]).min(initial=math.pi / 2))
    return Seat(eye, min(max(nose - 0.25, 0.1), 0.33), None)


def _blocked(eye: Floats, faces: Floats) -> bool:
    """Whether a sight line meets the outside of any triangle (n, 3, 3)."""
    corners = faces - eye
    # A line meets a face from outside where it lies behind all three planes through the eye and an edge.
    sides = np.cross(corners, np.roll(corners, -1, axis=1)) @ _SIGHT_LINES.T
    facing = np.linalg.det(corners) < 0
    return bool((sides[facing] <= 0).all(axis=1).any())
