"""The ground pass: uploads the levels, culls their blocks, and draws what is left."""

from functools import cache

import numpy as np

from sim.arrays import Bools, Floats, Ints
from sim.render.gl import Buffer, Mesh, Program
from sim.render.levels import BLOCK, STRIP, Level, Levels
from sim.render.quality import Quality
from sim.render.view import View


def block_indices(cells: int, centred: bool) -> Ints:
    """Triangles for a window, block by block. Centre points are numbered after all the corners."""
    order = np.arange(cells * cells).reshape(cells // BLOCK, BLOCK, -1, BLOCK).swapaxes(1, 2).ravel()
    sw = order + order // cells
    se, nw, ne = sw + 1, sw + cells + 1, sw + cells + 2
    if not centred:
        return np.stack([sw, se, ne, sw, ne, nw], axis=1)
    centre = (cells + 1) ** 2 + order
    return np.stack([sw, se, centre, se, ne, centre, ne, nw, centre, nw, sw, centre], axis=1)


class GroundPass:
    def __init__(self, quality: Quality) -> None:
        self._cells = 2 * (quality.reach + STRIP)
        self._meshes: list[Mesh] = []
        self._indices = {centred: Buffer() for centred in (True, False)}
        for centred, buffer in self._indices.items():
            buffer.fill(block_indices(self._cells, centred).astype(np.uint32))
        flags = ["RICH"] * quality.rich
        self._program = cache(lambda *more: Program("ground", *flags, *more))

    def upload(self, levels: Levels) -> None:
        """Send the rows that have changed, and no others."""
        for number, level in enumerate(levels.levels):
            if number == len(self._meshes):
                self._meshes.append(Mesh((4, 4, 4), indices=self._indices[number == 0]))
                corners = level.vertices.nbytes
                self._meshes[-1].vertices.fill(np.zeros(corners * (2 if number == 0 else 1), np.uint8))
            if rows := level.fresh_rows:
                buffer, fresh = self._meshes[number].vertices, level.vertices[rows]
                buffer.patch(rows.start * fresh[0].nbytes, fresh)
                if number == 0:
                    edges = fresh[:-1] + fresh[1:]
                    centres = (edges[:, :-1] + edges[:, 1:]) / 4
                    buffer.patch(level.vertices.nbytes + rows.start * centres[0].nbytes, centres)
                level.fresh_rows = None

    def draw(self, levels: Levels, view: View, shadow_planes: Floats, wireframe: bool) -> None:
        """Near to far, so that hidden ground fails the depth test before it is shaded."""
        x, y, _ = view.origin.tolist()
        blocks = _Blocks(levels.levels, view.origin)
        visible = blocks.inside(view.planes)
        boxes = [level.drawn(x, y) for level in levels.levels]
        flags = ["WIREFRAME"] * wireframe
        for number, level in enumerate(levels.levels):
            west, south, east, north = boxes[number]
            wanted = np.zeros_like(visible[number])
            drawn = _block_slices(level, west, south, east, north)
            wanted[drawn] = visible[number][drawn]
            if number:
                wanted[_block_slices(level, *(side // 2 for side in boxes[number - 1]))] = False
            place = {
                "window": (*blocks.corners[number], level.step, self._cells),
                "border": (west - level.west, south - level.south, east - level.west, north - level.south),
            }
            if number == 0:  # only the blocks that the vehicle's shadow can reach pay for it
                shadowed = wanted & _Blocks([level], view.origin).inside(shadow_planes)[0]
                self._program("SHADOWED", *flags).use(**place)
                self._draw_blocks(0, shadowed)
                wanted &= ~shadowed
            self._program(*flags).use(**place)
            self._draw_blocks(number, wanted)

    def _draw_blocks(self, number: int, wanted: Bools) -> None:
        padded = np.zeros(wanted.size + 2, bool)
        padded[1:-1] = wanted.ravel()
        edges = np.flatnonzero(padded[1:] != padded[:-1]) * (BLOCK * BLOCK * (6 if number else 12))
        self._meshes[number].draw_runs(edges[::2], edges[1::2] - edges[::2])


def _block_slices(level: Level, west: int, south: int, east: int, north: int) -> tuple[slice, slice]:
    return (
        slice((south - level.south) // BLOCK, (north - level.south) // BLOCK),
        slice((west - level.west) // BLOCK, (east - level.west) // BLOCK),
    )


class _Blocks:
    """The bounding boxes of the levels' blocks, relative to the view's origin."""

    def __init__(self, levels: list[Level], origin: Floats) -> None:
        east, north = int(origin[0] // 1), int(origin[1] // 1)
        # Whole metres, so that a vertex shared by two levels gets the same position in both.
        self.corners = [(each.west * each.step - east, each.south * each.step - north) for each in levels]
        self._half = np.array([each.step * BLOCK / 2 for each in levels], np.float32)[:, None, None]
        along = (2 * np.arange(levels[0].cells // BLOCK, dtype=np.float32) + 1) * self._half
        first = (np.array(self.corners) - origin[:2] % 1).astype(np.float32)[:, :, None, None]
        self._x, self._y = first[:, 0] + along, first[:, 1] + along.swapaxes(1, 2)
        self._heights = np.stack([each.block_heights for each in levels], axis=1) - np.float32(origin[2])

    def inside(self, planes: Floats) -> Bools:
        """Which blocks reach the inner side of every plane, shape (levels, rows, columns)."""
        inside = np.ones(self._heights.shape[1:], bool)
        for a, b, c, d in planes.tolist():
            level_part = a * self._x + ((abs(a) + abs(b)) * self._half + d)
            inside &= c * self._heights[int(c > 0)] + level_part >= -b * self._y
        return inside
