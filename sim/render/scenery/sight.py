"""Which trees and boulders stand in the eye's way to the vehicle, and so are drawn see-through."""

import numpy as np

from sim.arrays import Floats, smoothstep
from sim.render.camera.view import View
from sim.render.scenery.rows import CROWN_FOOT, CROWN_RADIUS, HEIGHT, KIND, RADIUS

FAINTEST = 0.14  # opacity of a tree right in the way; it still shows where it is solid
_STEPS = np.linspace(0.0, 1.0, 12)[:, None]  # along the line of sight, from the vehicle
_ABOVE_THE_TREES = 20.0  # m
_FADE = 1.0  # m of clearance over which a tree turns solid again


def in_slice(solids: Floats, view: View) -> Floats:
    """1 for each row that stands in the side camera's slice of ground, fading to 0 just outside it."""
    planes = np.array([plane for plane in (view.cut, view.back) if plane is not None])
    inside = ((solids[:, :3] - view.origin) @ planes[:, :3].T + planes[:, 3]).min(axis=1)
    return smoothstep(-0.3, 0.3, inside)


def opacity(solids: Floats, view: View, vehicle: Floats) -> Floats:
    """For each row. `vehicle` is the eight corners of its box, from the view's origin."""
    if view.cut is not None:
        return in_slice(solids, view) * _faded(_gap_from_the_side(solids, view, vehicle))
    return _faded(_gap_from_the_line(solids, view, vehicle))


def _faded(gap: Floats) -> Floats:
    return FAINTEST + (1 - FAINTEST) * smoothstep(0.0, _FADE, gap)


def _gap_from_the_side(solids: Floats, view: View, vehicle: Floats) -> Floats:
    """Metres between each crown and the vehicle in the picture. Trunks in the slice are never before it."""
    kind, height = solids[:, KIND].astype(np.int64), solids[:, HEIGHT]
    feet, radius = solids[:, :3] - view.origin, 1.15 * CROWN_RADIUS[kind] * height
    along, up = (vehicle @ view.axes[:2].T).T
    beside = abs(feet @ view.axes[0] - along.mean()) - radius - np.ptp(along) / 2
    hem = feet @ view.axes[1] + CROWN_FOOT[kind] * height * view.axes[1, 2] - radius * view.axes[2, 2]
    return np.where(radius > 0, np.maximum(beside, hem - up.max() + 0.5), _FADE)


def _gap_from_the_line(solids: Floats, view: View, vehicle: Floats) -> Floats:
    """Metres between each thing and the room that the eye needs to see the whole vehicle."""
    feet = solids[:, :3] - view.origin
    middle = vehicle.mean(axis=0)
    line = view.axes[2] * _ABOVE_THE_TREES if view.orthographic else view.eye - middle
    line = line * min(1.0, 1.5 * _ABOVE_THE_TREES / max(line[2], 1e-9))
    # The room that the eye needs narrows from the vehicle's outline to a small ball at the eye.
    outline = float(abs((vehicle - middle) @ view.axes[: 1 + view.orthographic].T).max())
    room = outline if view.orthographic else outline + (0.5 - outline) * _STEPS
    points = middle + _STEPS * line

    kind, height = solids[:, KIND].astype(np.int64), solids[:, HEIGHT]
    off_axis = np.hypot(points[:, :1] - feet[:, 0], points[:, 1:2] - feet[:, 1])
    up = points[:, 2:] - feet[:, 2]
    above, below = up - height, CROWN_FOOT[kind] * height - up
    from_crown = np.maximum(
        off_axis - 1.15 * CROWN_RADIUS[kind] * height - room, np.maximum(above, below) - 0.5 * room
    )
    from_trunk = np.maximum(off_axis - solids[:, RADIUS] - room, above - 0.6 * room)
    gap = np.minimum(from_crown, from_trunk).min(axis=0)
    if not view.orthographic:  # a trunk beyond the vehicle is what the driver most needs to see
        beyond = (middle[:2] - feet[:, :2]) @ line[:2] / max(float(np.hypot(*line[:2])), 1e-6)
        gap += np.maximum(beyond, 0.0) * 2.0 * (1 - view.axes[2, 2] ** 2) ** 4
    else:
        gap += 9.0 * (CROWN_RADIUS[kind] == 0)  # from above, a boulder hides nothing
    return np.asarray(gap)
