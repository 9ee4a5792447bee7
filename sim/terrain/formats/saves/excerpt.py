"""A large map's samples in little room: exact near a line, and coarse elsewhere.

The map keeps its size, since its trees grow by their x and y. It keeps its lowest and highest samples too,
which set the tree line and the snow line.
"""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sim.arrays import Floats, Ints, Points, bands, smoothstep
from sim.errors import InputError
from sim.terrain.features.feature import rows_of
from sim.terrain.formats.saves.contents import read_array
from sim.terrain.formats.saves.deltas import packed_deltas, unpacked_deltas
from sim.terrain.heightmap import HeightMap

if TYPE_CHECKING:
    from zipfile import ZipFile

BLOCK = 16  # samples a side
EXACT = 60.0  # m each side of the line at least
_COARSE, _COARSE_STEP = 420, 0.125  # samples a side, and the metres that they are rounded to
_ROOM = 1_400_000  # bytes of exact samples. A short line, or a coarse map, gets a wider strip for them


class Excerpt(NamedTuple):
    stride: int  # samples from one of the coarse ones to the next
    coarse: Floats
    blocks: Ints  # (n, 2): the first row and column of each, divided by BLOCK
    samples: Floats  # (n, BLOCK, BLOCK); past the map's edge the last one is repeated


def excerpt_of(terrain: HeightMap, line: Points) -> Excerpt:
    """The line's points are a few metres apart."""
    from scipy.ndimage import distance_transform_edt, map_coordinates

    heights, (dx, dy) = terrain.heights, terrain.spacing
    stride = math.ceil(max(heights.shape) / _COARSE)
    coarse = heights[np.ix_(*(_knots(count, stride) for count in heights.shape))]
    coarse = (np.rint(coarse / _COARSE_STEP) * _COARSE_STEP).clip(*terrain.height_range)

    away = np.ones([-(-count // BLOCK) for count in heights.shape], bool)
    cells = (rows_of(line)[:, ::-1] / (dy, dx) // BLOCK).astype(np.int64).clip(0, np.subtract(away.shape, 1))
    away[tuple(cells.T)] = False
    gaps = distance_transform_edt(away, (BLOCK * dy, BLOCK * dx))
    affordable = min(_ROOM // (BLOCK**2 * heights.itemsize), gaps.size - 1)
    margin = max(np.partition(gaps, affordable, None)[affordable], EXACT + 3.5 * BLOCK * max(dx, dy))
    kept = gaps < margin
    for j, extreme in zip(
        (heights.min(1).argmin(), heights.max(1).argmax()), terrain.height_range, strict=True
    ):
        row, column = j // BLOCK, (heights[j] == extreme).argmax() // BLOCK
        kept[max(row - 2, 0) : row + 3, max(column - 2, 0) : column + 3] = True

    # The outermost blocks lead over to the coarse ground, so that there is no step.
    blocks, inside = np.argwhere(kept), distance_transform_edt(np.pad(kept, 1, "edge"))[1:-1, 1:-1]
    rows, columns = _samples_in(blocks, heights.shape)
    at = (np.array(np.broadcast_arrays(rows, columns)) + 0.5) / BLOCK - 0.5
    share = (
        smoothstep(0.5, 1.4, map_coordinates(inside, at, order=1, mode="nearest")) if not kept.all() else 1.0
    )
    exact, rough = heights[rows, columns], _between(coarse, stride, heights.shape, rows, columns)
    samples = np.where(share < 1, rough + (exact - rough) * share, exact).clip(*terrain.height_range)
    return Excerpt(stride, coarse, blocks, samples.astype(heights.dtype))


def write_excerpt(archive: "ZipFile", excerpt: Excerpt) -> None:
    import zipfile

    for name, values in zip(Excerpt._fields[1:], excerpt[1:], strict=True):
        bits = values.T if name == "blocks" else values.view(f"i{values.itemsize}")
        archive.writestr(f"excerpt_{name}.bin", packed_deltas(bits), zipfile.ZIP_DEFLATED, 6)


def read_excerpt(archive: "ZipFile", shape: tuple[int, int], dtype: str, stride: int, count: int) -> Floats:
    """All the map's samples."""

    def read(name: str, *sides: int) -> Ints:
        return unpacked_deltas(read_array(archive, f"excerpt_{name}.bin", (8, *sides), "u1"))

    def floats(bits: Ints) -> Any:
        return bits.astype(dtype.replace("f", "i")).view(dtype)

    sides = [-(-each // BLOCK) for each in shape]
    if not (max(shape) <= stride * _COARSE <= 2 * max(*shape, _COARSE) and 0 < count <= math.prod(sides)):
        raise InputError("it is damaged: its excerpt does not fit its map")
    coarse, blocks = (
        floats(read("coarse", *(len(_knots(each, stride)) for each in shape))),
        read("blocks", 2, count).T,
    )
    if (blocks < 0).any() or (blocks >= sides).any() or not np.isfinite(coarse).all():
        raise InputError("it is damaged: its excerpt does not fit its map")
    heights, (left, share) = np.empty(shape, dtype), _taps(np.arange(shape[1]), stride, shape[1])
    across = (coarse[:, left] * (1 - share) + coarse[:, left + 1] * share).astype(dtype)
    for band in bands(shape):
        below, share = _taps(np.arange(shape[0])[band], stride, shape[0])
        heights[band] = across[below] + (across[below + 1] - across[below]) * share[:, None].astype(dtype)
    heights.clip(coarse.min(), coarse.max(), out=heights)
    heights[_samples_in(blocks, shape)] = floats(read("samples", count, BLOCK, BLOCK))
    heights.flags.writeable = False
    return heights


def _knots(count: int, stride: int) -> Ints:
    return np.minimum(np.arange(0, count - 1 + stride, stride), count - 1)


def _taps(at: Ints, stride: int, count: int) -> tuple[Ints, Floats]:
    """The coarse sample before each of these, and how far it is to the next."""
    knots = _knots(count, stride)
    before = np.minimum(at // stride, len(knots) - 2)
    return before, (at - knots[before]) / np.diff(knots)[before]


def _between(coarse: Floats, stride: int, shape: tuple[int, ...], rows: Ints, columns: Ints) -> Floats:
    (j, up), (i, right) = _taps(rows, stride, shape[0]), _taps(columns, stride, shape[1])
    south, north = (coarse[row, i] * (1 - right) + coarse[row, i + 1] * right for row in (j, j + 1))
    return south + (north - south) * up


def _samples_in(blocks: Ints, shape: tuple[int, ...]) -> tuple[Ints, Ints]:
    """Their rows and their columns, which broadcast."""
    rows, columns = (np.minimum(BLOCK * blocks[:, k, None] + np.arange(BLOCK), shape[k] - 1) for k in (0, 1))
    return rows[:, :, None], columns[:, None]
