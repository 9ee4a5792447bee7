"""Finding the samples that a file lacks, and keeping the start away from them."""

import numpy as np

from sim.arrays import Bools, Floats, bands
from sim.errors import InputError
from sim.terrain.formats.grid import Grid
from sim.terrain.formats.options import Options
from sim.terrain.heightmap import HeightMap

_HUGE = 1e30  # programs mark voids with the ends of float32's range, variously rounded
_USUAL_MARKS = (-999_999, -99_999, -32_768, -32_767, -9_999, -999, 9_999, 32_767, 65_535)
_CLEAR_GAP = 500  # m between such a mark and all real ground; any nearer and it may be a height
_ELBOW_ROOM = np.array([-8.0, 0.0, 8.0])  # m around the start that should be real ground too


def mark_voids(samples: Floats, value: float) -> None:
    """Turn every sample of that value into NaN."""
    for band in bands(samples.shape):
        samples[band][samples[band] == samples.dtype.type(value)] = np.nan


def find_voids(grid: Grid, options: Options) -> Bools | None:
    """Make every void NaN, declared or not, and return where they are; None if there are none."""
    samples = grid.samples
    for band in bands(samples.shape):
        samples[band][np.abs(samples[band]) > _HUGE] = np.nan
    if options.nodata is not None:
        mark_voids(samples, options.nodata)
    else:
        # Levels with no unit use the whole of their range, so white is a summit and not a mark.
        marks = [mark for mark in _USUAL_MARKS if grid.unit or mark < 0]
        while (mark := _undeclared_mark(samples, marks)) is not None:
            mark_voids(samples, mark)
            grid.notes.append(f"Guessed that {mark:g} marks a void (--nodata overrides).")
    voids = np.isnan(samples)
    if voids.all():
        raise InputError("every sample is a void, so there is no ground")
    return voids if voids.any() else None


def _undeclared_mark(samples: Floats, marks: list[int]) -> float | None:
    for extreme in np.fmin.reduce(samples, axis=None), np.fmax.reduce(samples, axis=None):
        if extreme in marks:
            gaps = (np.abs(samples[band] - extreme) for band in bands(samples.shape))
            if not any(((gap > 0) & (gap < _CLEAR_GAP)).any() for gap in gaps):
                return float(extreme)
    return None


def start_on_real_ground(terrain: HeightMap, voids: Bools) -> None:
    """Fix the map's start on ground that was in the file, as near the middle as there is any."""
    (dx, dy), (rows, columns) = terrain.spacing, voids.shape
    if terrain.water_level is not None and terrain.water_level < terrain.height_range[1]:
        voids = voids | (terrain.heights <= terrain.water_level)  # the sea is no place to start either

    def is_real(x: Floats, y: Floats) -> Bools:
        i, j = np.rint(x / dx).astype(np.int64), np.rint(y / dy).astype(np.int64)
        inside = (x >= 0) & (x <= terrain.extent[0]) & (y >= 0) & (y <= terrain.extent[1])
        return inside & ~voids[np.clip(j, 0, rows - 1), np.clip(i, 0, columns - 1)]

    def has_room(x: Floats, y: Floats) -> Bools:
        around = is_real(x[:, None, None] + _ELBOW_ROOM, y[:, None, None] + _ELBOW_ROOM[:, None])
        return np.asarray(around.all(axis=(1, 2)))

    stride = max(1, max(rows, columns) // 256)
    j, i = (stride * index for index in np.nonzero(~voids[::stride, ::stride]))
    if not j.size:  # the only ground lies between the probes
        j, i = np.unravel_index([np.argmin(voids)], voids.shape)
    x, y = np.round(i * dx), np.round(j * dy)
    valid = has_room if has_room(x, y).any() else is_real
    distance = np.hypot(x - terrain.extent[0] / 2, y - terrain.extent[1] / 2)
    nearest = np.lexsort((distance, ~valid(x, y)))[0]
    terrain.start_near((float(x[nearest]), float(y[nearest])), valid)
