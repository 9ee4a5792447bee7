"""Which blocks of ground to draw. In each row of blocks they are one span, found without visiting them."""

import numpy as np

from sim.arrays import Floats, Ints
from sim.render.camera.view import View
from sim.render.ground.clipmap import BLOCK, Level
from sim.render.ground.relief import HEIGHT

_SHADOW_REACH = 12  # blocks each way from the vehicle


def spans_in_view(levels: list[Level], view: View) -> Ints:
    """The first block and the one past the last that may be in view, shape (2, levels, rows)."""
    x, y, z = view.origin.tolist()
    rows = levels[0].cells // BLOCK
    sizes = [(each.west * each.step - x, each.south * each.step - y, each.step * BLOCK) for each in levels]
    west, south, size = np.array(sizes).T[..., None]
    lowest, highest = np.array([each.row_heights for each in levels]).swapaxes(0, 1) - z

    # A plane keeps ax + by + cz + d >= 0. With a row's most favourable y and z, that is a limit on x.
    a, b, c, d = view.planes.T[..., None, None]
    rest = b * (south + (np.arange(rows) + (b > 0)) * size) + c * np.where(c > 0, highest, lowest) + d
    a = np.where(abs(a) < 1e-9, 1e-9, a)
    limits = (-rest / a - west) / size
    first = np.floor(limits.max(axis=0, where=a > 0, initial=0))
    end = np.ceil(limits.min(axis=0, where=a < 0, initial=rows))
    return np.array([np.minimum(first, rows), np.maximum(end, 0)], np.int64)


def spans_in_shadow(level: Level, origin: Floats, planes: Floats) -> Ints:
    """Likewise for the 1 m level within the planes around the vehicle's shadow, shape (2, rows)."""
    x, y, z = origin.tolist()
    spans = np.zeros((2, level.cells // BLOCK), np.int64)
    # Only the blocks near the vehicle need a look.
    first, west = (int(each // BLOCK) - _SHADOW_REACH for each in (y - level.south, x - level.west))
    blocks = 2 * _SHADOW_REACH + 1
    rows, columns = (np.arange(blocks * BLOCK + 1, dtype=np.float32) + each * BLOCK for each in (first, west))
    heights = level.vertices[first * BLOCK :, west * BLOCK :, 0, HEIGHT][: len(rows), : len(columns)] - z
    a, b, c, d = planes.astype(np.float32).T[..., None, None]
    inner = (
        c * heights + a * (columns + (level.west - x)) + (b * (rows[:, None] + (level.south - y)) + d) >= 0
    )
    # A block is kept if each plane has one of its corners.
    inner = inner[:, :-1:2] | inner[:, 1::2] | inner[:, 2::2]
    kept = (inner[..., :-1:2] | inner[..., 1::2] | inner[..., 2::2]).all(axis=0)
    ends = np.array([kept.argmax(axis=1), blocks - kept[:, ::-1].argmax(axis=1)])
    spans[:, first : first + blocks] = (ends + west) * kept.any(axis=1)
    return spans
