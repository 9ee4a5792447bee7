"""The ground from far above, where the clipmap's outer cells would each span dozens of pixels.

It is painted in square tiles, all equally fine, which are kept in one texture.
"""

import math
import time
from collections import OrderedDict
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL

from sim.arrays import Floats, Ints
from sim.render.camera.view import View
from sim.render.daylight import Daylight
from sim.render.gpu.gl import Mesh, Texture, translucent
from sim.render.gpu.program import Program
from sim.render.ground import relief
from sim.render.ground.clipmap import Clipmap
from sim.render.ground.palettes import Palette
from sim.render.ground.relief import HALO, HEIGHT, HOLLOW, SLOPE_EAST, SLOPE_NORTH, SUNLIGHT
from sim.terrain.ground import Terrain
from sim.terrain.scenery.patterns import chances

Tile = tuple[int, int, int]
"""Metres a texel, and the column and row among tiles of that size."""

_CELLS = 63  # a side of a tile, which has one more texel than that
_SLOTS = 24  # tiles a side of the texture
_SMALLEST_TEXEL = 1.6  # pixels
_MOST_TILES = 200  # in one picture, about
_SHARPNESS = 3.0  # narrows the soft edges between covers to about a texel
_BUDGET = 0.006  # s a frame for new tiles
_SUNWARD = np.geomspace(1.0, 1500.0, 30)  # texels from a tile to the samples of ground that may shade it


class OverviewPass:
    def __init__(self) -> None:
        self._program, self._mesh = Program("overview"), Mesh((2,), (3, 3))
        self._mesh.fill([(0, 0), (1, 0), (1, 1), (0, 1)], [0, 1, 2, 0, 2, 3])
        self._texture = Texture("overview", "colour", (_SLOTS * (_CELLS + 1),) * 2)
        self._slots: OrderedDict[Tile, int] = OrderedDict()  # the least recently wanted first
        self._outdated: set[Tile] = set()
        self._clipmap: Clipmap | None = None
        self._revision = 0

    def prepare(self, clipmap: Clipmap, palette: Palette, view: View, hurry: bool) -> bool:
        """Paint the tiles that the view lacks: in a hurry, only a few. True if they then cover it."""
        self._forget_changes(clipmap)
        wanted, deadline = _tiles_in(view), time.perf_counter() + (_BUDGET if hurry else math.inf)
        for tile in wanted:
            if tile in self._slots:
                self._slots.move_to_end(tile)
        for tile in wanted:
            if (tile not in self._slots or tile in self._outdated) and time.perf_counter() < deadline:
                self._store(tile, _painted(clipmap.terrain, palette, clipmap.daylight, tile))
        shown = [tile for tile in wanted if tile in self._slots]
        complete, step = len(shown) == len(wanted), wanted[0][0]
        if not complete:  # those of the last zoom stand in
            shown = [tile for tile in self._slots if tile[0] in (2 * step, step / 2)] + shown
        sizes, texels = np.array(shown, float).reshape(-1, 3), _SLOTS * (_CELLS + 1)
        rows, columns = np.divmod([self._slots[tile] for tile in shown], _SLOTS)
        self._instances = np.column_stack(
            [
                sizes[:, 1:] * sizes[:, :1] * _CELLS - view.origin[:2],
                sizes[:, 0] * _CELLS,
                columns / _SLOTS + 0.5 / texels,
                rows / _SLOTS + 0.5 / texels,
                np.full(len(shown), _CELLS / texels),
            ]
        )
        return complete

    def draw(self) -> None:
        """Over whatever ground there is, but for a hole around the vehicle."""
        GL.glDepthFunc(GL.GL_ALWAYS)
        self._program.use()
        with translucent():
            self._mesh.draw(self._instances)
        GL.glDepthFunc(GL.GL_LEQUAL)

    def _forget_changes(self, clipmap: Clipmap) -> None:
        edits = clipmap.terrain.edits
        if clipmap is not self._clipmap:
            self._slots.clear()
            self._outdated.clear()
        elif box := edits.changed_since(self._revision):
            for step, column, row in self._slots:  # the neighbours of an edit may lie in its shadow
                west, south, east, north = (side / (step * _CELLS) for side in box)
                if west - 1.5 < column < east + 0.5 and south - 1.5 < row < north + 0.5:
                    self._outdated.add((step, column, row))
        self._clipmap, self._revision = clipmap, edits.revision

    def _store(self, tile: Tile, texels: NDArray[np.uint8]) -> None:
        if tile not in self._slots:
            full = len(self._slots) == _SLOTS**2
            self._slots[tile] = self._slots.popitem(last=False)[1] if full else len(self._slots)
        self._outdated.discard(tile)
        row, column = divmod(self._slots[tile], _SLOTS)
        self._texture.write(texels, column * (_CELLS + 1), row * (_CELLS + 1))


