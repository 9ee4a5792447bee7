"""Which blocks of ground to draw, as masks over each level's rows and columns of blocks."""

import numpy as np

from sim.arrays import Bools, Floats
from sim.render.ground.clipmap import BLOCK, Level
from sim.render.ground.relief import HEIGHT

_SHADOW_REACH = 12  # blocks each way from the vehicle


def in_view(levels: list[Level], row_heights: Floats, origin: Floats, planes: Floats) -> Bools:
    """The blocks that may be within the planes, shape (levels, rows, columns). In each row they are one span.

    `row_heights` has the lowest and the highest point of each row, shape (2, levels, rows).
    """
    x, y, z = origin.tolist()
    blocks = np.arange(levels[0].cells // BLOCK, dtype=np.int16)
    sizes = [(each.west * each.step - x, each.south * each.step - y, each.step * BLOCK) for each in levels]
    west, south, size = np.array(sizes).T[..., None]
    lowest, highest = row_heights - z

    # A plane keeps ax + by + cz + d >= 0. With a row's most favourable y and z, that is a limit on x.
    a, b, c, d = planes.T[..., None, None]
    rest = b * (south + (blocks + (b > 0)) * size) + c * np.where(c > 0, highest, lowest) + d
    a = np.where(abs(a) < 1e-9, 1e-9, a)
    limits = (-rest / a - west) / size
    first = np.minimum(limits.max(axis=0, where=a > 0, initial=0), len(blocks)).astype(np.int16)
    end = np.maximum(np.ceil(limits.min(axis=0, where=a < 0, initial=len(blocks))), 0).astype(np.int16)
    return (blocks >= first[..., None]) & (blocks < end[..., None])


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
