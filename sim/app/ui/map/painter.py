"""The pictures of the map's tiles, as RGBA with row 0 to the south."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sim.app.ui.map.viewport import STEPS, Tile
from sim.app.ui.relief import Relief, relief_colours, surveyed
from sim.app.ui.units import round_down
from sim.arrays import Floats, sunflower
from sim.terrain.ground import Terrain, working_copy
from sim.terrain.scenery.biomes import BOULDER
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.traversability import passability

Picture = NDArray[np.uint8]
CLOSED, PARTLY = (0.86, 0.1, 0.16, 0.7), (1.0, 0.72, 0.1, 0.5)  # the tint's inks
_TINT_STEPS, _ROUGH_STEPS = 16, 3  # along a tile's side; each place costs 16 poses
_SOME = 0.37  # stands for any share between none and all; no mean of unlike neighbours equals it
_TRUNKS_TINTED = 2.0  # m between those places, up to which single trunks and boulders count
_TREES_SHOWN = 1.0  # m between samples
_BRIGHTNESS = 1.14
_UPLAND = np.array([1.55, 1.2, 1.5])  # times the colour, on the highest ground of a map
_CONTOUR = np.array([0.24, 0.16, 0.08])
_CONTOUR_TEXELS = 13  # between two contours on a typical slope


class Painter:
    """It works on copies of the terrain as it is now, so any one thread may use it."""

    def __init__(self, terrain: Terrain) -> None:
        self._terrain, self._bare = working_copy(terrain), working_copy(terrain)
        self._bare.scenery = "plain"
        self._typical_slope = cache(self._measure_slope)
        self.contours: dict[int, float] = {}  # m between them, by level

    def relief(self, tile: Tile) -> Picture:
        ground, typical = self._ground(tile), self._typical_slope(tile.level)
        far = min(max((tile.level - 1) / 4, 0.0), 1.0)  # from afar, single woods would hide the relief
        near = tile.step <= _TREES_SHOWN and self._terrain.land.has_solids
        colours = relief_colours(self._terrain, ground, 1.9 * typical, 0.45 if near else 0.75 - 0.5 * far)
        colours *= _BRIGHTNESS
        self._colour_by_height(colours, ground, far)
        interval = self.contours[tile.level] = round_down(2 * _CONTOUR_TEXELS * tile.step * typical)
        colours += (_CONTOUR - colours) * self._contour_lines(ground, interval)[..., None]
        if near:
            self._draw_solids(colours, tile)
        return _picture(colours, 1.0)

    def tint(self, tile: Tile, vehicle: Vehicle, rough: bool = False) -> Picture:
        """Further out, a trunk that happens to stand on a sample would close a whole field."""
        steps = _ROUGH_STEPS if rough else _TINT_STEPS
        spacing = tile.side / steps
        x, y = (first + spacing / 2 * np.arange(2 * steps + 1) for first in tile.corner)
        terrain = self._terrain if spacing <= _TRUNKS_TINTED else self._bare
        if terrain.extent and spacing > vehicle.reach:  # likewise the thin strip along a map's edge
            edge = vehicle.reach + 0.1
            x, y = x.clip(edge, terrain.extent[0] - edge), y.clip(edge, terrain.extent[1] - edge)
        shares = passability(terrain, vehicle, x[::2], y[::2, None])
        # Places halfway between are tried only where their neighbours differ.
        shares = _enlarged(np.where(shares % 1, _SOME, shares), len(x))
        doubtful = (shares % 1 > 0) & ~np.isclose(shares, _SOME)
        rows, columns = doubtful.nonzero()
        shares[doubtful] = passability(terrain, vehicle, x[columns], y[rows])
        closed, hindered = (
            np.clip((_enlarged(where * 1.0) - 0.5) * 3 + 0.5, 0, 1) for where in (shares == 0, shares < 1)
        )
        inks = PARTLY + np.subtract(CLOSED, PARTLY) * closed[..., None]
        return _picture(inks[..., :3], inks[..., 3] * hindered)

    def _ground(self, tile: Tile) -> Relief:
        """Closer in than the ground's own 1 m grid, heights and slopes are interpolated."""
        step = max(tile.step, 1.0)
        x, y = (first + step * np.arange(-1, tile.side / step + 2) for first in tile.corner)
        heights = surveyed(self._terrain, x, y[:, None], step)
        north, east = np.array(np.gradient(heights, step))
        heights, east, north = (_enlarged(each[1:-1, 1:-1]) for each in (heights, east, north))
        return Relief(heights, east, north, tile.corner, tile.step)

    def _measure_slope(self, level: int) -> float:
        """One figure for all the tiles of a level, so that their shading and their contours meet."""
        terrain, step = self._terrain, max(2.0**level, 1.0)
        half = np.divide(terrain.extent, 2) if terrain.extent else np.full(2, 8000.0)
        spread = sunflower(300)
        x, y = half[0] * (1 + spread.real), half[1] * (1 + spread.imag)
        rises = surveyed(terrain, x + step, y, step) - surveyed(terrain, x, y + step, step)
        return max(float(np.percentile(abs(rises), 55)) / step, 0.03)

    def _colour_by_height(self, colours: Floats, ground: Relief, strength: float) -> None:
        """Green uplands turn paler and browner, as in an atlas."""
        if self._terrain.height_range:
            low, high = self._terrain.height_range
            share = np.clip(1.6 * (ground.heights - low) / (high - low + 1.0), 0, 1)
            green = np.clip(8 * (colours[..., 1] - np.maximum(colours[..., 0], colours[..., 2])), 0, 1)
            colours *= 1 + (_UPLAND - 1) * (strength * share * green)[..., None]

    def _contour_lines(self, ground: Relief, interval: float) -> Floats:
        """Their opacity. Every fifth is bolder, and they fade where they would crowd together."""
        number = ground.heights / interval
        apart = interval / (np.hypot(ground.east, ground.north) * ground.step + 1e-9)  # texels
        nearest = number.round()
        opacity = np.clip(1 - abs(number - nearest) * apart, 0, 1) * np.where(nearest % 5, 0.2, 0.42)
        level = self._terrain.water_level
        dry = True if level is None else ground.heights > level
        return np.asarray(opacity * np.clip(apart / 3 - 0.6, 0, 1) * (apart < 5000) * dry)

    def _draw_solids(self, colours: Floats, tile: Tile) -> None:
        """Each tree as a crown and each boulder as a stone, with a shadow to the south-east."""
        land, (west, south), pad = self._terrain.land, tile.corner, 5.0
        solids = land.solids_in(west - pad, south - pad, west + tile.side + pad, south + tile.side + pad)
        tree = solids.kind != BOULDER
        radii = np.where(tree, np.clip(0.17 * solids.height, 1.0, 2.6), solids.radius) / tile.step
        places = (solids.x - west + 1j * (solids.y - south)) / tile.step
        reach = math.ceil(radii.max(initial=0.0)) + 1
        across = np.arange(-reach, reach + 1)
        paints = np.where(tree[:, None], np.multiply(land.biome.canopy, 0.9), land.biome.rock)
        for centres, shadow in ((places + 0.3 * radii * (1 - 1j), True), (places, False)):
            texels = centres.round()[:, None, None] + across + 1j * across[:, None]
            offsets = texels - centres[:, None, None]
            cover = np.clip(radii[:, None, None] + 0.5 - abs(offsets), 0, 1)
            i, j = texels.real.astype(int), texels.imag.astype(int)
            seen = (cover > 0) & (np.minimum(i, j) >= 0) & (np.maximum(i, j) <= STEPS)
            which, at = seen.nonzero()[0], (j[seen], i[seen])
            light = 0.95 + 0.25 * (offsets.imag - offsets.real)[seen] / radii[which]
            paint = 0.7 * colours[at] if shadow else paints[which] * light[:, None]
            colours[at] += (paint - colours[at]) * cover[seen][:, None]


def _enlarged(grid: Floats, samples: int = STEPS + 1) -> Floats:
    """A square grid, interpolated to so many samples a side."""
    if len(grid) == samples:
        return grid
    at = np.linspace(0, len(grid) - 1, samples)
    low = np.minimum(at.astype(int), len(grid) - 2)
    for _ in range(2):
        grid = (grid[low] + (grid[low + 1] - grid[low]) * (at - low)[:, None]).T
    return grid


def _picture(colours: Floats, opacity: Floats | float) -> Picture:
    picture = np.empty((STEPS + 1, STEPS + 1, 4), np.uint8)
    picture[..., :3], picture[..., 3] = np.clip(colours * 255, 0, 255), np.multiply(opacity, 255)
    return picture
