"""The clipmap's vertices and triangles in OpenGL's buffers, drawn block by block.

All the vertices lie in one buffer, in slots of equal length: the 1 m cells' centre points, and then the
corners of each level. So all the far levels take one draw call.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Bools, Floats, Ints
from sim.render.gpu.buffers import Buffer, VertexArray
from sim.render.ground.clipmap import BLOCK, Clipmap, Level
from sim.render.ground.relief import FIELDS
from sim.terrain.edits import Box

Runs = tuple[Ints, Ints]
"""The first index and the length of each run of triangles."""

_STRIDE = 2 * FIELDS  # floats a vertex


class GroundMesh:
    def __init__(self, cells: int) -> None:
        self._cells = cells  # a side of each level
        self._slot = (cells + 1) ** 2  # vertices
        self._mesh = VertexArray(
            (4,) * (_STRIDE // 4), (2,), divisor=0
        )  # the second buffer has `Level.depths`
        self._chosen = Buffer()  # triangles that are picked anew for each frame
        self._folded_at: dict[int, Box] = {}  # the border that each level's triangles are made for
        self._room = 0  # levels that the buffers can hold
        self._boxes: list[Box] = []
        self._middle: tuple[int, int] | None = None  # from which `windows` are measured

    def follow(self, clipmap: Clipmap, origin: Floats) -> None:
        """Send the rows that have changed, and choose each level's part of the ground around the origin."""
        levels, (x, y, _) = clipmap.levels, origin.tolist()
        if len(levels) > self._room:
            self._make_room(len(levels))
        east, north = int(x // 1), int(y // 1)
        if (east, north) == self._middle and not any(level.fresh_rows for level in levels):
            return
        boxes = [level.drawn(x, y) for level in levels]
        if any(level.fresh_rows for level in levels) or boxes != self._boxes:
            self._boxes = boxes
            for slot, level in enumerate(levels, 1):
                self._upload(slot, level)
            self._share_out(levels)
        # Whole metres, so that a vertex shared by two levels gets the same position in both.
        self._middle = east, north
        self.windows = np.array(
            [
                (each.west * each.step - east, each.south * each.step - north, each.step, self._cells)
                for each in levels
            ],
            np.float32,
        )
        """The shaders' uniform of that name."""

    def near_runs(self, blocks: Bools, flat: bool = False) -> Runs:
        """For a mask over the first level's blocks. If they are `flat`, a cell has two triangles."""
        return _runs(blocks, 6, self._first_index(0)) if flat else _runs(blocks, 12, 0)

    def far_runs(self, blocks: Bools) -> Runs:
        """For a mask over the blocks of all the other levels."""
        return _runs(blocks, 6, self._first_index(1))

    def choose(self, triangles: NDArray[np.uint32]) -> None:
        self._chosen.fill(triangles)

    def draw(self, triangles: Runs | range) -> None:
        """Runs of the whole mesh, or a range of the chosen triangles."""
        if isinstance(triangles, range):
            self._mesh.draw_span(triangles, self._chosen)
            return
        for level, border in enumerate(self.borders):
            self._fold_border(level, border)
        self._mesh.draw_runs(*triangles)

    def _upload(self, slot: int, level: Level) -> None:
        if rows := level.fresh_rows:
            fresh, first = level.vertices[rows], rows.start * (self._cells + 1)
            self._mesh.vertices.patch((slot * self._slot + first) * _STRIDE * 4, fresh)
            if level.depths is not None:
                self._mesh.instances.patch((slot * self._slot + first) * 8, level.depths[rows])
            if level.step == 1:  # each centre is filed under its cell's south-west corner
                edges, centres = fresh[:-1] + fresh[1:], np.zeros_like(fresh[1:])
                centres[:, :-1] = (edges[:, :-1] + edges[:, 1:]) / 4
                self._mesh.vertices.patch(first * _STRIDE * 4, centres)
            level.fresh_rows = None

    def _share_out(self, levels: list[Level]) -> None:
        self.bounds = np.stack([level.blocks for level in levels], axis=1)
        """`Level.blocks` of all the levels, shape (5, levels, rows, columns)."""
        self.deepest = np.array([level.deepest for level in levels])
        self.floors = np.array([level.floors for level in levels])
        self.owned = np.zeros(self.bounds.shape[1:], bool)
        """The blocks that each level draws: those within its reach, and beyond that of the finer one."""
        self.borders = [_in_window(level, box) for level, box in zip(levels, self._boxes, strict=True)]
        self.holes = [
            _in_window(level, [side // 2 for side in finer])
            for level, finer in zip(levels[1:], self._boxes, strict=False)
        ]
        """Where the finer level lies, in each level but the first."""
        for number, border in enumerate(self.borders):
            self.owned[number][_blocks_in(border)] = True
        for number, hole in enumerate(self.holes, 1):
            self.owned[number][_blocks_in(hole)] = False
        self.row_heights = np.array([self.bounds[0].min(axis=-1), self.bounds[1].max(axis=-1)])

    def _make_room(self, levels: int) -> None:
        self._room, self._folded_at = levels, {}
        self._mesh.vertices.fill(np.zeros(((levels + 1) * self._slot, _STRIDE), np.float32))
        self._mesh.instances.fill(np.zeros(((levels + 1) * self._slot, 2), np.float32))
        self._mesh.indices.fill(np.zeros(self._first_index(levels), np.uint32))

    def _first_index(self, level: int) -> int:
        """Of its cells with two triangles. Before them all come the 1 m cells with four."""
        return 6 * (level + 2) * self._cells**2

    def _fold_border(self, level: int, border: Box) -> None:
        if self._folded_at.get(level) != border:
            self._folded_at[level] = border
            triangles = _triangles(self._cells, border, centred=False) + np.uint32(level * self._slot)
            self._mesh.indices.patch(4 * self._first_index(level), triangles)
            if level == 0:
                self._mesh.indices.patch(0, _triangles(self._cells, border, centred=True))


@lru_cache(maxsize=16)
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


def _blocks_in(box: Box) -> tuple[slice, slice]:
    west, south, east, north = (side // BLOCK for side in box)
    return slice(south, north), slice(west, east)


def _runs(blocks: Bools, indices_a_cell: int, first_index: int) -> Runs:
    padded = np.zeros(blocks.size + 2, bool)
    padded[1:-1] = blocks.ravel()
    ends = np.flatnonzero(padded[1:] != padded[:-1]) * (indices_a_cell * BLOCK * BLOCK)
    return ends[::2] + first_index, ends[1::2] - ends[::2]
