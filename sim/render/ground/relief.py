"""What the shaders need to know of the ground besides its height: slope, sunlight, hollows and dryness."""

import numpy as np

from sim.arrays import Floats, Ints, smoothstep
from sim.render.daylight import Daylight
from sim.render.ground.grain import cloudy_noise
from sim.terrain.ground import Terrain

_PENUMBRA = np.radians([-2.5, 2.5])  # from the sun's middle to its lower and upper limb

HEIGHT, SLOPE_EAST, SLOPE_NORTH, SUNLIGHT, HOLLOW, DRYNESS = range(6)
FIELDS = 6
HALO = 2  # corners needed around a block to shade it

_PATCHES = cloudy_noise(256, seed=1, finest=5, coarsest=70)


def natural_heights(terrain: Terrain, x: Floats, y: Floats, step: float) -> Floats:
    """Unedited heights to draw. Well outside a map, where nobody drives, its edges sink to a plain."""
    heights = terrain.survey(x, y, step)
    if terrain.extent is None or terrain.height_range is None:
        return heights
    (width, depth), (low, high) = terrain.extent, terrain.height_range
    outside = np.hypot(x - np.clip(x, 0, width), y - np.clip(y, 0, depth))
    return heights + (low - heights) * smoothstep(30.0, 60.0 + 2.5 * (high - low), outside)


def from_the_sun(grid: Floats, daylight: Daylight) -> Floats:
    """A view of a grid (..., rows, columns) in which sunlight runs along the last axis."""
    east, north = daylight.bearing
    turned = grid if east else grid.swapaxes(-1, -2)
    return turned[..., :: -(east + north)]


def shadow_ceilings(heights: Floats, step: int, daylight: Daylight, at_sunny_edge: Floats | None) -> Floats:
    """Heights below which the sun's lower and upper limb are hidden, shape (2, rows, columns)."""
    ceilings = np.empty((2, *heights.shape), np.float32)
    heights = from_the_sun(heights, daylight)
    slopes = np.tan(daylight.elevation + _PENUMBRA).astype(np.float32)[:, None, None]
    fall = slopes * (np.arange(heights.shape[1], dtype=np.float32) * step)
    casters = np.empty((2, *heights.shape), np.float32)
    casters[..., 1:] = heights[:, :-1] + fall[..., :-1]
    casters[..., 0] = heights[:, 0] - step if at_sunny_edge is None else at_sunny_edge
    from_the_sun(ceilings, daylight)[:] = np.maximum.accumulate(casters, axis=-1) - fall
    return ceilings


def shade(heights: Floats, ceilings: Floats, x: Ints, y: Ints, step: int) -> Floats:
    """The fields (rows, columns, FIELDS) of corners at x, y. `heights` has the halo around them."""
    rows, columns = heights.shape

    def shifted(east: int, north: int) -> Floats:
        return heights[HALO + north : rows - HALO + north, HALO + east : columns - HALO + east]

    here = shifted(0, 0)
    fields = np.empty((FIELDS, *here.shape), np.float32)
    fields[HEIGHT] = here
    fields[SLOPE_EAST] = (shifted(1, 0) - shifted(-1, 0)) / (2 * step)
    fields[SLOPE_NORTH] = (shifted(0, 1) - shifted(0, -1)) / (2 * step)
    # Widening the penumbra by part of a cell keeps the grid's steps out of a shadow's edge.
    blur = 0.25 * step
    fields[SUNLIGHT] = np.clip((here - ceilings[1] + blur) / (ceilings[0] - ceilings[1] + 1.5 * blur), 0, 1)
    around = (shifted(2, 0) + shifted(-2, 0) + shifted(0, 2) + shifted(0, -2)) / 4
    fields[HOLLOW] = np.clip((around - here) * (2.5 / step), -1, 1)
    fields[DRYNESS] = sum(
        weight * _patches(x, y, size)
        for size, weight in ((1, 0.35), (8, 0.75), (64, 0.45))
        if size * 4 >= step
    )
    return fields.transpose(1, 2, 0)


def _patches(x: Ints, y: Ints, size: int) -> Floats:
    """A smooth pattern, stretched to `size` metres a texel. x is one row and y one column."""
    i, j = x // size, y[:, 0] // size
    u, v = (x % size / size).astype(np.float32), (y % size / size).astype(np.float32)
    rows = _PATCHES[j % 256] * (1 - v) + _PATCHES[(j + 1) % 256] * v
    return rows.take(i % 256, axis=1) * (1 - u) + rows.take((i + 1) % 256, axis=1) * u
