"""The ground's heights and colours in a tile, which each style then lights and marks in its own way."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sim.arrays import Floats
from sim.render.ground.palettes import palette_for
from sim.render.ground.relief import natural_heights
from sim.render.tiles.store import STEPS, Picture, Tile
from sim.terrain.features.earthworks import LAKE_DEPTH
from sim.terrain.features.feature import ROADS, SOLIDS, WATERS
from sim.terrain.features.layer import COARSEST
from sim.terrain.ground import Terrain
from sim.terrain.scenery.biomes import PAVING_COLOURS, Inks

_LINES_SHOWN = 16.0  # m between samples, up to which they show roads and streams
_ROOF, _WALL = (0.62, 0.3, 0.23), (0.8, 0.77, 0.7)


class Relief(NamedTuple):
    """Grids of a tile's samples, whose row 0 is south."""

    tile: Tile
    heights: Floats
    east: Floats  # rise a metre
    north: Floats

    @property
    def places(self) -> tuple[Floats, Floats]:
        return sample_places(self.tile, self.tile.step, 0)


class GroundColours(NamedTuple):
    colours: Floats  # screen RGB
    wet: Floats  # the share of each texel
    woods: Floats


def sample_places(tile: Tile, step: float, halo: int) -> tuple[Floats, Floats]:
    """x and y, which broadcast, over a tile and `halo` samples around it."""
    x, y = (first + step * np.arange(-halo, tile.side / step + 1 + halo) for first in tile.corner)
    return x, y[:, None]


def surveyed(terrain: Terrain, x: Floats, y: Floats, step: float) -> Floats:
    """Heights with their edits, at points `step` metres apart. x and y broadcast."""
    x, y = np.broadcast_arrays(x, y)
    heights = natural_heights(terrain, x, y, step)
    return (
        heights + terrain.edited_by(x.astype(np.int64), y.astype(np.int64))
        if terrain.edits.tiles
        else heights
    )


def relief_of(terrain: Terrain, tile: Tile) -> Relief:
    """Closer in than the ground's own 1 m grid, heights and slopes are interpolated."""
    step = max(tile.step, 1.0)
    heights = surveyed(terrain, *sample_places(tile, step, 1), step)
    north, east = np.array(np.gradient(heights, step))
    return Relief(tile, *(enlarged(each[1:-1, 1:-1]) for each in (heights, east, north)))


def ground_colours(
    terrain: Terrain,
    relief: Relief,
    light: Floats,
    canopy: float,
    sharpness: float = 1,
    roads: Inks = PAVING_COLOURS,
) -> GroundColours:
    """The land cover times `light`, under the water. `sharpness` narrows the soft edges between covers."""
    slope, step = np.hypot(relief.east, relief.north), relief.tile.step
    cover = terrain.land.cover(*relief.places, relief.heights, slope, step)
    colours: Floats = replace(cover, margins=sharpness * cover.margins).colour(canopy) * light[..., None]
    wet: Floats = np.zeros_like(slope)
    if terrain.has_features:
        colours, wet = _with_features(terrain, relief, colours, roads)
    if terrain.water_level is not None:
        depth = terrain.water_level - relief.heights
        # The share of each texel that is wet smooths the shore. A level sea floor is wet at depth 0.
        sea = np.clip(depth / (slope * step + 1e-9) + 0.5 + 0.5 * (depth == 0), 0, 1)
        colours += (palette_for(terrain).water_colour(depth[..., None]) - colours) * sea[..., None]
        wet = np.maximum(wet, sea)
    return GroundColours(colours, wet, cover.woods)


def _with_features(terrain: Terrain, relief: Relief, colours: Floats, inks: Inks) -> tuple[Floats, Floats]:
    """With water, roads and buildings, none thinner than a texel; and the share of each that is wet."""
    (x, y), step, layer = relief.places, relief.tile.step, terrain.layer
    places, flat, wet = (x + 1j * y).ravel(), colours.reshape(-1, 3), np.zeros(relief.heights.size)
    depth = np.full(len(places), LAKE_DEPTH)
    if step <= (COARSEST[WATERS] if terrain.maker else _LINES_SHOWN):
        waters = layer.index(WATERS, places, terrain.natural)
        pairs = waters.inside_or_near(places).nearest()
        half_width = waters.segments.half_width[pairs.segment]
        gap = pairs.gap - np.maximum(0.45 * step - half_width, 0) * (half_width > 0) * (step <= _LINES_SHOWN)
        wet[pairs.point] = np.clip(0.5 - gap / step, 0, 1)
        depth[pairs.point] = np.where(half_width > 0, 2.0, 0.8 - 0.3 * gap)
    else:
        wet[np.isfinite(layer.lakes_from_afar(places, step))] = 1.0
    some = wet > 0
    flat[some] += (palette_for(terrain).water_colour(depth[some, None]) - flat[some]) * wet[some, None]
    # A landscape's roads take too long to make for a wider map.
    if step <= (COARSEST[ROADS] if terrain.maker else _LINES_SHOWN):
        paved = terrain.land.with_roads(flat, places.real, places.imag, step, 1.5, inks)
        wet, flat = wet * (paved == flat).all(axis=1), paved
        solids = layer.index(SOLIDS, places, terrain.natural)
        pairs = solids.inside_or_near(places).nearest()
        roofs = np.where(solids.segments.size[pairs.segment, None] > 1, _ROOF, _WALL)
        flat[pairs.point] += (roofs - flat[pairs.point]) * np.clip(0.65 - pairs.gap / step, 0, 1)[:, None]
    else:  # only the wider roads, the further out
        widths = layer.from_afar(
            ROADS, places, step, lambda road: road.width if road.width > 5 or step < 64 else None
        )
        flat[widths > 3] = inks[-1]
    return flat.reshape(colours.shape), wet.reshape(relief.heights.shape)


def enlarged(grid: Floats, samples: int = STEPS + 1) -> Floats:
    """A square grid, interpolated to so many samples a side."""
    if len(grid) == samples:
        return grid
    at = np.linspace(0, len(grid) - 1, samples)
    low = np.minimum(at.astype(int), len(grid) - 2)
    for _ in range(2):
        grid = (grid[low] + (grid[low + 1] - grid[low]) * (at - low)[:, None]).T
    return grid


def picture_of(colours: Floats, alpha: Floats | float) -> Picture:
    picture = np.empty((STEPS + 1, STEPS + 1, 4), np.uint8)
    picture[..., :3], picture[..., 3] = np.clip(colours * 255, 0, 255), np.clip(255 * alpha, 0, 255)
    return picture
