"""Bringing a map of any spacing to the 1 m grid."""

import math
from collections.abc import Callable

import numpy as np

from sim.arrays import Floats, Ints, bands

_BLOCK = 1 << 20  # samples at a time, which bounds the temporaries
_WORTH_SAYING = 0.1  # m lost


def interpolate(samples: Floats, column: Floats, row: Floats) -> Floats:
    """A Catmull-Rom surface through the samples, at fractional indices that broadcast.

    Past the last sample it keeps its slope: a map that ends within a cell needs the corner beyond.
    """
    columns, column_weights = _cubic_taps(column, samples.shape[1])
    rows, row_weights = _cubic_taps(row, samples.shape[0])
    total = np.zeros(np.broadcast_shapes(column.shape, row.shape))
    for j, row_weight in zip(rows, row_weights, strict=True):
        total += row_weight * sum(w * samples[j, i] for i, w in zip(columns, column_weights, strict=True))
    return total


def _cubic_taps(position: Floats, count: int) -> tuple[list[Ints], list[Floats]]:
    """The four samples around each position on one axis, and their weights."""
    beyond = np.maximum(position - (count - 1), 0)
    position = np.clip(position, 0, count - 1)
    left = np.minimum(position.astype(np.int64), max(count - 2, 0))
    t = position - left
    before = t * (t * (2 - t) - 1) / 2
    first = (t * t * (3 * t - 5) + 2) / 2
    second = t * (t * (4 - 3 * t) + 1) / 2
    after = t * t * (t - 1) / 2
    # A sample missing beyond the edge continues the last slope, which keeps a plane a plane.
    no_before, no_after = before * (left == 0), after * (left >= count - 2)
    weights = [
        before - no_before,
        first + 2 * no_before - no_after - beyond,
        second + 2 * no_after - no_before + beyond,
        after - no_after,
    ]
    return [np.clip(left + k, 0, count - 1) for k in (-1, 0, 1, 2)], weights


def span(count: int, spacing: float) -> float:
    """Metres from the first sample to the last. Rounding keeps 30 steps of 0.1 m out of a fourth cell."""
    return round((count - 1) * spacing, 9)


def average_to_metres(samples: Floats, spacing: float) -> Floats:
    """Columns `spacing` apart, under 1 m, averaged into one column a metre."""
    rows, count = samples.shape
    length = span(count, spacing)
    centres = np.minimum(np.arange(math.ceil(length) + 1), length)
    half_width = np.minimum(0.5, np.minimum(centres, length - centres))  # narrower, not lopsided, at edges
    probes = min(math.ceil(1 / spacing), count)
    means = np.zeros((rows, len(centres)), samples.dtype)
    for probe in range(probes):
        position = (centres + half_width * ((2 * probe + 1) / probes - 1)) / spacing
        left = np.clip(position.astype(np.int64), 0, count - 2)
        t = (position - left).astype(samples.dtype)
        for first in range(0, rows, max(1, _BLOCK // count)):
            block = slice(first, first + max(1, _BLOCK // count))
            means[block] += (samples[block][:, left] * (1 - t) + samples[block][:, left + 1] * t) / probes
    # The last column stands at the map's edge so far. Carry the slope of the last metre on to its corner.
    inner = max(len(centres) - 3, 0)
    means[:, -1] += (means[:, -1] - means[:, inner]) * ((math.ceil(length) - length) / (length - inner))
    return means


def lost_detail(
    heights: Floats, spacing: tuple[float, float], corners_at: Callable[[Ints, Ints], Floats]
) -> tuple[str, ...]:
    """A note on how far the samples of a map finer than 1 m are from the ground that is driven on."""
    (dx, dy), columns = spacing, heights.shape[1]
    if min(dx, dy) >= 1:
        return ()
    x = np.arange(columns) * dx
    east, west_corner, east_share = _corners_around(x)
    most, where = 0.0, (0.0, 0.0)
    for band in bands(heights.shape):
        y = np.arange(band.start, band.stop) * dy
        north, south_corner, north_share = _corners_around(y)
        corners = corners_at(east, north[:, None]).astype(np.float32)
        ground = corners[:, west_corner] + np.diff(corners, axis=1)[:, west_corner] * east_share
        ground = ground[south_corner] + np.diff(ground, axis=0)[south_corner] * north_share[:, None]
        lost = np.abs(heights[band] - ground)
        j, i = divmod(int(lost.argmax()), columns)
        most, where = max((most, where), (float(lost[j, i]), (float(x[i]), float(y[j]))))
    if most < _WORTH_SAYING:
        return ()
    return (
        f"The map has samples {min(dx, dy):.3g} m apart, and the ground a 1 m grid. Averaging them lost "
        f"up to {most:.2g} m of height, at {where[0]:.0f}, {where[1]:.0f}.",
    )


def _corners_around(positions: Floats) -> tuple[Ints, Ints, Floats]:
    """The corners in use on one axis, the one before each position, and how far it is past that."""
    before = np.floor(positions).astype(np.int64)
    corners = np.unique([before, before + 1])
    return corners, np.searchsorted(corners, before), (positions - before).astype(np.float32)
