"""The ground pass: uploads the levels, and draws the blocks that are in view.

All the vertices lie in one buffer, in slots of equal length: the 1 m cells' centre points, and then the
corners of each level. So all the far levels take one draw call.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats, Ints
from sim.render.camera.view import View
from sim.render.gpu.gl import Mesh, Program
from sim.render.ground.clipmap import BLOCK, MOST_LEVELS, STRIP, Clipmap, Level
from sim.render.ground.culling import spans_in_shadow, spans_in_view
from sim.render.ground.palettes import Palette
from sim.render.ground.relief import FIELDS
from sim.render.quality import Quality
from sim.terrain.edits import Box

_STRIDE = 2 * FIELDS  # floats a vertex


class GroundPass:
    def __init__(self, quality: Quality) -> None:
        self._cells = cells = 2 * (quality.reach + STRIP)
        self._slot = (cells + 1) ** 2  # vertices
        self._mesh = Mesh((4, 4, 4))
        self._folded_at: dict[int, Box] = {}  # the border that each level's triangles are made for
        self._room = 0  # levels that the buffers can hold
        self._rich = quality.rich
        shader = ("ground", "RICH") if quality.rich else ("ground_lean",)
        self._program = cache(lambda *flags: Program(*shader, *flags, MOST_LEVELS=MOST_LEVELS))

    def upload(self, clipmap: Clipmap) -> None:
        """Send the rows that have changed, and no others."""
        if len(clipmap.levels) > self._room:
            self._make_room(len(clipmap.levels))
        for slot, level in enumerate(clipmap.levels, 1):
            if rows := level.fresh_rows:
                fresh, first = level.vertices[rows], rows.start * (self._cells + 1)
                self._mesh.vertices.patch((slot * self._slot + first) * _STRIDE * 4, fresh)
                if level.step == 1:  # each centre is filed under its cell's south-west corner
                    edges, centres = fresh[:-1] + fresh[1:], np.zeros_like(fresh[1:])
                    centres[:, :-1] = (edges[:, :-1] + edges[:, 1:]) / 4
                    self._mesh.vertices.patch(first * _STRIDE * 4, centres)
                level.fresh_rows = None

    def cull(self, clipmap: Clipmap, view: View, shadow_planes: Floats) -> None:
        """Choose this frame's blocks: those in view that no finer level draws."""
        x, y, _ = view.origin.tolist()
        # For each row of blocks, the span to draw and a span within it to leave out.
        spans = spans_in_view(clipmap.levels, view)
        limits, gaps = np.zeros_like(spans), np.zeros_like(spans)
        windows, finer = [], None
        for number, level in enumerate(clipmap.levels):
            box = level.drawn(x, y)
            border = _in_window(level, box)
            self._fold_border(number, border)
            _mark(limits[:, number], border)
            if finer:
                _mark(gaps[:, number], _in_window(level, [side // 2 for side in finer]))
            # Whole metres, so that a vertex shared by two levels gets the same position in both.
            corner = level.west * level.step - int(x // 1), level.south * level.step - int(y // 1)
            windows.append((*corner, level.step, self._cells))
            finer = box
        self._windows = np.array(windows, np.float32)
        gaps[:, 0] = spans_in_shadow(clipmap.levels[0], view.origin, shadow_planes)

        first, end = np.minimum(np.maximum(spans, limits[0]), limits[1])
        gap = np.minimum(np.maximum(gaps, first), end)
        west, gap_west, gap_east, east = self._row_starts[: len(first)] + np.array([first, *gap, end])
        starts, ends = np.array([west, gap_east]), np.array([gap_west, east])
        self._parts = {
            "far": _runs(starts[:, 1:], ends[:, 1:], 6),
            "near": _runs(starts[:, 0], ends[:, 0], 12),
            "shadowed": _runs(gap_west[0], gap_east[0], 12),
        }

    def draw(self, part: str, palette: Palette, wireframe: bool) -> None:
        """The "far" levels, or the 1 m cells: "shadowed" within the vehicle's shadow, else "near"."""
        near = part != "far"
        flags = {"SHADOWED": part == "shadowed", "WIREFRAME": near and wireframe}
        if not self._rich:
            flags |= {"CRAGGY": palette.craggy, "NEAR": near, "SAND": near and palette.sand > 0}
        self._program(*(flag for flag, wanted in flags.items() if wanted)).use(windows=self._windows)
        self._mesh.draw_runs(*self._parts[part])

    def _make_room(self, levels: int) -> None:
        self._room, self._folded_at = levels, {}
        # In blocks of each level's own size. The first level's take the room of two of the others'.
        rows = self._cells // BLOCK
        self._row_starts = (np.append(0, np.arange(2, levels + 1))[:, None] * rows + np.arange(rows)) * rows
        self._mesh.vertices.fill(np.zeros(((levels + 1) * self._slot, _STRIDE), np.float32))
        self._mesh.indices.fill(np.zeros(self._first_index(levels), np.uint32))

    def _first_index(self, level: int) -> int:
        """A cell has 12 indices in the first level, and 6 in the others."""
        return 6 * (level + 1) * self._cells**2 if level else 0

    def _fold_border(self, level: int, border: Box) -> None:
        if self._folded_at.get(level) != border:
            self._folded_at[level] = border
            triangles = _triangles(self._cells, border, centred=level == 0) + np.uint32(level * self._slot)
            self._mesh.indices.patch(4 * self._first_index(level), triangles)


@cache
def _triangles(cells: int, border: Box, centred: bool) -> NDArray[np.uint32]:
    """Block by block, for a window that is drawn within this border: four a cell, or else two.

    On the border every second corner gives way to its neighbour. That leaves exactly the coarser
    level's edges, and so no pinholes.
    """
    row, (west, south, east, north) = cells + 1, border
    corners = np.arange(row**2, 2 * row**2, dtype=np.uint32).reshape(row, row)
    corners[[south, north], 1::2] += 1
    corners[1::2, [west, east]] += row
    by_block = np.arange(cells**2).reshape(-1, BLOCK, cells // BLOCK, BLOCK).swapaxes(1, 2).ravel()
    centre = (by_block + by_block // cells).astype(np.uint32)
    sw, se, nw, ne = (corners.take(centre + offset) for offset in (0, 1, row, row + 1))
    if centred:
        return np.stack([sw, se, centre, se, ne, centre, ne, nw, centre, nw, sw, centre], axis=1)
    return np.stack([sw, se, ne, sw, ne, nw], axis=1)


def _in_window(level: Level, box: list[int] | tuple[int, ...]) -> Box:
    west, south, east, north = box
    return west - level.west, south - level.south, east - level.west, north - level.south


def _mark(spans: Ints, box: Box) -> None:
    """Set the spans (2, rows) of the rows of blocks that a box covers."""
    west, south, east, north = (side // BLOCK for side in box)
    spans[0, south:north], spans[1, south:north] = west, east


def _runs(starts: Ints, ends: Ints, indices_a_cell: int) -> tuple[Ints, Ints]:
    """The first index and the length of each span that is not empty."""
    kept, scale = ends > starts, indices_a_cell * BLOCK * BLOCK
    return starts[kept] * scale, (ends - starts)[kept] * scale
