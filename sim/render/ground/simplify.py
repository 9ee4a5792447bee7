"""Fewer triangles for `fast`: a block leaves out each vertex whose absence cannot be seen.

6---7---8    A block's corners always stay. A middle vertex that is left out falls onto a corner, and
| / | / |    the triangles that then have no area are dropped. The two blocks beside an edge look at
3---4---5    the same vertex, so they agree, and no crack opens between them.
| / | / |
0---1---2    A block of the 1 m level may also have its cells' centre points, 9 to 12.
"""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Bools, Ints
from sim.render.camera.view import View
from sim.render.ground.clipmap import BLOCK, Level
from sim.render.ground.grids import BAREST, TWIST, unevenness
from sim.render.ground.mesh import GroundMesh
from sim.render.quality import Quality

ALL_SOIL = -0.46  # below this margin no pixel of a block is bare, however ragged the edge
THINNED_FROM = 22.0  # m from the eye; the shader has smoothed its own mottling by then
_UNDER_THE_VEHICLE = 6.0  # m each way, in which the shader darkens the ground
_UNSEEN_SHIFT = 0.8  # pixels
_UNSEEN_TINT = 0.024  # of the brightness
_SHADE_TINT = 0.35 / 255  # of the brightness, for each step in the trees' shade
_SHADED_CELLS = 4  # m; the largest that the trees' shade reaches
_SLACK = 1.5  # m that the eye may move before the choice is made again

