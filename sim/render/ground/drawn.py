"""The ground as it is drawn, for things that lie on it. Far away it is smoother than the true one."""

import numpy as np

from sim.arrays import Floats
from sim.render.ground.clipmap import Clipmap
from sim.render.ground.relief import FIELDS
from sim.render.quality import Quality

# For a cell's corners: south-west, south-east, north-west and north-east.
_EAST, _NORTH, _TWIST = np.array([[0, 1, 0, 1], [0, 0, 1, 1], [-1, 1, 1, -1]])[..., None]


def drawn_ground(clipmap: Clipmap, quality: Quality, origin: Floats, x: Floats, y: Floats) -> Floats:
    """Rows of the vertices' fields on the triangles that are seen from `origin`; 0 beyond the view."""
    fields = np.zeros((len(x), FIELDS))
    distance = np.maximum(abs(x - origin[0]), abs(y - origin[1]))
    numbers = np.searchsorted([level.reach * level.step for level in clipmap.levels], distance)
    for number in np.flatnonzero(np.bincount(numbers)[: len(clipmap.levels)]):
        level, here = clipmap.levels[number], numbers == number
        (i, u), (j, v) = np.divmod(x[here] / level.step, 1), np.divmod(y[here] / level.step, 1)
        i, j = i + _EAST, j + _NORTH
        corners = level.vertices[(j - level.south).astype(np.intp), (i - level.west).astype(np.intp)]
        out = np.maximum(abs(i - origin[0] / level.step), abs(j - origin[1] / level.step))
        coarse = np.interp(out, quality.blending[2:] if number else quality.blending[:2], (0, 1))
        low, high = np.minimum(u, v), np.maximum(u, v)
        weights = np.array([1 - high, u - low, v - low, low])  # of two triangles, cut from south-west
        if not number:  # the centre point lifts that diagonal's middle to the corners' mean
            weights += np.minimum(low, 1 - high) / 2 * _TWIST
        fields[here] = np.einsum("lcn,cnlf->nf", [weights * (1 - coarse), weights * coarse], corners)
    return fields


def sunlight_at(clipmap: Clipmap, origin: Floats, x: float, y: float) -> float:
    """How much of the sun the hills let through to one point, from 0 to 1."""
    distance = max(abs(x - origin[0]), abs(y - origin[1]))
    return next((each.sunlight_at(x, y) for each in clipmap.levels if distance < each.reach * each.step), 1.0)