def _tiles_in(view: View) -> list[Tile]:
    """From the middle outwards."""
    half = 1 / view.projection.diagonal()[:2]
    finest = max(
        _SMALLEST_TEXEL * 2 * half[1] / view.size[1], 2 * math.sqrt(half.prod() / _MOST_TILES) / _CELLS, 1
    )
    step = 2 ** math.ceil(math.log2(finest))
    middle, reach = (view.origin + view.eye)[:2] / (step * _CELLS), half / (step * _CELLS)
    columns, rows = (
        range(math.floor(at - by), math.floor(at + by) + 1) for at, by in zip(middle, reach, strict=True)
    )
    places = sorted(((i, j) for i in columns for j in rows), key=lambda place: math.dist(place, middle - 0.5))
    return [(step, i, j) for i, j in places]


def _painted(terrain: Terrain, palette: Palette, daylight: Daylight, tile: Tile) -> NDArray[np.uint8]:
    """Rows from the south of the ground's own colour, and in alpha how much sunlight falls on it."""
    step, column, row = tile
    span = np.arange(-HALO, _CELLS + 1 + HALO)
    i, j = np.meshgrid((column * _CELLS + span) * step, (row * _CELLS + span) * step)
    heights = _heights(terrain, i, j, step)
    i, j = i[HALO:-HALO, HALO:-HALO], j[HALO:-HALO, HALO:-HALO]

    away = np.rint(_SUNWARD).astype(np.int64) * step
    edge = (
        relief.from_the_sun(each, daylight)[:, :1] + way * away
        for each, way in zip((i, j), daylight.bearing, strict=True)
    )
    casters = _heights(terrain, next(edge), next(edge), step)
    at_the_edge = (casters - relief.limb_slopes(daylight) * away).max(axis=-1)
    ceilings = relief.shadow_ceilings(heights[HALO:-HALO, HALO:-HALO], step, daylight, at_the_edge)
    fields = relief.relief_fields(heights, ceilings, step)

    east, north, z = fields[SLOPE_EAST], fields[SLOPE_NORTH], fields[HEIGHT]
    cover = terrain.land.cover(i * 1.0, j * 1.0, z, np.hypot(east, north), step)
    cover = replace(cover, margins=_SHARPNESS * cover.margins)
    colours = cover.colour(canopy=min(0.2 + 0.3 * step, 1.0)) * (1 - 0.1 * fields[HOLLOW, ..., None])
    facing = (daylight.sun[2] - east * daylight.sun[0] - north * daylight.sun[1]) / np.sqrt(
        1 + east**2 + north**2
    )
    if step > 2:  # a texel is then as large as a tree, and each catches the light in its own way
        facing *= 1 + 1.2 * cover.woods * (chances(i, j, 0)[0] - 0.6)
    if terrain.water_level is not None:
        depth = terrain.water_level - z
        wet = np.clip(0.6 + depth / (0.4 + 0.05 * step), 0, 1)
        colours += (palette.water_colour(depth[..., None]) - colours) * wet[..., None]
        facing += (daylight.sun[2] - facing) * wet
    if terrain.extent:  # grey, like all land beyond a map's edge
        outside = (np.minimum(i, j) < 0) | (i > terrain.extent[0]) | (j > terrain.extent[1])
        outside &= z > (-np.inf if terrain.water_level is None else terrain.water_level)
        colours[outside] = 0.5 * colours[outside] + 0.15 * colours[outside].sum(axis=-1, keepdims=True)
    return np.clip(255 * np.dstack([colours, facing * fields[SUNLIGHT]]), 0, 255).astype(np.uint8)


def _heights(terrain: Terrain, i: Ints, j: Ints, step: int) -> Floats:
    heights = relief.natural_heights(terrain, i * 1.0, j * 1.0, step)
    return (heights + terrain.edited_by(i, j) if terrain.edits else heights).astype(np.float32)
