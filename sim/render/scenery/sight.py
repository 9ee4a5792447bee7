"""Which trees and boulders stand in the eye's way to the vehicle, and so are drawn see-through."""

import numpy as np

from sim.arrays import Floats, smoothstep
from sim.render.camera.view import View
from sim.render.scenery.rows import CROWN_FOOT, CROWN_RADIUS, HEIGHT, KIND, RADIUS

FAINTEST = 0.14  # opacity of a tree right in the way; it still shows where it is solid
CELLS_FADE = 8.0  # m beyond the cells, over which trees turn solid again
_OVER_CELLS = 0.5, 0.75  # the opacity among them of a crown, and of a boulder or a cactus
_STEPS = np.linspace(0.0, 1.0, 12)[:, None]  # along the line of sight, from the vehicle
_ABOVE_THE_TREES = 20.0  # m
_OVERHANG = 9.0  # m that a crown may reach over the side camera's cut
_FADE = 1.0  # m of clearance over which a tree turns solid again


def opacity(solids: Floats, view: View, vehicle: Floats) -> Floats:
    """For each row. `vehicle` is the eight corners of its box, from the view's origin."""
    return FAINTEST + (1 - FAINTEST) * smoothstep(0.0, _FADE, _gap_from_the_line(solids, view, vehicle))


def opacity_over_cells(solids: Floats, view: View, reach: float) -> Floats:
    """For each row, so that the cells show through all that stands within `reach` metres of the vehicle."""
    crowned = CROWN_RADIUS[solids[:, KIND].astype(np.int64)] > 0.15
    least = np.where(crowned, *_OVER_CELLS)
    distance = np.hypot(*(solids[:, :2] - view.origin[:2]).T)
    return least + (1 - least) * smoothstep(reach, reach + CELLS_FADE, distance)


def line_of_sight(view: View, start: Floats) -> Floats:
    """From a point towards the eye, for as far as a tree can be in the way."""
    line = view.axes[2] * _ABOVE_THE_TREES if view.orthographic else view.eye - start
    if view.cut is not None:
        return line * min(1.0, _OVERHANG / float(np.linalg.norm(line)))
    return np.asarray(line * min(1.0, 1.5 * _ABOVE_THE_TREES / max(line[2], 1e-9)))


def _gap_from_the_line(solids: Floats, view: View, vehicle: Floats) -> Floats:
    """Metres between each thing and the room that the eye needs to see the whole vehicle."""
    feet = solids[:, :3] - view.origin
    middle = vehicle.mean(axis=0)
    line = line_of_sight(view, middle)
    # The room that the eye needs narrows from the vehicle's outline to a small ball at the eye.
    outline = float(abs((vehicle - middle) @ view.axes[: 1 + view.orthographic].T).max())
    room = outline if view.orthographic or view.cut is not None else outline + (0.5 - outline) * _STEPS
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
