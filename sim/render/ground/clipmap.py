"""Nested levels of detail: square windows of ground around the vehicle, each with cells twice the last.

Level 0 has the 1 m cells. Every vertex holds its own values and those of the next coarser level at
the same spot. The shader blends from one to the other towards a level's edge, so levels meet without
a crack and change without a pop.
"""

import math
import time

import numpy as np

from sim.arrays import Bools, Floats
from sim.render.daylight import Daylight
from sim.render.ground.relief import (
    FIELDS,
    HALO,
    HEIGHT,
    SUNLIGHT,
    from_the_sun,
    natural_heights,
    shade,
    shadow_ceilings,
)
from sim.render.quality import QUALITIES, Quality
from sim.terrain.edits import Box
from sim.terrain.ground import Terrain

STRIP = 4  # cells by which a window moves
BLOCK = 2  # cells a side of the squares that are culled as one
STREAMING_BUDGET = 0.001  # s a frame, after which no further window moves unless it must
FURTHEST_VIEW = 48_000.0  # m
MOST_LEVELS = math.ceil(math.log2(FURTHEST_VIEW / min(each.far_reach for each in QUALITIES.values()))) + 1


class Level:
    def __init__(
        self, terrain: Terrain, step: int, quality: Quality, daylight: Daylight, coarser: "Level | None"
    ) -> None:
        self.step = step  # m a cell
        self.reach = quality.reach if step == 1 else quality.far_reach  # cells drawn each way
        self.cells = 2 * (quality.reach + STRIP)  # a side of the window
        self.west = self.south = 2**62  # the window's first corner, in cells; nowhere yet
        self.vertices = np.zeros((self.cells + 1, self.cells + 1, 2, FIELDS), np.float32)
        """[row, column, own or coarser, field]"""
        self.row_heights = np.zeros((2, self.cells // BLOCK))
        """The lowest and highest point of each row of blocks."""
        self.fresh_rows: slice | None = None  # shaded since they were last uploaded
        self._terrain, self._daylight, self._coarser = terrain, daylight, coarser
        self._natural = np.zeros((self.cells + 1 + 2 * HALO,) * 2, np.float32)
        self._ceilings = np.zeros((2, self.cells + 1, self.cells + 1), np.float32)

    def drawn(self, x: float, y: float) -> Box:
        """The cells to draw with the vehicle at x, y: all within its reach, in whole strips."""
        west, south = (math.floor(each / self.step / STRIP) * STRIP - self.reach for each in (x, y))
        return west, south, west + 2 * self.reach + STRIP, south + 2 * self.reach + STRIP

    def covers(self, x: float, y: float) -> bool:
        """Whether the window is within half a strip of where it would be centred."""
        west, south = (math.floor(each / self.step / STRIP) * STRIP - self.cells // 2 for each in (x, y))
        return 0 <= self.west - west <= STRIP and 0 <= self.south - south <= STRIP

    def centre_on(self, x: float, y: float) -> bool:
        """Move the window, surveying only the ground that is new to it. False if it was there already."""
        west, south = (round(each / self.step / STRIP) * STRIP - self.cells // 2 for each in (x, y))
        east_by, north_by = west - self.west, south - self.south
        if not (east_by or north_by):
            return False
        self.west, self.south = west, south
        side = len(self._natural)
        new = np.ones((side, side), bool)
        if max(abs(east_by), abs(north_by)) < side:
            self._natural = np.roll(self._natural, (-north_by, -east_by), axis=(0, 1))
            new[max(-north_by, 0) : side - max(north_by, 0), max(-east_by, 0) : side - max(east_by, 0)] = (
                False
            )
        rows, columns = np.nonzero(new)
        metres_east, metres_north = (columns + (west - HALO)) * self.step, (rows + (south - HALO)) * self.step
        self._natural[new] = natural_heights(self._terrain, metres_east * 1.0, metres_north * 1.0, self.step)
        return True

    def rows_touched_by(self, box: Box) -> tuple[int, int]:
        """The rows whose heights, slopes, shadows or coarser values an edit in this box may change."""
        margin = 2 * HALO + 2
        first, last = box[1] // self.step - self.south - margin, box[3] // self.step - self.south + margin
        across_the_rows = self._daylight.bearing[1] != 0  # shadows then reach any row
        return (0, self.cells) if across_the_rows else (first, last)

    def shade(self, first: int, last: int) -> None:
        """Bring rows up to date with the heights, the edits and the coarser level."""
        first, last = max(first // BLOCK * BLOCK, 0), min(-(-last // BLOCK) * BLOCK, self.cells)
        if first >= last:
            return
        rows = slice(first, last + 1)
        x = (np.arange(-HALO, self.cells + 1 + HALO) + self.west) * self.step
        y = (np.arange(first - HALO, last + 1 + HALO)[:, None] + self.south) * self.step
        heights: Floats = self._natural[first : last + 1 + 2 * HALO]
        if self._terrain.edits:
            heights = heights + self._terrain.edited_by(x, y)

        inherited, coarse = None, None
        if coarser := self._coarser:
            top, left = (self.south + first) // 2 - coarser.south, self.west // 2 - coarser.west
            under = slice(top, top + (last - first) // 2 + 1)
            beside = slice(left, left + self.cells // 2 + 1)
            coarse = _doubled(coarser.vertices[under, beside, 0])
            edge = from_the_sun(coarser._ceilings[:, under, beside], self._daylight)[..., 0].repeat(2, axis=1)
            inherited = (edge[:, :-1] + edge[:, 1:]) / 2
        self._ceilings[:, rows] = shadow_ceilings(
            heights[HALO:-HALO, HALO:-HALO], self.step, self._daylight, inherited
        )
        own = shade(heights, self._ceilings[:, rows], x[HALO:-HALO], y[HALO:-HALO], self.step)
        self.vertices[rows, :, 0] = own
        self.vertices[rows, :, 1] = own if coarse is None else coarse

        either = np.hstack([own[..., HEIGHT], self.vertices[rows, :, 1, HEIGHT]])
        for bounds, pick in zip(self.row_heights, (np.minimum, np.maximum), strict=True):
            each_row = pick.reduce(either, axis=1)
            within = pick.reduce(each_row[:-1].reshape(-1, BLOCK), axis=1)
            bounds[first // BLOCK : last // BLOCK] = pick(within, each_row[BLOCK::BLOCK])
        waiting = self.fresh_rows or rows
        self.fresh_rows = slice(min(first, waiting.start), max(last + 1, waiting.stop))

    def sunlight_at(self, x: float, y: float) -> float:
        (i, u), (j, v) = divmod(x / self.step - self.west, 1), divmod(y / self.step - self.south, 1)
        (sw, se), (nw, ne) = self.vertices[int(j) : int(j) + 2, int(i) : int(i) + 2, 0, SUNLIGHT].tolist()
        return float((sw + (se - sw) * u) * (1 - v) + (nw + (ne - nw) * u) * v)

    def holds(self, x: Floats, y: Floats) -> Bools:
        u, v = x / self.step - self.west, y / self.step - self.south
        return (np.minimum(u, v) >= 0) & (np.maximum(u, v) <= self.cells)

    def sample(self, x: Floats, y: Floats) -> Floats:
        """Own and coarser fields at world points in the window, shape (n, 2, FIELDS)."""
        u, v = x / self.step - self.west, y / self.step - self.south
        i, j = (np.minimum(each.astype(np.int64), self.cells - 1) for each in (u, v))
        across, up = (u - i).astype(np.float32)[:, None], (v - j).astype(np.float32)[:, None]
        side = self.cells + 1
        flat, corner = self.vertices.reshape(side * side, -1), j * side + i
        sw, se, nw, ne = (flat.take(corner + offset, axis=0) for offset in (0, 1, side, side + 1))
        south, north = sw + (se - sw) * across, nw + (ne - nw) * across
        return (south + (north - south) * up).reshape(-1, 2, FIELDS)


def _doubled(coarse: Floats) -> Floats:
    """The coarser mesh at twice the resolution. Its cells are cut from south-west to north-east."""
    rows, columns = coarse.shape[:2]
    coarse = np.ascontiguousarray(coarse)
    fine = np.empty((2 * rows - 1, 2 * columns - 1, FIELDS), np.float32)
    fine[::2, ::2] = coarse
    fine[::2, 1::2] = (coarse[:, :-1] + coarse[:, 1:]) / 2
    fine[1::2, ::2] = (coarse[:-1] + coarse[1:]) / 2
    fine[1::2, 1::2] = (coarse[:-1, :-1] + coarse[1:, 1:]) / 2
    return fine


class Clipmap:
    """All the levels of one terrain, finest first, kept around a moving point."""

    def __init__(self, terrain: Terrain, quality: Quality, daylight: Daylight) -> None:
        self.terrain, self.daylight = terrain, daylight
        self.version = 0  # grows whenever any vertex changes
        self._revision = terrain.edits.revision
        distance = min(max(quality.view_distance, *(terrain.extent or (0.0, 0.0))), FURTHEST_VIEW)
        self.levels: list[Level] = []
        for power in range(math.ceil(math.log2(distance / quality.far_reach)), -1, -1):
            self.levels.insert(
                0, Level(terrain, 2**power, quality, daylight, self.levels[0] if self.levels else None)
            )

    @property
    def view_distance(self) -> float:
        return self.levels[-1].reach * self.levels[-1].step

    def follow(self, x: float, y: float) -> None:
        """Stream in new ground and edits. A window has half a strip of slack before it must move."""
        deadline = time.perf_counter() + STREAMING_BUDGET
        edited = self.terrain.edits.changed_since(self._revision)
        self._revision = self.terrain.edits.revision
        for level in reversed(self.levels):
            may_move = not level.covers(x, y) or time.perf_counter() < deadline
            if may_move and level.centre_on(x, y):
                level.shade(0, level.cells)
            elif edited:
                level.shade(*level.rows_touched_by(edited))
            else:
                continue
            self.version += 1
