"""Which blocks of ground to draw. In each row of blocks they are one span, found without visiting them."""

import numpy as np

from sim.arrays import Floats, Ints
from sim.render.camera.view import View
from sim.render.ground.clipmap import BLOCK, Level
from sim.render.ground.relief import HEIGHT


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
    """Likewise for the 1 m level within the planes around the vehicle's shadow, shape (2, rows).

    The sun stands due west, so the first and fourth planes say which few rows need a look.
    """
    x, y, z = origin.tolist()
    spans = np.zeros((2, level.cells // BLOCK), np.int64)
    south, north = (y + metres - level.south for metres in (-planes[3, 3], planes[0, 3]))
    first, end = max(int(south // BLOCK), 0), min(int(north // BLOCK) + 1, spans.shape[1])
    heights = level.vertices[first * BLOCK : end * BLOCK + 1, :, 0, HEIGHT] - z
    a, _, c, d = planes[[1, 2, 4, 5]].T[..., None, None]
    inner = c * heights + (a * (np.arange(level.cells + 1) + (level.west - x)) + d) >= 0
    inner = inner[:, 1:] | inner[:, :-1]  # a cell is kept if each plane has one of its corners
    cells = (inner[:, :, 1:] | inner[:, :, :-1]).all(axis=0)
    blocks = cells.reshape(end - first, BLOCK, -1, BLOCK).any(axis=(1, 3))
    spans[:, first:end] = blocks.argmax(axis=1), blocks.shape[1] - blocks[:, ::-1].argmax(axis=1)
    spans[:, first:end] *= blocks.any(axis=1)
    return spans
