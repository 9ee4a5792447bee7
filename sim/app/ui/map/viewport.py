"""Which part of the ground the map shows. North is up, and pixels count from the top left."""

import math

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats
from sim.render.tiles.store import Tile, tiles_over

_NARROWEST, _ENDLESS_WIDEST = 50.0, 60_000.0  # m from the top of the picture to the bottom
_AT_FIRST = 1200.0  # m
_MOST_TEXELS = 1.5e6  # at the scale where a texel is a pixel; a larger window gets larger texels
_FURTHEST = 1e9  # m from the origin


class Viewport:
    def __init__(self, extent: tuple[float, float] | None, centre: ArrayLike, size: tuple[int, int]) -> None:
        """A small map is shown whole."""
        self.extent, self.size = extent, size
        self.centre = np.array(centre, float)
        self.span = min(_AT_FIRST, self._widest)  # m from the top to the bottom
        if extent and self.shows_all:
            self.centre = np.divide(extent, 2)

    @property
    def scale(self) -> float:
        """Metres a pixel."""
        return self.span / self.size[1]

    @property
    def shows_all(self) -> bool:
        return self.extent is not None and self.span >= self._widest

    @property
    def middle(self) -> tuple[float, float]:
        return self.size[0] / 2, self.size[1] / 2

    def to_pixels(self, points: ArrayLike) -> Floats:
        return (np.asarray(points, float) - self.centre) * (1, -1) / self.scale + self.middle

    def to_ground(self, pixels: ArrayLike) -> Floats:
        return (np.asarray(pixels, float) - self.middle) * (1, -1) * self.scale + self.centre

    def look_at(self, centre: ArrayLike) -> None:
        self.centre = np.clip(centre, 0.0 if self.extent else -_FURTHEST, self.extent or _FURTHEST)

    def show(self, points: Floats) -> None:
        """All of them, with room for the panels at the sides."""
        width, height = np.ptp(points, axis=0).tolist()
        self.span = min(
            max(1.4 * height, 2 * width * self.size[1] / self.size[0], 6 * _NARROWEST), self._widest
        )
        self.look_at((points.min(axis=0) + points.max(axis=0)) / 2)

    def pan(self, right: float, down: float) -> None:
        """Move the view by so many pixels."""
        self.look_at(self.to_ground(np.add(self.middle, (right, down))))

    def zoom(self, factor: float, about: tuple[float, float]) -> None:
        """The ground under the pixel `about` stays there."""
        held = self.to_ground(about)
        self.span = min(max(self.span / factor, _NARROWEST), self._widest)
        self.look_at(self.centre + held - self.to_ground(about))
        if self.extent and self.shows_all and factor < 1:  # zooming on out brings the map to the middle
            middle = np.divide(self.extent, 2)
            self.centre = middle + (self.centre - middle) * factor**3

    @property
    def level(self) -> int:
        """Of the tiles that have a texel for each one or two pixels."""
        texel = max(math.sqrt(self.size[0] * self.size[1] / _MOST_TEXELS), 1.0)
        return math.ceil(math.log2(self.scale * texel * 0.85))

    def tiles(self) -> list[Tile]:
        """Those in view, from the middle outwards."""
        low, high = self.to_ground((0, self.size[1])), self.to_ground((self.size[0], 0))
        if self.extent:
            low, high = np.maximum(low, 0), np.minimum(high, self.extent)
        return tiles_over(self.level, low, high)

    @property
    def _widest(self) -> float:
        if self.extent is None:
            return _ENDLESS_WIDEST
        return max(1.12 * self.extent[1], 1.12 * self.extent[0] * self.size[1] / self.size[0], _NARROWEST)
