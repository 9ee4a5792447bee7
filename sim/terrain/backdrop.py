"""The country beyond a map's edge. It is drawn, so that the skyline is the real one, but not driven on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sim.arrays import Floats, smoothstep
from sim.terrain.resample import interpolate

REACH = 24_000.0  # m beyond the edge
_BLEND = 6.0  # samples, over which a grid gives way to the next coarser one


class Backdrop(NamedTuple):
    """A grid of heights, with row 0 at the south. A map has a few, each wider and coarser than the last."""

    heights: Floats
    west: float
    south: float
    spacing: float


def backdrop_heights(grids: Sequence[Backdrop], x: Floats, y: Floats) -> Floats:
    heights = np.zeros(x.shape)
    for grid in reversed(grids):
        rows, columns = grid.heights.shape
        u, v = (x - grid.west) / grid.spacing, (y - grid.south) / grid.spacing
        inside = np.minimum(np.minimum(u, columns - 1 - u), np.minimum(v, rows - 1 - v))
        share = 1.0 if grid is grids[-1] else smoothstep(0.0, _BLEND, inside)
        heights += (interpolate(grid.heights, u.clip(0, columns - 1), v.clip(0, rows - 1)) - heights) * share
    return heights
