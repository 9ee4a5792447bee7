"""Shaded relief, for the minimap and the map: the colours of the cover, lit from the north-west."""

from typing import NamedTuple

import numpy as np

from sim.arrays import Floats
from sim.render.ground.palettes import palette_for
from sim.terrain.ground import Terrain


class Relief(NamedTuple):
    """Grids whose row 0 is south."""

    heights: Floats
    east: Floats  # rise a metre
    north: Floats
    first: tuple[float, float]  # x and y of the south-west sample
    step: float  # m


def surveyed(terrain: Terrain, x: Floats, y: Floats, step: float) -> Floats:
    """Heights with their edits, at points `step` metres apart. x and y broadcast."""
    if terrain.extent:
        x, y = x.clip(0, terrain.extent[0]), y.clip(0, terrain.extent[1])
    x, y = np.broadcast_arrays(x, y)
    return terrain.survey(x, y, step) + terrain.edited_by(x.astype(np.int64), y.astype(np.int64))


def relief_colours(terrain: Terrain, relief: Relief, steep: float, canopy: float = 1.0) -> Floats:
    """Screen RGB, shape (..., 3). A rise of `steep` a metre is clearly lit or shaded."""
    heights, east, north, (west, south), step = relief
    facing = (east - north) / steep  # two curves, so that both lowland and mountains keep their detail
    slope, light = np.hypot(east, north), 0.87 + 0.24 * np.tanh(1.3 * facing) + 0.2 * np.tanh(facing / 4)
    x, y = west + step * np.arange(heights.shape[1]), south + step * np.arange(len(heights))[:, None]
    colours = terrain.land.cover(x, y, heights, slope, step).colour(canopy) * light[..., None]
    if terrain.water_level is not None:
        depth = (terrain.water_level - heights)[..., None]
        # The share of each texel that is wet smooths the shore. A level sea floor is wet at depth 0.
        wet = np.clip(depth / (slope[..., None] * step + 1e-9) + 0.5 + 0.5 * (depth == 0), 0, 1)
        colours += (palette_for(terrain).water_colour(depth) - colours) * wet
    return np.asarray(colours)
