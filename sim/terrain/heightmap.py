"""Finite ground from an array of heights."""

import zlib
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim.arrays import Bools, Floats, Ints, Place, Point, finite_arrays
from sim.errors import InputError
from sim.terrain.ground import Terrain
from sim.terrain.resample import average_to_metres, interpolate, lost_detail, span
from sim.terrain.start import Allowed, find_plain_start, find_scenic_start
from sim.terrain.tiles import TileCache

MAX_HEIGHT = 1e6  # m either side of zero
SPACING_RANGE = (1e-3, 1e6)  # m
_START_GRID = 96  # points a side


class HeightMap(Terrain):
    """`heights[j, i]` metres at x = i * dx, y = j * dy, so row 0 is south.

    `spacing` is one number or (dx, dy). A coarser map than 1 m is interpolated smoothly through its
    samples, where it is visited; a finer one is averaged. `start` fixes the x, y and yaw to set off from.
    """

    extent: tuple[float, float]
    height_range: tuple[float, float]
    voids: int = 0
    """How many samples the file lacked, which are filled in."""
    void_bits: NDArray[np.uint8] | None = None
    """Which they are, as `np.packbits` packs each row."""
    _may_start: Bools | None = None

    def __init__(
        self,
        heights: ArrayLike,
        spacing: float | tuple[float, float] = 1.0,
        *,
        name: str = "map",
        start: Place | None = None,
        scenery: str = "plain",
    ) -> None:
        super().__init__()
        self.name, self.scenery = name, scenery
        checked = _checked_heights(heights)
        self.spacing = checked_spacing(spacing)
        self._start = start
        self._use(*checked)

    def reshape(self, heights: Floats) -> None:
        """Replace the samples by as many others. Only for a map that nothing stands on yet."""
        heights.flags.writeable = False
        self._use(*_checked_heights(heights))
        vars(self).pop("checksum", None)

    def _use(self, heights: Floats, height_range: tuple[float, float]) -> None:
        self.heights, self.height_range = heights, height_range
        (rows, columns), (dx, dy) = heights.shape, self.spacing
        self.extent = span(columns, dx), span(rows, dy)
        samples = average_to_metres(self.heights, dx) if dx < 1 else self.heights
        self._samples = np.ascontiguousarray(average_to_metres(samples.T, dy).T if dy < 1 else samples)
        self._sample_spacing = max(dx, 1.0), max(dy, 1.0)
        self._tiles = TileCache() if max(dx, dy) > 1 else None

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was guessed in reading the map's file, and any warnings: a line each."""
        return lost_detail(
            self.heights, self.spacing, lambda i, j: self._natural_corners(*self.nearest_corners(i, j))
        )

    @property
    def fixed_start(self) -> Place | None:
        """None where `start` looks for a place by itself."""
        return self._start

    @cached_property
    def checksum(self) -> int:
        """The CRC-32 of the samples, little-endian. It tells whether a file still holds the same map."""
        return zlib.crc32(self.heights.astype(self.heights.dtype.newbyteorder("<"), copy=False).data)

    @cached_property
    def slope_bound(self) -> float:
        """The curve through the samples is at most twice as steep as they are, along each axis."""
        strips = (self._samples[row : row + 257] for row in range(0, len(self._samples) - 1, 256))
        rises = np.max([[abs(np.diff(strip, axis=axis)).max() for axis in (1, 0)] for strip in strips], 0)
        return 2 * float(np.hypot(*(rises / self._sample_spacing)))

    def survey(self, x: Floats, y: Floats, step: float = 1.0) -> Floats:
        return self._interpolated(np.minimum(x, self.extent[0]), np.minimum(y, self.extent[1]))

    def is_filled(self, x: Floats, y: Floats) -> Bools:
        if self.void_bits is None:
            return super().is_filled(x, y)
        (rows, columns), (dx, dy) = self.heights.shape, self.spacing
        i, j = (
            np.rint(np.clip(at, 0, last)).astype(np.intp)
            for at, last in ((x / dx, columns - 1), (y / dy, rows - 1))
        )
        return self.void_bits[j, i >> 3] >> (7 - i % 8) & 1 > 0

    def start(self) -> Place:
        if not self.is_bare and (self._start is None or self._may_start is not None):
            return find_scenic_start(self, None if self._may_start is None else self._allows_start)
        width, depth = self.extent
        return self._start or find_plain_start(self, (width / 2, depth / 2), min(width, depth) / 4)

    def start_at(self, place: Place) -> None:
        self._start, self._may_start = place, None

    def start_near(self, centre: Point, valid: Allowed) -> None:
        """Fix the start on gentle ground near `centre`, where `valid(x, y)` allows."""
        self._start = find_plain_start(self, centre, min(self.extent) / 4, valid)
        # Scenery needs another search, so keep a small copy of the answer.
        x, y = np.meshgrid(*(np.linspace(0, side, _START_GRID) for side in self.extent))
        allowed = valid(x.ravel(), y.ravel()).reshape(x.shape)
        self._may_start = allowed if allowed.mean() > 0.02 else None

    def _allows_start(self, x: Floats, y: Floats) -> Bools:
        assert self._may_start is not None
        i, j = x / self.extent[0] * (_START_GRID - 1), y / self.extent[1] * (_START_GRID - 1)
        i, j = (np.clip(each.astype(np.int64), 0, _START_GRID - 2) for each in (i, j))
        allowed = self._may_start
        return allowed[j, i] & allowed[j + 1, i] & allowed[j, i + 1] & allowed[j + 1, i + 1]

    def _natural_corners(self, i: Ints, j: Ints) -> Floats:
        if self._tiles:
            return self._tiles.corners(i, j, self._interpolated)
        return self._samples.take(j * self._samples.shape[1] + i).astype(np.float64, copy=False)

    def _interpolated(self, x: Floats, y: Floats) -> Floats:
        dx, dy = self._sample_spacing
        return interpolate(self._samples, x / dx, y / dy)


def _checked_heights(heights: ArrayLike) -> tuple[Floats, tuple[float, float]]:
    """A read-only float array, and its lowest and highest value."""
    try:
        given = np.asarray(heights)
    except ValueError:
        raise InputError("the rows of heights must all have the same length") from None
    if given.dtype.kind not in "fiub":
        raise InputError(f"heights must be real numbers, not {given.dtype}")
    if given.ndim != 2 or min(given.shape) < 2:
        raise InputError(f"heights must be a grid of at least 2 by 2, not of shape {given.shape}")
    if np.ma.is_masked(heights):
        raise InputError("heights has masked samples: fill them first")
    # A read-only array cannot change under the map, so a large one need not be copied.
    dtype = np.float32 if given.dtype.itemsize <= 2 or given.dtype == np.float32 else np.float64
    array: Floats = given.astype(dtype, order="C", copy=given.flags.writeable)
    low, high = float(array.min()), float(array.max())
    if not -MAX_HEIGHT <= low <= high <= MAX_HEIGHT:
        raise InputError(f"heights must be finite and within ±{MAX_HEIGHT:,.0f} m, not {low:g} to {high:g}")
    array.flags.writeable = False
    return array, (low, high)


def checked_spacing(spacing: float | tuple[float, float]) -> tuple[float, float]:
    (values,) = finite_arrays(spacing=spacing)
    low, high = SPACING_RANGE
    if values.shape not in ((), (2,)) or values.min() < low or values.max() > high:
        raise InputError(
            f"spacing must be one number or (dx, dy), from {low:g} to {high:,.0f} m, not {spacing}"
        )
    dx, dy = np.broadcast_to(values, 2).tolist()
    return dx, dy
