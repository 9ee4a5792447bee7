"""Where the driver of any vehicle sits, worked out from its bodywork.

Faces are drawn from outside only. So from within a glass part, the pillars and the bonnet show, and the
glass does not.
"""

import math
from dataclasses import dataclass

import numpy as np

from sim.arrays import Floats
from sim.meshes.joints import BODY, STEERING, strongest_steer
from sim.meshes.model import rigged
from sim.meshes.pieces import Piece, assemble
from sim.meshes.shapes import box, loft, rod, slab
from sim.vehicles.spec.bodywork import rgb
from sim.vehicles.spec.definition import Vehicle, per_vehicle

_DASH, _HOOD, _GRIP = ((*rgb(code), 0.1) for code in ("#3a3d44", "#2c2e34", "#202125"))
_DIAL, _MARK = (*rgb("#b9c0bd"), 2.0), (*rgb("#f2b01e"), 2.0)
_NEEDLE = (*rgb("#d8362a"), 2.0)
_STEERING_RATIO = 3.0  # the steering wheel turns this many times as far as the road wheels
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


class Cockpit:
    """A dashboard, speedometer and steering wheel for a closed cabin, drawn only for the driver's eye."""

    JOINTS = 2  # the wheel's and the needle's, which are numbered from `first_joint`

    def __init__(self, eye: Floats, cabin: Floats, first_joint: int) -> None:
        (west, tail, floor), (east, nose, roof) = cabin.min(axis=0), cabin.max(axis=0)
        unit = roof - floor  # the headroom sets every size

        def at(right: float, ahead: float, up: float) -> Floats:
            return eye + unit * np.array([right, ahead, up])

        self._hub = at(0, 0.85, -0.58)
        _, edge, top = at(0, 1.15, -0.54)
        lined = floor + 0.07 * unit
        profile = [
            (tail, floor),
            (tail, lined),
            (edge, lined),
            (edge, top),
            (max(nose, edge + 0.1), top - 0.03 * unit),
        ]
        dash = slab([*profile, (profile[-1][0], floor)], east - west).moved((eye[0], 0, 0))
        hood = box(np.array([0.62, 0.2, 0.3]) * unit, np.array([0.46, 0.2]) * unit).moved(at(0, 1.22, -0.56))
        self._dial = at(0, 1.1, -0.5)
        dial = rod(at(0, 1.11, -0.5), at(0, 1.13, -0.5), 0.08 * unit, 20)
        needle = box(np.array([0.014, 0.004, 0.08]) * unit, (0.004 * unit,) * 2).moved((0, 0, 0.03 * unit))

        around = np.linspace(0, 2 * np.pi, 25)[:, None]
        out, ahead = unit * np.array([[0.335, 0.31, 0.285, 0.31], [0.0, 0.025, 0.0, -0.025]])
        rim = loft(np.stack(np.broadcast_arrays(out * np.sin(around), ahead, out * np.cos(around)), axis=-1))
        spokes = box(np.array([0.6, 0.03, 0.055]) * unit)
        mark = box(np.array([0.03, 0.056, 0.056]) * unit).moved((0, 0, 0.31 * unit))
        pieces = [Piece(dash, _DASH, BODY), Piece(hood, _HOOD, BODY), Piece(dial, _DIAL, BODY)]
        pieces.append(Piece(needle, _NEEDLE, first_joint + 1))
        pieces += [Piece(*each, first_joint) for each in ((rim, _GRIP), (spokes, _GRIP), (mark, _MARK))]
        self.vertices, self.triangles, _ = assemble(pieces)

    def joints(self, steer_angles: Floats, share_of_top_speed: float) -> Floats:
        """Their 3 x 4 matrices in the body frame."""
        wheel = _turned_left(_STEERING_RATIO * float(strongest_steer(steer_angles)), self._hub)
        return np.array([wheel, _turned_left(2.1 - 3.7 * min(share_of_top_speed, 1.15), self._dial)])


def _turned_left(angle: float, place: Floats) -> Floats:
    """The matrix of a part that faces the driver and is turned anticlockwise."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.column_stack([[(cos, 0, -sin), (0, 1, 0), (sin, 0, cos)], place])


def _blocked(eye: Floats, faces: Floats) -> bool:
    """Whether a sight line meets the outside of any triangle (n, 3, 3)."""
    corners = faces - eye
    # A line meets a face from outside where it lies behind all three planes through the eye and an edge.
    sides = np.cross(corners, np.roll(corners, -1, axis=1)) @ _SIGHT_LINES.T
    facing = np.linalg.det(corners) < 0
    return bool((sides[facing] <= 0).all(axis=1).any())
