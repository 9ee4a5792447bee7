"""Nested levels of detail: square windows of ground around the vehicle, each with cells twice the last.

Level 0 has the 1 m cells. Every vertex holds its own values and those of the next coarser level at
the same spot. The shader blends from one to the other towards a level's edge, so levels meet without
a crack and change without a pop.
"""

import math
import time
from collections.abc import Iterator

import numpy as np

from sim.arrays import Bools, Floats
from sim.render.daylight import Daylight
from sim.render.ground import grids, relief
from sim.render.ground.relief import DRYNESS, FIELDS, HALO, HEIGHT, SUNLIGHT
from sim.render.quality import QUALITIES, Quality
from sim.terrain import backdrop
from sim.terrain.edits import EVERYWHERE, Box
from sim.terrain.ground import Terrain
from sim.terrain.watch import GroundWatch

STRIP = 4  # cells by which a window moves
BLOCK = 2  # cells a side of the squares that are culled as one
STREAMING_BUDGET = 0.001  # s a frame, after which no further window moves unless it must
FURTHEST_VIEW = 48_000.0  # m
MOST_LEVELS = math.ceil(math.log2(FURTHEST_VIEW / min(each.far_reach for each in QUALITIES.values()))) + 1
# For a cell's corners: south-west, south-east, north-west and north-east.
_EAST, _NORTH, _TWIST = np.array([[0, 1, 0, 1], [0, 0, 1, 1], [-1, 1, 1, -1]])[..., None]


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
        self.blocks = np.zeros((5, self.cells // BLOCK, self.cells // BLOCK), np.float32)
        """Each block's LOWEST and HIGHEST point; BAREST, the largest of its margins; ROCKIEST, that of rock
        or snow; and TWIST, the furthest that a cell's centre point lies from its diagonal."""
        self.floors = np.zeros((self.cells, self.cells), np.float32)
        """The lowest point of each cell."""
        self.detail = None if quality.rich else np.zeros((2, self.cells + 1, self.cells + 1), np.float32)
        """How much the height and the brightness would change at each vertex if it were left out."""
        self.depths = (
            np.zeros((self.cells + 1, self.cells + 1, 2), np.float32) if terrain.has_features else None
        )
        """Of lakes and streams: [row, column, own or coarser]"""
        self.deepest = np.zeros(self.blocks.shape[1:], np.float32)
        """The greatest of those in each block."""
        self._own_depths = np.zeros((self.cells + 1,) * 2, np.float32)
        self.fresh_rows: slice | None = None  # shaded since they were last uploaded
        self._terrain, self._daylight, self._coarser = terrain, daylight, coarser
        self._natural = np.zeros((self.cells + 1 + 2 * HALO,) * 2, np.float32)
        self._shadows = np.zeros((2, self.cells + 1, self.cells + 1), np.float32)
        self._own = np.zeros((FIELDS, self.cells + 1, self.cells + 1), np.float32)
        self._uncovered = np.ones((self.cells + 1,) * 2, bool)  # corners whose cover is still to be found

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
        self._natural = grids.moved(self._natural, east_by, north_by, np.nan)
        self._own, self._uncovered = (
            grids.moved(self._own, east_by, north_by, 0),
            grids.moved(self._uncovered, east_by, north_by, True),
        )
        if self.depths is not None:
            self._own_depths = grids.moved(self._own_depths, east_by, north_by, 0)
        self._survey(np.isnan(self._natural))
        return True

    def take_edit(self, box: Box, of_features: bool) -> tuple[int, int]:
        """Note an edit in this box. Returns the rows whose fields it may change."""
        margin, (west, south, east, north) = 2 * HALO + 2, (side // self.step for side in box)
        first, last = max(south - self.south - margin, 0), max(north - self.south + margin, 0)
        part = np.s_[first:last, max(west - self.west - margin, 0) : max(east - self.west + margin, 0)]
        self._uncovered[part] = True
        if of_features:
            changed = np.zeros(self._natural.shape, bool)
            changed[part] = True
            self._survey(changed)
        if self._daylight.bearing[1] and first < min(last, self.cells):  # shadows run across the rows
            return 0, self.cells
        return first, last

    def shade(self, first: int, last: int) -> None:
        """Bring rows up to date with the heights, the edits and the coarser level."""
        first, last = max(first // BLOCK * BLOCK, 0), min(-(-last // BLOCK) * BLOCK, self.cells)
        if first >= last:
            return
        rows = slice(first, last + 1)
        heights: Floats = self._natural[first : last + 1 + 2 * HALO]
        if self._terrain.edits.tiles:
            i = (np.arange(-HALO, self.cells + 1 + HALO) + self.west) * self.step
            j = (np.arange(first - HALO, last + 1 + HALO)[:, None] + self.south) * self.step
            heights = heights + self._terrain.edited_by(i, j)

        own = coarse = self._own[:, rows]
        inherited = None
        if coarser := self._coarser:
            top, left = (self.south + first) // 2 - coarser.south, self.west // 2 - coarser.west
            under = np.s_[:, top : top + (last - first) // 2 + 1, left : left + self.cells // 2 + 1]
            coarse = grids.doubled(coarser._own[under])
            edge = relief.from_the_sun(coarser._shadows[under], self._daylight)[..., 0].repeat(2, axis=1)
            inherited = (edge[:, :-1] + edge[:, 1:]) / 2
        shadows = relief.shadow_heights(heights[HALO:-HALO, HALO:-HALO], self.step, self._daylight, inherited)
        self._shadows[:, rows], own[:DRYNESS] = shadows, relief.relief_fields(heights, shadows, self.step)
        if (new := self._uncovered[rows]).any():
            x, y = self._places(new, 0, first)
            own[DRYNESS:, new] = relief.cover_fields(self._terrain.land, x, y, own[:DRYNESS, new], self.step)
            if self.depths is not None:
                self._own_depths[rows][new] = relief.inland_depths(
                    self._terrain, x, y, own[HEIGHT, new], self.step
                )
            new[:] = False

        self.vertices[rows, :, 0], self.vertices[rows, :, 1] = (
            own.transpose(1, 2, 0),
            coarse.transpose(1, 2, 0),
        )
        self.floors[first:last], self.blocks[:, first // BLOCK : last // BLOCK] = grids.bounds(
            own, coarse, self.step
        )
        if self.depths is not None:
            depths = [self._own_depths[rows]] * 2
            depths[1] = grids.doubled(coarser._own_depths[None][under])[0] if coarser else depths[0]
            self.depths[rows], blocks = np.stack(depths, axis=-1), slice(first // BLOCK, last // BLOCK)
            self.deepest[blocks] = grids.most_in_blocks(np.maximum(*depths))
            self.blocks[grids.HIGHEST, blocks] += np.maximum(self.deepest[blocks], 0)
        if self.detail is not None:
            self.detail[:, rows] = grids.detail(own)
        waiting = self.fresh_rows or rows
        self.fresh_rows = slice(min(first, waiting.start), max(last + 1, waiting.stop))

    def _survey(self, chosen: Bools) -> None:
        self._natural[chosen] = relief.natural_heights(
            self._terrain, *self._places(chosen, -HALO, -HALO), self.step
        )

    def _places(self, chosen: Bools, first_column: int, first_row: int) -> tuple[Floats, Floats]:
        """x and y of the chosen corners of a grid that starts at this corner of the window."""
        rows, columns = np.nonzero(chosen)
        west, south, step = self.west + first_column, self.south + first_row, float(self.step)
        return (columns + west) * step, (rows + south) * step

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


class Clipmap:
    """All the levels of one terrain, finest first, kept around a moving point."""

    def __init__(self, terrain: Terrain, quality: Quality, daylight: Daylight) -> None:
        self.terrain, self.daylight, self._blending = terrain, daylight, quality.blending
        self._watch, self._features = GroundWatch(terrain), terrain.edits.features.revision
        wanted = quality.view_distance, *(terrain.extent or ()), backdrop.REACH * bool(terrain.backdrop)
        distance = min(max(wanted), FURTHEST_VIEW)
        self.levels: list[Level] = []
        for power in range(math.ceil(math.log2(distance / quality.far_reach)), -1, -1):
            self.levels.insert(
                0, Level(terrain, 2**power, quality, daylight, self.levels[0] if self.levels else None)
            )

    def shows(self, terrain: Terrain) -> bool:
        """Whether it was made for this ground, with its present scenery and water."""
        return self._watch.stale(terrain) != EVERYWHERE

    @property
    def view_distance(self) -> float:
        return self.levels[-1].reach * self.levels[-1].step

    def follow(self, x: float, y: float) -> bool:
        """Stream in new ground and edits, if there are any. A window has half a strip of slack."""
        deadline = time.perf_counter() + STREAMING_BUDGET
        edited, changed = self._watch.catch_up(self.terrain), False
        known, self._features = self._features, self.terrain.edits.features.revision
        for level in reversed(self.levels):
            may_move = not level.covers(x, y) or time.perf_counter() < deadline
            moved = may_move and level.centre_on(x, y)
            rows = level.take_edit(edited, known != self._features) if edited else (0, 0)
            if moved or edited:
                level.shade(*((0, level.cells) if moved else rows))
                changed = True
        return changed

    def drawn_fields(self, origin: Floats, x: Floats, y: Floats) -> Floats:
        """Rows of the fields on the triangles that are seen from `origin`; 0 beyond the view."""
        fields = np.zeros((len(x), FIELDS))
        distance = np.maximum(abs(x - origin[0]), abs(y - origin[1]))
        for level, here in self._levels_at(distance):
            (i, u), (j, v) = np.divmod(x[here] / level.step, 1), np.divmod(y[here] / level.step, 1)
            i, j = i + _EAST, j + _NORTH
            corners = level.vertices[(j - level.south).astype(np.intp), (i - level.west).astype(np.intp)]
            out = np.maximum(abs(i - origin[0] / level.step), abs(j - origin[1] / level.step))
            coarse = np.interp(out, self._blending[:2] if level.step == 1 else self._blending[2:], (0, 1))
            low, high = np.minimum(u, v), np.maximum(u, v)
            weights = np.array([1 - high, u - low, v - low, low])  # of two triangles, cut from south-west
            if level.step == 1:  # the centre point lifts that diagonal's middle to the corners' mean
                weights += np.minimum(low, 1 - high) / 2 * _TWIST
            fields[here] = np.einsum("lcn,cnlf->nf", [weights * (1 - coarse), weights * coarse], corners)
        return fields

    def sunlight_at(self, origin: Floats, x: Floats, y: Floats) -> Floats:
        """How much of the sun the hills let through to some points, from 0 to 1."""
        sunlight, distance = np.ones(len(x)), np.maximum(abs(x - origin[0]), abs(y - origin[1]))
        for level, here in self._levels_at(distance):
            if np.count_nonzero(here) > 8:
                sunlight[here] = level.sample(x[here], y[here])[:, 0, SUNLIGHT]
            else:  # a race's few are quicker one by one
                sunlight[here] = list(map(level.sunlight_at, x[here].tolist(), y[here].tolist()))
        return sunlight

    def _levels_at(self, distance: Floats) -> Iterator[tuple[Level, Bools]]:
        """Each level that is drawn at some of these distances from the middle, and at which."""
        numbers = np.searchsorted([level.reach * level.step for level in self.levels], distance)
        for number in np.flatnonzero(np.bincount(numbers)[: len(self.levels)]):
            yield self.levels[number], numbers == number
