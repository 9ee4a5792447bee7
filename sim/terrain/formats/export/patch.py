"""The part of the ground that an export holds, and how finely it is sampled."""

import math
from typing import NamedTuple

import numpy as np

from sim.arrays import Floats, bands, finite_arrays, finite_number
from sim.errors import InputError
from sim.terrain.field import WORLD_EDGE
from sim.terrain.formats.grid import MAX_SIDE, blank_samples
from sim.terrain.ground import Terrain
from sim.terrain.heightmap import HeightMap

_MAX_MESH_SIDE = 2049  # corners: 17 million triangles, in about 2 GB
_MAX_REFINED = 2049**2  # corners; a whole map with more is written at its own spacing instead
_ROUNDING = 1e-6  # of a height, which resampling in float32 may add to it
_MOST_ROUNDING = 0.01  # m


class Patch(NamedTuple):
    heights: Floats  # row 0 is south
    spacing: tuple[float, float]
    west: float = 0
    south: float = 0

    @property
    def size(self) -> tuple[float, float]:
        """Metres east and north, from the first sample to the last."""
        rows, columns = self.heights.shape
        return (columns - 1) * self.spacing[0], (rows - 1) * self.spacing[1]

    @property
    def height_range(self) -> tuple[float, float]:
        """The lowest and the highest. They are equal for level ground, whatever noise resampling has left."""
        low, high = float(self.heights.min()), float(self.heights.max())
        return low, high if high - low > min(_ROUNDING * abs(low), _MOST_ROUNDING) else low


def choose_patch(
    terrain: Terrain, centre: tuple[float, float], size: float | None, mesh: bool, usual_size: int
) -> Patch:
    (middle,) = finite_arrays(centre=centre)
    if middle.shape != (2,) or np.abs(middle).max() > WORLD_EDGE:
        raise InputError(f"centre must be an x and a y within ±{WORLD_EDGE:.1e} m, not {centre}")
    if size is None and isinstance(terrain, HeightMap):
        return _whole_map(terrain, mesh)
    if size is None:
        size = usual_size
    cells = round(finite_number("the export size", size, 1, (_MAX_MESH_SIDE if mesh else MAX_SIDE) - 1))
    spans = []
    for axis in 0, 1:
        first, count = math.floor(middle[axis] - cells / 2 + 0.5), cells
        if terrain.extent:
            last = math.ceil(terrain.extent[axis])
            count = min(cells, last)
            first = min(max(first, 0), last - count)
        spans.append(range(first, first + count + 1))
    return _corners(terrain, *spans)


def _whole_map(terrain: HeightMap, mesh: bool) -> Patch:
    """Its own samples, unless edits or a mesh call for the 1 m corners and there are not too many."""
    east, north = (range(math.ceil(side) + 1) for side in terrain.extent)
    if (mesh or terrain.edits) and len(east) * len(north) <= _MAX_REFINED:
        return _corners(terrain, east, north)
    heights, (dx, dy) = terrain.heights, terrain.spacing
    if terrain.edits:
        heights = heights.copy()
        i = np.rint(np.arange(heights.shape[1]) * dx).astype(np.int64)
        j = np.rint(np.arange(heights.shape[0]) * dy).astype(np.int64)
        for band in bands(heights.shape):
            x, y = np.broadcast_arrays(1.0 * i, 1.0 * j[band, None])
            heights[band] = terrain.with_features(x, y, heights[band], 1.0) + terrain.edited_by(
                i, j[band, None]
            )
    stride = math.ceil(max(heights.shape) / _MAX_MESH_SIDE) if mesh else 1
    stride = min(stride, min(heights.shape) - 1)
    return Patch(heights[::stride, ::stride], (dx * stride, dy * stride))


def _corners(terrain: Terrain, east: range, north: range) -> Patch:
    heights = blank_samples(len(north), len(east), np.float64)
    i, j = np.array(east), np.array(north)[:, None]
    for band in bands(heights.shape):
        heights[band] = terrain.corners(i, j[band])
    return Patch(heights, (1.0, 1.0), east[0], north[0])
