"""Finding the point of the ground under the mouse."""

import numpy as np

from sim.arrays import Floats
from sim.terrain.ground import Terrain

# Distances along the ray, 20 cm apart nearby and 1.5% apart further out, to 2.4 km. Near ones go first.
_MARCH = (np.expm1(np.arange(351) * 0.015) / 0.075)[np.arange(5)[:, None] * 70 + np.arange(71)]


def pick(terrain: Terrain, start: Floats, direction: Floats) -> Floats | None:
    """Where a ray first meets the surface; None if it meets only sky."""

    def first_under(distances: Floats) -> int | None:
        x, y, z = start[:, None] + direction[:, None] * distances
        under = z <= terrain.height(x, y)
        return int(under.argmax()) if under.any() else None

    def on_surface(distance: float) -> Floats:
        x, y, _ = start + direction * distance
        return np.array([x, y, terrain.height(x, y)])

    if direction[2] < -0.999999:
        return on_surface(0.0)
    for distances in _MARCH:
        if (hit := first_under(distances)) is not None:
            for _ in range(2):
                distances = np.linspace(distances[max(hit - 1, 0)], distances[hit], 33)
                hit = first_under(distances) or 0
            return on_surface(distances[hit])
    return None
