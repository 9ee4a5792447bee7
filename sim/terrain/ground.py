"""What every terrain shares: one surface over a 1 m grid of corners, with sculpted edits on top."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats, Ints, finite_arrays, finite_number
from sim.errors import InputError
from sim.terrain import brushes
from sim.terrain.cell import Cell
from sim.terrain.edits import EDIT_REACH, Edits
from sim.terrain.geometry import Geometric
from sim.terrain.georeference import Georeferenced
from sim.terrain.scenery.scenic import Scenic
from sim.terrain.source import Source

WORLD_EDGE = 2.0**52  # m; further out, float64 cannot tell one corner from the next
_BATCH = 16_384  # points at a time: the temporaries stay in the processor's cache
_EAST = np.array([0, 1]).reshape(1, 2, 1)
_NORTH = np.array([0, 1]).reshape(2, 1, 1)


class Terrain(Geometric, Georeferenced, Scenic, ABC):
    """Ground to stand on. x is east, y north and z up, in metres."""

    name: str
    extent: tuple[float, float] | None = None
    """A map's size east and north from (0, 0); None where the ground is endless."""
    height_range: tuple[float, float] | None = None
    """A map's lowest and highest sample."""
    source = Source()
    """The files that it was read from, if any."""

    def __init__(self) -> None:
        self.edits = Edits()

    @abstractmethod
    def _natural_corners(self, i: Ints, j: Ints) -> Floats:
        """Unedited heights at corners inside the terrain; i and j broadcast."""

    @abstractmethod
    def survey(self, x: Floats, y: Floats, step: float) -> Floats:
        """Unedited heights at points `step` metres apart, free to omit relief finer than that."""

    @abstractmethod
    def start(self) -> tuple[float, float, float]:
        """A gentle place to set off from: x, y and yaw."""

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
        i, j = self._nearest_corners(i, j)
        heights = self._natural_corners(i, j)
        return heights + self.edits.at(i, j) if self.edits else heights

    def edited_by(self, i: Ints, j: Ints) -> Floats:
        """How far sculpting has raised the corners x = i, y = j."""
        return self.edits.at(*self._nearest_corners(i, j))

    def sculpt(
        self,
        tool: str,
        x: float,
        y: float,
        radius: float = 8.0,
        amount: float = 1.0,
        level: float | None = None,
    ) -> None:
        """Apply a round, soft-edged brush: "raise", "lower", "smooth" or "flatten".

        `amount` is metres at the centre for raise and lower, and a share of the full effect, up to 1,
        for the others. Flatten aims at `level`, by default the height at the centre.
        """
        if tool not in brushes.TOOLS:
            raise InputError(f"unknown tool {tool!r}: choose from {', '.join(brushes.TOOLS)}")
        x = finite_number("x", x, -EDIT_REACH, EDIT_REACH)
        y = finite_number("y", y, -EDIT_REACH, EDIT_REACH)
        radius = finite_number("radius", radius, *brushes.RADIUS_RANGE)
        amount = finite_number("amount", amount, 0.0, brushes.MAX_AMOUNT)
        level = float(self.height(x, y)) if level is None else finite_number("level", level, -1e6, 1e6)

        i, j = self._nearest_corners(
            np.arange(np.ceil(x - radius), np.floor(x + radius) + 1, dtype=np.int64),
            np.arange(np.ceil(y - radius), np.floor(y + radius) + 1, dtype=np.int64),
        )
        i, j = np.unique(i), np.unique(j)[:, None]
        weight = brushes.falloff(np.hypot(i - x, j - y) / radius)
        change = brushes.change(tool, weight, amount, level, lambda: self.corners(i, j))
        if change.any():
            self.edits.add(int(i[0]), int(j[0, 0]), change)

    @contextmanager
    def stroke(self) -> Iterator[None]:
        """Make all the `sculpt` calls inside a `with` block one step of undo."""
        self.edits.begin_stroke()
        try:
            yield
        finally:
            self.edits.end_stroke()

    def undo(self) -> bool:
        """Take back the last stroke, exactly. False if there is none."""
        return self.edits.undo()

    def redo(self) -> bool:
        """Repeat the last stroke undone. False if there is none."""
        return self.edits.redo()

    def _nearest_corners(self, i: Ints, j: Ints) -> tuple[Ints, Ints]:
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
