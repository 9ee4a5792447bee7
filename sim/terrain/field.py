"""The bare surface: heights over a 1 m grid of corners, with sculpted edits on top."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats, Ints, finite_arrays
from sim.terrain.cell import Cell
from sim.terrain.edits import Edits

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

    def __init__(self) -> None:
        self.edits = Edits()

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

    def corners(self, i: Ints, j: Ints) -> Floats:
        """Heights at the grid corners x = i, y = j, edits included; the integer arrays broadcast."""
        i, j = self.nearest_corners(i, j)
        heights = self._natural_corners(i, j)
        return heights + self.edits.at(i, j) if self.edits else heights

    def edited_by(self, i: Ints, j: Ints) -> Floats:
        """How far sculpting has raised the corners x = i, y = j."""
        return self.edits.at(*self.nearest_corners(i, j))

    def nearest_corners(self, i: Ints, j: Ints) -> tuple[Ints, Ints]:
        """Corners beyond a map's edge are moved onto it."""
        if self.extent is None:
            return i, j
        last_i, last_j = (int(-(-side // 1)) for side in self.extent)
        return np.minimum(np.maximum(i, 0), last_i), np.minimum(np.maximum(j, 0), last_j)

    def _cells(self, x: Floats, y: Floats) -> Iterator[tuple[slice, Cell, Floats, Floats]]:
        """Batches of the flattened points, with their cells and their offsets from those cells' centres."""
        low = 0.0 if self.extent else -WORLD_EDGE
        east_edge, north_edge = self.extent or (WORLD_EDGE, WORLD_EDGE)
        x, y = x.ravel(), y.ravel()
        for first in range(0, x.size, _BATCH):
            batch = slice(first, first + _BATCH)
            east = np.minimum(np.maximum(x[batch], low), east_edge)
            north = np.minimum(np.maximum(y[batch], low), north_edge)
            i, j = np.floor(east), np.floor(north)
            (sw, se), (nw, ne) = self.corners(i.astype(np.int64) + _EAST, j.astype(np.int64) + _NORTH)
            yield batch, Cell.from_corners(sw, se, nw, ne), east - i - 0.5, north - j - 0.5
