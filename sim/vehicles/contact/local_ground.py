"""The few cells around each vehicle, copied out once so that they can be sampled many times quickly.

Each vehicle has its own coordinates here, with whole numbers on the grid's corners. They are small, so
float32 holds them to a micrometre, and a pose is the same however far from the world's origin it is.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sim.arrays import Floats, Ints, clamp, constant
from sim.terrain.cell import Cell
from sim.terrain.field import WORLD_EDGE
from sim.terrain.ground import Terrain

_ZERO, _HALF = constant(0, np.float32), constant(0.5, np.float32)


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
        origin = np.empty((3, len(x)))
        corner = origin[:2] = np.rint([x, y]) - half
        i, j = clamp(corner, -WORLD_EDGE, WORLD_EDGE).astype(np.int64)[:, None] + np.arange(side)[:, None]
        heights = terrain.corners(i, j[:, None])
        level = origin[2] = heights[half, half]
        flat = np.ascontiguousarray((heights - level).astype(np.float32).transpose(2, 0, 1)).ravel()

        # One pass over all the patches end to end. The cells that straddle two rows are never read.
        cells = np.array(Cell.from_corners(flat[: -side - 1], flat[1:-side], flat[side:-1], flat[side + 1 :]))

        edges = np.array(terrain.extent or (np.inf, np.inf))[:, None] - corner
        limits = clamp(edges, 0.0, side - 1.0).astype(np.float32)[:, None]
        return LocalGround(origin, side, cells, np.arange(len(x)) * side**2, limits)

    def __getitem__(self, chosen: Ints | slice) -> "LocalGround":
        return LocalGround(
            self.origin[:, chosen], self.side, self.cells, self.first_cell[chosen], self.limits[..., chosen]
        )

    @cached_property
    def _ends_early(self) -> bool:
        """Whether a map's edge crosses any patch."""
        return bool(np.count_nonzero(self.limits < self.side - 1))

    @cached_property
    def _row_and_edge(self) -> tuple[Floats, Floats]:
        """The cells in a row, and the furthest offset that is still in the last whole one."""
        return constant(self.side, np.float32), constant(self.side - 1.0001, np.float32)

    def height(self, points: Floats) -> Floats:
        """Heights under points of shape (2 or 3, points, vehicles)."""
        cell, u, v = self._locate(points)
        return cell.height(u, v)

    def slopes(self, points: Floats) -> tuple[Floats, Floats]:
        """Rise per metre east and north under the points."""
        cell, u, v = self._locate(points)
        return cell.slopes(u, v)

    def _locate(self, points: Floats) -> tuple[Cell, Floats, Floats]:
        """Each point's cell, and its offsets from that cell's centre."""
        row, edge = self._row_and_edge
        offsets = points[:2].clip(_ZERO, edge)
        if self._ends_early:
            np.minimum(offsets, self.limits, out=offsets)
        corner = np.floor(offsets)
        offsets -= corner
        offsets -= _HALF
        # The largest vehicle's patch has far fewer cells than 16 bits can count.
        number = (corner[1] * row + corner[0]).astype(np.uint16) + self.first_cell
        cells = self.cells.take(number, axis=1, mode="wrap")  # none is out of range, and this mode is fastest
        return Cell(cells[0], cells[1], cells[2], cells[3]), offsets[0], offsets[1]
