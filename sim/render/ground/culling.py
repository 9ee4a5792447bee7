"""Which blocks of ground to draw, as masks over each level's rows and columns of blocks."""

import numpy as np

from sim.arrays import Bools, Floats
from sim.render.camera.view import View
from sim.render.ground.clipmap import BLOCK, Level
from sim.render.ground.grids import TWIST
from sim.render.ground.relief import HEIGHT

_FLAT_ENOUGH = 0.8  # pixels
_SHADOW_REACH = 12  # blocks each way from the vehicle


def in_view(levels: list[Level], row_heights: Floats, view: View) -> Bools:
    """The blocks that may be in view, shape (levels, rows, columns). In each row they are one span.

    `row_heights` has the lowest and the highest point of each row, shape (2, levels, rows).
    """
    x, y, z = view.origin.tolist()
    blocks = np.arange(levels[0].cells // BLOCK, dtype=np.int16)
    sizes = [(each.west * each.step - x, each.south * each.step - y, each.step * BLOCK) for each in levels]
    west, south, size = np.array(sizes).T[..., None]
    lowest, highest = row_heights - z

    # A plane keeps ax + by + cz + d >= 0. With a row's most favourable y and z, that is a limit on x.
    a, b, c, d = view.planes.T[..., None, None]
    rest = b * (south + (blocks + (b > 0)) * size) + c * np.where(c > 0, highest, lowest) + d
    a = np.where(abs(a) < 1e-9, 1e-9, a)
    limits = (-rest / a - west) / size
    first = np.minimum(limits.max(axis=0, where=a > 0, initial=0), len(blocks)).astype(np.int16)
    end = np.maximum(np.ceil(limits.min(axis=0, where=a < 0, initial=len(blocks))), 0).astype(np.int16)
    return (blocks >= first[..., None]) & (blocks < end[..., None])


def looks_flat(level: Level, view: View) -> Bools:
    """The blocks of the 1 m level whose cells, drawn with two triangles, would be within a pixel of right."""
    tolerance = 2 * view.half_height / view.size[1] * _FLAT_ENOUGH
    if view.orthographic:
        return level.blocks[TWIST] < tolerance
    x, y, _ = (view.origin + view.eye).tolist()
    middles = np.arange(1, level.cells, BLOCK, dtype=np.float32)
    east, north = middles + (level.west - x), middles + (level.south - y)
    return level.blocks[TWIST] ** 2 < tolerance**2 * (east**2 + north[:, None] ** 2)


def in_shadow(level: Level, origin: Floats, planes: Floats) -> Bools:
    """The blocks of the 1 m level within the planes around the vehicle's shadow, shape (rows, columns)."""
    x, y, z = origin.tolist()
    south, west = (int(each // BLOCK) - _SHADOW_REACH for each in (y - level.south, x - level.west))
    blocks = 2 * _SHADOW_REACH + 1
    metres = np.arange(blocks * BLOCK + 1, dtype=np.float32)
    east, north = metres + (level.west + west * BLOCK - x), metres + (level.south + south * BLOCK - y)
    up = level.vertices[south * BLOCK :, west * BLOCK :, 0, HEIGHT][: len(metres), : len(metres)] - z
    a, b, c, d = planes.astype(np.float32).T[..., None, None]
    inner = c * up + a * east + (b * north[:, None] + d) >= 0
    # A block is kept if each plane has one of its corners.
    inner = inner[:, :-1:2] | inner[:, 1::2] | inner[:, 2::2]
    kept = np.zeros(level.blocks.shape[1:], bool)
    kept[south : south + blocks, west : west + blocks] = (
        inner[..., :-1:2] | inner[..., 1::2] | inner[..., 2::2]
    ).all(axis=0)
    return kept
