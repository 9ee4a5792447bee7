"""The ground as it is drawn, for things that lie on it. Far away it is smoother than the true one."""

import numpy as np

from sim.arrays import Floats
from sim.render.ground.clipmap import Clipmap
from sim.render.ground.relief import SUNLIGHT
from sim.render.quality import Quality


def drawn_ground(clipmap: Clipmap, quality: Quality, origin: Floats, x: Floats, y: Floats) -> Floats:
    """Rows of height, slope east, slope north and sunlight, as seen from `origin`; 0 beyond the view."""
    fields = np.zeros((len(x), SUNLIGHT + 1))
    distance = np.maximum(abs(x - origin[0]), abs(y - origin[1]))
    numbers = np.searchsorted([level.reach * level.step for level in clipmap.levels], distance)
    for number in np.flatnonzero(np.bincount(numbers)[: len(clipmap.levels)]):
        level, here = clipmap.levels[number], numbers == number
        own, coarser = level.sample(x[here], y[here])[..., : SUNLIGHT + 1].swapaxes(0, 1)
        band = quality.blending[2:] if number else quality.blending[:2]
        fields[here] = own + (coarser - own) * np.interp(distance[here] / level.step, band, (0, 1))[:, None]
    return fields


def sunlight_at(clipmap: Clipmap, origin: Floats, x: float, y: float) -> float:
    """How much of the sun the hills let through to one point, from 0 to 1."""
    distance = max(abs(x - origin[0]), abs(y - origin[1]))
    return next((each.sunlight_at(x, y) for each in clipmap.levels if distance < each.reach * each.step), 1.0)
