"""The few cells around each vehicle, copied out once so that they can be sampled many times quickly.

Each vehicle has its own coordinates here, with whole numbers on the grid's corners. They are small, so
float32 holds them to a micrometre, and a pose is the same however far from the world's origin it is.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sim.arrays import Floats, Ints
from sim.terrain.cell import Cell
from sim.terrain.field import WORLD_EDGE
from sim.terrain.ground import Terrain


@dataclass(frozen=True, eq=False)
class LocalGround:
    """A square of cells for each vehicle. Vehicles run along the last axis of every array."""

    origin: Floats  # (3, vehicles): the world's point at each patch's (0, 0, 0)
    side: int  # corners
    cells: Floats  # (4, all cells): the fields of `Cell`
    first_cell: Ints  # (vehicles,)
    limits: Floats  # (2, 1, vehicles): the greatest x and y; beyond them the ground is level

    @staticmethod
    def around(terrain: Terrain, x: Floats, y: Floats, reach: float) -> "LocalGround":
        """Patches that cover at least `reach` metres each way from the points x, y."""
        half = math.ceil(reach + 0.5)
        side = 2 * half + 1
        corner = np.rint([x, y]) - half
        i, j = corner.clip(-WORLD_EDGE, WORLD_EDGE).astype(np.int64)[:, None] + np.arange(side)[:, None]
        heights = terrain.corners(i, j[:, None])
        level = heights[half, half]
        flat = np.ascontiguousarray((heights - level).astype(np.float32).transpose(2, 0, 1)).ravel()

        # One pass over all the patches end to end. The cells that straddle two rows are never read.
        cells = np.array(Cell.from_corners(flat[: -side - 1], flat[1:-side], flat[side:-1], flat[side + 1 :]))

        edges = np.array(terrain.extent or (np.inf, np.inf))[:, None] - corner
        limits = np.clip(edges, 0.0, side - 1.0).astype(np.float32)[:, None]
        return LocalGround(np.vstack([corner, level]), side, cells, np.arange(len(x)) * side * side, limits)

    def __getitem__(self, chosen: Ints | slice) -> "LocalGround":
        return LocalGround(
            self.origin[:, chosen], self.side, self.cells, self.first_cell[chosen], self.limits[..., chosen]
        )

    @cached_property
    def _ends_early(self) -> bool:
        """Whether a map's edge crosses any patch."""
        return bool(np.count_nonzero(self.limits < self.side - 1))

    def height(self, points: Floats) -> Floats:
        """Heights under points of shape (2 or 3, points, vehicles)."""
        cell, (u, v) = self._locate(points)
        return cell.height(u, v)

    def slopes(self, points: Floats) -> tuple[Floats, Floats]:
        """Rise per metre east and north under the points."""
        cell, (u, v) = self._locate(points)
        return cell.slopes(u, v)

    def _locate(self, points: Floats) -> tuple[Cell, Floats]:
        """Each point's cell, and its offsets from that cell's centre."""
        offsets = points[:2].clip(0.0, self.side - 1.0001)
        if self._ends_early:
            np.minimum(offsets, self.limits, out=offsets)
        corner = np.floor(offsets)
        offsets -= corner
        offsets -= 0.5
        number = (corner[1] * self.side + corner[0]).astype(np.intp)
        number += self.first_cell
        return Cell(*self.cells.take(number, axis=1, mode="clip")), offsets
