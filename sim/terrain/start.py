"""Choosing where to set off: gentle, sunlit ground, a clear run ahead, and something to look at."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Bools, Floats
from sim.terrain.ground import Terrain

_CANDIDATES = 400
_FINALISTS = 16
_GENTLE = 0.07  # rise a metre; flatter ground is no better to start on
_YAWS = np.arange(16) * np.pi / 8
_RUN = np.array([-8.0, 0.0, 6.0, 12.0, 20.0, 30.0, 45.0, 60.0, 80.0, 110.0])  # m ahead
_VIEW = np.array([160.0, 260.0, 420.0, 700.0, 1100.0, 1700.0, 2600.0])
_SUNWARD = np.array([15.0, 50.0, 130.0, 280.0, 480.0, 750.0])  # m west, where the sun stands
_SUN_RISE = 0.3  # a metre; a little under the sun's own


def sunflower(count: int) -> NDArray[np.complex128]:
    """Points of the unit disc as east + i north, from the middle outwards and denser near it."""
    order = np.arange(count)
    return order / count * np.exp(1j * order * np.pi * (3 - np.sqrt(5)))


def find_start(
    terrain: Terrain,
    centre: tuple[float, float],
    radius: float,
    valid: Callable[[Floats, Floats], Bools] | None = None,
) -> tuple[float, float, float]:
    """x, y and yaw within `radius` of `centre`, where `valid` allows if it allows anywhere."""
    spiral = sunflower(_CANDIDATES)
    x, y = np.round(centre[0] + radius * spiral.real), np.round(centre[1] + radius * spiral.imag)

    around = np.array([-3.0, 0.0, 3.0])
    patch = terrain.survey(x[:, None, None] + around, y[:, None, None] + around[:, None], 1.0)
    here = patch[:, 1, 1, None]
    sunward = terrain.survey(x[:, None] - _SUNWARD, np.outer(y, np.ones_like(_SUNWARD)), 16.0)
    shaded = ((sunward - here) / _SUNWARD).max(axis=1) > _SUN_RISE
    ring = terrain.survey(x[:, None] + 300 * np.sin(_YAWS[::4]), y[:, None] + 300 * np.cos(_YAWS[::4]), 16.0)
    dullness = np.exp(-np.ptp(ring, axis=1) / 60)  # 1 in the middle of a plain
    cost = (
        np.maximum(np.ptp(patch, axis=(1, 2)) / 6, _GENTLE)
        + 0.03 * abs(spiral)
        + 0.1 * shaded
        + 0.08 * dullness
    )
    if valid:
        cost += 1e6 * ~valid(x, y)
    best = np.argsort(cost, kind="stable")[:_FINALISTS]
    x, y = x[best], y[best]

    scores = _outlook(terrain, x, y) - 4 * cost[best, None]
    place, heading = np.unravel_index(np.argmax(scores), scores.shape)
    return float(x[place]), float(y[place]), float(_YAWS[heading] - 2 * np.pi * (_YAWS[heading] > np.pi))


def _outlook(terrain: Terrain, x: Floats, y: Floats) -> Floats:
    """A score for each place and yaw, shape (places, yaws)."""
    distances = np.concatenate([_RUN, _VIEW])
    ray_x = x[:, None, None] - np.sin(_YAWS)[:, None] * distances
    ray_y = y[:, None, None] + np.cos(_YAWS)[:, None] * distances
    heights = terrain.survey(ray_x, ray_y, 4.0)
    steepest = np.abs(np.diff(heights[..., : len(_RUN)]) / np.diff(_RUN)).max(axis=-1)

    # Ground is in view where it rises above everything nearer, seen from the chase camera.
    elevation = (heights[..., 2:] - heights[..., 1:2] - 3.0) / distances[2:]
    in_view = elevation >= np.maximum.accumulate(elevation, axis=-1)
    depth = in_view[..., -len(_VIEW) :].mean(axis=-1)
    shut_in = np.maximum(elevation.max(axis=-1) - 0.16, 0.0)  # the skyline leaves the picture
    drama = 1 - np.exp(-np.ptp(heights[..., -len(_VIEW) :], axis=-1) / 150)
    sidelight = np.cos(_YAWS) ** 2  # it shows the relief, and the vehicle's shadow

    score = 0.5 * depth + 0.4 * drama + 0.15 * sidelight - 2 * steepest - 3 * shut_in
    if terrain.extent:
        inside = (ray_x >= 0) & (ray_x <= terrain.extent[0]) & (ray_y >= 0) & (ray_y <= terrain.extent[1])
        score += 2 * inside.mean(axis=-1)
    return score