_FALLS_ONTO = {1: 2, 5: 2, 3: 6, 7: 6, 4: 0}  # each has a bit in a block's code
_MIDDLES = [np.s_[..., vertex // 3 :: 2, vertex % 3 :: 2] for vertex in _FALLS_ONTO]
_CENTRED = 1 << len(_FALLS_ONTO)


class Simplifier:
    def __init__(self, quality: Quality, mesh: GroundMesh) -> None:
        self._mesh, self._blending = mesh, np.reshape(quality.blending, (2, 2))
        self._made_for: tuple[object, ...] = (None, None)
        self._eye = self._origin = [math.inf] * 3

    def follow(self, levels: list[Level], view: View, shade: NDArray[np.uint8]) -> None:
        """Choose each block's vertices. `shade` is the trees', at 1 m a texel, and wraps around."""
        eye, origin = (view.origin + view.eye).tolist(), view.origin.tolist()
        pixel = 2 * view.half_height / view.size[1]
        if self._mesh.owned is not self._made_for[0]:  # the ground or the levels' borders have changed
            self._measure(levels, shade)
        elif (
            self._made_for[1:] == (pixel, view.orthographic)
            and max(math.dist(eye, self._eye), math.dist(origin, self._origin)) < _SLACK / 2
        ):
            return
        self._made_for, self._eye, self._origin = (self._mesh.owned, pixel, view.orthographic), eye, origin

        # Near its edge a level blends into the next, which has none of the middle vertices.
        places = np.array([(each.west, each.south, each.step) for each in levels], float)
        corner, step = places[:, :2].T[..., None], places[:, 2:]
        cells = corner + np.arange(levels[0].cells + 1)  # shape (x or y, levels, vertices)
        start, end = self._blending[np.minimum(np.arange(len(levels)), 1)].T[..., None]
        out = abs(cells - np.reshape(origin[:2], (2, 1, 1)) / step) - _SLACK / step
        east, north = np.clip((end - out) / (end - start), 0, 1).astype(np.float32)
        own_share = np.minimum(east[:, None], north[..., None])
        own_share[-1] = 1.0

        if view.orthographic:
            ranges, kept = np.ones_like(own_share), own_share > 0
        else:
            east, north = ((cells * step - np.reshape(eye[:2], (2, 1, 1))) ** 2).astype(np.float32)
            ranges = np.sqrt(east[:, None] + north[..., None])
            kept = own_share * self._shifts > _UNSEEN_SHIFT * pixel * ranges
            kept |= own_share * self._tints > _UNSEEN_TINT
            kept[0] |= ranges[0] < THINNED_FROM + _SLACK
            kept[0] |= np.maximum(out[0, 0], out[1, 0, :, None]) < _UNDER_THE_VEHICLE
        centred = levels[0].blocks[TWIST] > _UNSEEN_SHIFT * pixel * ranges[0, 1::2, 1::2]
        centred &= own_share[0, 1::2, 1::2] > 0
        _mark_middles(kept[0], centred)
        kept = (kept | self._needed) & self._allowed

        side = levels[0].cells // BLOCK
        self._codes = np.zeros((len(levels), side, side), np.uint8)
        for bit, middles in enumerate(_MIDDLES):
            self._codes |= kept[middles][:, :side, :side].view(np.uint8) << bit
        self._codes[0][centred] += _CENTRED

    def triangles(self, blocks: Ints) -> tuple[NDArray[np.uint32], Ints]:
        """For blocks that are numbered through all the levels: their triangles, and how many each has."""
        levels, side, _ = self._codes.shape
        patterns, firsts, lengths = _patterns(side * BLOCK)
        codes = self._codes.take(blocks)
        counts = lengths.take(codes)
        rows = (firsts.take(codes) + counts - counts.cumsum()).repeat(counts)
        triangles = patterns.take(rows + np.arange(len(rows)), axis=0)
        triangles += _first_vertices(levels, side * BLOCK).take(blocks).repeat(3 * counts).reshape(-1, 3)
        return triangles, counts

    def _measure(self, levels: list[Level], shade: NDArray[np.uint8]) -> None:
        """What each vertex adds to the picture, and the borders, where there is no choice."""
        self._shifts, self._tints = np.stack(
            [each.detail for each in levels if each.detail is not None], axis=1
        )
        self._needed, self._allowed = np.zeros(self._tints.shape, bool), np.ones(self._tints.shape, bool)
        for number, level in enumerate(levels):
            if level.step <= _SHADED_CELLS and shade.size:
                along = np.arange(level.cells + 1)
                rows, columns = ((along + first) * level.step for first in (level.south, level.west))
                sampled = shade.take(rows, 0, mode="wrap").take(columns, 1, mode="wrap")
                self._tints[number] += _SHADE_TINT * unevenness(sampled[None].astype(np.float32))[0]
            # A level's border has exactly the vertices that the coarser level has around its hole.
            west, south, east, north = self._mesh.borders[number]
            self._allowed[number, south : north + 1 : north - south] = False
            self._allowed[number, :, west : east + 1 : east - west] = False
            if number:
                west, south, east, north = self._mesh.holes[number - 1]
                self._needed[number, south : north + 1, west : east + 1] = True
        bare = np.zeros_like(self._needed)
        _mark_middles(bare, self._mesh.bounds[BAREST] > ALL_SOIL)
        self._tints[bare] = 1.0  # rock shows its facets, and a layer's edge would move


def _mark_middles(vertices: Bools, blocks: Bools) -> None:
    side = blocks.shape[-1]
    for middles in _MIDDLES:
        vertices[middles][..., :side, :side] |= blocks


@cache
def _first_vertices(levels: int, cells: int) -> NDArray[np.uint32]:
    """For each block, the number of its vertex 0, less one of `GroundMesh`'s slots."""
    numbers = np.arange(levels * (cells + 1) ** 2, dtype=np.uint32).reshape(levels, cells + 1, -1)
    return numbers[:, :-1:BLOCK, :-1:BLOCK].ravel()


@cache
def _patterns(cells: int) -> tuple[NDArray[np.uint32], Ints, Ints]:
    """The triangles of every code, as offsets from `_first_vertices`; and each code's first and count."""
    row = cells + 1
    offsets = [row**2 + vertex // 3 * row + vertex % 3 for vertex in range(9)] + [0, 1, row, row + 1]
    quads = [(sw, sw + 1, sw + 4, sw + 3) for sw in (0, 1, 3, 4)]
    halves = [triangle for sw, se, ne, nw in quads for triangle in ((sw, se, ne), (sw, ne, nw))]
    quarters = [(quad[k - 1], quad[k], 9 + number) for number, quad in enumerate(quads) for k in range(4)]
    patterns = []
    for code in range(2 * _CENTRED):
        gone = {vertex: onto for bit, (vertex, onto) in enumerate(_FALLS_ONTO.items()) if not code >> bit & 1}
        whole = quarters if code & _CENTRED else halves
        moved = [[offsets[gone.get(vertex, vertex)] for vertex in triangle] for triangle in whole]
        patterns.append([triangle for triangle in moved if len(set(triangle)) == 3])
    counts = np.array([len(each) for each in patterns])
    return np.vstack(patterns).astype(np.uint32), counts.cumsum() - counts, counts
