"""The ground from far above, where the clipmap's outer cells would each span dozens of pixels."""

import math
from dataclasses import dataclass

import numpy as np

from sim.arrays import Floats
from sim.render.camera.view import View
from sim.render.daylight import Daylight
from sim.render.gpu.api import GL
from sim.render.ground import relief
from sim.render.ground.relief import HALO, HOLLOW, SLOPE_NORTH, SUNLIGHT
from sim.render.tiles.atlas import TileAtlas
from sim.render.tiles.colours import Relief, ground_colours, picture_of, sample_places, surveyed
from sim.render.tiles.store import Picture, Tile, TileStore, tiles_over
from sim.terrain.ground import Terrain
from sim.terrain.scenery.patterns import chances

_SMALLEST_TEXEL = 1.6  # pixels
_MOST_TEXELS = 800_000  # in one picture, about
_SHARPNESS = 3.0  # narrows the soft edges between covers to about a texel
_SUNWARD = np.geomspace(1.0, 1500.0, 30).round()  # texels from a tile to the samples that may shade it


class OverviewPass:
    def __init__(self, tiles: TileStore) -> None:
        self._tiles, self._atlas = tiles, TileAtlas("overview")

    def prepare(self, terrain: Terrain, daylight: Daylight, view: View) -> bool:
        """True if the view's own tiles are all painted."""
        half, middle = 1 / view.projection.diagonal()[:2], (view.origin + view.eye)[:2]
        finest = max(
            _SMALLEST_TEXEL * 2 * half[1] / view.size[1], 2 * math.sqrt(half.prod() / _MOST_TEXELS), 1
        )
        wanted, style = (
            tiles_over(math.ceil(math.log2(finest)), middle - half, middle + half),
            Sunlit(daylight),
        )
        self._tiles.request(terrain, style, wanted)
        quads = list(self._tiles.quads([style], wanted, coarser=1))
        corners, self._texels = self._atlas.place(quads)
        self._corners = corners - view.origin[:2]
        return [quad.source for quad in quads] == wanted

    def draw(self) -> None:
        """Over whatever ground there is, but for a hole around the vehicle."""
        GL.glDepthFunc(GL.GL_ALWAYS)
        self._atlas.draw(self._corners, self._texels)
        GL.glDepthFunc(GL.GL_LEQUAL)


@dataclass(frozen=True)
class Sunlit:
    """The style of the ground's own colour, with in alpha how much sunlight falls on it."""

    daylight: Daylight

    def __call__(self, terrain: Terrain, tile: Tile) -> Picture:
        fields, sun, step = self._fields(terrain, tile), self.daylight.sun, tile.step
        _, z, east, north = ground = Relief(tile, *fields[: SLOPE_NORTH + 1])
        canopy = min(0.2 + 0.3 * step, 1.0)
        colours, wet, woods = ground_colours(terrain, ground, 1 - 0.1 * fields[HOLLOW], canopy, _SHARPNESS)
        facing = (sun[2] - east * sun[0] - north * sun[1]) / np.sqrt(1 + east**2 + north**2)
        x, y = np.broadcast_arrays(*ground.places)
        if step > 2:  # a texel is then as large as a tree, and each catches the light in its own way
            facing *= 1 + 1.2 * woods * (chances(x.astype(np.int64), y.astype(np.int64), 0)[0] - 0.6)
        facing += (sun[2] - facing) * wet
        if terrain.extent:  # grey, like all land beyond a map's edge
            outside = (np.minimum(x, y) < 0) | (x > terrain.extent[0]) | (y > terrain.extent[1])
            outside &= z > (-np.inf if terrain.water_level is None else terrain.water_level)
            colours[outside] = 0.5 * colours[outside] + 0.15 * colours[outside].sum(axis=-1, keepdims=True)
        return picture_of(colours, facing * fields[SUNLIGHT])

    def _fields(self, terrain: Terrain, tile: Tile) -> Floats:
        """The clipmap's fields of relief, with the shadows of hills far outside the tile."""
        daylight, step, inside = self.daylight, int(tile.step), np.s_[HALO:-HALO, HALO:-HALO]
        places, away = np.broadcast_arrays(*sample_places(tile, step, HALO)), _SUNWARD * step
        heights = surveyed(terrain, places[0], places[1], step).astype(np.float32)
        x, y = (
            relief.from_the_sun(each[inside], daylight)[:, :1] + way * away
            for each, way in zip(places, daylight.bearing, strict=True)
        )
        at_the_edge = (surveyed(terrain, x, y, step) - relief.limb_slopes(daylight) * away).max(axis=-1)
        shadows = relief.shadow_heights(heights[inside], step, daylight, at_the_edge)
        return relief.relief_fields(heights, shadows, step)
