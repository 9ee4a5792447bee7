"""Finding the point of the ground under the mouse."""

import numpy as np

from sim.arrays import Floats
from sim.terrain.ground import Terrain

_FURTHEST = 2400.0  # m


def pick(terrain: Terrain, start: Floats, direction: Floats) -> Floats | None:
    """Where a ray with a unit direction first meets the surface; None if it meets only sky."""
    distance = terrain.raycast(start, direction, None if direction[2] < -0.5 else _FURTHEST)
    if np.isinf(distance):
        return None
    x, y, _ = start + direction * distance
    return np.array([x, y, terrain.height(x, y)])
