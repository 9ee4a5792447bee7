"""The ground pass: uploads the levels, culls their blocks, and draws what is left.

All the vertices lie in one buffer, in slots of equal length: the 1 m cells' centre points, and then the
corners of each level. So all the far levels take one draw call.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Bools, Floats, Ints
from sim.render.gl import Mesh, Program
from sim.render.levels import BLOCK, STRIP, Level, Levels
from sim.render.palettes import Palette
from sim.render.quality import Quality
from sim.render.relief import FIELDS, HEIGHT
from sim.render.view import View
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
        self._program = cache(lambda *flags: Program(*shader, *flags))

    def upload(self, levels: Levels) -> None:
        """Send the rows that have changed, and no others."""
        if len(levels.levels) > self._room:
            self._make_room(len(levels.levels))
        for slot, level in enumerate(levels.levels, 1):
            if rows := level.fresh_rows:
                fresh, first = level.vertices[rows], rows.start * (self._cells + 1)
                self._mesh.vertices.patch((slot * self._slot + first) * _STRIDE * 4, fresh)
                if level.step == 1:  # each centre is filed under its cell's south-west corner
                    edges, centres = fresh[:-1] + fresh[1:], np.zeros_like(fresh[1:])
                    centres[:, :-1] = (edges[:, :-1] + edges[:, 1:]) / 4
                    self._mesh.vertices.patch(first * _STRIDE * 4, centres)
                level.fresh_rows = None

    def cull(self, levels: Levels, view: View, shadow_planes: Floats) -> None:
        """Choose this frame's blocks: those in view that no finer level draws."""
        x, y, _ = view.origin.tolist()
        wanted = np.zeros((len(levels.levels), self._cells // BLOCK, self._cells // BLOCK), bool)
        windows, finer = [], None
        for number, (level, chosen) in enumerate(zip(levels.levels, wanted, strict=True)):
            box = level.drawn(x, y)
            west, south, east, north = _in_window(level, box)
            self._fold_border(number, (west, south, east, north))
            chosen[south // BLOCK : north // BLOCK, west // BLOCK : east // BLOCK] = True
            if finer:
                west, south, east, north = _in_window(level, [side // 2 for side in finer])
                chosen[south // BLOCK : north // BLOCK, west // BLOCK : east // BLOCK] = False
            # Whole metres, so that a vertex shared by two levels gets the same position in both.
            corner = level.west * level.step - int(x // 1), level.south * level.step - int(y // 1)
            windows.append((*corner, level.step, self._cells))
            finer = box
        self._windows = np.array(windows, np.float32)
        wanted &= _blocks_inside(levels.levels, self._windows, view)

        near = wanted[0].repeat(BLOCK * BLOCK)
        shadowed = near & _cells_inside(levels.levels[0], view.origin, shadow_planes).take(
            _cell_order(self._cells)
        )
        firsts, counts = _runs(wanted[1:], 6 * BLOCK * BLOCK)
        self._parts = {
            "far": (firsts + self._first_index(1), counts),
            "near": _runs(near ^ shadowed, 12),
            "shadowed": _runs(shadowed, 12),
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
def _cell_order(cells: int) -> Ints:
    """A window's cells, numbered row by row, in the order of their blocks."""
    return np.arange(cells**2).reshape(-1, BLOCK, cells // BLOCK, BLOCK).swapaxes(1, 2).ravel()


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
    centre = (_cell_order(cells) + _cell_order(cells) // cells).astype(np.uint32)
    sw, se, nw, ne = (corners.take(centre + offset) for offset in (0, 1, row, row + 1))
    if centred:
        return np.stack([sw, se, centre, se, ne, centre, ne, nw, centre, nw, sw, centre], axis=1)
    return np.stack([sw, se, ne, sw, ne, nw], axis=1)


def _in_window(level: Level, box: list[int] | tuple[int, ...]) -> Box:
    west, south, east, north = box
    return west - level.west, south - level.south, east - level.west, north - level.south


def _runs(wanted: Bools, indices_each: int) -> tuple[Ints, Ints]:
    """The first index and the length of each stretch that is wanted."""
    padded = np.zeros(wanted.size + 2, bool)
    padded[1:-1] = wanted.ravel()
    edges = (padded[1:] != padded[:-1]).nonzero()[0] * indices_each
    return edges[::2], edges[1::2] - edges[::2]


def _blocks_inside(levels: list[Level], windows: Floats, view: View) -> Bools:
    """Which blocks' bounding boxes reach the inner side of all the view's planes: (levels, rows, columns)."""
    (x, y, z), side = view.origin.tolist(), levels[0].cells // BLOCK
    half = windows[:, 2:3] * (BLOCK / 2)  # m, for each level
    along = np.arange(1, 2 * side, 2, dtype=np.float32) * half
    middle_x, middle_y = windows[:, :1] - x % 1 + along, windows[:, 1:2] - y % 1 + along

    # For each plane, ax + by + cz + d at the corner of each box that lies furthest in. The sum splits into
    # a part for each column, one for each row, and one for the height.
    a, b, c, d = view.planes.T[..., None, None]
    by_column = (a * middle_x + (abs(a) + abs(b)) * half + d - c * z).astype(np.float32)
    by_row = (b * middle_y).astype(np.float32)
    lowest_and_highest = np.array([each.block_heights for each in levels]).swapaxes(0, 1)
    by_height = c[..., None].astype(np.float32) * lowest_and_highest[(c.ravel() > 0).astype(int)]
    return np.asarray((by_height + by_column[:, :, None] + by_row[..., None]).min(axis=0) >= 0)


def _cells_inside(level: Level, origin: Floats, planes: Floats) -> Bools:
    """The 1 m cells that have some corner on the inner side of each plane, as rows and columns."""
    steps = np.arange(level.cells + 1, dtype=np.float32)
    x, y, z = origin.tolist()
    a, b, c, d = planes.T.astype(np.float32)[..., None, None]
    heights = level.vertices[:, :, 0, HEIGHT] - z
    inner = c * heights + (a * (steps + (level.west - x)) + d) >= -b * (steps + (level.south - y))[:, None]
    inner = inner[:, 1:] | inner[:, :-1]
    return np.asarray((inner[:, :, 1:] | inner[:, :, :-1]).all(axis=0))
