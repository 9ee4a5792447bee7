"""The ground pass: uploads the levels, culls their blocks, and draws what is left."""

from functools import cache

import numpy as np

from sim.arrays import Bools, Floats, Ints
from sim.render.gl import Buffer, Mesh, Program, flush
from sim.render.levels import BLOCK, STRIP, Level, Levels
from sim.render.palettes import Palette
from sim.render.quality import Quality
from sim.render.relief import FIELDS, HEIGHT
from sim.render.view import View


def _cell_order(cells: int) -> Ints:
    """A window's cells, numbered row by row, in the order of their blocks."""
    return np.arange(cells * cells).reshape(cells // BLOCK, BLOCK, -1, BLOCK).swapaxes(1, 2).ravel()


def block_indices(cells: int, centred: bool) -> Ints:
    """Triangles for a window, block by block. Centre points are numbered after all the corners."""
    order = _cell_order(cells)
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
        shader = ("ground", "RICH") if quality.rich else ("ground_lean",)
        self._rich, self._program = quality.rich, cache(lambda *flags: Program(*shader, *flags))
        self._cell_order = _cell_order(self._cells)

    def upload(self, levels: Levels) -> None:
        """Send the rows that have changed, and no others."""
        for number, level in enumerate(levels.levels):
            if number == len(self._meshes):
                self._meshes.append(self._new_mesh(level, centred=number == 0))
            if rows := level.fresh_rows:
                buffer, fresh = self._meshes[number].vertices, level.vertices[rows]
                buffer.patch(rows.start * fresh[0].nbytes, fresh)
                if number == 0:
                    edges = fresh[:-1] + fresh[1:]
                    centres = (edges[:, :-1] + edges[:, 1:]) / 4
                    buffer.patch(level.vertices.nbytes + rows.start * centres[0].nbytes, centres)
                level.fresh_rows = None

    def draw(self, levels: Levels, view: View, palette: Palette, shadow_planes: Floats, wireframe: bool) -> None:
        """Near to far, so that hidden ground fails the depth test before it is shaded."""
        x, y, _ = view.origin.tolist()
        blocks = _Blocks(levels.levels, view.origin)
        visible = blocks.inside(view.planes)
        boxes = [level.drawn(x, y) for level in levels.levels]
        wanted = np.zeros_like(visible)
        for number, level in enumerate(levels.levels):
            wanted[number][_block_slices(level, *boxes[number])] = True
            if number:
                wanted[number][_block_slices(level, *(side // 2 for side in boxes[number - 1]))] = False
        wanted &= visible

        far = ["CRAGGY"] * (palette.craggy and not self._rich)
        near = far + ["NEAR", "SAND"][: 0 if self._rich else 1 + bool(palette.sand)] + ["WIREFRAME"] * wireframe
        for number, level in enumerate(levels.levels):
            west, south, east, north = boxes[number]
            place = {
                "window": (*blocks.corners[number], level.step, self._cells),
                "border": (west - level.west, south - level.south, east - level.west, north - level.south),
            }
            if number:
                self._program(*far).use(**place)
                self._meshes[number].draw_runs(*_runs(wanted[number], 6 * BLOCK * BLOCK))
                continue
            # Only the cells that the vehicle's shadow can reach pay for it.
            cells = wanted[0].repeat(BLOCK * BLOCK)
            shadowed = cells & _cells_inside(level, view.origin, shadow_planes).take(self._cell_order)
            for flags, chosen in ((["SHADOWED"], shadowed), ([], cells ^ shadowed)):
                self._program(*flags, *near).use(**place)
                self._meshes[0].draw_runs(*_runs(chosen, 12))
            flush()

    def _new_mesh(self, level: Level, centred: bool) -> Mesh:
        mesh, stride, row = Mesh((4, 4, 4), indices=self._indices[centred]), 2 * FIELDS, self._cells + 1
        for location, neighbour in ((3, 1), (4, row)):
            mesh.add_attribute(location, neighbour * stride + FIELDS + HEIGHT, stride)
        mesh.vertices.fill(np.zeros(level.vertices.size * (1 + centred) + row * stride, np.float32))
        return mesh


def _runs(wanted: Bools, indices_each: int) -> tuple[Ints, Ints]:
    """The first index and the length of each stretch that is wanted."""
    padded = np.zeros(wanted.size + 2, bool)
    padded[1:-1] = wanted.ravel()
    edges = np.flatnonzero(padded[1:] != padded[:-1]) * indices_each
    return edges[::2], edges[1::2] - edges[::2]


def _cells_inside(level: Level, origin: Floats, planes: Floats) -> Bools:
    """The 1 m cells that have some corner on the inner side of each plane, as rows and columns."""
    x, y = (np.arange(level.cells + 1) + (first - at) for first, at in zip((level.west, level.south), origin[:2], strict=True))
    a, b, c, d = planes.T.astype(np.float32)[..., None, None]
    heights = level.vertices[:, :, 0, HEIGHT] - np.float32(origin[2])
    inner = c * heights + (a * x.astype(np.float32) + d) >= -b * y.astype(np.float32)[:, None]
    inner = inner[:, 1:] | inner[:, :-1]
    return np.asarray((inner[:, :, 1:] | inner[:, :, :-1]).all(axis=0))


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
