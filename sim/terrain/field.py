"""The bare surface: heights over a 1 m grid of corners, with features cut into it and sculpting on top."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats, Ints, clamp, finite_arrays
from sim.terrain.cell import Cell
from sim.terrain.edits import Edits
from sim.terrain.features.feature import DEEPEST
from sim.terrain.features.layer import FeatureLayer, Maker
from sim.terrain.tiles import TileCache

WORLD_EDGE = 2.0**52  # m; further out, float64 cannot tell one corner from the next
FURTHEST = 1e12  # m from the origin, where a coordinate still has tenths of a millimetre
_BATCH = 16_384  # points at a time: the temporaries stay in the processor's cache
_EAST = np.array([0, 1]).reshape(1, 2, 1)
_NORTH = np.array([0, 1]).reshape(2, 1, 1)


class HeightField(ABC):
    """All that brushes, rays and scenery need of a terrain. x is east, y north and z up, in metres."""

    extent: tuple[float, float] | None = None
    """A map's size east and north from (0, 0); None where the ground is endless."""
    height_range: tuple[float, float] | None = None
    """A map's lowest and highest sample."""
    maker: Maker | None = None
    """Of the features that come with the landscape."""
    _layer: FeatureLayer | None = None
    _shaped: TileCache | None = None  # the corners with that layer's features

    def __init__(self) -> None:
        self.edits = Edits()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_layer", "_shaped")}

    @abstractmethod
    def _natural_corners(self, i: Ints, j: Ints) -> Floats:
        """Unedited heights at corners inside the terrain; i and j broadcast."""

    @abstractmethod
    def survey(self, x: Floats, y: Floats, step: float) -> Floats:
        """Unedited heights at points `step` metres apart, free to omit relief finer than that."""

    @property
    def slope_bound(self) -> float:
        """The unedited ground rises by no more than this a metre. Rays use it to leap through empty air."""
        return math.inf

    @property
    def revision(self) -> int:
        """A number that grows with every change to the ground."""
        return self.edits.revision

    @property
    def has_features(self) -> bool:
        return bool(self.maker or self.edits.features)

    @property
    def highest_fill(self) -> float:
        """Metres that features may have raised the ground by."""
        return DEEPEST if self.edits.features else 0.0

    @property
    def layer(self) -> FeatureLayer:
        """The features as they are now."""
        layer, catalogue = self._layer, self.edits.features
        if not layer or layer.catalogue is not catalogue or layer.revision != catalogue.revision:
            layer = self._layer = FeatureLayer(catalogue, self.maker)
            self._shaped = None
        return layer

    def natural(self, x: Floats, y: Floats) -> Floats:
        """Heights with neither features nor sculpting."""
        if self.extent:
            x, y = x.clip(0, self.extent[0]), y.clip(0, self.extent[1])
        return self.survey(x, y, 1.0)

    def with_features(self, x: Floats, y: Floats, heights: Floats, step: float) -> Floats:
        """Surveyed heights, with the features that samples `step` metres apart can show."""
        if not self.has_features:
            return heights
        return self.layer.shaped((x + 1j * y).ravel(), heights.ravel(), self.natural, step).reshape(x.shape)

    def height(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Height of the surface. Outside a map it is that of the nearest edge point."""
        x, y = finite_arrays(x=x, y=y)
        heights = np.empty(x.size)
        for batch, cell, u, v in self._cells(x, y):
            heights[batch] = cell.height(u, v)
        return heights.reshape(x.shape)[()]

    def normal(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Upward unit normal of the triangle under each point, shape (..., 3)."""
        x, y = finite_arrays(x=x, y=y)
        normals = np.ones((x.size, 3))
        for batch, cell, u, v in self._cells(x, y):
            east, north = cell.slopes(u, v)
            normals[batch, 0], normals[batch, 1] = -east, -north
        if self.extent:  # beyond an edge the ground is level in that direction
            for axis, coordinate in enumerate((x.ravel(), y.ravel())):
                normals[(coordinate < 0) | (coordinate > self.extent[axis]), axis] = 0.0
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        return normals.reshape(*x.shape, 3)

    def corners(self, i: Ints, j: Ints, natural: bool = False) -> Floats:
        """Heights at the corners x = i, y = j, which broadcast. `natural` ones leave out the features."""
        i, j = self.nearest_corners(i, j)
        if self.has_features and not natural and self.layer:
            self._shaped = self._shaped or TileCache()
            heights = self._shaped.corners(i, j, self._shaped_corners)
        else:
            heights = self._natural_corners(i, j)
        return heights + self.edits.at(i, j) if self.edits.tiles else heights

    def edited_by(self, i: Ints, j: Ints) -> Floats:
        """How far sculpting has raised the corners x = i, y = j."""
        return self.edits.at(*self.nearest_corners(i, j))

    def nearest_corners(self, i: Ints, j: Ints) -> tuple[Ints, Ints]:
        """Corners beyond a map's edge are moved onto it."""
        if self.extent is None:
            return i, j
        last_i, last_j = (int(-(-side // 1)) for side in self.extent)
        return np.minimum(np.maximum(i, 0), last_i), np.minimum(np.maximum(j, 0), last_j)

    def _shaped_corners(self, x: Floats, y: Floats) -> Floats:
        corners = self.nearest_corners(x.astype(np.int64), y.astype(np.int64))
        return self.with_features(x, y, self._natural_corners(*corners), 1.0)

    def _cells(self, x: Floats, y: Floats) -> Iterator[tuple[slice, Cell, Floats, Floats]]:
        """Batches of the flattened points, with their cells and their offsets from those cells' centres."""
        low = 0.0 if self.extent else -WORLD_EDGE
        high = np.array(self.extent)[:, None] if self.extent else WORLD_EDGE
        x, y = x.ravel(), y.ravel()
        for first in range(0, x.size, _BATCH):
            batch = slice(first, first + _BATCH)
            points = clamp(np.array([x[batch], y[batch]]), low, high)
            floors = np.floor(points)
            south_west, offsets = floors.astype(np.int64), points - floors - 0.5
            z = self.corners(south_west[0] + _EAST, south_west[1] + _NORTH)
            yield batch, Cell.from_corners(z[0, 0], z[0, 1], z[1, 0], z[1, 1]), offsets[0], offsets[1]
